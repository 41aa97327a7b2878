import { expect, onTestFailed, onTestFinished } from 'vitest';
import { peekJson } from '../../src/lib/files.ts';
import { Stage, type StageOptions } from '../../src/setup/rehearsal/stage.ts';
import { pinnedClaude } from '../clients/index.mjs';
import { logKeys } from './keylog.ts';
import { thinkingFaults } from './thinking.ts';

export const RELEASES = ['current', 'oldest'];

/** Most tests watch or hold the summary's request. TIDEMARK_TEST_SUMMARY=auto runs them without one. */
const IS_INSTANT = process.env.TIDEMARK_TEST_SUMMARY === 'auto';

/** A stage on a pinned client that closes with the test, and fails it if the client tried to leave the machine. */
export async function testStage({
  release,
  keylog = true,
  ...options
}: Partial<StageOptions> & { release?: string; keylog?: boolean } = {}) {
  // Most tests hold a handoff up with a draft or a screen, to prove the pane's own waiting. The mod would go round it.
  const env = { TIDEMARK_SUBMIT: 'pane', ...(!IS_INSTANT && { TIDEMARK_SUMMARY: 'always' }), ...options.env };
  const claude = (release !== 'oldest' && process.env.TIDEMARK_TEST_CLAUDE) || pinnedClaude(release);
  const stage = await Stage.create({ claude, ...options, env });
  stage.model.furtherRule = thinkingFaults;
  if (IS_INSTANT) keepScriptedSummaries(stage);
  if (keylog) await logKeys(stage);
  let evidence = '';
  onTestFailed(() => console.error(evidence));
  onTestFinished(async ({ task }) => {
    if (task.result?.state === 'fail') evidence = await describeStage(stage);
    await stage.close();
    expect(stage.model.refusedHosts).toEqual([]);
  });
  return stage;
}

/** Writes a plugin whose mod runs this code as it registers, and returns its folder. */
export function writeMod(stage: Stage, name: string, code: string) {
  stage.write(`${name}/.claude-plugin/plugin.json`, `{ "name": "${name}" }`);
  stage.write(`${name}/hooks/hooks.json`, '{ "modules": ["./mod.js"], "hooks": {} }');
  stage.write(`${name}/hooks/mod.js`, `export function register(on) { ${code} }`);
  return `${stage.root}/${name}`;
}

/** Writes a plugin that lets no mod run a process, as a policy might, and returns its folder. */
export function barModProcesses(stage: Stage) {
  return writeMod(stage, 'guard', `on('process.run', () => ({ deny: 'No.' }));`);
}

/** A test that scripts the summary's answer is about a summary in flight, so it always gets one. */
function keepScriptedSummaries(stage: Stage) {
  const script = stage.model.script.bind(stage.model);
  const config = 'home/.config/tidemark/config.json';
  stage.model.script = (kind, ...steps) => {
    if (kind === 'compaction')
      stage.write(config, JSON.stringify({ ...peekJson(`${stage.root}/${config}`), summary: 'always' }));
    script(kind, ...steps);
  };
}

async function describeStage(stage: Stage) {
  const panes = (await stage.tmux('list-panes', '-a', '-F', '#{pane_id}').catch(() => '')).match(/%\d+/g) ?? [];
  const screens = await Promise.all(panes.map((pane) => stage.screen(pane)));
  const tail = `grep -h . "$0"/clients/*/journal.jsonl | tail -n 25 | sed 's/.*"event"://' | cut -c 1-190; tail -n 5 "$0"/errors.log`;
  const logs = await stage.exec('sh', ['-c', tail, stage.stateDir]);
  const requests = stage.model.requests.map(({ kind, latest }) => `${kind}: ${JSON.stringify(latest.slice(-220))}`);
  return [
    ...screens.map((screen) => screen.split('\n').filter(Boolean).slice(-14).join('\n')),
    logs.stdout,
    ...requests,
  ].join('\n');
}
