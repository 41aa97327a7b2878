import { existsSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { toolsAreAllowed } from '../claude/permissions.ts';
import { readClaudeSettings } from '../claude/settings.ts';
import { predictSummary } from '../core/summary.ts';
import { type Config, explainConfig, modMaySubmit } from '../lib/config.ts';
import { writePrivate } from '../lib/files.ts';
import { stateDir, userConfigPath } from '../lib/paths.ts';
import { isAtLeast, OLDEST } from '../lib/versions.ts';
import { type Finding, judgeSettings } from './diagnose-settings.ts';
import { installedCopy, installPath } from './install.ts';
import { type Found, findClaude, findPasteProblem, findTmux } from './requirements.ts';
import { describePlugin } from './stage-plugin.ts';

const MODS_POLICY = '"allowManagedModsOnly":true';
const WITHOUT_TMUX = 'Until then the mod hands off, but `run --detach` and `--mode ask` do not work.';

export type Check = Finding & { topic: string };

/** Looks at everything that a handoff in this project depends on. */
export async function diagnose(project: string): Promise<Check[]> {
  const [claude, tmux] = await Promise.all([findClaude(), findTmux()]);
  const { config, sources, problems } = explainConfig(project);
  const neverTypes = sources.mode !== 'default' && ['nudge', 'off'].includes(config.mode);
  const noMod = whyNoMod(claude.version, project);
  const modSubmits = claude.version && !noMod && config.mode !== 'ask' && modMaySubmit();
  const settingsFindings = judgeSettings(readClaudeSettings(project), process.env);
  const configFindings = problems.map(({ message }): Finding => ({ status: 'fail', text: message }));
  const topics: Record<string, Finding[]> = {
    Node: [{ status: 'ok', text: `${process.versions.node} at ${process.execPath}` }],
    'Claude Code': [judgeProgram(claude, 'fail')],
    tmux: [
      tmux.problem && modSubmits && !neverTypes
        ? { status: 'warn', text: `${tmux.problem} ${WITHOUT_TMUX}` }
        : judgeProgram(await provePaste(tmux), neverTypes ? 'warn' : 'fail'),
    ],
    State: [judgeStateFolder()],
    Config: orFine(configFindings, existsSync(userConfigPath()) ? userConfigPath() : 'No config of your own'),
    Settings: orFine(settingsFindings, 'Nothing disables hooks, tools or compaction'),
    Plugin: [judgeInstallation(project)],
    Handoffs: claude.problem ? [] : [judgeSummary(config, noMod)],
  };
  return Object.entries(topics).flatMap(([topic, findings]) => findings.map((finding) => ({ topic, ...finding })));
}

async function provePaste(tmux: Found): Promise<Found> {
  const problem = !tmux.problem && (await findPasteProblem());
  const fix = 'No handoff can be typed with it: install another release of tmux, or use `--mode nudge`.';
  return problem ? { ...tmux, problem: `tmux ${tmux.version}: ${problem} ${fix}` } : tmux;
}

function orFine(findings: Finding[], text: string): Finding[] {
  return findings.length > 0 ? findings : [{ status: 'ok', text }];
}

function judgeProgram({ version, problem }: Found, severity: Finding['status']): Finding {
  if (problem) return { status: severity, text: problem };
  return version
    ? { status: 'ok', text: version }
    : { status: 'warn', text: 'It tells no version. Try `tidemark doctor --live`.' };
}

function judgeSummary(config: Config, noMod?: string): Finding {
  const { skipped, reason } = predictSummary(config, noMod);
  if (skipped)
    return { status: 'ok', text: `Without a summary: ${reason}. \`tidemark status\` shows whether the mod has loaded` };
  return { status: noMod && config.summary === 'never' ? 'warn' : 'ok', text: `With a summary: ${reason}` };
}

/** As far as can be told with no conversation. Mods can also be switched off remotely. */
function whyNoMod(version: string | undefined, project: string): string | undefined {
  if (version && !isAtLeast(version, OLDEST.claudeWithMods))
    return `Claude Code ${version} loads no mods. To skip the summary, run \`claude update\``;
  const files = readClaudeSettings(project);
  const policy = files.find(({ managed, settings }) => managed && JSON.stringify(settings ?? {}).includes(MODS_POLICY));
  return policy && `${policy.path} allows only your organisation's mods`;
}

function judgeStateFolder(): Finding {
  const probe = join(stateDir(), `.probe-${process.pid}`);
  try {
    writePrivate(probe, 'A full disk refuses this.');
    rmSync(probe);
    return { status: 'ok', text: stateDir() };
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    const fix = 'Fix that, or set TIDEMARK_HOME to another folder.';
    return { status: 'fail', text: `${stateDir()} cannot be written (${code}). ${fix}` };
  }
}

function judgeInstallation(project: string): Finding {
  const copy = installedCopy();
  if (!copy) return { status: 'ok', text: 'Loaded by `tidemark run` only; `tidemark install` would load it always' };
  const again = 'Run `tidemark install` again.';
  const manifest = join(copy, 'hooks', 'hooks.json');
  const node = existsSync(manifest) && /"command": ("\/.*")/.exec(readFileSync(manifest, 'utf8'))?.[1];
  if (!node || !existsSync(JSON.parse(node))) {
    return { status: 'fail', text: `The installed copy, or the Node that it runs on, is gone. ${again}` };
  }
  if (copy !== describePlugin().staged)
    return { status: 'warn', text: `Another version or Node is installed. ${again}` };
  if (toolsAreAllowed(project)) return { status: 'ok', text: `Installed as ${installPath()}` };
  const fix = 'Run `tidemark install --allow-tools`.';
  return { status: 'warn', text: `Its tools are not allowed, so the agent writes no ledgers. ${fix}` };
}
