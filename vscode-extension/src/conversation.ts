import { after, type AgentEvent, append, isActive, type Status, type Turn } from './protocol';

/** What a conversation needs from the server, and whom it tells of changes. */
export interface Host {
  fetchStatus(): Promise<Status>;
  fetchTranscript(): Promise<AgentEvent[]>;
  /** The events have one more. */
  added(event: AgentEvent): void;
  /** The events must be drawn anew. */
  replaced(): void;
  /** The status is another. */
  changed(): void;
  /** A typed /rewind has taken this prompt back. */
  tookBack(prompt: string): void;
  failed(error: unknown): void;
}

/** A rewind that has yet to be drawn. */
interface Rewind {
  /** The prompt to offer again, unless another follows at once. */
  draft?: string;
  seam?: Seam;
}

/**
 * The server's transcript lacks the reply that is streaming, and may be ahead of the events or behind them. So after
 * a rewind it is used only up to a seam that both have: the next prompt, or else the task's end. Events give the rest.
 */
interface Seam {
  /** The prompt that it comes after, unless it is the task's end. */
  prompt?: string;
  /** How many prompts have come as events since. */
  later: number;
}

/** The part of a transcript before a seam, and the prompts that were already waiting there. */
function before(past: AgentEvent[], { prompt, later }: Seam): AgentEvent[] {
  const starts = past.flatMap(({ kind }, i) => (kind === 'prompt' ? [i] : []));
  const earlier = later === 0 ? past : past.slice(0, starts.at(-later) ?? 0);
  const seam = earlier.findLastIndex(({ kind, text }) => kind === 'prompt' && text === prompt);
  return earlier.filter(({ kind }, i) => seam < 0 || i <= seam || kind === 'prompt');
}

const errands = /^\/(?:approvals|commit|effects)(?:\s|$)/i;

/** One session's events and status, kept in step with the server. */
export class Conversation {
  /** The last status that came as an event. A reply may be ahead of the events, and lack the turn that a rewind names. */
  private heard?: Status;
  /** The deltas that wait for a first whole status. */
  private deltas?: AgentEvent[];
  /** Whether a task runs, by the events. A slash command sends no status before its last. */
  private working = false;
  private rewind?: Rewind;

  /** Whether the last task had only slash commands that neither make nor check a proposal. */
  onErrand = false;

  constructor(private readonly host: Host, public events: AgentEvent[] = [], public status?: Status) {
    this.heard = status;
  }

  hear(event: AgentEvent): void {
    if (event.status) {
      this.followRewind(event);
      this.followStatus(event);
      this.working = isActive(event.status);
    } else {
      append(this.events, event);
      this.host.added(event);
      this.followRewind(event);
      if (event.kind === 'prompt') this.onErrand = (this.onErrand || !this.working) && errands.test(event.text ?? '');
      this.working ||= event.kind === 'prompt';
    }
  }

  /** Takes a whole status from a reply. */
  take(status: Status): void {
    this.status = status;
    this.host.changed();
  }

  private followStatus(event: AgentEvent): void {
    const base = this.status ?? (event.delta ? undefined : event.status);
    if (base) {
      this.deltas = undefined;
      this.heard = after(this.heard ?? base, event);
      this.take(after(base, event));
    } else if (this.deltas) {
      this.deltas.push(event);
    } else {
      void this.fetchStatus([event]);
    }
  }

  private async fetchStatus(deltas: AgentEvent[]): Promise<void> {
    this.deltas = deltas;
    try {
      const status = await this.host.fetchStatus();
      // The deltas may be newer than the reply, and do no harm if they are not.
      if (this.deltas === deltas) this.take(deltas.reduce(after, status));
    } catch (error) {
      this.host.failed(error);
    }
    this.deltas = undefined;
  }

  private followRewind(event: AgentEvent): void {
    const { rewind } = this;
    if (event.kind === 'rewind') { // The commands, which run at rest, fill the input themselves.
      this.rewind = { draft: this.working ? this.turn(event.id)?.prompt : undefined };
    } else if (rewind?.seam) {
      if (event.kind === 'prompt') void this.fetchPast(rewind, { ...rewind.seam, later: rewind.seam.later + 1 });
    } else if (rewind) {
      const seam = this.seamAt(event);
      if (!seam) return;
      this.events = [];
      if (rewind.draft && !seam.prompt) this.host.tookBack(rewind.draft);
      void this.fetchPast(rewind, seam);
    }
  }

  private turn(id?: string): Turn | undefined {
    return this.heard?.turns?.find((turn) => turn.id === id);
  }

  /** The seam that an event marks, if any. A prompt that waited behind the rewind shows only as a new turn. */
  private seamAt({ kind, text, status }: AgentEvent): Seam | undefined {
    if (kind === 'prompt') return { prompt: text, later: 0 };
    if (status && !isActive(status)) return { later: 0 };
    const last = status?.turns?.at(-1);
    return last && !this.turn(last.id) ? { prompt: last.prompt, later: 0 } : undefined;
  }

  private async fetchPast(rewind: Rewind, seam: Seam): Promise<void> {
    rewind.seam = seam;
    try {
      const past = await this.host.fetchTranscript();
      if (this.rewind?.seam !== seam) return; // A later request takes over.
      this.rewind = undefined;
      this.events = [...before(past, seam), ...this.events];
      this.host.replaced();
    } catch (error) {
      this.host.failed(error);
    }
  }
}
