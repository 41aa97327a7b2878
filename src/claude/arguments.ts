import { beforeOperands, optionValue } from '../lib/process.ts';

type Intent = {
  /** `headless` is a conversation with no input box here; `other` is no local conversation at all. */
  kind: 'interactive' | 'headless' | 'other';
  hasPrompt: boolean;
};

const words = (text: string): string[] => text.trim().split(/\s+/);

const SUBCOMMANDS = words(`accept-program agents attach auth auto-mode doctor gateway import install kill logs mcp
  plugin plugins purge remote-control respawn rm setup-token stop ultrareview update upgrade`);
/** Those that --help does not list. */
const HIDDEN_SUBCOMMANDS =
  words(`bridge daemon edit-hook import-conversations project rc remote sandbox self-hosted-agent-proxy
  self-hosted-runner sync`);
const NO_CONVERSATION =
  words(`-h --help -v --version --cloud --remote --desktop --environment --init-only --update --upgrade
  --handle-uri --chrome-native-host --claude-in-chrome-mcp --computer-use-mcp`);
const HEADLESS = words('-p --print --bg --background --tmux');

/** What Claude Code will make of its arguments. */
export function readIntent(args: string[]): Intent {
  const options: string[] = [];
  const operands: string[] = [];
  const rest = [...args];
  while (rest.length > 0 && rest[0] !== '--') {
    const next = firstArgument(rest);
    rest.splice(0, next.words.length);
    options.push(...next.names);
    if (next.names.length === 0) operands.push(...next.words);
  }
  operands.push(...rest.slice(1));
  const has = (names: string[]): boolean => options.some((option) => names.includes(option));
  if (has(NO_CONVERSATION) || isSubcommand(operands[0] ?? '')) return { kind: 'other', hasPrompt: false };
  return { kind: has(HEADLESS) ? 'headless' : 'interactive', hasPrompt: operands.some(Boolean) };
}

/** Whether a headless run prints its last answer alone, and can be given more turns without passing a limit. */
export function printsOneAnswer(args: string[]): boolean {
  const has = (name: string): boolean => beforeOperands(args).some((arg) => arg.split('=')[0] === name);
  const format = optionValue(args, '--output-format') ?? 'text';
  // With --verbose, JSON output lists every message, and so a result for each turn.
  const isOne = format === 'text' || (format === 'json' && !has('--verbose'));
  return isOne && !has('--max-turns') && !has('--no-session-persistence');
}

/** Claude Code knows some subcommands only as its first argument. With options before one, it would become a prompt. */
export function addOptions(args: string[], options: string[]): string[] {
  const at = /^[a-z][a-z-]*$/.test(args[0] ?? '') ? beforeOperands(args).length : 0;
  return args.toSpliced(at, 0, ...options);
}

/** Every value of an option that takes many. */
export function valuesOf(args: string[], names: string[]): string[] {
  let follows = false;
  return beforeOperands(args).flatMap((arg) => {
    if (!arg.startsWith('-')) return follows ? arg : [];
    follows = names.includes(arg);
    const [name = '', value] = arg.split(/=(.*)/s);
    return (names.includes(name) && value) || [];
  });
}

export function isSubcommand(word: string): boolean {
  return SUBCOMMANDS.includes(word) || HIDDEN_SUBCOMMANDS.includes(word);
}

/** An option with its values, or an operand, which has no names. */
export type Argument = {
  /** More than one for short options that share a dash, as in -cp. */
  names: string[];
  words: string[];
  /** Whether it would take an operand that came next as a value. */
  isOpen: boolean;
};

const WITHOUT_VALUE = words(`-c --continue -h --help -p --print -v --version -d2e --debug-to-stderr --bg --background
  --allow-account-switch --allow-dangerously-skip-permissions --ax-screen-reader --bare --brief --chrome
  --dangerously-skip-permissions --deep-link-origin --desktop --disable-slash-commands --enable-auth-status
  --enable-auto-mode --exclude-dynamic-system-prompt-sections --fork-session --forward-subagent-text --ide
  --include-hook-events --include-partial-messages --init --init-only --maintenance --no-chrome
  --no-session-persistence --plan-mode-required --replay-user-messages --reply-on-resume --restricted --safe-mode
  --session-mirror --strict-mcp-config --tmux --verbose`);
const WITH_ONE_VALUE = words(`-n --name --advisor --agent --agent-color --agent-id --agent-name --agent-type --agents
  --append-subagent-system-prompt --append-system-prompt --append-system-prompt-file --autocompact --debug-file --effort
  --environment --fallback-model --input-format --json-schema --managed-settings --max-budget-usd --max-thinking-tokens
  --max-turns --model --output-format --parent-session-id --permission-mode --permission-prompt-tool
  --permission-prompts --plan-mode-instructions --plugin-dir --plugin-dir-no-mcp --plugin-url --prefill
  --remote-control-session-name-prefix --resume-session-at --rewind-files --sdk-url --session-id --setting-sources
  --settings --system-prompt --system-prompt-file --system-prompt-snapshot --task-budget --team-name --thinking
  --thinking-display --workload`);
const WITH_MANY_VALUES = words(`--add-dir --allowedTools --allowed-tools --betas --channels
  --dangerously-load-development-channels --disallowedTools --disallowed-tools --file --mcp-config --tools`);
const WITH_OPTIONAL_VALUE = words(`-d --debug -r --resume -w --worktree --cloud --from-pr --prompt-suggestions --rc
  --remote --remote-control --teleport`);

export function isKnownOption(name: string): boolean {
  return [WITHOUT_VALUE, WITH_ONE_VALUE, WITH_MANY_VALUES, WITH_OPTIONAL_VALUE].some((list) => list.includes(name));
}

/** The first argument, as Claude Code reads it. An unknown option is taken to have an optional value. */
export function firstArgument([word = '', ...rest]: string[]): Argument {
  if (!isOption(word)) return { names: [], words: [word], isOpen: false };
  const { names, hasValue } = readOption(word);
  const name = names.at(-1) ?? word;
  if (hasValue || WITHOUT_VALUE.includes(name)) return { names, words: [word], isOpen: false };

  const takesMany = WITH_MANY_VALUES.includes(name);
  const most = takesMany ? Number.POSITIVE_INFINITY : 1;
  // A value that is required is taken whatever it looks like.
  let count = takesMany || WITH_ONE_VALUE.includes(name) ? 1 : 0;
  while (count < most && isOperand(rest[count])) count++;
  return { names, words: [word, ...rest.slice(0, count)], isOpen: count < most };
}

function isOption(word: string): boolean {
  return /^--?[a-z][\w-]*(=|$)/i.test(word);
}

function isOperand(word: string | undefined): boolean {
  return word !== undefined && word !== '--' && !isOption(word);
}

function readOption(word: string): { names: string[]; hasValue: boolean } {
  if (word.startsWith('--') || isKnownOption(word)) return { names: word.split('=', 1), hasValue: word.includes('=') };
  // Of the short options only these two have no value, so only they can be followed by another.
  const letters = /[cp]*.?/.exec(word.slice(1))?.[0] ?? '';
  return { names: [...letters].map((letter) => `-${letter}`), hasValue: letters.length < word.length - 1 };
}
