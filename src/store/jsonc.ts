import { statSync } from 'node:fs';
import { dirname } from 'node:path';
import { applyEdits, type JSONPath, modify, type ParseError, parse, printParseErrorCode } from 'jsonc-parser';
import writeFileAtomic from 'write-file-atomic';
import { makePrivateDir, readText } from './files.ts';

/** JSON as people write it: comments and trailing commas are fine, and an empty file is an empty object. */
export function parseJsonObject(text: string, path: string): Record<string, unknown> {
  const errors: ParseError[] = [];
  const value: unknown = parse(text, errors, { allowTrailingComma: true, allowEmptyContent: true }) ?? {};
  if (errors[0]) {
    const line = text.slice(0, errors[0].offset).split(/\r\n?|\n/).length;
    const cause = printParseErrorCode(errors[0].error).replace(/\B[A-Z]/g, ' $&');
    throw new Error(`${path}, line ${line}: ${cause.toLowerCase()}. It must be JSON in UTF-8, with straight quotes.`);
  }
  if (typeof value !== 'object' || Array.isArray(value)) throw new Error(`${path} must hold one JSON object: { … }.`);
  return value as Record<string, unknown>;
}

/** Sets one value in a person's file, or removes it if undefined. The rest, its mode and a link to it all stay. */
export function editJsonFile(path: string, at: JSONPath, value: unknown): void {
  const text = readText(path) ?? '';
  if (Object.keys(parseJsonObject(text, path)).length === 0 && value === undefined) return;
  const indent = /^[ \t]+(?=")/m.exec(text)?.[0] ?? '  ';
  const formattingOptions = { insertSpaces: indent[0] === ' ', tabSize: indent.length, insertFinalNewline: !text };
  makePrivateDir(dirname(path));
  writeFileAtomic.sync(path, applyEdits(text, modify(text, at, value, { formattingOptions })), {
    mode: statSync(path, { throwIfNoEntry: false })?.mode ?? 0o600,
  });
}
