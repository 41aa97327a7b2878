// Times a launch, from the command to the first prompt's request, beside the bare client. Usage: npm run build && node bench/launch.mjs [rounds]
import { join } from 'node:path';
import { buildSync } from 'esbuild';
import { pinnedClaude } from '../test/clients/index.mjs';

const ROUNDS = Number(process.argv[2] ?? 9);
const repository = join(import.meta.dirname, '..');
const bundle = join(repository, 'node_modules/.cache/bench-stage.mjs');
buildSync({
  stdin: {
    contents: "export * from './stage.ts'; export * from './until.ts';",
    resolveDir: join(repository, 'src/rehearsal'),
  },
  outfile: bundle,
  bundle: true,
  format: 'esm',
  platform: 'node',
  packages: 'external',
});
const { Stage, until } = await import(bundle);

const claude = pinnedClaude();
const stage = await Stage.create({ claude, cli: join(repository, 'dist/cli/main.js') });
const args = ['Hello', '--permission-mode', 'manual'];
const launches = {
  'bare client': () => stage.openPane([claude, ...args]),
  'the plugin alone': () => stage.openPane([claude, `--plugin-dir=${repository}`, ...args]),
  'run, in a pane': () => stage.launch({ claude: ['Hello'] }),
  'run --detach': () => stage.tidemark('run', '--detach', '--', ...args),
};
const times = Object.fromEntries(Object.keys(launches).map((name) => [name, []]));
try {
  await stage.tmux('new-session', '-d', '-s', 'keep', 'cat');
  for (let round = 0; round < ROUNDS; round++) {
    for (const [name, launch] of Object.entries(launches)) {
      const [before, startMs] = [stage.model.received('agent').length, performance.now()];
      await launch();
      const request = await until('the first request', () => stage.model.received('agent')[before]);
      times[name].push(request.receivedAtMs - startMs);
      await stage.tmux('kill-session', '-a', '-t', 'keep');
      await until(
        'the client to exit',
        async () => (await stage.exec('pgrep', ['-f', `${claude}.* Hello|${stage.root}/home`])).failed,
      );
    }
  }
} finally {
  await stage.close();
}
for (const [name, samples] of Object.entries(times)) {
  samples.sort((a, b) => a - b);
  console.log(`${name.padEnd(16)} median ${samples[ROUNDS >> 1].toFixed(0)} ms, fastest ${samples[0].toFixed(0)} ms`);
}
