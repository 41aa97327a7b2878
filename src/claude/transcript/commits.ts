import { commitsMadeBy, type MadeCommit } from '../../core/commits.ts';
import { unlessMissing } from '../../lib/files.ts';
import { subagentTranscripts } from './files.ts';
import { isBulk } from './history.ts';
import { offsetBefore } from './milestones.ts';
import { RowReader } from './row-reader.ts';
import { parseRow, readLines, timeOf } from './rows.ts';

/** `callId` is the same in a fork, which copies the rows. */
type ShownCommit = MadeCommit & { callId: string; atMs: number };

/** The search is quickest for a text whose first character is rare. */
const NEEDLES = ['Bash"', 'commit'].map((text) => Buffer.from(text));

/** The commits that the agent and its subagents are seen to make, oldest first. Git's log cannot say whose one is. */
export function readShownCommits(transcript: string, sinceMs: number): ShownCommit[] {
  return [transcript, ...subagentTranscripts(transcript)]
    .flatMap((path) => unlessMissing(() => [...commitsIn(path, sinceMs)]) ?? [])
    .sort((a, b) => a.atMs - b.atMs);
}

function* commitsIn(path: string, sinceMs: number): Generator<ShownCommit> {
  const reader = new RowReader();
  const openCalls = new Set<string>();
  for (const line of readLines(path, { from: offsetBefore(path, sinceMs) })) {
    const { bytes } = line;
    const mayCommit = NEEDLES.every((needle) => bytes.includes(needle));
    if (!mayCommit && (openCalls.size === 0 || ![...openCalls].some((id) => bytes.includes(id)))) continue;
    const row = isBulk(line) ? undefined : parseRow(line);
    if (!row) continue;
    let callId = '';
    for (const event of reader.read({ ...row, isSidechain: false }, line.start)) {
      if (event.kind === 'call-start' && event.call.kind === 'shell') openCalls.add(event.call.id);
      if (event.kind === 'call') callId = event.call.id;
      if (event.kind === 'call') openCalls.delete(callId);
      if (event.kind === 'run' && timeOf(row) >= sinceMs)
        yield* commitsMadeBy(event).map((commit) => ({ ...commit, callId, atMs: timeOf(row) }));
    }
  }
}
