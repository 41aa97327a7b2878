export type Intent = {
  /** `headless` is a conversation with no input box here; `other` is no local conversation at all. */
  kind: 'interactive' | 'headless' | 'other';
  hasPrompt: boolean;
  dropsHooks: boolean;
};

const words = (text: string): string[] => text.trim().split(/\s+/);

const SUBCOMMANDS = words(`accept-program agents attach auth auto-mode doctor gateway import install kill logs mcp
  plugin plugins purge remote-control respawn rm setup-token stop ultrareview update upgrade`);
const NO_CONVERSATION = words('-h --help -v --version --cloud --desktop --environment');
const HEADLESS = words('-p --print --bg --background --tmux');
const WITHOUT_VALUE = [
  ...HEADLESS,
  ...words(`-c --continue --allow-account-switch --allow-dangerously-skip-permissions --ax-screen-reader --bare --brief
    --chrome --dangerously-skip-permissions --disable-slash-commands --exclude-dynamic-system-prompt-sections
    --fork-session --forward-subagent-text --ide --include-hook-events --include-partial-messages --no-chrome
    --no-session-persistence --replay-user-messages --restricted --safe-mode --strict-mcp-config --verbose`),
];
const WITH_MANY_VALUES = words(`--add-dir --allowedTools --allowed-tools --betas --disallowedTools --disallowed-tools
  --file --mcp-config --tools`);

/** What Claude Code will make of its arguments. An unknown option is taken to have one value. */
export function readIntent(args: string[]): Intent {
  const options: string[] = [];
  const operands: string[] = [];
  let valuesLeft = 0;
  for (const [index, arg] of args.entries()) {
    if (arg === '--') {
      operands.push(...args.slice(index + 1));
      break;
    }
    if (/^--?[a-z][\w-]*(=|$)/i.test(arg)) {
      const names = optionNames(arg);
      options.push(...names);
      valuesLeft = arg.includes('=') ? 0 : valueCount(names.at(-1) ?? arg);
    } else if (valuesLeft-- <= 0) operands.push(arg);
  }
  const has = (names: string[]): boolean => options.some((option) => names.includes(option));
  const dropsHooks = has(['--bare', '--safe-mode']);
  if (has(NO_CONVERSATION) || SUBCOMMANDS.includes(operands[0] ?? ''))
    return { kind: 'other', hasPrompt: false, dropsHooks };
  return { kind: has(HEADLESS) ? 'headless' : 'interactive', hasPrompt: operands.some(Boolean), dropsHooks };
}

function optionNames(arg: string): string[] {
  // Of the short options only these two have no value, so only they can be followed by another, as in -cp.
  return arg.startsWith('--')
    ? arg.split('=', 1)
    : [...(/[cp]*.?/.exec(arg.slice(1))?.[0] ?? '')].map((letter) => `-${letter}`);
}

function valueCount(option: string): number {
  if (WITHOUT_VALUE.includes(option)) return 0;
  return WITH_MANY_VALUES.includes(option) ? Number.POSITIVE_INFINITY : 1;
}
