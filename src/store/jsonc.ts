import { statSync } from 'node:fs';
import { dirname } from 'node:path';
import { type ParseError, parse, printParseErrorCode } from 'jsonc-parser';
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

/** Rewrites a person's file, if it is sound before and after. Its permissions and a link to it stay as they are. */
export function editJsonFile(path: string, edit: (text: string) => string): void {
  const before = readText(path) ?? '';
  parseJsonObject(before, path);
  const after = edit(before);
  parseJsonObject(after, path);
  if (after === before) return;
  makePrivateDir(dirname(path));
  writeFileAtomic.sync(path, after, { mode: statSync(path, { throwIfNoEntry: false })?.mode ?? 0o600 });
}
