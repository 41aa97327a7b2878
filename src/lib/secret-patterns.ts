// The secrets that are known by their own shape or by their place.
// Each pattern starts at a fixed word and either succeeds or gives up within a bound, which keeps the scan linear.

export const KEY_SHAPES = new RegExp(
  `(?<![A-Za-z0-9])(?:${[
    /sk-(?:ant|proj|svcacct|admin|or)-[\w-]{24,}/,
    /sk-[A-Za-z0-9]{32,}/,
    /(?:[sr]k_(?:live|test)|whsec)_[A-Za-z0-9]{16,}/,
    /(?:AKIA|ASIA)[A-Z0-9]{16}\b/,
    /(?:AIza|ya29\.|GOCSPX-|pypi-AgE|hv[sb]\.|AGE-SECRET-KEY-1|ATATT3|sntry[su]_|dckr_pat_|tskey-[a-z]{3,8}-)[\w-]{24,}/,
    /(?:gh[pousr]_|do[por]_v1_|sbp_|gsk_|xai-|pplx-|r8_|dapi)[A-Za-z0-9]{30,}/,
    /\d{8,10}:AA[\w-]{33}/,
    /(?<![_-])eyJ[\w-]{8,}\.[\w-]{8,}\.[\w.-]*[\w-]/,
  ]
    .map(({ source }) => source)
    .join('|')})`,
  'g',
);

// A key that was cut short has no END line, and one inside JSON has `\n` for its line breaks.
export const PRIVATE_KEY =
  /-----BEGIN[A-Z ]{0,20}PRIVATE KEY(?: BLOCK)?-----(?:(?:(?!-----)[\s\S]){0,20000}-----END[A-Z ]{0,20}PRIVATE KEY(?: BLOCK)?-----|(?:(?:\s|\\[rn]){1,80}[A-Za-z0-9+/]{16,}={0,2}){1,400})/g;

const QUOTED = String.raw`"([^"\n]{1,256})"|'([^'\n]{1,256})'`;

const ARGUMENT = String.raw`(?:${QUOTED}|([^\s"'\x60-][^\s"'\x60]*))`;

/** Other arguments of the same command. */
const GAP = String.raw`(?: (?:[^\n|;&]|\n(?<=\\\n)){0,200}?)??\s`;

/** Places where only a secret can stand. It is the group that matched. */
export const PLACES = [
  /:\/\/[^\s:/@]{0,128}:(?!\d{1,5}[?#,"'])([^\s/]{1,256})@(?=[\w[$<{])/dg,
  /\bauthorization\\?["']?\]?[ \t]{0,4}[:=,][ \t]{0,4}\\?["']?(?:bearer|basic|token|apikey|bot)[ \t]{1,4}(?!(?:token|header|auth)[a-z]{0,12}\b)([\w.~+/=-]{6,})/dgi,
  /\bbearer[ \t]{1,4}(?=[\w.~+/=-]{0,64}\d)([\w.~+/=-]{16,})/dgi,
  /\b(?:discord(?:app)?\.com\/api\/webhooks\/\d{1,24}|hooks\.slack\.com\/services)\/([\w/-]{20,})/dg,
  /\bmachine \S{1,100}\s{1,9}login \S{1,100}\s{1,9}password ([^\s"'`]+)/dg,
  /:\/\/(?=[a-z_-]{0,64}\d)([\w-]{32,256})(?::[\w-]{0,20})?@/dgi,
  /\bcookie: [^\n]{0,500}?(?:sess|sid)\w{0,20}=([\w.%+/=-]{12,})/dgi,
  /^[\w.*-]{1,100}:(?:543\d|6432):[\w*-]{1,64}:[\w*-]{1,64}:(\S+)$/dgm,
  /(\$(?:2[aby]|argon2id?|apr1|[56y])\$[\w$./+=,]{20,})/dg,
  ...[
    String.raw`\b(?:curl|https?)${GAP}(?:-u ?|-a |--(?:proxy-)?user[ =])["']?[^\s:]{1,64}:([^\s"'\x60]+)`,
    String.raw`\b(?:mysql[a-z]{0,6}|mariadb(?:-dump)?|7za?)${GAP}-p${ARGUMENT}`,
    String.raw`\b(?:sshpass|(?:docker|podman|az|registry|oc) login|mongo[a-z]{0,7})${GAP}-p (?!\d{1,5}:)${ARGUMENT}`,
    String.raw`\b(?:smbclient|lftp)${GAP}-[Uu] ["']?[^\s%,]{1,64}[%,]([^\s"'\x60]+)`,
    String.raw`\s-[uU] [\w.@-]{1,64} -[pP] (?=\S{0,64}[A-Za-z])(?=\S{0,64}[\dA-Z])([^\s"'\x60/:.-]{6,})(?!\S)`,
    String.raw`\bnet user [\w.-]{1,64} (?!/)${ARGUMENT}`,
    String.raw`\bsqlplus (?:-\w )?\w{1,64}/([^\s@]+)`,
    String.raw`\w:([^\s:@]{1,256})@tcp\(`,
    String.raw`\b(?:rabbitmqctl (?:add_user|change_password)|wifi connect) \S{1,64} (?:password )?${ARGUMENT}`,
    String.raw`\bConvertTo-SecureString (?:-String )?(?:${QUOTED})`,
    String.raw`\bsshpass -p${ARGUMENT}`,
    String.raw`\b(?:redis|valkey)-cli${GAP}-a ${ARGUMENT}`,
    String.raw`\b(?:sqlcmd|bcp|zip|unzip|mosquitto_[ps]ub)${GAP}-P ${ARGUMENT}`,
    String.raw`\bldap[a-z]{3,6}${GAP}-w ${ARGUMENT}`,
    String.raw`\bssh-keygen${GAP}-[NP] ${ARGUMENT}`,
    String.raw`\bhtpasswd -[a-zA-Z]{0,3}b[a-zA-Z]{0,3} \S{1,200} \S{1,64} ${ARGUMENT}`,
    String.raw`(?:-pass(?:in|out|word)? pass:|\s-(?:store|key)pass |\b(?:requirepass|masterauth) )${ARGUMENT}`,
    String.raw`\becho (?:-n )?${ARGUMENT} ?\| ?(?:sudo -S|(?:sudo )?chpasswd|[^\n|]{0,120}--(?:password-stdin|with-token))`,
    String.raw`\b(?:PASSWORD|(?:with|WITH|encrypted) password|IDENTIFIED(?: WITH \w{1,40})? BY|identified by) (?:${QUOTED})`,
    String.raw`\b(?:auth ?= ?|\w{0,4}BasicAuth|\.login|(?:Network|Plain|Password)Credentials?|jwt\.(?:sign|verify|encode|decode))\([^\n,()]{1,80}, ?(?:${QUOTED})`,
    String.raw`\bgetConnection\([^\n,]{1,200},[^\n,]{1,80}, ?(?:${QUOTED})`,
  ].map((source) => new RegExp(source, 'dg')),
];
