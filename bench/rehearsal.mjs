// The rehearsal's stage, for benchmarks that run the real client.
import { join } from 'node:path';
import { buildSync } from 'esbuild';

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
export const { Stage, until } = await import(bundle);
