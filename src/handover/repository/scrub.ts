import { BlockList, isIP } from 'node:net';
import { homedir } from 'node:os';
import { redact } from '../../ledger/redact.ts';
import { printable } from '../../text/safe.ts';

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
const CODE_NAME = /^(?:env|this|self|threading|settings)\./i;
/** A name with no dot is a host only where nothing else could stand. */
const BARE_HOSTS = [
  /(\b(?:https?|wss?|s?ftp|ssh|git|postgres(?:ql)?|mysql|rediss?|mongodb|amqps?|grpc|ldaps?|smb|nfs|tcp):\/\/(?:[^\s/@]{1,300}@)?)([a-z][\w-]{0,62})(?![\w@-]|\.\w|:[^\s/]{0,300}@)/gi,
  /(\b(?:ssh|scp|sftp|rsync|mosh) [^\n@]{0,120}\w@)([a-z][\w-]{0,62})(?![\w-]|\.\w)/gi,
];

/** Text fit for a file that may be pushed: no secret, internal host, private address or home folder. */
export async function scrub(text: string, root: string): Promise<string> {
  const local = printable(text).replaceAll(`${root}/`, '');
  const clean = (await redact(homedir() === '/' ? local : local.replaceAll(`${homedir()}/`, '~/')))
    .replace(IPV4, hideIfPrivate)
    .replace(IPV6, hideIfPrivate)
    .replace(DOTTED_NAME, (name) => (isInternal(name) ? HOST : name));
  return BARE_HOSTS.reduce(
    (result, pattern) => result.replace(pattern, (whole, lead, name) => (name === 'localhost' ? whole : lead + HOST)),
    clean,
  );
}

function isInternal(name: string): boolean {
  return (PRIVATE_SUFFIX.test(name) || PRIVATE_ZONE.test(name)) && !CODE_NAME.test(name);
}

function hideIfPrivate(address: string): string {
  return isIP(address) && PRIVATE_RANGES.check(address, family(address)) ? ADDRESS : address;
}

function family(address: string): 'ipv4' | 'ipv6' {
  return address.includes(':') ? 'ipv6' : 'ipv4';
}
