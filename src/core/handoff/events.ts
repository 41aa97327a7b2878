import type { Via } from '../../lib/config-schema.ts';
import type { ProcessId } from '../../lib/process.ts';
import type { Conversation } from '../ledger/fields.ts';
import type { Watermark } from '../watermark/state.ts';
import type {
  ApiError,
  Client,
  Helper,
  Order,
  PaneAddress,
  PhaseName,
  PhaseOf,
  Restored,
  Result,
  Sent,
  Settings,
} from './state.ts';

/** What the configuration and the client allow at the moment that a handoff is requested. */
export type Request = {
  id: string;
  via: Via;
  offer: boolean;
  working: boolean;
  /** Why Tidemark cannot submit the command for this client at all. */
  cannotSubmit?: string;
  /** Why the command would not work, whoever typed it. */
  commandFails?: string;
};

type Payloads = {
  // About the client.
  attached: {
    statusFile: string;
    pane?: PaneAddress;
    conversation: Conversation;
    bookmark: Client['bookmark'];
    cleared: boolean;
    /** The conversation's history was replaced, though its id may be the same. */
    resumed: boolean;
  };
  /** The transcript moves when the agent enters a worktree. */
  moved: { conversation: Conversation };
  configured: { settings: Settings };
  measured: { watermark: Watermark };
  scheduled: { active: boolean };
  /** With no process if it could not be started at all. */
  started: { helper: Helper; process?: ProcessId; replaces?: ProcessId };
  'watcher-settled': object;
  'watcher-failing': object;
  'server-lost': object;
  reported: { serial: number };
  exiting: { byPerson: boolean };
  exited: object;

  // Requests of the agent's and the person's.
  /** `heldUp`: the input box is not free, so the agent is told to keep working. */
  ready: Request & { next?: 'continue' | 'wait'; focus?: string; growthTokens?: number; heldUp?: boolean };
  now: Request & { order: Order };
  /** The context is past the last nudge, and the agent has not signalled. */
  overdue: Request;
  'day-ended': object;
  cancel: object;
  pause: object;
  resume: object;
  'wrap-up-asked': object;
  'draft-wanted': { text: string };

  // The turn. A hook sees a prompt first, and can answer; the transcript shows it only if no hook has blocked it.
  prompt: { from: 'person' | 'tidemark' | 'client'; seenBy: 'hook' | 'transcript' };
  /** `canSubmit`: the command could follow at once if the turn ended here. If only the person can mend that, why. */
  batch: { canSubmit: boolean; heldUpBy?: string };
  /** `recovery` comes with an error if Tidemark may set the agent going again. */
  stop: { askedQuestion: boolean; error?: ApiError; recovery?: Request };
  interrupted: object;
  /** The turn is over, and neither a hook nor the transcript has said why. */
  'fell-idle': object;
  /** With no reason, it has closed. */
  dialog: { reason?: string };
  'person-away': object;

  // A compaction. An automatic one may be a subagent's, so only its boundary row counts.
  'compaction-began': object;
  restored: { ledger: Restored };
  /** A /compact has finished, though its boundary row is not written yet. */
  compacted: object;
  boundary: { uuid: string; writtenAtMs: number };
  'compaction-failed': { reason: string; transient?: boolean; resetAtMs?: number };

  // The watcher's moves, and what became of the text that the phase wants submitted.
  /** It is in the input box, for the person to send. */
  offered: object;
  sending: { sent: Sent };
  /** A route's helper is about to give it to the client. */
  taken: { process: ProcessId };
  /** The mod took it and did not submit it: Claude Code refused, or else had begun a turn. */
  declined: { refusal?: string; afterEsc?: boolean };
  'not-sent': object;
  /** It is back in the input box of an idle client. */
  returned: { byPerson: boolean };
  wait: { reason?: string; stalled: boolean };
  'give-up': { result: Result; unsure?: boolean };
};

export type EventType = keyof Payloads;
/** With a `basis`, it is void unless the state still has that serial. */
export type Move = { [Type in EventType]: { type: Type; basis?: number } & Payloads[Type] }[EventType];
export type Event = Move & { atMs: number };
export type EventOf<Type extends EventType> = Extract<Event, { type: Type }>;

/** Carried out by the process that recorded the event, after it is on disk. */
export type Action =
  | { type: 'accept'; resume: boolean }
  | { type: 'refuse'; reason: string; byHand?: Via }
  | { type: 'alert'; reason: string }
  | { type: 'end-turn' }
  | { type: 'hold-turn'; text: string }
  | { type: 'tell-agent'; text: string }
  | { type: 'tell-person'; text: string }
  | { type: 'carry-ledgers'; from: Conversation }
  | { type: 'send'; text?: string }
  | { type: 'withdraw' };

/** A transition edits its own copy of the state. An event that has none changes nothing. */
export type Transitions<Name extends PhaseName> = {
  [Type in EventType]?: (client: Client, event: EventOf<Type>, phase: PhaseOf<Name>) => Action[] | undefined;
};

/** What the watcher sees at one moment. */
export type View = {
  nowMs: number;
  /** A turn or a compaction is running, or a prompt is queued. */
  working: boolean;
  /** Why the main input box is out of sight. */
  obstacle?: Obstacle;
  /** Why the keyboard is not Tidemark's, whatever the agent is doing. */
  keyboardTaken?: string;
  /** The mod could submit, whatever keeps Tidemark from typing. */
  modCanSubmit?: boolean;
  /** 0 when nobody is at the pane. */
  lastKeyMs: number;
  /** For how long `working`, the obstacle and the emptiness of the box have been as they are. */
  steadyMs: number;
  /** Why the command would not work if it were submitted now. */
  commandFails?: string;
};

export type Obstacle =
  | 'no-pane'
  | 'pane-gone'
  | 'other-pane'
  | 'process-unknown'
  | 'suspended'
  | 'input-off'
  | 'no-submit-key'
  | 'dialog'
  | 'rewind'
  | 'backgrounded'
  | 'subagent'
  | 'shell-mode'
  | 'unknown-screen';

/** No move yet, for this reason. A wait that is `expected` does not become a stall by lasting. */
export type Hold = { type: 'hold'; reason?: string; expected?: boolean };

/** What a phase wants of the watcher next. */
export type Plan = Hold | { type: 'submit' } | Extract<Move, { type: 'give-up' }>;
