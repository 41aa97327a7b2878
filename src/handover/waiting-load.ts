import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { conversationDir } from '../store/paths.ts';
import { readVersioned, writeVersioned } from '../store/versioned.ts';

/** A handoff that the person loaded from another terminal reaches the agent with the next prompt. */
export function leaveForNextPrompt(session: string, text: string): void {
  writeVersioned(waitingPath(session), { text });
}

export function takeWaitingLoad(session: string): { type: 'tell-agent'; text: string }[] {
  const waiting = readVersioned<{ text: string }>(waitingPath(session));
  if (!waiting) return [];
  rmSync(waitingPath(session), { force: true });
  return [{ type: 'tell-agent', text: waiting.text }];
}

function waitingPath(session: string): string {
  return join(conversationDir(session), 'loaded.json');
}
