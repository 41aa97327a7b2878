import { existsSync } from 'node:fs';
import { expect, test } from 'vitest';
import { refusalOf } from '../../src/setup/rehearsal/refusals.ts';
import { Stage } from '../../src/setup/rehearsal/stage.ts';
import { signedThinking, thinkingFaults } from '../support/thinking.ts';

const text = (words, fields = {}) => ({ type: 'text', text: words, ...fields });
const call = (id) => ({ type: 'tool_use', id, name: 'Bash', input: {} });
const result = (id, fields = {}) => ({ type: 'tool_result', tool_use_id: id, content: 'ok', ...fields });
const [user, assistant, system] = ['user', 'assistant', 'system'].map((role) => (...content) => ({ role, content }));
const request = (messages, fields = {}) => ({ model: 'claude-opus-5-6', messages, ...fields });
const hello = user(text('Hello'));
const cached = text('Hello', { cache_control: { type: 'ephemeral' } });

test.each([
  ['parallel calls', [hello, assistant(call('a'), call('b')), user(result('b'), result('a'), text('More'))]],
  [
    'consecutive messages of one role',
    [hello, hello, assistant(call('a')), assistant(call('b')), user(result('a')), user(result('b'))],
  ],
  [
    'system messages after user messages',
    [hello, system(text('Note')), assistant(text('Hi')), hello, system(text('Note'))],
  ],
  ['a result with no output', [hello, assistant(call('a')), user(result('a', { content: '' }))]],
  ['whole emoji and a quoted escape', [user(text('🌊 \\ud83c'))]],
])('accepts %s', (_, messages) => {
  expect(refusalOf(request(messages))).toBeUndefined();
});

test.each([
  ['first message', []],
  ['first message', [assistant(text('Hi')), hello]],
  ['must not end', [hello, assistant(text('Hi'))]],
  ['unexpected role', [hello, { role: 'tool', content: 'ok' }]],
  ['system message must', [hello, system(text('Note')), hello]],
  ['system message must', [hello, assistant(text('Hi')), system(text('Note'))]],
  ['cannot be in a user', [user(call('a'))]],
  ['non-empty', [user()]],
  ['non-empty', [{ role: 'user', content: '' }]],
  ['white space', [user(text(' \n'))]],
  ['white space', [hello, assistant(call('a')), user(result('a', { content: [text('')] }))]],
  ['must have content', [hello, assistant(call('a')), user(result('a', { content: '', is_error: true }))]],
  ['cache_control', [user(cached, cached, cached, cached, cached)]],
  ['surrogate', [user(text('🌊'.slice(0, 1)))]],
  ['b has no tool_result', [hello, assistant(call('a'), call('b')), user(result('a'))]],
  ['a has no tool_use', [user(result('a'))]],
  ['must come first', [hello, assistant(call('a')), user(text('First'), result('a'))]],
  ['single result', [hello, assistant(call('a')), user(result('a'), result('a'))]],
  ['must be unique', [hello, assistant(call('a')), user(result('a')), assistant(call('a')), user(result('a'))]],
])('refuses: %s (%#)', (reason, messages) => {
  expect(refusalOf(request(messages))).toContain(reason);
});

test('a thinking block must come back unaltered, after what it followed, with no gap before it', () => {
  const messages = [hello];
  for (const thought of ['One', 'Two', 'Three']) {
    messages.push(assistant(signedThinking(thought, request(messages)), text('Hi')), hello);
  }
  const changed = (index, message, fields = {}) =>
    refusalOf(request(messages.with(index, message), fields), thinkingFaults);
  const [first] = messages[1].content;
  expect(changed(0, user(cached))).toBeUndefined();
  expect(changed(1, assistant(text('Hi')))).toBeUndefined();
  expect(changed(1, assistant({ ...first, thinking: 'Other' }, text('Hi')))).toContain('modified');
  expect(changed(1, assistant({ ...first, signature: '' }, text('Hi')))).toContain('modified');
  expect(changed(1, assistant({ ...first, signature: 'EqQBCkYIBxgC' }, text('Hi')))).toBeUndefined();
  expect(changed(3, assistant(text('Hi')))).toContain('different conversation');
  expect(changed(0, hello, { system: 'New' })).toContain('different conversation');

  const summary = user(text('A summary'));
  expect(changed(0, summary)).toContain('different conversation');
  expect(changed(0, summary, { model: 'claude-opus-5' })).toBeUndefined();
  expect(
    changed(0, summary, { thinking: { block_binding: { prefix_mismatch_behavior: 'drop_block' } } }),
  ).toBeUndefined();
});

test('a refused request gets a 400, uses up no step of the script, and fails its stage', async () => {
  const stage = await Stage.create({ claude: '/unused' });
  const url = `${stage.env.ANTHROPIC_BASE_URL}/v1/messages`;
  stage.model.script('other', { text: 'Scripted' });
  const post = (...messages) => fetch(url, { method: 'POST', body: JSON.stringify(request(messages)) });
  expect((await post(user())).status).toBe(400);
  expect(await (await post(hello)).json()).toMatchObject({ content: [text('Scripted')] });
  await expect(stage.close()).rejects.toThrow('invalid other request: messages.0: content must be non-empty');
  expect(existsSync(stage.root)).toBe(false);
});
