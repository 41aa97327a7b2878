import type { Mode, Summary, Via } from '../../lib/config-schema.ts';
import type { ProcessId } from '../../lib/process.ts';
import type { Conversation } from '../ledger/fields.ts';
import type { Watermark } from '../watermark/state.ts';

/** Everything known about one Claude Code process. Only `step` changes it. */
export type Client = {
  /** Counts the changes, so that a move planned on an older state can be refused. */
  serial: number;
  /** It was started by a release with another journal format, so it can be shown but not steered. */
  outdated?: true;

  /** Where Claude Code reports on itself. A command may run with another CLAUDE_CONFIG_DIR than it does. */
  statusFile?: string;
  /** Absent outside tmux and under `claude -p`. */
  pane?: PaneAddress;
  settings: Settings;
  helpers: Partial<Record<Helper, ProcessId>>;
  serverLost?: true;
  /** Why Claude Code takes nothing from the mod. After Esc it does not until the person's next prompt. */
  modRefused?: string;
  /** Starts since a watcher last got through its start-up. `failing` once the person has been told. */
  watcherStarts?: { count: number; lastAtMs: number; failing?: true };

  conversation?: Conversation;
  attachedAtMs: number;
  /** The watcher has nothing left to learn from the transcript before this point. */
  bookmark: { offset: number; digest?: string };
  /** The time on the last compaction's row. Its offset would not outlast a rewrite of the transcript. */
  boundaryAtMs?: number;
  watermark?: Watermark;
  /** Scheduled prompts exist. To a hook they look just like the person's. */
  scheduled?: boolean;
  /** Prompts and commands that the client has taken: Tidemark's own, and all others. */
  inputs: { ours: number; others: number };

  turn: Turn;
  stop?: Stop;
  /** A /compact is running, so an API error is its own and no turn's. */
  compacting?: true;
  /** Compactions for a full context, with too little work after each to count as a recovery. */
  fullContexts?: { count: number; batchesSince: number };
  /** An `orderly` exit ran the SessionEnd hook. */
  exit?: { atMs: number; orderly?: true; byPerson?: boolean };

  phase: Phase;
  /** Why handoffs are paused. */
  paused?: string;
  /** Trouble that outlasts its handoff, until the person is back. */
  alarm?: string;
  /** The id of a handoff that was dropped while its agent, which has yet to be told, still counts on a resume. */
  brokenPromise?: string;
  lastAttemptAtMs?: number;
  failuresInRow: number;
  lastResult?: Result & { id: string };
  /** The next /clear carries the ledger into the new conversation. */
  expectsClear?: boolean;

  /** What was put back for the compaction that is under way. */
  restored?: Restored;
  landing?: Landing;
  toAgent: string[];
  toPerson: string[];
  outbox: (Report & { serial: number })[];
};

export type PaneAddress = { socket: string; serverPid: number; id: string };

/** As the client's own processes see them, with the flags of `tidemark run`. */
export type Settings = {
  mode?: Mode;
  via?: Via;
  summary?: Summary;
  /** `silent`: it is loaded, but the last compaction went past it. */
  mod?: 'loaded' | 'absent' | 'silent';
  /** Under `claude -p` and the Agent SDK. `left-alone`: no turn may be ended, and nothing submitted. */
  headless?: 'hands-off' | 'left-alone';
  /** The device that the client draws on. */
  terminal?: string;
  model?: string;
  /** As of the last hook that named it. The mod is not told it. */
  permissionMode?: string;
  contextWindow?: number;
  /** Where the client told the mod that it compacts, with that window. No `tokens` if it never does by itself. */
  ceiling?: { contextWindow: number; tokens?: number };
  /** A call to `ready` would be denied, or would open a permission dialog. */
  toolsBarred?: boolean;
  /** Which of Claude Code's slash commands its flags and variables switch off. */
  disabled?: 'nothing' | 'compact' | 'commands';
};

/** How a text reaches the client: typed in its pane, submitted by the mod, or given to it by a hook that stands by. */
export type Route = 'pane' | 'mod' | 'hook';

/** Tidemark's processes beside a client. Each route but the pane has one. The listener has the mod start its own. */
export type Helper = 'watcher' | 'server' | 'listener' | Exclude<Route, 'pane'>;

export type Turn = { state: 'working' | 'finished' | 'asked' | 'cut-short'; sinceMs: number };

/** Something that keeps the agent from working, from when it begins until work goes on. */
export type Stop = {
  id: string;
  cause: 'error' | 'limit' | 'dialog' | 'exit' | 'unknown';
  reason: string;
  sinceMs: number;
  /** Times that Tidemark has set the agent going again. */
  tries: number;
  /** Unless a recovery is under way, only the person can end it, and they may not know of it. */
  needsPerson?: true;
  menuOpen?: true;
  alerted?: true;
};

export type StopEnder = 'tidemark' | 'client' | 'person' | 'exit';

/** An API error that ended a turn. */
export type ApiError = { kind: 'transient' | 'full-context' | 'limit' | 'final'; reason: string; resetAtMs?: number };

export type Phase = { sinceMs: number; wait?: { reason: string; stalled: boolean } } & PhaseData;

export type PhaseData =
  | {
      name: 'idle';
      /** The agent had finished its turn when it was asked to wrap up. */
      wrapUpAsked?: { batchesSince: number };
      /** The id of the handoff that started the running turn. Nobody is watching that turn. */
      resumedBy?: string;
      /** Text to leave in the input box, unsent, once it is free. */
      draft?: { text: string; placed?: true };
    }
  /** A ledger is wanted from the agent. */
  | { name: 'asking'; handoff: Handoff; ask: 'due' | 'due-at-stop' | 'delivered'; offered?: true; sent?: Sent }
  /** `ready` has returned, and its batch of tool calls is still running. */
  | { name: 'signalled'; handoff: Handoff }
  /** For a safe moment to submit the command. */
  | { name: 'waiting'; handoff: Handoff; backoffMs?: number; offered?: true }
  /** With nothing `sent`, it is the person's own compaction. */
  | { name: 'compacting'; handoff: Handoff; sent?: Sent }
  /** `setback` says why there was no compaction. */
  | { name: 'resuming'; handoff: Handoff; setback?: Result; notBeforeMs?: number; sent?: Sent }
  /** A turn died on an API error. No handoff is involved. */
  | { name: 'recovering'; notBeforeMs: number; sent?: Sent };

export type PhaseName = Phase['name'];
export type PhaseOf<Name extends PhaseName> = Extract<Phase, { name: Name }>;

/** One request for a handoff, from the signal to the continuation. */
export type Handoff = {
  id: string;
  via: Via;
  requestedAtMs: number;
  /** The latest `ready`. The request's life counts from it. */
  renewedAtMs?: number;
  /** Present when the person asked for it. */
  order?: Order;
  /** Present when nobody asked for it, so that there is no new ledger. */
  forced?: 'threshold' | 'full-context';
  focus?: string;
  /** The agent is to be set going again afterwards. */
  resume: boolean;
  /** `ready` told the agent that it would be resumed, so it may stop in mid-task. */
  promised?: boolean;
  endedTurn: boolean;
  /** The agent had finished its turn when its ledger was asked for. */
  agentFinished: boolean;
  /** The agent has put a question to the person. Only `--continue` sets it going after that. */
  askedQuestion?: boolean;
  /** A turn is running. If the client falls idle with no Stop hook, the person interrupted it. */
  awaitsStop: boolean;
  /** The next submission is left for the person to send. */
  offer: boolean;
  asks: number;
  tries: number;
  sentAtMs?: number;
};

export type Order = { focus?: string; skipLedger: boolean; keepGoing: boolean };

/** A text on its way to the client. It is written down before it is sent. */
export type Sent = {
  route: Route;
  /** Until the route's helper has taken it. */
  text?: string;
  /** The person's last keystroke at that moment. */
  lastKeyMs: number;
  /** When Claude Code had last written its status file, by its own clock. */
  statusStamp?: number;
  /** A hook has seen it arrive. Another plugin's hook may still block it. */
  heard?: true;
  /** The person has sent a prompt since. */
  overtaken?: true;
};

export type Outcome =
  'resumed' | 'resumed-by-hook' | 'left-idle' | 'person-continued' | 'cancelled' | 'dropped' | 'failed' | 'stalled';

export type Result = { outcome: Outcome; reason?: string };

export type LedgerSource = 'agent' | 'mechanical' | 'none';
/** Already redacted. */
export type LedgerHeld = { task?: string; next?: string; counts: Record<string, number> };
/** `instant`: by the mod, in place of a summary. */
export type Restored = { source: LedgerSource; ageMs?: number; held?: LedgerHeld; instant?: true };

export type Timing = { id: string; waitedMs: number; tookMs: number };

/** The latest compaction. Its boundary row and its handoff's result may come in either order. */
export type Landing = {
  atMs: number;
  byTidemark: boolean;
  /** Whether the model was asked for one. */
  summary: boolean;
  ledger: Restored;
  boundaryUuid?: string;
  handoff?: Timing & Partial<Result>;
};

export type News = { atMs: number } & (
  | { kind: 'compaction'; landing: Landing; boundaryUuid: string }
  | { kind: 'handoff'; via: Via; timing: Timing; result: Result; cleared: boolean }
  | { kind: 'stop'; stop: Stop; endedBy?: StopEnder }
  | { kind: 'wait'; id: string; reason: string; stalled: boolean }
);

/** What the watcher must log or show. It stays in the outbox until that is done. */
export type Report = News & { conversation: Conversation };
