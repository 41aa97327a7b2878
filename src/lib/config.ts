import { existsSync, statSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { type Checked, type ConfigValues, checkConfig, MODES, SETTINGS } from './config-schema.ts';
import { foldersUpFrom, readText, unlessMissing } from './files.ts';
import { userConfigPath } from './paths.ts';

const DEFAULTS = {
  mode: 'nudge',
  via: 'compact',
  summary: 'auto',
  recover: true,
  wrapUp: true,
  carry: 16_000,
  retentionDays: 30,
} satisfies ConfigValues;

export type Config = ConfigValues & Required<Pick<ConfigValues, keyof typeof DEFAULTS>>;

/** Anyone can write a repository, so its config may set only these, and never so that Tidemark does more. */
const PROJECT_MAY_SET: { [Key in keyof Config]?: (value: Config[Key], current: Config) => boolean } = {
  mode: (mode, current) => MODES.indexOf(mode) <= MODES.indexOf(current.mode),
  via: (via, current) => via === 'compact' || via === current.via,
  recover: (recover, current) => !recover || current.recover,
  wrapUp: (wrapUp, current) => !wrapUp || current.wrapUp,
  summary: (summary, current) => summary === 'always' || summary === current.summary,
  at: () => true,
  contextWindow: () => true,
};

/** TIDEMARK_MODE and the like carry the flags of `tidemark run` to the hooks and the MCP server. */
const FROM_VARIABLES = ['mode', 'via', 'summary', 'at'] as const;

const MAX_FILE_BYTES = 1_000_000;

export type Explained = {
  config: Config;
  /** For each key that is set: `default`, a file's path or a variable's name. */
  sources: Record<string, string>;
  problems: { message: string; inProject: boolean }[];
};

/** Never throws: a wrong value gives way to its default. */
export function loadConfig(project: string): Config {
  return explainConfig(project).config;
}

/** TIDEMARK_SUBMIT=pane leaves all submitting to the pane. */
export function modMaySubmit(): boolean {
  return process.env.TIDEMARK_SUBMIT !== 'pane';
}

export function explainConfig(project: string, env = process.env): Explained {
  const explained: Explained = { config: { ...DEFAULTS }, sources: {}, problems: [] };
  const apply = (source: string, { values, problems, modeLimit }: Checked, inProject = false): void => {
    const isOverLimit = modeLimit && MODES.indexOf(explained.config.mode) > MODES.indexOf(modeLimit);
    const applied = isOverLimit ? { ...values, mode: modeLimit } : values;
    Object.assign(explained.config, applied);
    for (const key of Object.keys(applied)) explained.sources[key] = source;
    explained.problems.push(...problems.map((message) => ({ message, inProject })));
  };

  apply('default', { values: { ...DEFAULTS, mode: env.TIDEMARK_RUN ? 'auto' : DEFAULTS.mode }, problems: [] });
  apply(userConfigPath(), readConfigFile(userConfigPath()));
  const candidates = foldersUpFrom(resolve(project)).map((folder) => join(folder, '.tidemark.json'));
  const projectFile = candidates.find(existsSync);
  if (projectFile) apply(projectFile, restrict(readConfigFile(projectFile), explained.config, projectFile), true);
  for (const key of FROM_VARIABLES) {
    const variable = `TIDEMARK_${key.toUpperCase()}`;
    const text = env[variable];
    if (!text) continue;
    const value = SETTINGS[key].schema.parse(text);
    const problems = value ? [] : [`${variable} is ${JSON.stringify(text)}. It takes ${SETTINGS[key].accepts}.`];
    apply(variable, { values: value ? { [key]: value } : {}, problems });
  }
  return explained;
}

function restrict({ values, problems, modeLimit }: Checked, current: Config, path: string): Checked {
  const restricted: Checked = { values: {}, problems: [...problems], modeLimit };
  for (const [key, value] of Object.entries(values)) {
    if (PROJECT_MAY_SET[key as keyof Config]?.(value as never, current))
      Object.assign(restricted.values, { [key]: value });
    else
      restricted.problems.push(
        `${path}: "${key}" is ignored, as a repository may not set it so. Use ${userConfigPath()}.`,
      );
  }
  return restricted;
}

function readConfigFile(path: string): Checked {
  let text: string;
  try {
    const stats = unlessMissing(() => statSync(path));
    if (!stats) return { values: {}, problems: [] };
    if (!stats.isFile() || stats.size > MAX_FILE_BYTES) throw new Error('it must be a file of at most 1 MB');
    text = readText(path) ?? '';
  } catch (error) {
    return unusable(`${path} cannot be read: ${(error as Error).message}.`);
  }
  try {
    return checkConfig(text, path);
  } catch (error) {
    return unusable((error as Error).message);
  }
}

/** The file may say `off`. */
function unusable(problem: string): Checked {
  return { values: {}, problems: [`${problem} Until it is fixed, it counts as "mode": "off".`], modeLimit: 'off' };
}
