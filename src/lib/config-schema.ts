import { HANDOVER_PATH_FORM, isHandoverPath } from './config-repository.ts';
import { asFileBytes, editJsonFile, nodeAt, parseJsonObject, removeAt, setAt } from './jsonc.ts';
import { userConfigPath } from './paths.ts';
import { clip } from './text.ts';

/** From least to most autonomy. */
export const MODES = ['off', 'nudge', 'ask', 'auto'] as const;
export const VIAS = ['compact', 'clear'] as const;
export const SUMMARIES = ['auto', 'always', 'never'] as const;

export type Mode = (typeof MODES)[number];
export type Via = (typeof VIAS)[number];
export type Summary = (typeof SUMMARIES)[number];
/** `share` is a fraction of the context window, from 0.05 to 0.95. */
export type At = { tokens: number } | { share: number };

const TOKENS_FORM = 'a number of tokens from 10k to 100m, such as 250k';
export const AT_FORM = `${TOKENS_FORM}, or a share of the window from 5% to 95%`;

export function parseAt(value: string | number): At | undefined {
  const percent = Number(/^\s*(\d+(?:\.\d+)?)\s*%\s*$/.exec(`${value}`)?.[1]);
  if (percent >= 5 && percent <= 95) return { share: percent / 100 };
  const tokens = parseTokens(value);
  return tokens === undefined ? undefined : { tokens };
}

function parseTokens(value: string | number, least = 10_000): number | undefined {
  const [, digits, unit] =
    /^\s*(\d+(?:\.\d+)?|\d{1,3}(?:[,_]\d{3})+)\s*([km]?)\s*$/.exec(`${value}`.toLowerCase()) ?? [];
  const tokens = Math.round(Number(digits?.replace(/[,_]/g, '')) * (unit === 'm' ? 1e6 : unit === 'k' ? 1e3 : 1));
  return tokens >= least && tokens <= 1e8 ? tokens : undefined;
}

const ONE_LINE = /^[^\p{Cc}\u2028\u2029]+$/u;

/**
 * `parse` gives undefined for a wrong value, and `json` is for `config --schema`. Not zod: every hook reads the config,
 * and loading it would take over half of the time that a hook may add.
 */
type Schema<Value> = { json: object; parse(value: unknown): Value | undefined };

/** Every key of a config file. `accepts` completes the sentence "KEY must be …". The defaults are in config.ts. */
export const SETTINGS = {
  mode: {
    schema: choice(MODES),
    description: 'How much Tidemark does by itself.',
    accepts: 'auto, ask, nudge or off',
  },
  via: { schema: choice(VIAS), description: 'The command that a handoff submits.', accepts: 'compact or clear' },
  summary: {
    schema: choice(SUMMARIES),
    description: 'When a compaction asks the model for a summary. `auto` skips it for a handoff with a fresh ledger.',
    accepts: 'auto, always or never',
  },
  at: {
    schema: amount(parseAt),
    description: 'Where to hand off, if earlier than Claude Code would compact.',
    accepts: AT_FORM,
  },
  contextWindow: {
    schema: amount(parseTokens),
    description: 'The size of the context window, for a model whose size Claude Code does not report.',
    accepts: TOKENS_FORM,
  },
  carry: {
    schema: amount((value) => parseTokens(value, 1_000)),
    description: 'How much the ledger and the record may take after a compaction. Never above a tenth of the ceiling.',
    accepts: 'a number of tokens, 1k or more, such as 16k',
  },
  continuation: {
    schema: { json: { type: 'string', maxLength: 400, pattern: ONE_LINE.source }, parse: parseLine },
    description: 'What is submitted after a handoff to set the agent going again.',
    accepts: 'one line of plain text, 1 to 400 characters long',
  },
  recover: {
    schema: flag(),
    description: 'Whether, in auto mode, a turn that died on an API error or a full context is set going again.',
    accepts: 'true or false',
  },
  wrapUp: {
    schema: flag(),
    description: 'Whether a turn that ends above the threshold is followed by a request to hand off.',
    accepts: 'true or false',
  },
  updateDocs: {
    schema: flag(),
    description: "Whether every handoff first updates the project's existing docs, as /tidemark:wrap-up does.",
    accepts: 'true or false',
  },
  notify: {
    schema: { json: { type: 'array', items: { type: 'string' }, minItems: 1 }, parse: parseCommand },
    description: 'A program and its arguments, run at each alert with the message as a last argument.',
    accepts: 'a program and its arguments as an array, such as ["notify-send", "Tidemark"]',
  },
  handover: {
    schema: { json: { type: 'object', additionalProperties: { type: 'string' } }, parse: parseCheckouts },
    description: 'The checkouts that keep a handover file and a backlog. `tidemark handover on` adds one.',
    accepts: `an object that maps each checkout's absolute path to ${HANDOVER_PATH_FORM}`,
  },
  retentionDays: {
    schema: { json: { type: 'integer', minimum: 1 }, parse: parseDays },
    description: 'How long the state of a finished conversation is kept.',
    accepts: 'a whole number of days, 1 or more',
  },
};

export type ConfigValues = { [Key in keyof typeof SETTINGS]?: ReturnType<(typeof SETTINGS)[Key]['schema']['parse']> };

function choice<T extends string>(choices: readonly T[]): Schema<T> {
  return {
    json: { type: 'string', enum: choices },
    parse: (value) => choices.find((one) => one === `${value}`.trim().toLowerCase()),
  };
}

function amount<T>(parse: (value: string | number) => T | undefined): Schema<T> {
  return {
    json: { type: ['string', 'number'] },
    parse: (value) => (typeof value === 'string' || typeof value === 'number' ? parse(value) : undefined),
  };
}

function flag(): Schema<boolean> {
  return { json: { type: 'boolean' }, parse: (value) => (typeof value === 'boolean' ? value : undefined) };
}

function parseLine(value: unknown): string | undefined {
  const line = typeof value === 'string' ? value.trim().replace(/[\t\p{Zs}]+/gu, ' ') : '';
  return ONE_LINE.test(line) && line.length <= 400 ? line : undefined;
}

function parseCommand(value: unknown): [string, ...string[]] | undefined {
  const isCommand = Array.isArray(value) && value[0] && value.every((word) => typeof word === 'string');
  return isCommand ? (value as [string]) : undefined;
}

function parseCheckouts(value: unknown): Record<string, string> | undefined {
  if (!value || typeof value !== 'object' || Array.isArray(value)) return undefined;
  const isSound = ([root, path]: [string, unknown]): boolean =>
    root.startsWith('/') && typeof path === 'string' && isHandoverPath(path);
  return Object.entries(value).every(isSound) ? (value as Record<string, string>) : undefined;
}

function parseDays(value: unknown): number | undefined {
  const days = typeof value === 'string' || typeof value === 'number' ? Number(value) : 0;
  return Number.isSafeInteger(days) && days >= 1 ? days : undefined;
}

/** `modeLimit` is the most that Tidemark may do, when it cannot tell which mode the file asks for. */
export type Checked = { values: ConfigValues; problems: string[]; modeLimit?: Mode };

/** Keeps every key that is right, and describes each one that is not. Throws if the text cannot be parsed. */
export function checkConfig(text: string, path: string): Checked {
  const checked: Checked = { values: {}, problems: [] };
  for (const [key, value] of Object.entries(parseJsonObject(text, path))) {
    try {
      if (key !== '$schema') Object.assign(checked.values, checkEntry(key, value, `${path}: `));
    } catch (error) {
      checked.problems.push((error as Error).message);
      // The plain default. That of `tidemark run` would let a slip in "off" start the typing.
      if (key === 'mode') checked.modeLimit = 'nudge';
    }
  }
  return checked;
}

/** Sets one key in the user's config, or removes it if the value is undefined. Comments and layout stay. */
export function saveConfigValue(key: string, value: unknown): void {
  if (value !== undefined) checkEntry(key, value);
  const removeAll = (text: string): string => (nodeAt(text, [key]) ? removeAll(removeAt(text, [key])) : text);
  editJsonFile(userConfigPath(), (text) => {
    if (value === undefined) return removeAll(text);
    // Of a key that is there twice, the last counts.
    const isRepeated = nodeAt(removeAt(text, [key]), [key]);
    return setAt(isRepeated ? removeAll(text) : text, [key], asFileBytes(value));
  });
}

export function configJsonSchema(): object {
  const fields = Object.entries(SETTINGS).map(([key, { schema, description, accepts }]) => [
    key,
    { description: `${description} Takes ${accepts}.`, ...schema.json },
  ]);
  return {
    $schema: 'http://json-schema.org/draft-07/schema#',
    title: 'Tidemark config',
    type: 'object',
    properties: { ...Object.fromEntries(fields), $schema: { type: 'string' } },
    additionalProperties: false,
  };
}

export function checkKey(key: string, where = ''): asserts key is keyof ConfigValues {
  if (Object.hasOwn(SETTINGS, key)) return;
  const keys = Object.keys(SETTINGS).join(', ');
  throw new Error(`${where}${quote(key)} is not a setting. The settings are ${keys}.`);
}

function checkEntry(key: string, value: unknown, where = ''): ConfigValues {
  checkKey(key, where);
  if (value === null) return {};
  if (JSON.stringify(value).includes('\ufffd'))
    throw new Error(`${where}"${key}" has a letter that is not in UTF-8. Save the file as UTF-8.`);
  const { schema, accepts } = SETTINGS[key];
  const data = schema.parse(value);
  if (data === undefined) throw new Error(`${where}"${key}" must be ${accepts}, not ${quote(value)}.`);
  return { [key]: data };
}

function quote(value: unknown): string {
  return clip(JSON.stringify(value), 60);
}
