import { BlockList, isIP } from 'node:net';
import { homedir } from 'node:os';
import { mapStrings, redact } from '../../lib/redact.ts';
import { escapeRegExp, printable } from '../../lib/text.ts';

const HOST = '[internal host]';
const ADDRESS = '[private address]';

const RANGES = '10.0.0.0/8 172.16.0.0/12 192.168.0.0/16 169.254.0.0/16 100.64.0.0/10 fc00::/7 fe80::/9'.split(' ');
const PRIVATE_RANGES = new BlockList();
for (const range of RANGES) {
  const [network = '', bits] = range.split('/');
  PRIVATE_RANGES.addSubnet(network, Number(bits), family(network));
}

const IPV4 = /(?<![\dA-Za-z]|\d\.)\d{1,3}(?:\.\d{1,3}){3}(?!\.?\d)/g;
const IPV6 = /(?<![\dA-Za-z])f[cde][\da-f]{2}(?::[\da-f]{0,4}){1,6}:(?:[\da-f]{1,4}|(?<=::))/gi;
const DOTTED_NAME = /(?<![\w-])[\w-]{1,63}(?:\.[\w-]{1,63}){1,12}(?![\w(-])/g;
const PRIVATE_SUFFIX = /\.(?:internal|intranet|corp|lan|local|localdomain|private|svc|consul|home\.arpa|ts\.net)$/i;
const PRIVATE_ZONE =
  /(?:^|[.-])(?:internal|intranet|intra|int|corp|vpn|lan)[.-](?:.*\.)?(?:com|net|org|io|dev|cloud|co|ai|edu|gov|de|uk|fr|nl|at|ch|eu|us|ca|au|jp|cn)$/i;
/** Files, objects and packages whose names end as a host's does: `Dockerfile.local`, `this.private`, `com.acme.internal`. */
const FILE_OR_CODE =
  /^(?:[\w-]*(?:[a-z]file|config|conf|settings|compose|env|rc|options|props)|this|self|threading|process|window|chrome|exports|module|pkg|package|claude|agents|readme|values|jail|storage|com|org|java|jdk|sun)\.|\.(?:env|json|ya?ml|toml|ini|conf|config|sh|[jt]s|md)\.\w+$|^[a-z]+\.private$/i;
const BEFORE_HOST = /(?:\/\/|@|\bssh )$/;
const BEFORE_FILE = /[\w.~]\/$|(?:^|[\s"'`(/])\.$/;
const STAND_IN_HOST = /^(?:localhost|host|hostname|example|domain|server|your[\w-]*)$/i;
/** A name with no dot is a host only where nothing else could stand. */
const BARE_HOSTS = [
  /(\b(?:https?|wss?|s?ftp|ssh|git|postgres(?:ql)?|mysql|rediss?|mongodb|amqps?|grpc|ldaps?|smb|nfs|tcp):\/\/(?:[^\s/@]{1,300}@)?)([a-z][\w-]{0,62})(?![\w@-]|\.\w|:[^\s/]{0,300}@)/gi,
  /(\b(?:ssh|scp|sftp|rsync|mosh) [^\n@]{0,120}\w@)([a-z][\w-]{0,62})(?![\w-]|\.\w)/gi,
];

/** Text fit for a file that may be pushed: no secret, internal host, private address or home folder. */
export async function scrub(text: string, root: string): Promise<string> {
  const clean = (await redact(shortenPaths(printable(text), root), { strict: true }))
    .replace(IPV4, hideIfPrivate)
    .replace(IPV6, hideIfPrivate)
    .replace(DOTTED_NAME, (name, at, all) => (isInternal(name, all.slice(Math.max(0, at - 5), at)) ? HOST : name));
  return BARE_HOSTS.reduce(
    (result, pattern) =>
      result.replace(pattern, (whole, lead, name) => (STAND_IN_HOST.test(name) ? whole : lead + HOST)),
    clean,
  );
}

export function scrubAll<T>(value: T, root: string): Promise<T> {
  return mapStrings(value, (text) => scrub(text, root));
}

/** A folder counts only at the start of a path: `src/app/page.tsx` does not begin with `/app`. */
function shortenPaths(text: string, root: string): string {
  const start = String.raw`(?:file://|(?<=\s-[A-Za-z])|(?<![\p{L}\p{N}_.~/@$%)\]}-]|[\w/][*>]))`;
  const literal = (folder: string): string => escapeRegExp(folder.replace(/\/$/, ''));
  // After a colon it is a folder of another machine or of a container, and after a star a pattern.
  const inRoot = new RegExp(String.raw`${start}(?<!\S:|\*)${literal(root)}/(?=([\p{L}\p{N}_.*@[(])?)`, 'gu');
  const inHome = new RegExp(String.raw`${start}${literal(homedir())}(?![\p{L}\p{N}_-]|\.\w)`, 'gu');
  const relative = literal(root) ? text.replace(inRoot, (_, next) => (next ? '' : './')) : text;
  return literal(homedir()) ? relative.replace(inHome, '~') : relative;
}

function isInternal(name: string, before: string): boolean {
  if (!PRIVATE_SUFFIX.test(name) && !PRIVATE_ZONE.test(name)) return false;
  if (BEFORE_HOST.test(before) || /\.(?:corp|lan|intranet|svc|cluster|arpa|com|net)\b/i.test(name)) return true;
  return !FILE_OR_CODE.test(name) && !(BEFORE_FILE.test(before) && /^[\w-]+\.local$/.test(name));
}

function hideIfPrivate(address: string): string {
  return isIP(address) && PRIVATE_RANGES.check(address, family(address)) ? ADDRESS : address;
}

function family(address: string): 'ipv4' | 'ipv6' {
  return address.includes(':') ? 'ipv6' : 'ipv4';
}
