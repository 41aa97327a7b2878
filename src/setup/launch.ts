import { spawn } from 'node:child_process';
import { existsSync, writeFileSync } from 'node:fs';
import { constants, setPriority } from 'node:os';
import { join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { isatty } from 'node:tty';
import { readIntent } from '../claude/arguments.ts';
import { whyCannotType } from '../claude/permissions.ts';
import { readClaudeSettings } from '../claude/settings.ts';
import { transcriptsDir } from '../claude/transcript/files.ts';
import { explainConfig, modMaySubmit } from '../lib/config.ts';
import { logError } from '../lib/log.ts';
import { print, warn } from '../lib/output.ts';
import { entryPath, stateDir } from '../lib/paths.ts';
import { isAtLeast, OLDEST } from '../lib/versions.ts';
import { judgeSettings } from './diagnose-settings.ts';
import { type Ending, startInForeground } from './foreground.ts';
import { runAttached, runDetached } from './new-session.ts';
import { type LaunchPlan, planLaunch, startClaude } from './plan.ts';
import { claudeBinary, findClaude, findTmux } from './requirements.ts';
import { attachCommand, runsInPane } from './tmux-session.ts';

/** As typed. They reach Tidemark's other processes as variables. */
type Overrides = Partial<Record<'mode' | 'at' | 'via' | 'summary', string>>;
export type RunOptions = Overrides & { detach?: boolean; tmux?: boolean; interactiveOnly?: boolean };

const NO_ROUTE = `Without tmux a handoff needs auto mode and the mod of Claude Code ${OLDEST.claudeWithMods} or later`;
const READING_TIME_MS = 2_000;

/** Starts Claude Code supervised, wherever that is possible, and returns how this command should end. */
export async function launch(claudeArgs: string[], tools: string[], options: RunOptions): Promise<Ending> {
  const { kind, hasPrompt } = readIntent(claudeArgs);
  if (kind === 'other' || (options.interactiveOnly && kind !== 'interactive')) return runUnsupervised(claudeArgs);

  const env = environmentFor(options, hasPrompt);
  const [claude, tmux, inPane] = await Promise.all([findClaude(), findTmux(), runsInPane()]);
  const { config, problems } = explainConfig(process.cwd(), env);
  const onTerminal = kind === 'interactive' && isatty(1);
  const files = readClaudeSettings(process.cwd(), claudeArgs);
  const wantsToType = config.mode === 'auto' || config.mode === 'ask';
  const noTyping = kind === 'interactive' && wantsToType && whyCannotType({ files, env, args: claudeArgs });
  if (noTyping) env.TIDEMARK_MODE = 'nudge';
  const wouldType = onTerminal && wantsToType && !noTyping;
  const ownMistake = problems.find(({ inProject }) => !inProject)?.message;
  const modSubmits =
    config.mode === 'auto' && modMaySubmit() && isAtLeast(claude.version ?? '0', OLDEST.claudeWithMods);
  const needsTmux = wouldType && !modSubmits;
  const noTmux =
    tmux.problem &&
    (options.detach ? tmux.problem : needsTmux && options.tmux !== false && `${tmux.problem} --mode nudge needs none.`);
  const obstacle = claude.problem ?? ownMistake ?? noTmux;
  if (obstacle) throw new Error(obstacle);

  const needsSession =
    options.detach || (onTerminal && isatty(0) && !inPane && !tmux.problem && options.tmux !== false);
  const failures = judgeSettings(files, env, claudeArgs).filter(({ status }) => status === 'fail');
  const warnings = [...problems.map(({ message }) => message), ...failures.map(({ text }) => text)];
  if (noTyping) warnings.push(noTyping);
  if (needsTmux && !inPane && !needsSession)
    warnings.push(
      `${options.tmux === false ? NO_ROUTE : 'Piped input cannot follow into tmux'}, so Tidemark will only nudge.`,
    );
  const plan = planLaunch(claudeArgs, tools, env, (warning) => warnings.push(warning));
  if (importOnFirstRun()) plan.notices.push('Reading your past compactions in the background, for `tidemark report`.');
  warnings.forEach(warn);
  // Claude Code is about to cover the screen.
  if (warnings.length > 0 && onTerminal && !options.detach) await delay(READING_TIME_MS);

  if (needsSession) return runInNewSession(plan, options.detach === true);
  plan.notices.forEach(warn);
  return startClaude(plan).ended;
}

function environmentFor({ mode, at, via, summary, detach }: RunOptions, hasPrompt: boolean): NodeJS.ProcessEnv {
  const { env } = process;
  return {
    ...env,
    TIDEMARK_RUN: '1',
    TIDEMARK_MODE: mode ?? env.TIDEMARK_MODE,
    TIDEMARK_AT: at ?? env.TIDEMARK_AT,
    TIDEMARK_VIA: via ?? env.TIDEMARK_VIA,
    TIDEMARK_SUMMARY: summary ?? env.TIDEMARK_SUMMARY,
    TIDEMARK_UNATTENDED: detach || hasPrompt ? '1' : undefined,
  };
}

function runUnsupervised(claudeArgs: string[]): Promise<Ending> {
  return startInForeground(claudeBinary(), claudeArgs).ended.catch(async (error: Error) => {
    throw new Error((await findClaude()).problem ?? error.message);
  });
}

async function runInNewSession(plan: LaunchPlan, detach: boolean): Promise<Ending> {
  const { session, outcome } = await (detach ? runDetached(plan) : runAttached(plan));
  if (outcome) {
    // The pane is gone, and with it an error or the line that says how to resume.
    if (outcome.screen) (outcome.code === 0 ? process.stdout : process.stderr).write(`${outcome.screen}\n`);
    return outcome;
  }
  if (detach) plan.notices.forEach(warn);
  const fromPane = detach && Boolean(process.env.TMUX);
  print(`Claude Code is running. To see it: ${attachCommand(session, { fromPane })}`);
  return { code: 0, signal: null };
}

/** Learns where Claude Code compacts from the person's history, once ever and behind the launch. Says if it began. */
function importOnFirstRun(): boolean {
  try {
    // Of many launches at once, only one creates the file.
    writeFileSync(join(stateDir(), 'first-run'), '', { flag: 'wx', mode: 0o600 });
    if (!existsSync(transcriptsDir())) return false;
    const child = spawn(process.execPath, [entryPath('cli'), 'import'], { detached: true, stdio: 'ignore' });
    child.on('error', (error) => logError('the first import', error)).unref();
    if (child.pid) setPriority(child.pid, constants.priority.PRIORITY_LOW);
    return true;
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'EEXIST') void logError('the first import', error);
    return false;
  }
}
