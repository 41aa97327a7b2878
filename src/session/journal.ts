import { appendFileSync, closeSync, fstatSync, openSync, readSync, statSync } from 'node:fs';
import { join } from 'node:path';
import type { Action, Event, Move } from '../core/handoff/events.ts';
import { migrate } from '../core/handoff/format-1.ts';
import { initialClient, step } from '../core/handoff/machine.ts';
import type { Client } from '../core/handoff/state.ts';
import { listDir, makePrivateDir, peekJson, unlessMissing, writePrivate } from '../lib/files.ts';
import { logError } from '../lib/log.ts';
import { clientsDir } from '../lib/paths.ts';
import { inspectProcesses, type ProcessId } from '../lib/process.ts';

type Machine<State, Event, Action> = {
  format: number;
  initial(): State;
  /** Takes in an event that was stored in an earlier format. */
  migrate?(state: State, event: never): State;
  /** Gives back the same state if the event changes nothing. */
  step(state: State, event: Event): { state: State; actions: Action[] };
};

type Position<State> = { format: number; inode: number; offset: number; state: State };

const SNAPSHOT_EVERY_BYTES = 512;

/**
 * A state shared between processes with no lock to leave behind. Each appends its events to one file; the order in
 * that file decides, and everyone who replays it gets the same state.
 */
export class Journal<State extends object, Event, Action> {
  readonly path: string;
  #position: Position<State> | undefined;
  #snapshotOffset = 0;

  constructor(
    readonly folder: string,
    private readonly machine: Machine<State, Event, Action>,
  ) {
    this.path = join(folder, 'journal.jsonl');
  }

  read(): State {
    return this.#replay().state;
  }

  /** Returns what the event calls for, in its place among everyone's events. Throws if it cannot be written. */
  append(event: Event, before: State = this.read()): Action[] {
    const trial = this.machine.step(before, event);
    if (trial.state === before) return trial.actions;
    const tag = `${process.pid}.${process.hrtime.bigint()}`;
    makePrivateDir(this.folder);
    // The first newline fences off a line that a full disk cut short.
    appendFileSync(this.path, `\n${JSON.stringify({ format: this.machine.format, tag, event })}\n`, { mode: 0o600 });
    return this.#replay(tag).actions;
  }

  /** Spares later readers the replay. Any process may do it at any time. */
  snapshot(): void {
    if (!this.#position || this.#position.offset - this.#snapshotOffset < SNAPSHOT_EVERY_BYTES) return;
    writePrivate(join(this.folder, 'snapshot.json'), JSON.stringify(this.#position), { durable: false });
    this.#snapshotOffset = this.#position.offset;
  }

  #replay(ownTag?: string): { state: State; actions: Action[] } {
    const fd = unlessMissing(() => openSync(this.path, 'r'));
    if (fd === undefined) return { state: this.machine.initial(), actions: [] };
    try {
      const { ino, size } = fstatSync(fd);
      const position = this.#resume(ino, size);
      const unread = Buffer.allocUnsafe(size - position.offset);
      const bytes = unread.subarray(0, readSync(fd, unread, 0, unread.length, position.offset));
      const whole = bytes.lastIndexOf('\n') + 1;
      position.offset += whole;
      let actions: Action[] = [];
      for (const line of bytes.toString('utf8', 0, whole).split('\n').filter(Boolean)) {
        try {
          const { format, tag, event } = JSON.parse(line);
          if (format < this.machine.format)
            position.state = this.machine.migrate?.(position.state, event as never) ?? position.state;
          if (format !== this.machine.format) continue;
          const result = this.machine.step(position.state, event);
          position.state = result.state;
          if (tag === ownTag) actions = result.actions;
        } catch (error) {
          // Every reader skips the same damaged lines.
          void logError('reading a journal', error);
        }
      }
      return { state: position.state, actions };
    } finally {
      closeSync(fd);
    }
  }

  #resume(inode: number, size: number): Position<State> {
    const known = this.#position ?? peekJson<Position<State>>(join(this.folder, 'snapshot.json'));
    const valid = known?.format === this.machine.format && known.inode === inode && known.offset <= size;
    if (valid && this.#position) return this.#position;
    const state = this.machine.initial();
    this.#position = valid
      ? { ...known, state: { ...state, ...known.state } }
      : { format: this.machine.format, inode, offset: 0, state };
    this.#snapshotOffset = this.#position.offset;
    return this.#position;
  }
}

/** The persisted state machine of one Claude Code process. */
export class ClientJournal extends Journal<Client, Event, Action> {
  constructor(readonly process: ProcessId) {
    super(join(clientsDir(), folderName(process)), { format: 2, initial: initialClient, step, migrate });
  }

  /** A caller that has just read the state passes it as `before`: a move that changes nothing then costs no read. */
  dispatch(move: Move, before: Client = this.read()): Action[] {
    if (before.outdated) {
      throw new Error(
        'An earlier Tidemark supervises this conversation. Steer it with /tidemark:handoff, or restart Claude Code.',
      );
    }
    return this.append({ ...move, atMs: Date.now() }, before);
  }
}

export function openClient(pid: number): ClientJournal {
  const facts = inspectProcesses([pid]).get(pid);
  if (!facts) throw new Error(`Claude Code (process ${pid}) is not running.`);
  if (facts === 'unknown')
    throw new Error(`The system refuses to describe Claude Code (process ${pid}). Run this outside the sandbox.`);
  return new ClientJournal({ pid, started: facts.started });
}

/** Every Claude Code that has loaded the plugin and is not known to have exited. */
export function runningClients(): ClientJournal[] {
  return runningOwners(listDir(clientsDir())).map((id) => new ClientJournal(id));
}

export function clientRunning(session: string, running = runningClients()): ClientJournal | undefined {
  return running.find((journal) => journal.read().conversation?.session === session);
}

export function runningOwners(folders: string[]): ProcessId[] {
  const named = namedBy(folders);
  const found = inspectProcesses(named.map(({ pid }) => pid));
  return named.flatMap((id) => {
    const facts = found.get(id.pid);
    if (facts === 'unknown') return id;
    return facts && folderName(facts) === folderName(id) ? { pid: id.pid, started: facts.started } : [];
  });
}

function folderName({ pid, started }: ProcessId): string {
  return `${pid}-${started.replace(/\W/g, '')}`;
}

/** The clients that are known to have exited, and whose journals were written after that time. */
export function exitedClients(sinceMs: number): ClientJournal[] {
  const recent = listDir(clientsDir()).filter(
    (folder) => (unlessMissing(() => statSync(join(clientsDir(), folder, 'journal.jsonl')))?.mtimeMs ?? 0) > sinceMs,
  );
  const running = runningOwners(recent).map(folderName);
  return namedBy(recent.filter((folder) => !running.includes(folder))).map((id) => new ClientJournal(id));
}

function namedBy(folders: string[]): ProcessId[] {
  return folders.flatMap((folder) => {
    const [, pid, started] = /^(\d+)-(\w+)$/.exec(folder) ?? [];
    return started ? { pid: Number(pid), started } : [];
  });
}
