// The shapes of docs/protocol.md.

export interface Status {
  session: string;
  root: string;
  title?: string;
  state: 'queued' | 'running' | 'waiting' | 'done' | 'failed' | 'cancelled';
  mode?: string;
  model?: string;
  error?: string;
  question?: Question;
  diff?: string;
  hunks?: Hunk[];
  /** untested, passed, no_worse, failed, stale, or a word of a later server. */
  verdict?: string;
  evidence?: Evidence[];
  problems?: Problem[];
  checks?: Check[];
  commit?: { message: string };
  processes?: Process[];
  effects?: Effect[];
  plan?: Step[];
  turns?: Turn[];
  usage?: { input: number; output: number; cached?: number; cost?: number };
  updated?: string;
}

export interface Turn {
  id: string;
  prompt: string;
}

export interface Question {
  id: string;
  kind: 'approval' | 'question';
  text: string;
  options?: string[];
}

export interface Hunk {
  id: string;
  path: string;
  line: number;
  state: 'pending' | 'accepted' | 'rejected' | 'conflict';
  committed?: boolean;
  kind?: 'edit' | 'create' | 'delete' | 'move';
  to?: string;
  old?: string;
  new?: string;
}

export interface Check {
  command: string;
  role?: 'check' | 'suite';
  exit: number;
  seconds?: number;
  stale: boolean;
  sandbox: string;
  lost?: string[];
  withheld?: string[];
}

export interface Process {
  id: string;
  command: string;
}

export interface Effect {
  command: string;
  lost: string[];
}

export interface Evidence {
  kind: string;
  /** pass, fail, warning, info, or a word of a later server. */
  level: string;
  text: string;
}

export interface Problem {
  path: string;
  /** From 1, in the proposed text. */
  line: number;
  message: string;
  source: string;
}

export interface Step {
  title: string;
  status: 'pending' | 'running' | 'done';
  steps?: Step[];
}

export interface AgentEvent {
  session: string;
  kind: string;
  text?: string;
  id?: string;
  call?: string;
  failed?: boolean;
  status?: Status;
  delta?: Delta;
}

export interface Delta {
  hunks?: Hunk[];
  dropped?: string[];
  kept_checks?: number;
  checks?: Check[];
}

export interface Mention {
  text: string;
  kind: 'file' | 'symbol' | 'diff';
  detail?: string;
}

/** The one object that every command takes. */
export interface Argument {
  session?: string;
  prompt?: string;
  mode?: string;
  uri?: string;
  range?: unknown;
  diagnostics?: unknown[];
  question?: string;
  answer?: string;
  reason?: string;
  message?: string;
  process?: string;
  turn?: string;
  hunks?: string[];
  path?: string;
  text?: string;
}

/** The commands that act on a session and give its status. */
export type Action = 'status' | 'cancel' | 'stop' | 'answer' | 'accept' | 'reject' | 'undo' | 'revise' | 'commit';

export interface Results extends Record<Action | 'ask' | 'rewind' | 'fork', Status> {
  proposed: string;
  trace: string;
  transcript: AgentEvent[];
  sessions: Status[];
  delete: null;
  complete: Mention[];
  models: string[] | null;
  providers: Record<string, string>;
}

export function isActive(status?: Status): boolean {
  return ['queued', 'running', 'waiting'].includes(status?.state ?? '');
}

/** The status that follows another by an event. It has no diff while a task runs. */
export function after(old: Status, { status = old, delta }: AgentEvent): Status {
  if (!delta) return status;
  const { hunks: changed = [], dropped = [], kept_checks: kept = 0, checks = [] } = delta;
  const replaced = new Set([...dropped, ...changed.map(({ id }) => id)]);
  const hunks = [...(old.hunks ?? []).filter(({ id }) => !replaced.has(id)), ...changed];
  hunks.sort((a, b) => Number(a.path > b.path) - Number(a.path < b.path) || a.line - b.line);
  return { ...status, hunks, checks: [...(old.checks ?? []).slice(0, kept), ...checks], turns: old.turns };
}

/** Adds an event to a list. It joins the pieces of one stream, and keeps one of a run of progress with one id. */
export function append(events: AgentEvent[], event: AgentEvent): void {
  const last = events.at(-1);
  if (last?.kind === event.kind && ['text', 'reasoning', 'output'].includes(event.kind)) {
    events[events.length - 1] = { ...last, text: (last.text ?? '') + (event.text ?? '') };
  } else if (last?.kind === 'progress' && event.kind === 'progress' && last.id === event.id) {
    events[events.length - 1] = event;
  } else {
    events.push(event);
  }
}
