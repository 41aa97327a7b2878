import { join } from 'node:path';
import { listDir } from '../store/files.ts';
import { Journal } from '../store/journal.ts';
import { clientsDir } from '../store/paths.ts';
import { identify, type ProcessId } from '../store/process.ts';
import type { Action, Event, Move } from './events.ts';
import { type Client, initialClient } from './state.ts';
import { step } from './step.ts';

/** The persisted state machine of one Claude Code process. */
export class ClientJournal extends Journal<Client, Event, Action> {
  readonly process: ProcessId;

  constructor(process: ProcessId) {
    super(join(clientsDir(), folderName(process)), {
      initial: initialClient,
      step(before: Client, event: Event): { state: Client; actions: Action[] } {
        const { client, actions } = step(before, event);
        return { state: client, actions };
      },
    });
    this.process = process;
  }

  dispatch(move: Move): Action[] {
    return this.append({ ...move, atMs: Date.now() });
  }
}

export function openClient(pid: number): ClientJournal {
  const id = identify(pid);
  if (!id) throw new Error(`Claude Code (process ${pid}) is not running.`);
  return new ClientJournal(id);
}

/** Every running Claude Code that has loaded the plugin. */
export function runningClients(): ClientJournal[] {
  return listDir(clientsDir()).flatMap((name) => {
    const id = runningOwner(name);
    return id ? new ClientJournal(id) : [];
  });
}

export function runningOwner(folder: string): ProcessId | undefined {
  const id = identify(Number.parseInt(folder, 10));
  return id && folderName(id) === folder ? id : undefined;
}

function folderName({ pid, started }: ProcessId): string {
  return `${pid}-${started.replace(/\W/g, '')}`;
}
