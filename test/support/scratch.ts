import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { onTestFinished, vi } from 'vitest';

/** A folder that lasts for one test. Tidemark's own files go in its `state`. */
export function scratchFolder() {
  const root = realpathSync(mkdtempSync(join(tmpdir(), 'tidemark-')));
  vi.stubEnv('TIDEMARK_HOME', join(root, 'state'));
  onTestFinished(() => {
    vi.unstubAllEnvs();
    rmSync(root, { recursive: true });
  });
  return root;
}

/** Makes the folders on the way, and returns the path. An object is written as JSON. */
export function writeUnder(root: string, name: string, content: string | Buffer | object) {
  const path = join(root, name);
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, typeof content === 'string' || Buffer.isBuffer(content) ? content : JSON.stringify(content));
  return path;
}
