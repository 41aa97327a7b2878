import { readFileSync } from 'node:fs';
import { dirname } from 'node:path';
import * as jsonc from 'jsonc-parser';
import { makePrivateDir, replaceFile, unlessMissing } from './files.ts';

/** JSON as people write it: comments and trailing commas are fine, and an empty file is an empty object. */
export function parseJsonObject(text: string, path: string): Record<string, unknown> {
  const errors: jsonc.ParseError[] = [];
  const value: unknown = jsonc.parse(text, errors, { allowTrailingComma: true, allowEmptyContent: true }) ?? {};
  if (errors[0]) {
    const line = text.slice(0, errors[0].offset).split(/\r\n?|\n/).length;
    const cause = jsonc.printParseErrorCode(errors[0].error).replace(/\B[A-Z]/g, ' $&');
    throw new Error(`${path}, line ${line}: ${cause.toLowerCase()}. It must be JSON in UTF-8, with straight quotes.`);
  }
  if (typeof value !== 'object' || Array.isArray(value)) throw new Error(`${path} must hold one JSON object: { … }.`);
  return value as Record<string, unknown>;
}

/**
 * Rewrites a person's file, if it is sound before and after. Its permissions and a link to it stay as they are. So do
 * the bytes outside the edit, in any encoding: `edit` gets one character for each byte after the byte-order mark.
 */
export function editJsonFile(path: string, edit: (text: string) => string): void {
  const bytes = unlessMissing(() => readFileSync(path, 'latin1')) ?? '';
  const before = bytes.replace(/^\xef\xbb\xbf/, '');
  parseJsonObject(before, path);
  const after = edit(before);
  parseJsonObject(after, path);
  if (after === before) return;
  makePrivateDir(dirname(path));
  replaceFile(path, Buffer.from(bytes.slice(0, bytes.length - before.length) + after, 'latin1'), 0o600);
}

/** The form in which `editJsonFile` writes a value out as UTF-8. */
export function asFileBytes<Value>(value: Value): Value {
  return JSON.parse(Buffer.from(JSON.stringify(value)).toString('latin1'));
}

// The library's own `modify` lays out whole lines anew and moves or drops the comments next to an edit. These edits
// touch nothing else, and removing what was added gives back the same text.

/** Replaces the value, or adds it first in its object, along with any object that is missing on the way. */
export function setAt(text: string, path: string[], value: unknown): string {
  if (!jsonc.parseTree(text)) return setAt(`${text}${/[^\n]$/.test(text) ? '\n' : ''}{}\n`, path, value);
  const node = nodeAt(text, path);
  if (node) return splice(text, node.offset, end(node), JSON.stringify(value));
  const [parentPath, key = ''] = [path.slice(0, -1), path.at(-1)];
  const parent = nodeAt(text, parentPath);
  if (!parent) return setAt(text, parentPath, { [key]: value });
  return insertFirst(text, parent, `${JSON.stringify(key)}: ${JSON.stringify(value, null, indentUnit(text))}`);
}

export function prependAt(text: string, path: string[], item: unknown): string {
  const list = nodeAt(text, path);
  return list ? insertFirst(text, list, JSON.stringify(item)) : setAt(text, path, [item]);
}

export function removeAt(text: string, path: jsonc.JSONPath): string {
  const value = nodeAt(text, path);
  const member = value?.parent?.type === 'property' ? value.parent : value;
  const siblings = member?.parent?.children;
  if (!member || !siblings) return text;
  const previous = siblings[siblings.indexOf(member) - 1];
  const commaAfter = commaFrom(text, end(member));
  const commaBefore = commaAfter === undefined && previous ? commaFrom(text, end(previous)) : undefined;

  let edited = commaAfter === undefined ? text : splice(text, commaAfter, commaAfter + 1, '');
  const gap = gapBefore(text, member);
  // A line break may be what ends a comment, so it goes only if another follows.
  const keepGap = gap.includes('\n') && !/^[ \t]*\r?\n/.test(edited.slice(end(member)));
  edited = splice(edited, member.offset - (keepGap ? 0 : gap.length), end(member), '');
  if (commaBefore !== undefined) edited = splice(edited, commaBefore, commaBefore + 1, '');
  const opening = member.parent?.offset ?? 0;
  return edited.slice(0, opening) + edited.slice(opening).replace(/^([[{])\s+([\]}])/, '$1$2');
}

export function nodeAt(text: string, path: jsonc.JSONPath): jsonc.Node | undefined {
  const root = jsonc.parseTree(text, [], { allowTrailingComma: true });
  return root && jsonc.findNodeAtLocation(root, path);
}

function insertFirst(text: string, container: jsonc.Node, member: string): string {
  const inside = container.offset + 1;
  const first = container.children?.[0];
  const margin = /^[ \t]*/.exec(text.slice(text.lastIndexOf('\n', container.offset) + 1))?.[0];
  const newLine = `${text.includes('\r\n') ? '\r\n' : '\n'}${margin}`;
  const gap = first ? gapBefore(text, first) : newLine + indentUnit(text);
  const laidOut = member.replace(gap.includes('\n') ? /\n/g : /\n\s*/g, gap.includes('\n') ? gap : '');
  const closing = /[\]}]/.test(text.charAt(inside)) ? newLine : '';
  return splice(text, inside, inside, gap + laidOut + (first ? ',' : closing));
}

function commaFrom(text: string, offset: number): number | undefined {
  const scanner = jsonc.createScanner(text, true);
  scanner.setPosition(offset);
  scanner.scan();
  return text[scanner.getTokenOffset()] === ',' ? scanner.getTokenOffset() : undefined;
}

function gapBefore(text: string, node: jsonc.Node): string {
  return /(\r?\n)?[ \t]*$/.exec(text.slice(text.slice(0, node.offset).trimEnd().length, node.offset))?.[0] ?? '';
}

function indentUnit(text: string): string {
  return /^[ \t]+(?=")/m.exec(text)?.[0] ?? '  ';
}

function end(node: jsonc.Node): number {
  return node.offset + node.length;
}

function splice(text: string, from: number, to: number, replacement: string): string {
  return text.slice(0, from) + replacement + text.slice(to);
}
