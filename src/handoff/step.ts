import type { Action, Event, EventType, Transition, Transitions } from './events.ts';
import type { Client } from './state.ts';
import { compaction } from './transitions/compaction.ts';
import { lifecycle } from './transitions/lifecycle.ts';
import { requests } from './transitions/requests.ts';
import { turns } from './transitions/turns.ts';
import { typing } from './transitions/typing.ts';

const TRANSITIONS: Transitions<EventType> = { ...lifecycle, ...requests, ...turns, ...compaction, ...typing };

/** The state machine. An event that changes nothing gives back the very same state. */
export function step(before: Client, event: Event): { client: Client; actions: Action[] } {
  if (event.basis !== undefined && event.basis !== before.serial) return { client: before, actions: [] };
  const saved = JSON.stringify(before);
  const client: Client = JSON.parse(saved);
  const actions = (TRANSITIONS[event.type] as Transition<EventType>)(client, event) ?? [];
  if (JSON.stringify(client) === saved) return { client: before, actions };
  client.serial += 1;
  return { client, actions };
}
