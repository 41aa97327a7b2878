import { existsSync, renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { readText } from '../../src/lib/files.ts';
import { identify } from '../../src/lib/process.ts';
import type { Stage } from '../../src/setup/rehearsal/stage.ts';
import { until } from '../../src/setup/rehearsal/until.ts';
import { writeMod } from './stage.ts';

/** Lets a test move the wall clock of Tidemark's processes, as sleep or a time server would. Call it before launching. */
export function movableClock(stage: Stage) {
  const offset = stage.write('clock', '0');
  const shift = `const now = Date.now; Date.now = () => now() + Number(require('node:fs').readFileSync(${JSON.stringify(offset)}, 'utf8'));`;
  stage.env.NODE_OPTIONS = `--require ${stage.write('clock.cjs', shift)}`;
  let totalMs = 0;
  return (byMs: number) => {
    totalMs += byMs;
    renameSync(stage.write('clock.new', `${totalMs}`), offset);
  };
}

/**
 * Puts a turnstile in front of the real tmux, so that a test can act in the instant before Tidemark's keys are sent.
 * Call it before launching. Sendings count from 1: the command's paste, its Enter, the continuation's paste, its Enter.
 */
export async function turnstile(stage: Stage) {
  const real = (await stage.exec('sh', ['-c', 'command -v tmux'])).stdout;
  const folder = join(stage.root, 'turnstile');
  const script = `#!/bin/sh
case "$*" in *"load-buffer -b tidemark-"*)
  echo >> ${folder}/count
  hold=${folder}/hold-$(wc -l < ${folder}/count | tr -d ' ')
  if [ -e "$hold" ]; then
    touch "$hold.reached"
    while [ -e "$hold" ]; do sleep 0.02; done
    [ -e "$hold.lost" ] && exit 1
  fi
esac
exec ${real} "$@"
`;
  stage.write('turnstile/tmux', script, 0o755);
  stage.env.PATH = `${folder}:${stage.env.PATH}`;
  return (nth: number) => {
    const hold = stage.write(`turnstile/hold-${nth}`, '');
    return {
      reached: () => until(`sending ${nth}`, () => existsSync(`${hold}.reached`)),
      release: () => rmSync(hold),
      /** The keys are never sent. */
      lose: () => renameSync(hold, `${hold}.lost`),
    };
  };
}

/** Holds back a text that starts so, between the mod's helper and the mod. Call it before launching. */
export function holdModHelper(stage: Stage, start: string) {
  const hold = stage.write('hold-helper', '');
  const script = `if (process.argv[2] === 'take') {
    const fs = require('node:fs'), write = process.stdout.write.bind(process.stdout);
    process.stdout.write = (...args) => {
      if (!args[0].startsWith('${start}')) return write(...args);
      fs.writeFileSync('${hold}.reached', String(process.pid));
      const timer = setInterval(() => fs.existsSync('${hold}') || (clearInterval(timer), write(...args)), 10);
    };
  }`;
  stage.env.NODE_OPTIONS = `--require ${stage.write('hold-helper.cjs', script)}`;
  const reached = () => until('the mod’s helper', () => Number(readText(`${hold}.reached`)));
  return {
    reached,
    async release() {
      const pid = await reached();
      rmSync(hold);
      await until('the mod’s helper to exit', () => !identify(pid));
    },
  };
}

/** Holds the prompt "My own words" after the client has taken it, and before the mod sees it. Call it before launching. */
export function holdPrompts(stage: Stage) {
  const hold = stage.write('hold-prompt', '');
  const wait = JSON.stringify([
    '/bin/sh',
    '-c',
    `touch ${hold}.reached; while [ -e ${hold} ]; do sleep 0.1; done; sleep 0.3`,
  ]);
  const slow = writeMod(
    stage,
    'slow',
    `on('prompt.submit', async ($, event, next) => {
      if (event.text === 'My own words') await $.process.run(${wait});
      return next(event);
    });`,
  );
  // The plugin that is named first hears an event first.
  const client = `#!/bin/sh\nexec ${stage.env.TIDEMARK_CLAUDE} --plugin-dir=${slow} "$@"`;
  stage.env.TIDEMARK_CLAUDE = stage.write('slow-claude', client, 0o755);
  return {
    reached: () => until('the prompt', () => existsSync(`${hold}.reached`)),
    release: () => rmSync(hold),
  };
}
