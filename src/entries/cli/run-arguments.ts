import type { Command, Option, ParseOptionsResult } from 'commander';
import { distance } from 'fastest-levenshtein';
import { firstArgument, isKnownOption, isSubcommand } from '../../claude/arguments.ts';

/** Makes a command read only its own options, wherever they stand, and take all else as its operands. */
export function passOnOtherArguments(command: Command): Command {
  const parseOptions = command.parseOptions.bind(command);
  command.parseOptions = (args): ParseOptionsResult => {
    const { own, others } = splitArguments(args, command);
    return { operands: others, unknown: parseOptions(own).unknown };
  };
  return command;
}

function splitArguments(args: string[], command: Command): { own: string[]; others: string[] } {
  const options = [...command.options, command.createOption('-h, --help')];
  const rest = [...args];
  const own: string[] = [];
  const others: string[] = [];
  let afterOperands = 0;
  let isOpen = false;
  while (rest[0] !== undefined && rest[0] !== '--' && !(afterOperands === 0 && isSubcommand(rest[0]))) {
    const [name = '', value] = rest[0].split('=');
    const option = options.find(({ long, short }) => name === long || name === short);
    if (option) {
      own.push(...rest.splice(0, option.required && value === undefined ? 2 : 1));
      continue;
    }
    const meant = options.find((candidate) => isNearMiss(name, candidate));
    if (meant) {
      const otherwise = "If it is Claude Code's, put all of Claude Code's arguments after --.";
      command.error(`error: unknown option '${name}'. Did you mean ${meant.long}? ${otherwise}`);
    }
    const next = firstArgument(rest);
    rest.splice(0, next.words.length);
    if (next.names.length > 0) {
      others.push(...next.words);
      isOpen = next.isOpen;
    } else {
      // Without our option between them, `--resume --detach "Go on"` would resume a conversation named "Go on".
      const at: number = isOpen ? afterOperands : others.length;
      others.splice(at, 0, ...next.words);
      afterOperands = at + 1;
    }
  }
  // After an option of Claude Code's, -- is Claude Code's too, as in `--add-dir a b -- "Go on"`.
  if (rest[0] === '--' && !others.some((word) => word.startsWith('-'))) rest.shift();
  return { own, others: [...others, ...rest] };
}

/** A slip of the keys, a missing dash or a name cut short. */
function isNearMiss(name: string, { long = '', hidden }: Option): boolean {
  if (hidden || !/^--?[\w-]{2,}$/.test(name) || isKnownOption(name)) return false;
  const [typed, meant] = [name.replace(/^-+/, '').toLowerCase(), long.slice(2)];
  const sorted = (text: string): string => [...text].sort().join('');
  if (sorted(typed) === sorted(meant) || (typed.length > 2 && meant.startsWith(typed))) return true;
  return distance(typed, meant) <= (meant.length > 4 ? 2 : 1);
}
