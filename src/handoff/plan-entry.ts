import { holdsExactly, locateText, showsEndOf } from '../pane/box-text.ts';
import type { Box } from '../pane/keyboard.ts';
import type { Move } from './events.ts';
import { CONFIRM_MS, elapsedMs, MAX_TRIES, NOTICE_MS, REDRAW_MS, SETTLE_MS } from './limits.ts';
import type { Entry } from './state.ts';
import type { View } from './view.ts';

type Sight = { box: Box; exact: boolean; present: boolean; touched: boolean; ageMs: number; steadyMs: number };

/** The next move for text that Tidemark has put in the box. */
export function planEntry(entry: Entry, view: View): Move | undefined {
  const { box } = view;
  if (!box) return undefined;
  const ageMs = elapsedMs(entry.sinceMs, view.nowMs);
  const touched = view.lastKeyMs > entry.lastKeyMs;
  const sight = {
    box,
    exact: holdsExactly(box, entry.text),
    present: locateText(box, entry.text) !== undefined || (!touched && showsEndOf(box, entry.text)),
    touched,
    ageMs,
    steadyMs: Math.min(ageMs, view.steadyMs),
  };
  switch (entry.stage) {
    case 'pasted':
      return afterPaste(entry, view, sight);
    case 'entered':
      return view.working ? undefined : afterEnter(entry, sight);
    case 'offered':
      if (view.working || !box.empty || sight.steadyMs < SETTLE_MS) return undefined;
      return { type: 'give-up', result: { outcome: 'cancelled', reason: 'the person took the text out of the box' } };
    case 'unwanted':
      // A key that has not shown as text may be about to open another screen, which would get the erasing keys.
      if (sight.exact && touched && ageMs < REDRAW_MS) return undefined;
      if (sight.present) return { type: 'erase' };
      return ageMs > SETTLE_MS ? { type: 'entry-gone', fumbled: false } : undefined;
  }
}

function afterPaste(entry: Entry, view: View, { box, exact, present, touched, ageMs }: Sight): Move | undefined {
  if (present) {
    if (!exact || touched || view.working) return { type: 'unwanted', fumbled: !touched && !view.working };
    return entry.presses < MAX_TRIES ? { type: 'read-back' } : { type: 'unwanted', fumbled: true };
  }
  return ageMs > (box.empty ? CONFIRM_MS : SETTLE_MS) ? { type: 'entry-gone', fumbled: !touched } : undefined;
}

/** The text is in the box of an idle client: Esc or another plugin's hook put it back, or the Enter never arrived. */
function afterEnter({ purpose, heard }: Entry, { present, touched, steadyMs }: Sight): Move | undefined {
  if (!present || steadyMs < NOTICE_MS) return undefined;
  if (touched || (heard && purpose === 'command')) {
    return {
      type: 'give-up',
      result: { outcome: 'cancelled', reason: `the person interrupted the ${INTERRUPTED[purpose]}` },
    };
  }
  if (heard)
    return { type: 'give-up', result: { outcome: 'stalled', reason: 'the continuation came back to the input box' } };
  return steadyMs >= SETTLE_MS / 2 ? { type: 'not-submitted' } : undefined;
}

const INTERRUPTED = { ask: 'request', command: 'compaction', continuation: 'continuation' };
