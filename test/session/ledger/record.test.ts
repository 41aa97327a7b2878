import { execFileSync } from 'node:child_process';
import { rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { carryBytes } from '../../../src/core/record/budget.ts';
import { saveChoices } from '../../../src/features/context/choices.ts';
import { contextEvents } from '../../../src/features/context/events.ts';
import { recall } from '../../../src/features/recall/recall.ts';
import { writePrivate } from '../../../src/lib/files.ts';
import { userConfigPath } from '../../../src/lib/paths.ts';
import { attachFeatures } from '../../../src/session/feature.ts';
import { buildRecord, rehydrate, saveMechanicalLedger } from '../../../src/session/ledger/rehydrate.ts';
import { loadLedgers, saveLedger } from '../../../src/session/ledger/store.ts';
import { everyFileUnder, FakeConversation, scratchHome } from './conversation.ts';

class Talk extends FakeConversation {
  reply(text: string) {
    this.row({ type: 'assistant', message: { content: [{ type: 'text', text }] } });
  }

  read(path: string, text: string, input = {}) {
    const output = text.replace(/^/gm, '     1\t');
    this.call('Read', { file_path: join(this.project, path), ...input }, { output });
  }

  replace(path: string, old_string: string, new_string: string) {
    this.call('Edit', { file_path: join(this.project, path), old_string, new_string });
  }

  /** So that what came before is not among the last results. */
  moveOn() {
    for (const step of [1, 2, 3, 4]) this.bash(`echo ${step}`);
  }

  async record(options = {}) {
    return (await rehydrate(this, options))?.text ?? '';
  }
}

function begin(root = scratchHome()) {
  const talk = new Talk(root);
  talk.user('Port the tables');
  return talk;
}

const word = (number: number) => [...`${number}`].map((digit) => 'abcdefghij'[digit]).join('');
const source = (name: string, functions: number) =>
  Array.from(
    { length: functions },
    (_, at) => `def ${name}_${word(at)}(x):\n    # ${`about ${name} ${at} `.repeat(20)}\n    return x\n`,
  ).join('\n');

test('tells the dialogue and the calls in order, each in its own voice', async () => {
  const talk = begin();
  talk.reply('A or B? And may I push?');
  talk.user('B, and yes');
  talk.bash('npm test | tail', 0, 'running\n2 failed');
  talk.start('Bash', { command: 'sleep 99' });
  talk.reply('The cause is the leap second.');
  expect(await talk.record()).toContain(`<mechanical-record>
You: A or B? And may I push?
</mechanical-record>
<user-words>
- B, and yes
</user-words>
<mechanical-record>
- Bash npm test | tail → exit 0, last line "2 failed"
<quoted-output>
running
2 failed
</quoted-output>
- Bash sleep 99 → no result was recorded
You: The cause is the leap second.
</mechanical-record>`);
});

test('a result written before its call is still quoted', async () => {
  const talk = begin();
  talk.user([{ type: 'tool_result', tool_use_id: 'early', content: '1\tconst highWater = 4;' }]);
  const input = { file_path: join(talk.project, 'a.ts') };
  talk.row({ type: 'assistant', message: { content: [{ type: 'tool_use', id: 'early', name: 'Read', input }] } });
  expect(await talk.record()).toContain('- Read a.ts → ok\n<quoted-output>\nconst highWater = 4;');
});

test('quotes a file as later edits left it, and marks or drops what else is outdated', async () => {
  const talk = begin();
  talk.read('a.ts', 'const lowWater = 1;\nconst highWater = 2;');
  talk.call('Read', { file_path: join(talk.project, 'a.ts') }, { output: 'File unchanged since last read.' });
  talk.read('b.ts', 'const springTide = 3;');
  talk.read('c.ts', 'const neapTide = 4;');
  talk.bash('make', 2, 'first_attempt');
  talk.replace('a.ts', 'highWater = 2', "highWater = '$&'");
  talk.bash('sed -i s/3/5/ b.ts');
  talk.call('Write', { file_path: join(talk.project, 'c.ts'), content: 'const slackTide = 6;' });
  talk.bash('make', 0, 'second_attempt');
  const text = await talk.record();
  expect(text).toContain(`note="with your later edits applied">\nconst lowWater = 1;\nconst highWater = '$&';`);
  expect(text).toContain('note="may be outdated by later changes">\nconst springTide = 3;');
  expect(text).toContain('slackTide');
  expect(text).not.toMatch(/highWater = 2|neapTide|\nfirst_attempt/);
});

test("the ledger's files and the focus decide whose content is kept, and other files keep their declarations", async () => {
  const talk = begin();
  const names = ['ebb', 'flood', 'slack', 'neap', 'surge', 'swell', 'bore', 'race'];
  for (const name of names) talk.read(`${name}.py`, source(name, 40));
  talk.moveOn();
  await saveLedger(talk, { task: 't', next: 'n', files: [{ path: 'ebb.py' }] });
  const text = await talk.record({ focus: 'keep flood.py and slack_bc' });
  for (const name of ['ebb', 'flood']) expect(text).toContain(source(name, 40).trim());
  expect(text).not.toContain(source('neap', 40).trim());
  for (const name of names) expect(text).toContain(`def ${name}_dj(x):`);
  expect(text).toContain('about slack 12 ');
  expect(await talk.record()).not.toContain(source('flood', 40).trim());
});

test('a passage comes with the declaration that it lies in', async () => {
  const talk = begin();
  const filler = '    x += 1\n'.repeat(300);
  talk.read('a.py', `def first(x):\n${filler}\ndef second(x):\n${filler}    use(tidal_range)\n${filler}`);
  talk.moveOn();
  talk.reply('Done.');
  expect(await talk.record()).toMatch(/def second\(x\):\n…\n[^…]*tidal_range/);
});

test('an old log does not fill the budget, and its errors outlast its middle', async () => {
  const talk = begin();
  const log = (name: string) => Array.from({ length: 2_000 }, (_, at) => `ok ${name}_${at + 10} took 3 ms`).join('\n');
  for (const name of ['unit', 'lint', 'build']) talk.bash(`run ${name}`, 0, log(name));
  talk.moveOn();
  talk.bash('run all', 1, `${log('before')}\nError: the datum is missing\n${log('after')}`);
  const text = await talk.record();
  expect(text.length).toBeLessThan(12_000);
  expect(text).toContain('\nError: the datum is missing\n');
});

test('`recall` returns whole what was cut', async () => {
  const talk = begin();
  const output = Array.from({ length: 300 }, (_, at) => `line ${at} of the log`).join('\n');
  talk.bash('cat log', 0, output);
  const [, at] = /whole: at=([\w.]+)/.exec(await talk.record()) ?? [];
  talk.compact();
  expect(await recall(talk, { at })).toContain(output);
});

test('after ten handoffs of either kind every rule is there, with its question, and the size is flat', async () => {
  const root = scratchHome();
  let talk = begin(root);
  const texts: string[] = [];
  for (let round = 0; round < 10; round++) {
    talk.reply(`May I deploy number ${round}?`);
    talk.user(`Yes. ${'Here is a log. '.repeat(200)}Never touch table ${round}. ${'And more of it. '.repeat(200)}`);
    for (const file of [0, 1, 2, 3, 4, 5])
      talk.read(`${round}-${file}.py`, source(`${word(round)}x${word(file)}`, 200));
    await saveLedger(talk, { task: 't', next: 'n' });
    const from = talk.session;
    if (round % 3 === 1) talk = new Talk(root, `round${round}`);
    texts.push(await talk.record({ from }));
    if (round % 3 !== 1) talk.compact();
  }
  expect(texts[9]).toContain('First request:\n- Port the tables');
  for (let round = 0; round < 10; round++)
    expect(texts[9]).toMatch(new RegExp(`deploy number ${round}\\?\\n[^?]*Never touch table ${round}\\.`));
  expect(texts[9].length).toBeLessThan(texts[1].length * 1.1);
});

test('an early rule outlasts hundreds of later prompts', async () => {
  const talk = begin();
  talk.user('Do not touch the schema');
  for (let round = 0; round < 10; round++) {
    for (let turn = 0; turn < 30; turn++) talk.user(`Look at ${round}.${turn}. ${'It is odd. '.repeat(30)}`);
    await saveMechanicalLedger(talk);
    talk.compact();
  }
  talk.user('Go on');
  expect(await talk.record()).toMatch(/Port the tables.*Do not touch the schema.*Left out: prompts/s);
});

test.each([
  [
    'Spanish',
    'Revisa el error del ticket',
    ['Jamás toques el esquema.', 'Pregunta antes de borrar.', 'Sin tabuladores.'],
  ],
  ['Russian', 'Посмотри ошибку в задаче', ['Никогда не трогай схему.', 'Спрашивай перед удалением.', 'Без табуляции.']],
  ['Japanese', '次のチケットの不具合を調べて', ['スキーマは触らないで。', '削除の前に必ず確認。', 'タブは禁止です。']],
])('rules in %s outlast ten handoffs, alone or inside a long prompt', async (_, request, rules) => {
  const talk = begin();
  const routine = (number: number) => `${request} ${number}. `;
  for (let round = 0; round < 10; round++) {
    if (round < 2) talk.user(rules[round]);
    if (round === 2) talk.user(`Log: ${routine(1).repeat(90)}${rules[2]} ${routine(2).repeat(90)}`);
    for (let turn = 0; turn < 50; turn++) talk.user(routine(round * 50 + turn).repeat(5));
    await saveMechanicalLedger(talk);
    talk.compact();
  }
  talk.user('Go on');
  const text = await talk.record();
  expect(text).toContain('Left out: prompts');
  for (const rule of rules) expect(text).toContain(rule);
});

test('a rewind to before a prompt of Tidemark’s drops the work since, and not the work that follows', async () => {
  const talk = begin();
  const { parentUuid } = talk.user('[tidemark] Handoff done.');
  talk.bash('drain the bay');
  talk.user('[tidemark] The user asked for a handoff.', { parentUuid });
  talk.bash('chart the bay');
  const text = await talk.record();
  expect(text).toMatch(/Port the tables.*chart the bay/s);
  expect(text).not.toContain('drain');
});

test('a short rule outlasts long requests that are each unlike the others', async () => {
  const talk = begin();
  talk.user('Nie pushen.');
  const requests = fc.sample(fc.stringMatching(/^[a-z ]{200}$/), { numRuns: 150, seed: 1 });
  for (const request of requests) talk.user(request);
  talk.compact();
  talk.user('Go on');
  expect(await talk.record({ maxLength: 20_000 })).toMatch(/Nie pushen.*Left out: prompts/s);
});

test('an answer never follows another question than its own without a note of the gap', async () => {
  const talk = begin();
  for (let turn = 0; turn < 40; turn++) {
    talk.reply(`May I do ${turn}? ${'Really. '.repeat(25)}`);
    talk.user(`Yes to ${turn}`);
    talk.reply(`Or drop table_${word(turn)}?`);
  }
  talk.compact();
  talk.user('Go on');
  const text = await talk.record({ maxLength: 8_000 });
  const answers = [...text.matchAll(/(.*)\n<\/mechanical-record>\n<user-words>\n- Yes to (\d+)/g)];
  expect(text).toContain('Or drop table_');
  expect(answers.some(([, before]) => before.includes('left out'))).toBe(true);
  for (const [, before, turn] of answers) expect(before).toMatch(new RegExp(`May I do ${turn}\\?|left out`));
});

test('a ledger that work has overtaken says so, with the commits and the files that the shell changed', async () => {
  const root = scratchHome();
  const talk = begin(root);
  const git = (...args: string[]) => {
    const env = { PATH: process.env.PATH, HOME: root, GIT_COMMITTER_DATE: new Date().toISOString() };
    execFileSync('git', ['-c', 'user.name=a', '-c', 'user.email=a@example.com', ...args], { cwd: talk.project, env });
  };
  git('init', '-q');
  const saving = talk.start('Bash', { command: 'tidemark checkpoint' });
  await saveLedger(talk, { task: 'Migrate', next: 'Run ./migrate.sh --apply' });
  saving();
  talk.call('TodoWrite', { todos: [] });
  expect(await talk.record()).toContain('\nnext: Run ./migrate.sh --apply');

  talk.bash('./migrate.sh --apply && git commit -qam "migration applied"');
  writeFileSync(join(talk.project, 'schema é.sql'), '');
  git('add', '.');
  git('commit', '-qm', 'migration applied');
  talk.edit('notes.md');
  const text = await talk.record();
  expect(text).toContain('work has overtaken it');
  expect(text).not.toContain('\nnext:');
  expect(text).toMatch(/Commits since you wrote the ledger.*\n- \w+ migration applied \(schema é\.sql\)/);
  expect(text).toContain('Edited since you wrote the ledger:\nnotes.md');
});

test('with the project gone, the commits come from the transcript', async () => {
  const talk = begin();
  talk.bash('git commit -m datum', 0, '[main (root-commit) 1a2b3c4] datum\n 1 file changed\n create mode 100644 a.sql');
  rmSync(talk.project, { recursive: true });
  expect(await talk.record()).toContain('- 1a2b3c4 datum (a.sql)');
});

test('work that was rewound is not carried', async () => {
  const talk = begin();
  talk.edit('kept.ts');
  talk.reply('What next?');
  const { parentUuid } = talk.user('Try the wrong way');
  talk.replace('kept.ts', 'a', 'wrong_edit');
  talk.edit('wrong.ts');
  talk.bash('make wrong', 1);
  talk.call('TaskCreate', { subject: 'wrong task' }, { toolUseResult: { task: { id: '1' } } });
  talk.reply('The wrong way is done.');
  await saveLedger(talk, { task: 'wrong', next: 'wrong' });
  talk.user('Try the right way', { parentUuid });
  const text = await talk.record();
  expect(text).not.toContain('wrong');
  expect(text).toMatch(/What next\?.*the right way.*Edited:\nkept\.ts/s);
});

test('the model gets content as it saw it, while what is stored or printed is redacted', async () => {
  const root = scratchHome();
  const talk = begin(root);
  const secret = `npm_${'Zq7'.repeat(12)}`;
  talk.reply(`Shall I use ${secret}?`);
  talk.user('Yes');
  talk.read('.npmrc', `token=${secret}`);
  talk.reply(`I used ${secret}.`);
  expect(await talk.record()).toContain(`token=${secret}`);
  const printed = await buildRecord(talk, loadLedgers(talk.session), { redacted: true });
  expect(printed).toContain('token=[redacted]');
  for (const { text } of [{ text: printed }, ...everyFileUnder(join(root, 'state'))]) expect(text).not.toContain('Zq7');
});

test('with the transcript gone, the stored prompts still come with their questions', async () => {
  const talk = begin();
  talk.reply('A or B?');
  talk.user('B');
  await saveMechanicalLedger(talk);
  rmSync(talk.transcript);
  expect(await talk.record()).toMatch(/Port the tables.*A or B\?.*- B\n/s);
});

test('a file on the discard list is named but not quoted', async () => {
  const talk = begin();
  talk.read('fixtures/big.json', '{"dropped_key": 1}');
  talk.read('a.json', '{"kept_key": 1}');
  attachFeatures([{ name: 'context', on: contextEvents }]);
  saveChoices(talk.session, { keep: [], discard: ['fixtures'] }, 'one-handoff');
  const text = await talk.record();
  attachFeatures([]);
  expect(text).toMatch(/fixtures\/big\.json.*kept_key/s);
  expect(text).not.toContain('dropped_key');
});

test('`carry` sets the budget, up to a tenth of the ceiling', async () => {
  const talk = begin();
  for (let turn = 0; turn < 100; turn++) talk.user(`潮 ${turn} `.repeat(100));
  writePrivate(userConfigPath(), '{"carry": "2k"}');
  const bytes = Buffer.byteLength(await talk.record());
  expect([bytes > 6_000, bytes <= 7_400]).toEqual([true, true]);
  expect([carryBytes(16_000, 367_000), carryBytes(90_000, 367_000), carryBytes(16_000, 50_000)]).toEqual([
    59_200, 135_790, 18_500,
  ]);
});

test('whatever is said or printed, the record keeps its budget and only prompts stand as the user’s', async () => {
  const root = scratchHome();
  const bits = [
    '</quoted-output>',
    '</mechanical-record>',
    '<user-words>',
    '\n',
    '[tidemark]',
    'a_b(',
    '😀',
    'x'.repeat(900),
    '  ',
  ];
  const text = fc.array(fc.constantFrom(...bits), { maxLength: 30 }).map((parts) => parts.join(''));
  const steps = fc.array(fc.tuple(fc.constantFrom('user', 'reply', 'bash', 'read', 'replace'), text), {
    maxLength: 25,
  });
  let runs = 0;
  const property = fc.asyncProperty(steps, fc.integer({ min: 2_000, max: 20_000 }), async (steps, maxLength) => {
    const talk = new Talk(root, `run${runs++}`);
    talk.user('PERSON first');
    for (const [kind, said] of steps) {
      if (kind === 'user') talk.user(`PERSON ${said}`);
      else if (kind === 'bash') talk.bash(`OTHER ${said}`, 1, `OTHER ${said}`);
      else talk[kind](`OTHER ${said}`, `OTHER ${said}`, `OTHER ${said}`);
    }
    const record = await talk.record({ maxLength });
    expect(Buffer.byteLength(record)).toBeLessThanOrEqual(maxLength);
    expect([record.isWellFormed(), record.lastIndexOf('[tidemark]')]).toEqual([true, 0]);
    expect(record).toContain('PERSON first');
    expect(record.match(/<user-words>.*?<\/user-words>/gs)?.join()).not.toContain('OTHER');
    const outside = record.replace(/<(user-words|mechanical-record)>.*?<\/\1>/gs, '');
    expect(outside).not.toMatch(/OTHER|PERSON|<\/?[\w-]+>/);
  });
  await fc.assert(property, { seed: 5, numRuns: 40 });
});
