import * as z from 'zod';
import { FIELD_HINTS } from '../texts/ledger.ts';
import { describeIssue, invalidInput, ledgerRefused, mustBe } from '../texts/refusals.ts';
import { checkFocus, type KeptFile, type LedgerFields, LIST_FIELDS, STANDING_FIELDS, TEXT_FIELDS } from './fields.ts';

export type LedgerTool = 'checkpoint' | 'ready';
/** In `fields`, a standing list is empty if the agent cleared it and absent if the agent left it out. */
export type LedgerCall = { fields: LedgerFields; focus?: string; then?: (typeof THEN)[number] };

const MAX_LEDGER_BYTES = 64 * 1024;
const THEN = ['continue', 'wait', 'end'] as const;
const CALL_FIELDS = [...TEXT_FIELDS, ...LIST_FIELDS, 'files', 'focus', 'then'];

/** Other words that a model uses for a field or a value, as `spelling` gives them. */
const SYNONYMS: Record<string, string[]> = {
  task: ['currenttask', 'activetask', 'goal', 'objective'],
  next: ['nextstep', 'nextaction'],
  constraints: ['rule', 'userrule', 'userconstraint'],
  awaiting: ['pendingapproval', 'waitingfor', 'waitingon'],
  errors: ['unresolvederror', 'openerror'],
  inFlight: ['inprogre'],
  acceptance: ['acceptancecriteria'],
  verify: ['verification', 'verifycommand'],
  rejected: ['rejectedapproache'],
  lessons: ['lessonslearned', 'learning'],
  done: ['completed'],
  files: ['keyfile', 'keepfile'],
  path: ['file', 'filepath', 'filename'],
  why: ['reason', 'description', 'purpose', 'note'],
  continue: ['resume', 'proceed'],
  wait: ['pause', 'stop', 'waitforuser', 'waitfortheuser'],
  end: ['endday', 'endofday', 'donefortoday'],
};

/** Fields whose items are used as they stand, with the keys under which an object may hold one. */
const EXACT_ITEMS: Record<string, string[]> = { verify: ['command', 'cmd', 'run'], skills: ['name', 'skill'] };

const requiredText = z.string().min(1);
const keptFile = z.object({ path: requiredText, why: z.string().optional(), symbols: z.array(z.string()).optional() });
const LEDGER_SHAPE = {
  task: requiredText,
  next: requiredText,
  ...Object.fromEntries(LIST_FIELDS.map((name) => [name, z.array(z.string()).optional()])),
  files: z.array(keptFile).optional(),
};

export const LEDGER_SCHEMAS: Record<LedgerTool, z.ZodType<LedgerCall>> = {
  checkpoint: ledgerSchema('checkpoint', LEDGER_SHAPE),
  ready: ledgerSchema('ready', {
    ...LEDGER_SHAPE,
    focus: z.string().optional(),
    ...Object.fromEntries([['then', z.enum(THEN).optional()]]),
  }),
};

/** Any tool's input. The error names each field at fault, and what to send instead. */
export function parseInput<Schema extends z.ZodType>(schema: Schema, input: unknown): z.output<Schema> {
  const { data, error } = schema.safeParse(input, { error: describeIssue });
  if (error) throw new Error(invalidInput(error.issues.map(({ message }) => message)));
  return data;
}

function ledgerSchema(tool: LedgerTool, shape: Record<string, z.ZodType>): z.ZodType<LedgerCall> {
  const described = Object.entries(shape).map(([name, type]) => [name, type.meta({ description: FIELD_HINTS[name] })]);
  const object = z.looseObject(Object.fromEntries(described), {
    error: ({ input }) => mustBe('the input', 'an object with `task` and `next`', input),
  });
  return z
    .preprocess((input = {}) => (isObject(input) ? normalise(tool, input) : input), object)
    .transform((valid) => {
      const { focus, then, ...fields } = valid as LedgerFields & Omit<LedgerCall, 'fields'>;
      refuseOversized(fields);
      return { fields, focus: focus && checkFocus(focus), then };
    });
}

/** A refusal costs a request with the whole context, so any shape whose meaning is plain is taken, and what fits no field becomes a note. */
function normalise(tool: LedgerTool, input: Record<string, unknown>): object {
  const { known, others } = sortKeys(unwrap(input), CALL_FIELDS);
  const fields: LedgerFields = { task: asProse(known.task), next: asProse(known.next) };
  const focus = asProse(known.focus);
  const notes = tool === 'checkpoint' && focus ? [...others, `focus: ${focus}`] : others;
  for (const name of LIST_FIELDS) {
    const values = (known[name] ?? []).filter((value) => !isBlank(value));
    const items = values.flatMap((value) => asList(value)).flatMap((item) => listItem(name, item, notes));
    const isCleared = values.length > 0 && STANDING_FIELDS.some((standing) => standing === name);
    if (items.length > 0 || isCleared) fields[name] = items;
  }
  if (notes.length > 0) fields.notes = [...(fields.notes ?? []), ...notes];
  const files = (known.files ?? []).flatMap((value) => asList(value, true)).flatMap(keptFiles);
  if (files.length > 0) fields.files = files;
  const word = asProse(known.then);
  // `checkpoint` hands nothing off, so there a word that means nothing does no harm.
  const then = meaningOf(word, THEN) ?? ((tool === 'ready' && word) || undefined);
  return { ...fields, focus: (tool === 'ready' && focus) || undefined, then };
}

/** The fields may come inside one called `ledger`. */
function unwrap(input: Record<string, unknown>): Record<string, unknown> {
  const { ledger, ...rest } = input;
  const inner = decode(ledger);
  return isObject(inner) ? { ...inner, ...rest } : input;
}

/** The values under each of the names, however it was spelled, and the other entries as text. */
function sortKeys(given: object, names: string[]): { known: Record<string, unknown[] | undefined>; others: string[] } {
  const known: Record<string, unknown[]> = {};
  const others: string[] = [];
  for (const [key, value] of Object.entries(given)) {
    const name = meaningOf(key, names);
    if (name) known[name] = [...(known[name] ?? []), value];
    else if (asProse(value)) others.push(asProse({ [key]: value }));
  }
  return { known, others };
}

function meaningOf<Name extends string>(word: string, names: readonly Name[]): Name | undefined {
  return names.find((name) => [spelling(name), ...(SYNONYMS[name] ?? [])].includes(spelling(word)));
}

/** Without case, separators or a plural. */
function spelling(word: string): string {
  return word.toLowerCase().replace(/[\s_.-]|s+$/g, '');
}

function asProse(value: unknown): string {
  if (isBlank(value)) return '';
  if (Array.isArray(value)) return value.map(asProse).filter(Boolean).join('; ');
  if (!isObject(value)) return String(value);
  return asProse(Object.entries(value).map(([key, inner]) => asProse(inner) && `${key}: ${asProse(inner)}`));
}

function listItem(field: string, item: unknown, notes: string[]): string[] {
  const exact = isObject(item) && EXACT_ITEMS[field]?.map((key) => item[key]).find((value) => !isBlank(value));
  if (exact && Object.keys(item).length > 1) notes.push(asProse({ [field]: item }));
  return [asProse(exact || item)].filter(Boolean);
}

/** Models often send an array as one string, sometimes with the array's JSON in it. An error may itself be JSON. */
function asList(value: unknown, takesObjects = false): unknown[] {
  const decoded = decode(value);
  const isList = Array.isArray(decoded) && decoded.every((item) => typeof item === 'string' || isObject(item));
  return [isList || (takesObjects && isObject(decoded)) ? decoded : value].flat().filter((item) => !isBlank(item));
}

function decode(value: unknown): unknown {
  try {
    return typeof value === 'string' ? JSON.parse(value) : value;
  } catch {
    return value;
  }
}

function keptFiles(value: unknown): KeptFile[] {
  if (!isObject(value)) return [{ path: asProse(value) }];
  const { known, others } = sortKeys(value, ['path', 'why', 'symbols']);
  // An object of paths, each with its reason.
  if (Object.keys(known).length === 0 && Object.keys(value).every((key) => /[./]/.test(key)))
    return Object.entries(value).flatMap(([path, why]) => keptFiles({ path, why }));
  const [path, ...more] = known.path ?? [value.name];
  const file: KeptFile = { path: asProse(path) };
  const why = asProse([known.why, more, others]);
  if (why) file.why = why;
  const symbols = (known.symbols ?? []).flatMap((list) => asList(list)).map(asProse);
  if (symbols.length > 0) file.symbols = symbols;
  return [file];
}

function refuseOversized(fields: LedgerFields): void {
  const sizes = Object.entries(fields).map(([name, value]) => ({ name, bytes: textBytes(value) }));
  const total = textBytes(fields);
  if (total <= MAX_LEDGER_BYTES) return;
  const largest = sizes.reduce((a, b) => (b.bytes > a.bytes ? b : a));
  throw new Error(ledgerRefused.oversized(total - MAX_LEDGER_BYTES, largest));
}

function textBytes(value: string | object): number {
  if (typeof value === 'string') return Buffer.byteLength(value);
  return Object.values(value).reduce((total, inner) => total + textBytes(inner), 0);
}

function isBlank(value: unknown): boolean {
  return value === undefined || value === null || (typeof value === 'string' && value.trim() === '');
}

function isObject(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}
