import { onTestFinished, vi } from 'vitest';
import { FEATURES } from '../../../src/entries/features.ts';
import { userConfigPath } from '../../../src/lib/paths.ts';
import { identify } from '../../../src/lib/process.ts';
import { attachFeatures, type Feature } from '../../../src/session/feature.ts';
import { runHook } from '../../../src/session/hooks/hook.ts';
import { openClient } from '../../../src/session/journal.ts';
import { checkpointTool, readyTool } from '../../../src/session/signal.ts';
import { callTool } from '../../../src/session/tool.ts';
import { writeUnder } from '../../support/scratch.ts';
import { FakeConversation, scratchHome } from '../ledger/conversation.ts';

export const LEDGER = { task: 'Port the tide tables', next: 'Run the harbour tests' };

/** A conversation that has started outside tmux, with this process as its client, watcher and server. */
export async function startConversation(features: Feature[] = FEATURES, hasPane = false) {
  const root = scratchHome();
  for (const name of Object.keys(process.env))
    if (/^(TMUX|XDG_|CLAUDE_(?!CONFIG_DIR)|TIDEMARK_(?!HOME))/.test(name)) vi.stubEnv(name, undefined);
  if (hasPane) {
    vi.stubEnv('TMUX', `${root}/no-server,1,0`);
    vi.stubEnv('TMUX_PANE', '%0');
  }
  vi.useFakeTimers({ toFake: ['Date', 'setTimeout', 'clearTimeout'] });
  vi.stubEnv('TIDEMARK_RUN', '1');
  attachFeatures(features);
  onTestFinished(() => attachFeatures(FEATURES));
  const journal = openClient(process.pid);
  for (const helper of ['watcher', 'server'] as const)
    journal.dispatch({ type: 'started', helper, process: identify(process.pid) });
  const talk = new FakeConversation(root);
  talk.user('Port the tables');

  const raw = (event: string, fields = {}, { session, transcript, project } = talk) =>
    runHook(journal, {
      hook_event_name: event,
      session_id: session,
      transcript_path: transcript,
      cwd: project,
      ...fields,
    });
  const hook = async (...args: Parameters<typeof raw>) => {
    const { hookSpecificOutput, systemMessage, reason } = JSON.parse((await raw(...args)) || '{}');
    return { agent: hookSpecificOutput?.additionalContext, person: systemMessage, blocked: reason };
  };
  const call = (tool: 'checkpoint' | 'ready', fields = {}, then?: 'end') =>
    callTool(
      tool === 'ready' ? readyTool : checkpointTool,
      { ...LEDGER, ...fields, then },
      { journal, caller: 'agent' },
    );
  await hook('SessionStart', { source: 'startup' });
  return { root, journal, talk, raw, hook, call };
}

/** The same in a pane that nobody looks at, so the person's request for a handoff is accepted and waits. */
export async function inPane(features?: Feature[]) {
  return startConversation(features, true);
}

export const setConfig = (config: string | object) => writeUnder('/', userConfigPath(), config);
