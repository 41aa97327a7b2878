import { existsSync } from 'node:fs';
import { describe, expect, test, vi } from 'vitest';
import { handoffOf } from '../../../src/core/handoff/machine.ts';
import { kickoffLine } from '../../../src/core/texts/handoff.ts';
import { membershipOf } from '../../../src/features/tasks/tasks.ts';
import { loadConfig } from '../../../src/lib/config.ts';
import { ledgerPath, loadLedger } from '../../../src/session/ledger/store.ts';
import { writeUnder } from '../../support/scratch.ts';
import { FakeConversation } from '../ledger/conversation.ts';
import { inPane, LEDGER, setConfig, startConversation } from './running.ts';

const typing = (hook) => async (words: string) =>
  hook('UserPromptExpansion', { command_name: 'tidemark:handoff', command_args: words });

describe('SessionStart', () => {
  test('puts the ledger back after a compaction, and shows the person its files', async () => {
    const { talk, hook, call } = await startConversation();
    writeUnder(talk.project, 'src/tides.ts', 'export {};');
    await call('checkpoint', { files: [{ path: 'tides.ts' }] });
    const { agent, person } = await hook('SessionStart', { source: 'compact' });
    expect(agent).toContain(`next: ${LEDGER.next}`);
    expect(person).toMatch(/keeps 1 file.*src\/tides\.ts/);
  });

  test.each(['startup', 'resume', 'clear'])('says nothing at a %s that no handoff caused', async (source) => {
    const { root, raw, call } = await startConversation();
    await call('checkpoint');
    expect(await raw('SessionStart', { source }, new FakeConversation(root, 'two'))).toBe('');
  });

  test('says nothing to a subagent', async () => {
    const { raw, call } = await startConversation();
    await call('checkpoint');
    expect(await raw('SessionStart', { source: 'compact', agent_id: 'a1' })).toBe('');
  });

  test("carries the ledger and its load code over a handoff's /clear", async () => {
    const { root, hook, call } = await startConversation();
    setConfig({ via: 'clear' });
    await hook('UserPromptSubmit', { prompt: 'Go on' });
    await call('ready');
    const { agent, person } = await hook('SessionStart', { source: 'clear' }, new FakeConversation(root, 'two'));
    expect(agent).toContain(`next: ${LEDGER.next}`);
    expect(person).toBe(`Load code: ${membershipOf('one')?.token}.`);
    expect(loadLedger('two').fields).toEqual(LEDGER);
  });

  test('tells the person of a config that cannot be read', async () => {
    const { hook } = await startConversation();
    setConfig('{ "mode": ');
    expect((await hook('SessionStart', { source: 'resume' })).person).toMatch(/^Tidemark: .*config\.json/);
  });
});

describe('UserPromptSubmit', () => {
  test("the person's prompt drops a pending handoff, and /tidemark:handoff does not", async () => {
    const { journal, hook } = await inPane();
    await typing(hook)('');
    await hook('UserPromptSubmit', { prompt: '/tidemark:handoff status' });
    expect(handoffOf(journal.read())).toBeDefined();
    await hook('UserPromptSubmit', { prompt: 'Wait, do the moon tables first' });
    expect(handoffOf(journal.read())).toBeUndefined();
  });

  test('a kickoff brings its ledger, and one with an unknown load code is not sent', async () => {
    const { root, hook, call } = await startConversation();
    await call('ready', {}, 'end');
    const two = new FakeConversation(root, 'two');
    await hook('SessionStart', { source: 'startup' }, two);
    const send = (code: string) =>
      hook('UserPromptSubmit', { prompt: kickoffLine(code, new Date().toISOString(), 'Go on') }, two);
    expect(await send('zzzz-zzzz')).toEqual({ blocked: expect.stringContaining('zzzz-zzzz') });
    expect((await send(membershipOf('one')?.token)).agent).toContain(`next: ${LEDGER.next}`);
  });
});

describe('PreCompact', () => {
  test("gives the summariser the person's focus", async () => {
    const { raw, hook } = await inPane();
    await typing(hook)('the neap tide bug');
    expect(await raw('PreCompact', { trigger: 'manual' })).toContain('the neap tide bug');
  });

  test('saves the record, and says nothing if the mod has passed the instructions on', async () => {
    const { raw } = await startConversation();
    expect(existsSync(ledgerPath('one'))).toBe(false);
    vi.stubEnv('TIDEMARK_MOD', 'one instructing');
    expect(await raw('PreCompact', { trigger: 'auto' })).toBe('');
    expect(existsSync(ledgerPath('one'))).toBe(true);
    vi.stubEnv('TIDEMARK_MOD', 'an-outer-client instructing');
    expect(await raw('PreCompact', { trigger: 'auto' })).toContain('pending stays pending');
  });

  test('does nothing when Tidemark is off', async () => {
    const { raw } = await startConversation();
    setConfig({ mode: 'off' });
    expect(await raw('PreCompact', { trigger: 'auto' })).toBe('');
    expect(existsSync(ledgerPath('one'))).toBe(false);
  });
});

describe('/tidemark:handoff', () => {
  test('starts a handoff with a focus and lists, and cancels it', async () => {
    const { journal, talk, hook, call } = await inPane();
    writeUnder(talk.project, 'spec.md', 'Tides');
    expect((await typing(hook)('keep: spec.md then port the moon')).blocked).toContain('keep list: spec.md');
    expect(handoffOf(journal.read()).order.focus).toBe('then port the moon');
    await call('checkpoint');
    expect(loadLedger('one').fields.files).toMatchObject([{ path: 'spec.md' }]);
    expect((await typing(hook)('cancel')).blocked).toBe('Cancelled.');
    expect(handoffOf(journal.read())).toBeUndefined();
  });

  test.each([
    ['stauts', /stauts/],
    ['off', /paused/],
    ['resume', /day|kickoff|saved/i],
    ['keep: a.ts discard: a.ts', /cannot be both/],
  ])('answers "%s" and starts no handoff', async (words, answer) => {
    const { journal, hook } = await inPane();
    expect((await typing(hook)(words)).blocked).toMatch(answer);
    expect(handoffOf(journal.read())).toBeUndefined();
  });

  test('saves a threshold', async () => {
    const { talk, hook } = await startConversation();
    await typing(hook)('at 55');
    expect((await loadConfig(talk.project)).at).toEqual({ share: 0.55 });
  });

  test('outside tmux, asks the agent for its ledger in the same prompt', async () => {
    const { hook } = await startConversation();
    expect(await typing(hook)('port the moon')).toEqual({ agent: expect.stringContaining('"port the moon"') });
  });
});
