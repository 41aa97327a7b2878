import { expect, test } from 'vitest';
import { identify } from '../../src/lib/process.ts';
import { until } from '../../src/setup/rehearsal/until.ts';
import { RELEASES } from '../support/stage.ts';
import { bash, LEDGER, ready, supervise, superviseOn } from '../support/supervised.ts';
import { afterThinking } from '../support/thinking.ts';

test.each(RELEASES)(
  'on the %s client, a handoff after thinking and parallel calls leaves requests that the API accepts, also after --resume',
  async (release) => {
    const first = await supervise({ release, env: { TIDEMARK_SUMMARY: 'auto' } });
    const { model, stage, session } = first;
    await first.warmUp();
    const both = (...replies) => replies.flatMap(({ tools }) => tools);
    model.script(
      'agent',
      afterThinking('Both at once.', { tools: both(bash('echo ebb'), bash('echo flood')) }),
      afterThinking('A good moment.', { text: 'Handing off.', tools: both(bash('echo slack'), ready()) }),
      afterThinking('On again.', { tools: both(bash('echo neap'), bash('echo spring')) }),
      afterThinking('Finished.', { text: 'All done.' }),
    );
    await first.say('Port the tables');
    expect((await first.request('agent', 3)).text).toContain(LEDGER.next);
    const last = await first.request('agent', 4);
    await first.ends('resumed');
    expect(JSON.stringify(model.received('agent')[1].body)).toContain('"thinking":"Both at once."');
    expect(JSON.stringify(last.body)).toContain('"thinking":"On again."');

    await stage.openPane(['sleep', '600']);
    await first.say('/exit');
    await until('the client to exit', () => !identify(first.claudePid));
    const resumed = await superviseOn(stage, { claude: ['--resume', session] });
    await resumed.chat('And now?');
    const { text, body } = model.received('agent').at(-1);
    expect(text).toContain(LEDGER.next);
    expect(JSON.stringify(body)).not.toContain('Both at once.');
    expect(model.refusals).toEqual([]);

    const summary = release === 'oldest';
    expect(model.received('compaction')).toHaveLength(summary ? 1 : 0);
    const env = { TIDEMARK_HOME: `${stage.root}/imported` };
    const elsewhere = (...args) => stage.exec(process.execPath, [stage.cli, ...args], { env });
    await elsewhere('import');
    for (const { stdout } of [await stage.tidemark('log', '--json'), await elsewhere('log', '--json')]) {
      const [logged] = JSON.parse(stdout);
      expect(logged).toMatchObject({ summary, ledger: 'agent' });
      expect(logged.carriedTokens).toBeGreaterThan(100);
      expect(logged.postTokens).toBeGreaterThan(logged.carriedTokens);
    }
    expect((await stage.tidemark('report')).stdout).toMatch(
      summary ? /No waiting saved/ : /waiting saved: 1 summary skipped/,
    );
  },
);
