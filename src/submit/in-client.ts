// The half of the mod's route that runs inside Claude Code, without Node. It submits what the watcher has committed to.
import { showLine } from '../claude/gauge.ts';
import { ask, ENTRY_ENV, type Engine, entryCommand, type On, SHOW } from '../claude/mod.ts';

/** The entry notes this shell as the listener and names its pipe. The first line says it is ready. */
const LISTEN = `pipe=$(echo $$ | CLAUDE_PID=$PPID "$@") && [ -n "$pipe" ] &&
  PATH=/usr/bin:/bin:$PATH && { [ -p "$pipe" ] || mkfifo -m 600 "$pipe"; } && echo && exec cat <>"$pipe"`;

let headless = false;
let turnIsRunning = false;
let promptsEntering = 0;
let wakes = 0;
/** The mod's text in the client's queue. It is `overtaken` if a turn that was ahead of it has begun. */
let queued: { text: string; overtaken: boolean } | undefined;

export function registerSubmitting(on: On): void {
  on('session.start', async ($, event, next) => {
    headless = !event.isInteractive && Boolean(await $.env.get('TIDEMARK_RUN'));
    // A listener proves that the mod may start processes. A headless job begins at once, so it waits for that proof.
    if (headless) await new Promise<void>((ready) => listen($, ready).then(ready, ready));
    else if (event.isInteractive) listen($).catch(() => 'The watcher takes another route.');
    return next(event);
  });

  on('prompt.submit', async (_$, event, next) => {
    promptsEntering += 1;
    try {
      return await next(event);
    } finally {
      promptsEntering -= 1;
    }
  });

  on('turn.start', async ($, event, next) => {
    if (event.agentId) return next(event);
    turnIsRunning = true;

    if (queued && !queued.overtaken && !event.text?.includes(queued.text)) {
      queued.overtaken = true;
      await ask($, 'decline', {});
    }
    return next(event);
  });

  // A headless client exits once its queue is empty, so each text is queued before the step ahead of it ends.
  on('turn.complete', async ($, event, next) => {
    if (event.agentId) return next(event);
    turnIsRunning = false;
    const result = await next(event);
    if (headless) void submit($, await take($));
    return result;
  });

  on('command.run', { command: 'compact' }, async ($, event, next) => {
    if (!headless) return next(event);
    try {
      return await next(event);
    } finally {
      void submit($, await take($));
    }
  });
}

/**
 * Why the client must not run this text, if it is the mod's and out of date. A text cannot be taken out of the queue,
 * and the mod does not hear its own calls, so this is asked from the events that the text sets off.
 */
export function whyCalledOff(text = ''): string | undefined {
  return queued?.overtaken && text.includes(queued.text) ? 'Called off, since another prompt came first.' : undefined;
}

async function listen($: Engine, onReady?: () => void): Promise<void> {
  const argv = ['/bin/sh', '-c', LISTEN, 'sh', ...(await entryCommand($, 'listen'))];
  let unread = '';
  let isReady = false;
  for await (const { stream, text } of $.process.spawn({ argv, env: ENTRY_ENV })) {
    if (stream !== 'stdout') continue;
    const lines = (unread + text).split('\n');
    unread = lines.pop() ?? '';
    const shown = lines.findLast((line) => line.startsWith(SHOW));
    if (shown) showLine($, shown.slice(SHOW.length));
    // Not awaited: a compaction can take minutes, and the line must follow it.
    if (isReady && !headless && lines.includes('')) void answerWakes($);
    isReady = true;
    onReady?.();
  }
}

/** One submission at a time. Any number of wakes during it come to one more. */
async function answerWakes($: Engine): Promise<void> {
  wakes += 1;
  if (wakes > 1) return;
  while (wakes > 0) {
    const answered = wakes;
    await take($)
      .then((text) => submit($, text))
      .catch(() => 'The watcher wakes the mod again, or takes another route.');
    wakes -= answered;
  }
}

/** Empty if there is nothing to submit. */
async function take($: Engine): Promise<string> {
  let output = '';
  const helper = $.process.spawn({ argv: await entryCommand($, 'take'), env: ENTRY_ENV, input: '{}' });
  for await (const { stream, text } of helper) if (stream === 'stdout') output += text;
  return output;
}

async function submit($: Engine, text: string): Promise<void> {
  if (!text) return;
  // The client would queue the text, and run it after a turn that has made it out of date.
  if (turnIsRunning || promptsEntering > 0) return ask($, 'decline', {});
  const own = { text, overtaken: false };
  // Nothing can stop a /clear, so its handoff goes on and carries the other turn over too.
  if (/^(\/compact |[^/])/.test(text)) queued = own;
  const refusal = await send($, text).catch((error: Error) => error.message || 'an error');
  if (queued === own) queued = undefined;
  if (refusal && !own.overtaken) await ask($, 'decline', { refusal });
}

/** Returns the client's reason if it refuses. Without `asUser`, a prompt is framed as the plugin's. */
async function send($: Engine, text: string): Promise<string | undefined> {
  const [, command, args] = /^\/(\S+) ?(.*)$/.exec(text) ?? [];
  if (!command) return (await $.prompt.submit({ text })).drop;
  await $.command.run({ command, args });
  return undefined;
}
