export const REDACTED = '[redacted]';

// Each pattern starts at a fixed word and either succeeds or gives up within a bound, which keeps the scan linear.
const KEY_SHAPES = new RegExp(
  `(?<![A-Za-z0-9])(?:${[
    /sk-(?:ant|proj|svcacct|admin|or)-[\w-]{24,}/,
    /sk-[A-Za-z0-9]{32,}/,
    /(?:[sr]k_(?:live|test)|whsec)_[A-Za-z0-9]{16,}/,
    /(?:AKIA|ASIA)[A-Z0-9]{16}\b/,
    /(?:AIza|ya29\.|GOCSPX-|pypi-AgE)[\w-]{28,}/,
    /gh[pousr]_[A-Za-z0-9]{30,}/,
    /(?<![_-])eyJ[\w-]{8,}\.[\w-]{8,}\.[\w.-]*[\w-]/,
  ]
    .map(({ source }) => source)
    .join('|')})`,
  'g',
);

// A key that was cut short has no END line, and one inside JSON has `\n` for its line breaks.
const PRIVATE_KEY =
  /-----BEGIN[A-Z ]{0,20}PRIVATE KEY(?: BLOCK)?-----(?:(?:(?!-----)[\s\S]){0,20000}-----END[A-Z ]{0,20}PRIVATE KEY(?: BLOCK)?-----|(?:(?:\s|\\[rn]){1,80}[A-Za-z0-9+/]{16,}={0,2}){1,400})/g;

/** The first group stays, the second is the secret. */
const INTRODUCED = [
  /(:\/\/[^\s:/@]{0,128}:)([^\s/]{1,256})(?=@)/g,
  /(\bauthorization["']?[ \t]{0,4}[:=][ \t]{0,4}["']?(?:bearer|basic|token)[ \t]{1,4})([\w.~+/=-]{6,})/gi,
  /(\bbearer[ \t]{1,4})(?=[\w.~+/=-]{0,64}\d)([\w.~+/=-]{16,})/gi,
  /(\bcurl\b[^\n]{0,200}? (?:-u|--user)[ =]["']?[^\s:]{1,64}:)([^\s"']+)/g,
  /(\b(?:password|passphrase|api key|token|secret) is:? ["'`]?)(?=[^\s"'`]{0,32}\d)([^\s"'`]{5,}[^\s"'`.,;)])/gi,
];

const NAME =
  'password|passwd|passphrase|_pass|_pwd|secret|token|credentials?|(?:api|access|private|secret|account)[_-]?key';
const QUOTED = String.raw`"[^"\n]{1,500}"|'[^'\n]{1,500}'`;
const VARIABLE = new RegExp(String.raw`((?:${NAME.toUpperCase()})=)(${QUOTED}|[^\s"'\x60]*[^\s"'\x60,;.)])`, 'g');
const SETTING = new RegExp(
  String.raw`((?:${NAME})(?:\\?["'])?[ \t]{0,8}(?::=|=>|[:=])[ \t]{0,8}\\?|--(?:password|token|secret|api-key) )(${QUOTED}|[^\s"'\x60,;&=:)}\\][^\s"'\x60,;&)}\\]*)`,
  'gi',
);

const PLACEHOLDER =
  /^(?:\$[{(]|\$[A-Z_]+$|\$[a-z_]+$|[<{[]|%(?:[sv]$|\(|\w+%)|\*+$|x+$|\.\.\.|…|(?:true|false|null|none|nil|undefined)$)/i;
const CODE = /^[&*!]?[A-Za-z_][\w.$]{0,80}[([<]|^[A-Za-z_]{1,40}(?:\??\.[A-Za-z_]{1,40}\d{0,2}){1,8}[!.]?$/;
const NOT_A_VALUE = /^(?:\d{1,3}$|os\.|process\.env)/;
const PATH = /^(?:~|\.{1,2})\/|^\/[a-z]{2,12}\/|^\/Users\//;
const NAMES_A_SECRET = new RegExp(`(?:${NAME})\\d?$|^(?:u?int|float|base|sha|utf|bytes)\\d{1,3}[a-z]*$`, 'i');

/** Secrets known by their shape or by what introduces them. */
export function redactPatterns(text: string): string {
  let result = text.replace(PRIVATE_KEY, REDACTED).replace(KEY_SHAPES, REDACTED);
  for (const pattern of INTRODUCED) {
    result = result.replace(pattern, (whole, lead, value) => (PLACEHOLDER.test(value) ? whole : lead + REDACTED));
  }
  return result
    .replace(VARIABLE, (_, lead, value) => lead + hide(value, (bare) => !NOT_A_VALUE.test(bare)))
    .replace(SETTING, (_, lead, value) => lead + hide(value, (bare, quoted) => looksSecret(lead, bare, quoted)));
}

function hide(value: string, isSecret: (bare: string, quoted: boolean) => boolean): string {
  const quote = /^["']/.exec(value)?.[0] ?? '';
  // Inside a JSON string the closing quote is escaped.
  const closing = quote && value.endsWith(`\\${quote}`) ? `\\${quote}` : quote;
  const bare = value.slice(quote.length, value.length - closing.length);
  const harmless = PLACEHOLDER.test(bare) || PATH.test(bare);
  return harmless || !isSecret(bare, quote !== '') ? value : quote + REDACTED + closing;
}

/** In code and prose, what follows `token:` is mostly a type, a variable or a word. */
function looksSecret(lead: string, value: string, quoted: boolean): boolean {
  if (value.length < 4 || (!quoted && CODE.test(value))) return false;
  if (value.length < 32 && NAMES_A_SECRET.test(value)) return false;
  const isPassword = /pass|pwd/i.test(lead);
  if (/\s/.test(value)) return isPassword && !/pass/i.test(value);
  if (isPassword) return quoted || value.length >= 12 || /\w=$/.test(lead) || /\d|[!@#$%^*+]./.test(value);
  return value.length >= 8 && ((/\d/.test(value) && /[a-z]/i.test(value)) || value.length >= (quoted ? 20 : 32));
}
