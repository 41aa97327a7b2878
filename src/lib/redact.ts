import { stripVTControlCharacters } from 'node:util';
import { KEY_SHAPES, PLACES, PRIVATE_KEY } from './secret-patterns.ts';

/** A copy of plain data with every string in it redacted. Strings that occur in `clean` have been already. */
export function redactAll<T>(value: T, clean?: unknown): Promise<T> {
  const known = new Set(stringsIn(clean));
  return mapStrings(value, (text) => (known.has(text) ? text : redact(text)));
}

export async function mapStrings<T>(value: T, change: (text: string) => string | Promise<string>): Promise<T> {
  if (typeof value === 'string') return (await change(value)) as T;
  if (typeof value !== 'object' || value === null) return value;
  const copy = (Array.isArray(value) ? [] : {}) as T;
  for (const key in value) copy[key] = await mapStrings(value[key], change);
  return copy;
}

function stringsIn(value: unknown): string[] {
  return typeof value === 'string' ? [value] : Object.values(value ?? {}).flatMap(stringsIn);
}

type Range = readonly [start: number, end: number];

const UUID = /[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}/i;

const REDACTED = '[redacted]';

// Every vendor's token has a long run that is not an id, a hash or plain words. Text with none is not shown to
// secretlint, which would hide a placeholder such as xoxb-your-token.
const LONG_RUN = /[\w-]{20,}/g;
const ORDINARY = /^(?:[\da-f-]{20,64}|toolu_[A-Za-z\d]{20,32}|(?:[_-]{0,2}[a-z]{1,15}(?![a-z])){2,20})$/;
// Such a run is encoded data, and a few times longer it would overflow the stack of the patterns that read it.
const ENDLESS_RUN = /(?<![\w+/.=~%$,-])[\w+/.=~%$,-]{1000000}[\w+/.=~%$,-]*/g;

/** `strict` is for text that may be published: a random string goes even if nothing near it speaks of a secret. */
export async function redact(text: string, { strict = false } = {}): Promise<string> {
  // Colour codes can split a secret from its name.
  const plain = stripVTControlCharacters(text);
  const judged = plain.replace(ENDLESS_RUN, REDACTED);
  let result = hide(judged, [
    ...findKnownShapes(judged),
    ...findNamedValues(judged),
    ...findRandomStrings(judged, strict),
  ]);
  if (result.match(LONG_RUN)?.some((run) => !ORDINARY.test(run))) result = hide(result, await findVendorTokens(result));
  return result === plain ? text : result;
}

function hide(text: string, ranges: Range[]): string {
  const parts: string[] = [];
  let done = 0;
  for (const [start, end] of ranges.sort((a, b) => a[0] - b[0])) {
    if (start >= done) parts.push(text.slice(done, start), REDACTED);
    done = Math.max(done, end);
  }
  return parts.join('') + text.slice(done);
}

type Scanner = { create(context: object, options: object): { file?(source: object): unknown } };

// `filter-comments` would let a text switch redaction off, and `gcp` reads files. Our own patterns cover the rest more
// exactly: `aws` reports a range that misses the key's end, and the others would hide a whole URL.
const LEFT_OUT = /-(filter-comments|gcp|aws|privatekey|basicauth|database-connection-string)$/;

/**
 * Where secretlint's recommended rules see a token. They are called directly: secretlint's engine keeps a profile of
 * every run for the life of the process, and takes quadratic time over its findings.
 */
async function findVendorTokens(content: string): Promise<Range[]> {
  const { rules } = await import('@secretlint/secretlint-rule-preset-recommend');
  const found: Range[] = [];
  const context = {
    sharedOptions: {},
    createTranslator: () => (): undefined => undefined,
    report: ({ range }: { range: Range }): number => found.push(range),
  };
  for (const rule of rules.filter(({ meta }) => !LEFT_OUT.test(meta.id)))
    (rule as Scanner).create(context, {}).file?.({ content, ext: '', filePath: '' });
  return found;
}

/** Secrets known by their own shape, or by their place in a URL, a header, a command or a statement. */
function* findKnownShapes(text: string): Generator<Range> {
  for (const pattern of [PRIVATE_KEY, KEY_SHAPES]) {
    for (const { 0: key, index } of text.matchAll(pattern)) yield [index, index + key.length];
  }
  for (const pattern of PLACES) {
    for (const { indices } of text.matchAll(pattern)) {
      const range = indices?.slice(1).find(Boolean);
      if (range && !isPlaceholder(text.slice(...range).slice(0, 200))) yield range;
    }
  }
}

const RUN = /[\w+/-]{12,}={0,2}/g;
const SEGMENT = /[\w+-]{12,}={0,2}/g;
/** A folder's name in it makes a run a path, whose parts are judged one by one. */
const PATH =
  /^\/?(?:[a-z][a-z_-]{1,40}|Users)\/|\/[a-z][a-z_-]{2,40}\/(?:[\w-]{0,80}\/){0,4}[a-z][a-z_-]{2,40}(?:\/|$)/;
const SPEAKS_OF_A_SECRET =
  /pass(?:word|wd|phrase|wort)|secret|token(?!s|iz)|credential|(?:api|access|private|ssh|licen[cs]e)[ _-]?key|_KEY\b|(?<![a-z])(?:keys?|creds|auth|login|cookie)(?![a-z])|[?&]code=|fernet/i;
const PUBLIC_ID =
  /^(?:(?:srv)?toolu|msg|req|call|chatcmpl|run|cus|sub|pi|ch|price|prod|evt|acct|pk|user|org)[_-]|^AAAA[BCE]/;
const INTRODUCES_PUBLIC =
  /(?:base64,|\/var\/folders\/\w\w\/|h1:|(?:\b|_)id\\?["']?[:=]? ?\\?["']?|public[ _-]?key\W{1,5}(?:is )?)$/i;
const DIGEST = /sha(?:1|256|384|512)[:-]/i;
const IDENTIFIERS = new RegExp(`${UUID.source}|(?<![a-z\\d])[\\da-f]{7,}(?![a-z\\d])`, 'gi');
/** A hash and a hexadecimal key look alike, so only the word right before one tells them apart. */
const INTRODUCES_KEY = /(?:password|secret|token|(?:api|access|private)[ _-]?key)\W{1,12}$/i;

/** Below 20 characters, file names and ticket numbers look random too. They have separators, or one case only. */
const SHORT_KEY = /^(?=.*[a-z])(?=.*[A-Z])[A-Za-z\d]+$/;
const SPEAKS_OF_A_PASSWORD = /(?:password|passwd|\bcreds|\bcredentials|\b(?:log|sign) ?in with)(?![\w-])/gi;
/** A whole word, unless it is the thing that something happens on or in. */
const CANDIDATE =
  /(?<=[\s"'`])(?<!\b(?:on|in|at|for|by|from|to|the|an?|uses?) )[A-Za-z\d!@#%^*?]{6,40}(?=[\s"'`]|[.,]\s)/g;
/** As people make them up: `walrus87`. */
const CHOSEN_PASSWORD = /^[A-Za-z]{4,30}\d{2,8}[!?#*]?$/;

const WORDS_BEFORE = 60;
const WORDS_AFTER = 30;

/** Random strings on a line of their own or near a word such as "token", or with `anywhere` all of them. Hashes and ids are left. */
function* findRandomStrings(text: string, anywhere: boolean): Generator<Range> {
  yield* findShortPasswords(text);
  for (const { 0: run, index } of text.matchAll(RUN)) {
    if (DIGEST.test(text.slice(Math.max(0, index - 7), index + 7))) continue;
    const parts = PATH.test(run) ? run.matchAll(SEGMENT) : [{ 0: run, index: 0 }];
    for (const { 0: value, index: offset } of parts) {
      const [start, end] = [index + offset, index + offset + value.length];
      if (!looksRandom(value) || PUBLIC_ID.test(value)) continue;
      if (value.length < 20 && !SHORT_KEY.test(value)) continue;
      const before = text.slice(Math.max(0, start - WORDS_BEFORE), start);
      if (INTRODUCES_PUBLIC.test(before)) continue;
      const after = /^.*/.exec(text.slice(end, end + WORDS_AFTER))?.[0] ?? '';
      // Such as the answer to "what is the key?", or the output of a command that prints one.
      const standsAlone = /(?:^|\n)[ \t]{0,8}$/.test(before) && after.trim() === '';
      const isSecret = looksRandom(value.slice(0, 1_000).replace(IDENTIFIERS, ''))
        ? anywhere || standsAlone || SPEAKS_OF_A_SECRET.test(`${before} ${after}`)
        : INTRODUCES_KEY.test(before) && !/[\w/]\/$/.test(before) && /^[\da-f-]+$/i.test(value);
      if (isSecret) yield [start, end];
    }
  }
}

function* findShortPasswords(text: string): Generator<Range> {
  for (const { 0: mention, index } of text.matchAll(SPEAKS_OF_A_PASSWORD)) {
    const from = index + mention.length;
    const line = `${/^.*/.exec(text.slice(from, from + 2 * WORDS_BEFORE))?.[0]} `;
    for (const { 0: word, index: offset } of line.matchAll(CANDIDATE)) {
      const isChosen = CHOSEN_PASSWORD.test(word) && withoutTechnicalTerms(word) === word;
      const isGenerated =
        word.length >= 10 && /[A-Z]/.test(word) && /[a-z]/.test(word) && looksRandom(word.replace(/\W/g, '0'));
      if (offset <= 40 && (isChosen || isGenerated)) yield [from + offset, from + offset + word.length];
    }
  }
}

/** A person may choose a password or a secret. A token is generated. A `maybe` is often something else. */
type Kind = 'password' | 'secret' | 'token' | 'maybe';

/** `variable` is `NAME=value` or a flag, `setting` has a colon or spaces, and `sentence` is "the password is". */
type Form = 'variable' | 'setting' | 'sentence';

const NAME =
  /(?<![\w-])(?:(?:api|access|secret|private|licen[cs]e) )?[\w-]{0,60}?(?:pass|pw|secret|token|cred|key|auth|sig|salt|pepper|cookie|sess|sid|psk|pin|bearer|pat\b)[\w-]{0,40}(?![\w-])/gi;
/** What may close a name, such as `"]` or `**`, then a type, then the sign. */
const ASSIGNED =
  /(?:\\?["'`])?[\])]?(?: \([\w -]{1,30}\))?(?:\*\*)?(?:: ?&?(?:str|string|String)(?= ?=)| string(?= =))?[ \t]{0,40}(?::=|=>|\?\??=|\|\|=|[:=：](?![:=]))(?:\*\*(?= ))?[ \t]{0,40}|>(?=[^<\n]{1,200}<\/)/y;
const PAIRED = /["']? value=|["']?,?\s{0,40}"?value"?: ?|["'], ?(?=["'])/y;
const SAID = /(?: (?:for|of|on|to)(?: [\w.@'-]{1,40}){1,4}?)?(?: (?:is|was)(?: now)?:?| to|:) /y;
/** Plain, escaped as inside a JSON string, or typographic. Each character matches in one way only, or this would explode. */
const QUOTED =
  /[bu]?(["'`])(?![\s,;)])((?:\\.|(?!\1)[^\\\n]){1,2000})\1|\\(["'])(?![\s,;)])(.{1,2000}?)\\\3|[“‘]([^\n”’]{1,200})[”’]/dy;
const BARE = /\\?["'`]?([^\s"'`\\<][^\s"'`\\<]{0,199})/dy;
const REST = /[^\s"'`\\<]*/y;

/** Values that are assigned to the name of a secret, and look the part. */
function* findNamedValues(text: string): Generator<Range> {
  let done = 0;
  for (const { 0: name, index } of text.matchAll(NAME)) {
    const kind = index >= done && kindOf(name);
    const lead = kind && leadAfter(text, name, index);
    if (!lead) continue;
    const quoted = matchAt(QUOTED, text, lead.end)?.indices?.findLast(Boolean);
    const range = quoted ?? bareValue(text, lead.end, lead.form === 'variable' && !/[?&;]/.test(text[index - 1] ?? ''));
    if (!range) continue;
    const [start, end] = range;
    const endsLine = /^[ \t]*(?:$|[\r\n#])/.test(text.slice(end, end + 4));
    if (!isSecret(text.slice(start, end), { name, kind, form: lead.form, isQuoted: !!quoted, endsLine })) continue;
    done = !quoted && end - start > 190 ? end + (matchAt(REST, text, end)?.[0].length ?? 0) : end;
    yield [start, done];
  }
}

const ENVIRONMENT =
  /(?: (?:prod|production|dev|staging|stage|test|live|local|old|new|base|value|plain|raw|admin|root|confirm|confirmation|primary|replica|backup|east|west|eu|us|uk|qa|ci|ro|rw|readonly|v|\d+))+$/;
const ABOUT_A_SECRET =
  / (?:ids?|name|ref|arn|url|uri|endpoint|path|file|dir|type|count|length|size|limit|ttl|expiry|at|field|label|prefix|version|sha|fingerprint|address|algorithm)$|\b(?:public|pub|publishable|cache|primary|foreign|sort|partition|idempotency|object|row|dedupe?|page|next|continuation|cancel) (?:key|token)|^test \w+ \w+/;
const KINDS: [Kind, RegExp][] = [
  [
    'password',
    /(?:password|passwd|passwort|passphrase|passcode|(?:bind|root)pw|\w (?:pass|pwd|pw|psk|pin)|^(?:pwd|pw|psk))$/,
  ],
  [
    'secret',
    /(?:secret|(?:api|access|secret|private|account|master|signing|encryption|licen[cs]e|auth|app) ?key|\bsecret id)$/,
  ],
  ['token', /(?:token|credentials?|\bcreds|^bearer)$/],
  [
    'maybe',
    /password|passwd|secret|token|\b(?:pass|keys?|auth|authorization|sig|signature|salt|pepper|cookie|\w*sess(?:ion)? ?(?:id)?|sid|pat)\b/,
  ],
];

function kindOf(name: string): Kind | undefined {
  // In capitals it is a test's result.
  if (name === 'pass') return 'token';
  const words = piecesOf(name).join(' ').toLowerCase().replace(ENVIRONMENT, '');
  if (ABOUT_A_SECRET.test(words) && !words.endsWith('secret id')) return undefined;
  const kind = KINDS.find(([, pattern]) => pattern.test(words))?.[0];
  return kind && /^(?:is|has|use|show|hide|max|min|num|reset|forgot|first|second|no) /.test(words) ? 'maybe' : kind;
}

function leadAfter(text: string, name: string, index: number): { form: Form; end: number } | undefined {
  const at = index + name.length;
  const before = text.slice(Math.max(0, index - 16), index);
  const isPair = /(?:(?:env|define|default|[sS]et\w*|put)\(|name"?[:=] ?|key=)["']?$/.test(before);
  const sign = (isPair && matchAt(PAIRED, text, at)?.[0]) || matchAt(ASSIGNED, text, at)?.[0];
  if (sign) return { form: sign === '=' || sign === '>' ? 'variable' : 'setting', end: at + sign.length };
  if (text[at] === ' ' && /(?:\b(?:ENV|define|set|setx|setenv)| -g?x) $/.test(before) && /_/.test(name))
    return { form: 'variable', end: at + 1 };
  const said = matchAt(SAID, text, at)?.[0] ?? (text[at] === ' ' ? ' ' : '');
  const isFlag = said === ' ' && name.startsWith('--') && !/\b(?:the|a) $/i.test(before);
  return said ? { form: isFlag ? 'setting' : 'sentence', end: at + said.length } : undefined;
}

/** In a shell, a value runs to the next space. In code and URLs, punctuation ends it too. */
function bareValue(text: string, at: number, isShell: boolean): Range | undefined {
  const [start, end] = matchAt(BARE, text, at)?.indices?.[1] ?? [];
  if (start === undefined) return undefined;
  const run = text.slice(start, end);
  if (/^[\w-]{0,16}\.\.\./.test(run)) return undefined;
  const value = isShell ? run : run.replace(/[&;,]["']?[\w-]{1,40}[=:].*/, '');
  return [start, start + (/^.*[^.,;:)\]}]/.exec(value)?.[0].length ?? 0)];
}

const CODE = /^[&*!(]{0,2}[A-Za-z_]\w{0,60}(?:(?:\??\.|::|->)[A-Za-z_]\w{0,60}){0,8}(?:[([]|$)/;
const NAMES_A_SECRET = /(?:pass(?:word|wd|phrase)?|pwd?|secret|token|key|credentials?|hash)s?\d?$/i;
const USUAL_WORD =
  /^(?:str|string|text|bytes|bool|boolean|number|any|unknown|object|varchar|value|input|await|new|function|required|optional|missing|invalid|incorrect|wrong|empty|hidden|unset|unchanged|same|done|okay|error|failed|passed|include|inherit|[a-z]+(?:ed|ing))$/i;

type Context = { name: string; kind: Kind; form: Form; isQuoted: boolean; endsLine: boolean };

function isSecret(value: string, { name, kind, form, isQuoted, endsLine }: Context): boolean {
  if (isPlaceholder(value) || value.startsWith('--')) return false;
  const code = isQuoted || name.startsWith('--') ? undefined : CODE.exec(value)?.[0];
  const isEnvironment = form === 'variable' && name === name.toUpperCase();
  // A password may have a bracket in it too, but then what comes before is not words.
  if (code && /\W/.test(code) && !/\d[A-Za-z]|\d\d/.test(withoutTechnicalTerms(code)) && !looksRandom(code)) {
    if (/[a-z]{2}/i.test(code) && (code === value || /^[\w$.,=&*()[\]{}:!?|;>/-]+$/.test(value))) return false;
  }
  const isIdentifier = /^[\da-f]{7,64}$/i.test(value) || UUID.test(value);
  if (kind === 'maybe') {
    const mayBeHexadecimal =
      name === 'KEY' || (form !== 'sentence' && !/^(?:key|.*keys|.*sess.*|sid|pass)$/i.test(name));
    return /^[\w+/=.%:~!@#^*-]{16,}$/.test(value) && looksRandom(value) && (mayBeHexadecimal || !isIdentifier);
  }
  if (/\s/.test(value)) {
    const isMessage = /pass|^[A-Z][a-z]+ [a-z]|[$+{]/.test(value) || /^Pass/.test(value);
    return kind === 'password' && form !== 'sentence' && !isMessage;
  }
  if (looksRandom(value) && (value.length >= 12 || kind === 'password')) return true;
  if (/^[\d_,.]+[a-z]{0,2}$/i.test(value))
    return kind === 'password' ? /^\d{4,}$/.test(value) && form !== 'sentence' : /^\d{12,}$/.test(value);
  const isMixed = /\p{L}.*\d|\d.*\p{L}|\w[!@#$%^&*+]+\w/u.test(withoutTechnicalTerms(value));
  if (isEnvironment) return true;
  if (form === 'sentence') return kind === 'password' && value.length >= 6 && isMixed && !/\w[/-]\w|:\d/.test(value);
  if (NAMES_A_SECRET.test(value) && /^[\w.-]+$/.test(value))
    return isQuoted && kind === 'secret' && /^[a-z]+-|^[a-z]{10,}$/.test(value);
  if (name.startsWith('--') && value.length >= 16) return true;
  if (kind === 'token') return isMixed && /^[A-Za-z\d]+$/.test(value) && value.length >= (isQuoted ? 6 : 8);
  if (value.length < 4 || USUAL_WORD.test(value)) return false;
  if (isMixed) return kind === 'password' || value.length >= 6;
  if (isQuoted) return kind === 'password' || value.length >= 8;
  // A name in camelCase or snake_case is a variable or a type.
  return (
    kind === 'password' &&
    /^\p{Ll}+(?:-\p{Ll}+)*$/u.test(value) &&
    (form === 'variable' || endsLine || (name.startsWith('--') && /-.*-/.test(value)))
  );
}

function matchAt(pattern: RegExp, text: string, at: number): RegExpExecArray | null {
  pattern.lastIndex = at;
  return pattern.exec(text);
}

const REFERENCE = /^(?:\$[{(]|\$(?:[A-Z_][A-Z_\d]*|[a-z_][A-Za-z_]*|\d)$|\$env:|%(?:[sv]$|\(\w+\)|\w+%$)|[#{]\{)/;
const BLANK =
  /^(?:<[\w .:/-]*(?:>|$)|\{[\w.]*(?:\}|$)|\[(?:[\w .-]*(?:\]|$))|[*x•._-]+$|\W{0,3}$|[\w-]{0,16}(?:\.\.\.|…|\*{3}|x{6}|_x{3,}$)|(?:your|insert|replace)[_ -]|\w{1,8}-your[_-]|\w+[_-]here$|(?:true|false|null|none|nil|undefined|yes|no|on|off|redacted|todo|tbd)$)/i;
const LOCATION =
  /^(?:~|\.{1,2})\/|^\/[a-z]{2,12}\/|^\/Users\/|^[A-Z]:\\|^[a-z]{2,12}:\/\/|^arn:|^[\w./-]+\.(?:json|pem|txt|key|ya?ml|[jt]sx?|py|go|md)\b/;

/** It stands for a secret, or says where one is. */
function isPlaceholder(value: string): boolean {
  return REFERENCE.test(value) || BLANK.test(value) || LOCATION.test(value);
}

const TECHNICAL_TERM =
  /(?:u?int|float|base|b(?=64)|sha|utf|bytes|argon|pbkdf|oauth|aes|ipv|rsa)-?\d{1,4}(?!\d)|[hre]s(?:256|384|512)|md5|x509|xf86|ed25519/gi;

function withoutTechnicalTerms(value: string): string {
  return value.replace(TECHNICAL_TERM, 'Term');
}

/** `getUserByID2` is split as a reader would. */
function piecesOf(value: string): string[] {
  return value.match(/[A-Z]{2,}s(?![a-z])|[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+/g) ?? [];
}

const WORD =
  /^(?=.*[aeiouy])(?!.*(?:[^aeiouy]{6}|q[^ul]|(?:[jvz]|(?<!e)x)[^aeiouy]{2}|[^aeiouy]{2}[jqz]))[a-z]{3,30}$/i;
const SHORT_WORD =
  /^(?:[Ii][dnsf]|IDs?|URLs?|[Tt]o|[Bb]y|[Oo][fnr]|[Aa][st]|[Nn]o|[Uu]p|[Mm]y|[Dd]b|DB|UI|HTTPS?|[Hh]t(?:tps?|ml)|JWT|[Jj]wt|[Ss]rc)$/;
const MAX_JUDGED_LENGTH = 200;

/** Made by a generator, not of words and numbers. Between separators, a name has few pieces that are not words. */
function looksRandom(value: string): boolean {
  let [inWords, inNoise] = [0, 0];
  for (const part of withoutTechnicalTerms(value.slice(0, MAX_JUDGED_LENGTH)).split(/[^A-Za-z\d]+/)) {
    const pieces = piecesOf(part);
    const words = pieces.filter((piece) => isWord(piece));
    const others = pieces.length - words.length;
    const wordLength = words.join('').length;
    const isMostlyWords =
      others <= Math.max(1, words.length / 2) && wordLength >= (others ? 3.5 : 2.9) * Math.max(1, words.length);
    const isName = isMostlyWords || /^(?:[A-Za-z]{0,5}\d{0,20}|[A-Z]?[a-z]{1,10})$/.test(part);
    if (!isName || /^(?=.*\d)(?=.*[a-f])[\da-f]{12,}$/i.test(part)) inNoise += part.length;
    else inWords += part.length;
  }
  return inNoise >= 16 || (inNoise >= 8 && inNoise > inWords);
}

function isWord(piece: string): boolean {
  const hasEnoughVowels = piece.length <= 12 || piece.replace(/[^aeiouy]/gi, '').length >= 0.28 * piece.length;
  return SHORT_WORD.test(piece) || (WORD.test(piece) && hasEnoughVowels);
}
