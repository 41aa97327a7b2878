import { existsSync } from 'node:fs';
import { homedir, userInfo } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { type CompactionSettings, LARGE_WINDOW, STANDARD_WINDOW } from '../core/watermark/ceiling.ts';
import { foldersUpFrom, gitDirOf, listDir, peekJson, repositoryRoot } from '../lib/files.ts';
import { orLogSync } from '../lib/log.ts';
import { claudeConfigDir } from '../lib/paths.ts';
import { beforeOperands, optionValue, readCommandLine } from '../lib/process.ts';

export type ClaudeSettings = {
  permissions?: { allow?: unknown; ask?: unknown; deny?: unknown };
  autoCompactEnabled?: boolean;
  env?: Record<string, unknown>;
  modelSettings?: Record<string, { autoCompactWindow?: unknown } | null>;
  [key: string]: unknown;
};

export type SettingsFile = {
  path: string;
  managed: boolean;
  /** Claude Code takes some settings from no file of a project's. */
  inProject?: boolean;
  settings: ClaudeSettings | undefined;
};

/** Everything that configures one Claude Code process. */
export type ClientSetup = {
  env: NodeJS.ProcessEnv;
  /** The strongest first. */
  files: SettingsFile[];
  args: string[];
  /** Older releases keep this choice in `.claude.json`. */
  legacyAutoCompact?: boolean;
};

/** A file's `env` comes before the environment. */
type Variables = Pick<ClientSetup, 'files' | 'env'>;

const OTHER_PROVIDERS = ['BEDROCK', 'VERTEX', 'FOUNDRY', 'MANTLE', 'ANTHROPIC_AWS'];

let launchArgs: string[] | undefined;
let legacy: ClaudeSettings | undefined;

/** A process serves one Claude Code, so its arguments are read once. */
export function clientArgs(pid: number): string[] {
  launchArgs ??= readCommandLine(pid).args;
  return launchArgs;
}

/** `.claude.json` can run to megabytes, so it is read again only if asked. */
export function readClientSetup(pid: number, project: string, { rereadLegacy = false } = {}): ClientSetup {
  if (rereadLegacy) legacy = undefined;
  return {
    env: process.env,
    files: readClaudeSettings(project, clientArgs(pid)),
    args: clientArgs(pid),
    get legacyAutoCompact(): boolean | undefined {
      const path = join(process.env.CLAUDE_CONFIG_DIR || homedir(), '.claude.json');
      legacy ??= { autoCompactEnabled: peekJson<ClaudeSettings>(path)?.autoCompactEnabled };
      return legacy.autoCompactEnabled;
    },
  };
}

function talksToAnthropic(setup: Variables): boolean {
  const direct = /^(https:\/\/api\.anthropic\.com\/?)?$/.test(variable(setup, 'ANTHROPIC_BASE_URL'));
  return direct && !OTHER_PROVIDERS.some((name) => isOn(setup, `CLAUDE_CODE_USE_${name}`));
}

export function isOn(setup: Variables, name: string): boolean {
  return /^(1|true|yes|on)$/i.test(variable(setup, name));
}

export function variable({ files, env }: Variables, name: string): string {
  return `${files.map(({ settings }) => settings?.env?.[name]).find((value) => value != null) ?? env[name] ?? ''}`.trim();
}

export function userSettingsPath(): string {
  return join(claudeConfigDir(), 'settings.json');
}

/** The settings of a Claude Code started with `args`, the strongest first. A missing or damaged file has none. */
export function readClaudeSettings(project: string, args: string[] = []): SettingsFile[] {
  const paths = {
    local: [mainCheckout(project), project].map((folder) => join(folder, '.claude/settings.local.json')),
    project: [join(project, '.claude/settings.json')],
    user: [userSettingsPath()],
  };
  const chosen = beforeOperands(args).includes('--restricted') ? '' : optionValue(args, '--setting-sources');
  const loaded = Object.entries(paths).flatMap(([source, list]) => (chosen?.includes(source) === false ? [] : list));
  const files = [
    ...fromOption(project, optionValue(args, '--settings')),
    ...[...new Set(loaded)].map((path) => ({ ...readFile(path), inProject: path !== userSettingsPath() })),
  ];
  return [...readManagedSettings(talksToAnthropic({ files, env: process.env })), ...files];
}

function readFile(path: string): SettingsFile {
  return { path, managed: false, settings: peekJson(path) };
}

function fromOption(project: string, value: string | undefined): SettingsFile[] {
  if (!value) return [];
  if (!value.trim().startsWith('{')) return [readFile(resolve(project, value))];
  try {
    return [{ path: '--settings', managed: false, settings: JSON.parse(value) }];
  } catch {
    // Claude Code refuses to start, and says why.
    return [];
  }
}

/** Where Claude Code keeps local settings: the main checkout, from a subfolder or a worktree too. */
function mainCheckout(project: string): string {
  const root = repositoryRoot(project);
  if (!root || root === '/' || foldersUpFrom(project).includes(homedir())) return project;
  const shared = /^(.*\/\.git)\/worktrees\/[^/]+$/.exec(gitDirOf(root))?.[1];
  return shared ? dirname(shared) : root;
}

const SYSTEM_FOLDER = process.platform === 'darwin' ? '/Library/Application Support/ClaudeCode' : '/etc/claude-code';
const PROFILES = '/Library/Managed Preferences';
/** Keys that steer the choice of a source, and are no policy themselves. */
const CONTROL_KEYS = ['$schema', 'managedSourcesBehavior', 'wslInheritsWindowsSettings'];

let profile: SettingsFile[] | undefined;

/**
 * The organisation's settings, the strongest first. Of the server's, a device profile's and the system's files, the
 * first source with a policy applies, and the others add only their variables, unless it asks for a merge.
 */
export function readManagedSettings(usesServer: boolean, systemFolder = SYSTEM_FOLDER): SettingsFile[] {
  const read = (path: string): SettingsFile => ({ path, managed: true, settings: peekJson(path) });
  const dropIns = join(systemFolder, 'managed-settings.d');
  const names = (orLogSync('reading managed settings', () => listDir(dropIns)) ?? []).filter((name) =>
    /^[^.].*\.json$/.test(name),
  );
  profile ??= readDeviceProfile();
  const sources = [
    usesServer ? [read(join(claudeConfigDir(), 'remote-settings.json'))] : [],
    profile,
    [join(systemFolder, 'managed-settings.json'), ...names.sort().map((name) => join(dropIns, name))]
      .reverse()
      .map(read),
  ];
  const first = sources.find((files) => files.some(hasPolicy));
  if (first?.some(({ settings }) => settings?.managedSourcesBehavior === 'merge')) return sources.flat();
  return sources.flatMap((files) =>
    files === first ? files : files.map((file) => ({ ...file, settings: file.settings && { env: file.settings.env } })),
  );
}

function hasPolicy({ settings }: SettingsFile): boolean {
  return Object.keys(settings ?? {}).some((key) => !CONTROL_KEYS.includes(key));
}

function readDeviceProfile(): SettingsFile[] {
  if (process.platform !== 'darwin') return [];
  const folders = [join(PROFILES, userInfo().username), PROFILES];
  const path = folders.map((folder) => join(folder, 'com.anthropic.claudecode.plist')).find(existsSync);
  return path
    ? [{ path, managed: true, settings: orLogSync('reading managed settings', () => readPropertyList(path)) }]
    : [];
}

function readPropertyList(path: string): ClaudeSettings {
  const { execFileSync } = process.getBuiltinModule('node:child_process');
  return JSON.parse(execFileSync('/usr/bin/plutil', ['-convert', 'json', '-o', '-', path], { encoding: 'utf8' }));
}

const SMALLEST_AUTO_COMPACT_WINDOW = 100_000;
/** Releases that report no window give these the large one with no `[1m]`, when they talk to Anthropic directly. */
const NATIVELY_LARGE = /^claude-(?:opus-4-[78]|(?:opus|sonnet|fable|mythos)-5)/;

/** In Claude Code's order: a variable, then the value of --autocompact, then the settings files. */
export function compactionSettings(setup: ClientSetup, model?: string, flag?: string): CompactionSettings {
  const saved = setup.files.map(({ settings }) => windowIn(settings, model)).find((value) => value != null);
  const fromVariable = /^[\d.e]+/.exec(variable(setup, 'CLAUDE_CODE_AUTO_COMPACT_WINDOW').replace(/[_, ]/g, ''))?.[0];
  const window = [Number(fromVariable), flag ? flagTokens(flag) : Number(saved)].find((tokens) => tokens > 0);
  const percent = Number.parseFloat(variable(setup, 'CLAUDE_AUTOCOMPACT_PCT_OVERRIDE'));
  return {
    autoCompactWindow: window && Math.min(Math.max(window, SMALLEST_AUTO_COMPACT_WINDOW), LARGE_WINDOW),
    percent: percent > 0 && percent < 100 ? percent : undefined,
    disabled:
      isOn(setup, 'DISABLE_COMPACT') ||
      isOn(setup, 'DISABLE_AUTO_COMPACT') ||
      (setting(setup, 'autoCompactEnabled') ?? setup.legacyAutoCompact) === false,
  };
}

/** The same for a running client. /autocompact replaces --autocompact with no hook, so only a change in `savedWindows` shows it. */
export function compactionSettingsNow(setup: ClientSetup, model?: string, savedAtLaunch?: string): CompactionSettings {
  const flag = optionValue(setup.args, '--autocompact');
  const replaced = flag && savedAtLaunch !== undefined && savedAtLaunch !== savedWindows(setup.args);
  return compactionSettings(setup, model, replaced ? undefined : flag);
}

/** The windows in the user's settings, for a client started with --autocompact. */
export function savedWindows(args: string[]): string | undefined {
  if (!optionValue(args, '--autocompact')) return undefined;
  const { modelSettings, autoCompactWindow } = peekJson<ClaudeSettings>(userSettingsPath()) ?? {};
  const windows = Object.values(modelSettings ?? {}).flatMap((entry) => entry?.autoCompactWindow ?? []);
  return [autoCompactWindow, ...windows].join();
}

/** For a release that does not report the window. After /model, only the settings show a `[1m]`. */
export function guessWindow(setup: ClientSetup, model: string, { switched = false } = {}): number {
  if (isOn(setup, 'CLAUDE_CODE_DISABLE_1M_CONTEXT')) return STANDARD_WINDOW;
  const native = NATIVELY_LARGE.test(model) && talksToAnthropic(setup);
  if (native || /\[1m\]$/i.test(switched ? `${setting(setup, 'model')}` : model)) return LARGE_WINDOW;
  const stated = !model.startsWith('claude-') && Number(variable(setup, 'CLAUDE_CODE_MAX_CONTEXT_TOKENS'));
  return stated && stated > 0 ? stated : STANDARD_WINDOW;
}

function setting({ files }: ClientSetup, key: string): unknown {
  return files.map(({ settings }) => settings?.[key]).find((value) => value != null);
}

/** Within one file, the model's own window comes before the general one, even when it is "auto". */
function windowIn(settings: ClaudeSettings | undefined, model = ''): unknown {
  const name = canonicalName(model);
  const entries = Object.entries(settings?.modelSettings ?? {}).filter(([, entry]) => entry?.autoCompactWindow != null);
  const [, own] =
    entries.find(([key]) => key === name) ??
    entries.find(([key]) => canonicalName(key) === name) ??
    // An alias, such as "opus".
    entries.find(([key]) => name.startsWith(`claude-${canonicalName(key)}-`)) ??
    [];
  return own?.autoCompactWindow ?? settings?.autoCompactWindow;
}

/** Without a date, a `[1m]`, or what Bedrock and Vertex add. */
function canonicalName(model: string): string {
  return model.toLowerCase().replace(/^.*(?=claude-)|([-@]\d{8})?(-v\d+(:\d+)?)?(\[1m\])?$/g, '');
}

/** The flag takes 500k, 1M, 200000, or 200 for short. */
function flagTokens(text: string): number {
  const amount = Number.parseFloat(text);
  return amount * (/m$/i.test(text) ? 1e6 : /k$/i.test(text) || amount <= 1_000 ? 1e3 : 1);
}
