import { setTimeout as delay } from 'node:timers/promises';

type Falsy = false | 0 | '' | null | undefined;
type Probe<T> = () => T | Falsy | Promise<T | Falsy>;

/** Polls until `probe` gives something truthy, and returns that. */
export async function until<T>(what: string, probe: Probe<T>, timeoutMs = 60_000): Promise<T> {
  const deadline = performance.now() + timeoutMs;
  for (let pauseMs = 10; ; pauseMs = Math.min(pauseMs * 1.3, 150)) {
    const value = await probe();
    if (value) return value;
    if (performance.now() > deadline) throw new Error(`Waited ${timeoutMs / 1000} s in vain for ${what}.`);
    await delay(pauseMs);
  }
}
