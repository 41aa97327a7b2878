import { defineConfig } from 'vitest/config';

// The benchmarks drive the real client with the tests' own helpers, so vitest runs them: one at a time.
export default defineConfig({
  test: {
    include: ['bench/*.bench.ts'],
    fileParallelism: false,
    testTimeout: Number(process.env.TIMEOUT_MS ?? 3_600_000),
    hookTimeout: 180_000,
    disableConsoleIntercept: true,
  },
});
