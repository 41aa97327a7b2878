import { transcriptSize } from '../../claude/transcript/milestones.ts';
import type { Client } from '../../core/handoff/state.ts';
import { loadConfig } from '../../lib/config.ts';
import { showInMod } from '../../submit/mod.ts';
import type { ClientJournal } from '../journal.ts';
import { lineAbovePrompt } from '../status.ts';

/** Keeps the mod's line above the prompt up to date. It reads nothing until the state or the transcript has changed. */
export class Gauge {
  #seen: { client: Client; bytes: number } | undefined;
  /** Unknown at first: an earlier watcher may have left a line. */
  #shown: string | undefined;

  constructor(private readonly journal: ClientJournal) {}

  update(): void {
    const client = this.journal.read();
    const { conversation, settings, helpers } = client;
    if (!conversation || settings.mod === 'absent' || settings.headless) return;
    const bytes = transcriptSize(conversation.transcript);
    if (client === this.#seen?.client && bytes === this.#seen.bytes) return;
    // A mod that was reloaded has a new listener, and no line.
    if (helpers.listener?.pid !== this.#seen?.client.helpers.listener?.pid) this.#shown = undefined;
    this.#seen = { client, bytes };
    const line = lineAbovePrompt(client, loadConfig(conversation.project));
    if (line !== this.#shown && showInMod(this.journal.folder, line)) this.#shown = line;
  }
}
