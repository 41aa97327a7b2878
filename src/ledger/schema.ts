import { sum } from '../lists/statistics.ts';
import { FIELD_HINTS } from '../prose/ledger.ts';
import { ledgerRefused } from '../prose/refusals.ts';
import { type KeptFile, type LedgerFields, LIST_FIELDS, TEXT_FIELDS } from './fields.ts';
import { checkFocus } from './focus.ts';

export type LedgerTool = 'checkpoint' | 'ready';
export type LedgerCall = { fields: LedgerFields; focus?: string; then?: (typeof THEN)[number] };

const MAX_LEDGER_BYTES = 64 * 1024;
const THEN = ['continue', 'wait', 'end'] as const;
const LEDGER_FIELDS = [...TEXT_FIELDS, ...LIST_FIELDS, 'files'];

/** Throws an error that names the field at fault and what to send instead. */
export function parseLedgerCall(tool: LedgerTool, input: unknown): LedgerCall {
  const given = input ?? {};
  if (!isObject(given)) throw wrong('the input', 'an object with `task` and `next`', given);
  refuseUnknown(given, tool === 'ready' ? [...LEDGER_FIELDS, 'focus', 'then'] : LEDGER_FIELDS, tool);

  const fields: LedgerFields = { task: requiredText('task', given.task), next: requiredText('next', given.next) };
  for (const name of LIST_FIELDS) {
    const items = textList(name, given[name]);
    if (items.length > 0) fields[name] = items;
  }
  const files = asList(given.files, isObject).map(keptFile);
  if (files.length > 0) fields.files = files;
  refuseOversized(fields);

  const call: LedgerCall = { fields };
  if (!isBlank(given.focus)) call.focus = checkFocus(requiredText('focus', given.focus));
  if (!isBlank(given.then)) {
    const then = THEN.find((word) => word === String(given.then).trim().toLowerCase());
    if (!then) throw wrong('`then`', 'continue, wait or end', given.then);
    call.then = then;
  }
  return call;
}

/** Every token here is paid in every request, so a field is described once: on `ready`, which has them all. */
export function toolInputSchema(tool: LedgerTool): { type: 'object'; properties: object; required: string[] } {
  const text = { type: 'string' };
  const list = { type: 'array' };
  const shapes = [...TEXT_FIELDS.map((name) => [name, text]), ...[...LIST_FIELDS, 'files'].map((name) => [name, list])];
  const described = [...shapes, ['focus', text], ['then', { enum: THEN }]] as [string, object][];
  const properties =
    tool === 'ready' ? described.map(([name, shape]) => [name, { ...shape, description: FIELD_HINTS[name] }]) : shapes;
  return { type: 'object', properties: Object.fromEntries(properties), required: [...TEXT_FIELDS] };
}

function requiredText(name: string, value: unknown): string {
  if (isBlank(value)) throw new Error(ledgerRefused.missing(name));
  if (typeof value !== 'string') throw wrong(`\`${name}\``, 'a string', value);
  return value;
}

function textList(name: string, value: unknown): string[] {
  return asList(value, () => false).map((item, index) => requiredText(`${name}[${index}]`, item));
}

/** Models often send an array as one string, sometimes with the array's JSON in it. */
function asList(value: unknown, isRecordItem: (item: unknown) => boolean): unknown[] {
  let items = [value].flat();
  if (typeof value === 'string' && /^\s*[[{]/.test(value)) {
    try {
      const decoded = [JSON.parse(value)].flat();
      if (decoded.every((item) => typeof item === 'string' || isRecordItem(item))) items = decoded;
    } catch {
      // Text that only starts like JSON, such as "[ ] write the tests".
    }
  }
  return items.filter((item) => !isBlank(item));
}

function keptFile(value: unknown, index: number): KeptFile {
  const name = `files[${index}]`;
  if (typeof value === 'string') return { path: value };
  if (!isObject(value)) throw wrong(`\`${name}\``, '{path, why, symbols?}', value);
  refuseUnknown(value, ['path', 'why', 'symbols'], name);
  const file: KeptFile = { path: requiredText(`${name}.path`, value.path) };
  if (!isBlank(value.why)) file.why = requiredText(`${name}.why`, value.why);
  const symbols = textList(`${name}.symbols`, value.symbols);
  if (symbols.length > 0) file.symbols = symbols;
  return file;
}

function refuseUnknown(given: object, known: string[], owner: string): void {
  const unknown = Object.keys(given).find((name) => !known.includes(name));
  if (unknown !== undefined) throw new Error(ledgerRefused.unknown(unknown, owner, known));
}

function refuseOversized(fields: LedgerFields): void {
  const sizes = Object.entries(fields).map(([name, value]) => ({ name, bytes: textBytes(value) }));
  const total = sum(sizes.map(({ bytes }) => bytes));
  if (total <= MAX_LEDGER_BYTES) return;
  const largest = sizes.reduce((a, b) => (b.bytes > a.bytes ? b : a));
  throw new Error(ledgerRefused.oversized(total - MAX_LEDGER_BYTES, largest));
}

function textBytes(value: string | object): number {
  if (typeof value === 'string') return Buffer.byteLength(value);
  return sum(Object.values(value).map(textBytes));
}

function wrong(name: string, accepted: string, value: unknown): Error {
  return new Error(ledgerRefused.wrong(name, accepted, value));
}

function isBlank(value: unknown): boolean {
  return value === undefined || value === null || (typeof value === 'string' && value.trim() === '');
}

function isObject(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}
