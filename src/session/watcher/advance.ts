import type { Action, Hold, Move, Plan, View } from '../../core/handoff/events.ts';
import { explainWait, plan } from '../../core/handoff/plan.ts';
import type { Client } from '../../core/handoff/state.ts';
import type { Refusal, Round, Submission, Submitter } from '../../submit/submitter.ts';

/** What the watcher has just read and seen. */
type Situation = { client: Client; view: View; submission?: Submission; statusStamp?: number };

/** Makes the watcher's next move, if there is one, and says whether there was. `submitters` has the preferred route first. */
export async function advance(
  situation: Situation,
  submitters: Submitter[],
  dispatch: (move: Move) => Action[],
): Promise<boolean> {
  const { client, view, submission, statusStamp } = situation;
  let committed = false;
  // A move is void if the state has changed since it was read, other than by this round's own commit.
  const make = (move: Move): Action[] => dispatch(committed ? move : { ...move, basis: client.serial });
  const round: Round = {
    ...situation,
    commit(sent): boolean {
      committed = make({ type: 'sending', sent: { ...sent, lastKeyMs: view.lastKeyMs, statusStamp } }).length > 0;
      return committed;
    },
    tell(move): void {
      if (make(move).some(({ type }) => type === 'withdraw')) for (const each of submitters) each.withdraw?.();
    },
  };

  for (const submitter of submitters) if (await submitter.followUp?.(round)) return true;
  let next: Plan | undefined = plan(client, view);
  if (next.type === 'submit') next = submission && (await trySubmitters(submission, submitters, round));
  const move = next?.type === 'hold' ? explainWait(client, view, next) : next;
  if (move && move.type !== 'submit') round.tell(move);
  return !next || move !== undefined;
}

/** Undefined if a route has made progress. */
async function trySubmitters(submission: Submission, submitters: Submitter[], round: Round): Promise<Plan | undefined> {
  const refusals: Refusal[] = [];
  for (const submitter of submitters) {
    const refusal = await submitter.submit(submission, round);
    if (!refusal) return undefined;
    refusals.push(refusal);
    if (refusal.begun) break;
  }
  const reason = refusals.findLast((refusal) => refusal.reason)?.reason;
  // A continuation is never given up: its wait becomes a stall, which alerts the person.
  if (submission.purpose !== 'continuation' && refusals.every(({ final }) => final))
    return { type: 'give-up', result: { outcome: 'failed', reason } };
  return { type: 'hold', reason, expected: refusals.some(({ expected }) => expected) } satisfies Hold;
}
