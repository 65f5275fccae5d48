import * as vscode from 'vscode';
import { Conversation } from './conversation';
import type { Action, AgentEvent, Argument, Status } from './protocol';
import type { Server } from './server';
import { complain } from './ui';

/** The sessions that this window has seen, and the current one, which the chat and the review show. */
export class Sessions {
  private readonly known = new Map<string, Conversation>();
  private readonly redraws = new vscode.EventEmitter<void>();
  private readonly events = new vscode.EventEmitter<AgentEvent>();
  private readonly changes = new vscode.EventEmitter<void>();
  private readonly drafts = new vscode.EventEmitter<string>();
  private id?: string;

  /** The transcript must be drawn anew: it was rewound, or another session or none has become the current one. */
  readonly onRedraw = this.redraws.event;
  /** The current session has a new event that is not a status. */
  readonly onEvent = this.events.event;
  /** Some session's status, or the current session, is another. */
  readonly onChange = this.changes.event;
  /** A typed /rewind has taken this prompt out of the current session. */
  readonly onTakenBack = this.drafts.event;

  constructor(private readonly server: Server, private readonly memory: vscode.Memento) {
    server.onEvent((event) => this.hear(event));
    server.onRunning((running) => {
      const last = memory.get<string>('session');
      this.known.clear();
      this.show(undefined);
      if (running && last) this.open(last).catch(() => undefined); // It may have been deleted since.
    });
  }

  get status(): Status | undefined {
    return this.known.get(this.id ?? '')?.status;
  }

  get transcript(): AgentEvent[] {
    return this.known.get(this.id ?? '')?.events ?? [];
  }

  /** Whether the current session's last task neither made nor checked a proposal. */
  get onErrand(): boolean {
    return this.known.get(this.id ?? '')?.onErrand ?? false;
  }

  get statuses(): Status[] {
    return [...this.known.values()].flatMap(({ status }) => status ?? []);
  }

  /** Makes a session the current one. With none, the next message begins one. */
  async open(session?: string): Promise<void> {
    if (session && !this.known.has(session)) {
      const [events, status] = await Promise.all([this.server.run('transcript', { session }), this.server.run('status', { session })]);
      this.add(session, events, status);
    }
    this.show(session);
    await this.memory.update('session', session);
  }

  async delete(session: string): Promise<void> {
    await this.server.run('delete', { session });
    this.known.delete(session);
    await this.open(session === this.id ? undefined : this.id);
  }

  /** Sends a prompt, in a new session unless the argument names one. */
  async ask(argument: Argument): Promise<void> {
    await this.request('ask', argument);
  }

  /** Runs a command on the current session. */
  async act(action: Action, argument: Argument = {}): Promise<Status> {
    if (!this.id) throw new Error('there is no conversation yet');
    return this.request(action, { ...argument, session: this.id });
  }

  /** Answers a question. An answer that comes late or twice is dropped without a word. */
  async answer(reply: Pick<Argument, 'question' | 'answer' | 'reason'>): Promise<void> {
    const session = this.statuses.find(({ question }) => question?.id === reply.question)?.session;
    if (!session) return;
    try {
      await this.request('answer', { ...reply, session });
    } catch (error) {
      const { question } = await this.server.run('status', { session });
      if (question?.id === reply.question) throw error;
    }
  }

  /** Adds the error of a command to a conversation, with its lines as they are. */
  report(session: string, text: string): void {
    this.known.get(session)?.hear({ session, kind: 'error', text });
  }

  /** Runs a command on any session. A status that came as an event while it was out may be newer than the reply, and stands. */
  async request(command: Action | 'ask', argument: Argument): Promise<Status> {
    const before = this.known.get(argument.session ?? '')?.status;
    const status = await this.server.run(command, argument);
    const conversation = this.conversation(status.session);
    if (conversation.status === before) conversation.take(status);
    return status;
  }

  private conversation(session: string): Conversation {
    let conversation = this.known.get(session);
    if (!conversation) { // Only this window can have begun it, and its events may come before the reply.
      conversation = this.add(session);
      void this.open(session);
    }
    return conversation;
  }

  private add(session: string, events?: AgentEvent[], status?: Status): Conversation {
    const fireIfCurrent = <T>(emitter: vscode.EventEmitter<T>, value: T): void => {
      if (session === this.id) emitter.fire(value);
    };
    const conversation = new Conversation({
      fetchStatus: () => this.server.run('status', { session }),
      fetchTranscript: () => this.server.run('transcript', { session }),
      added: (event) => fireIfCurrent(this.events, event),
      replaced: () => fireIfCurrent(this.redraws, undefined),
      changed: () => this.changes.fire(),
      tookBack: (prompt) => fireIfCurrent(this.drafts, prompt),
      failed: complain,
    }, events, status);
    this.known.set(session, conversation);
    return conversation;
  }

  private hear(event: AgentEvent): void {
    if (event.status && !this.known.has(event.session)) return; // Of a session that was deleted, or a fork that is yet to be opened.
    if (event.kind === 'fork') this.open(event.id).catch(complain);
    else this.conversation(event.session).hear(event);
  }

  private show(session?: string): void {
    if (session !== this.id) {
      this.id = session;
      this.redraws.fire();
    }
    this.changes.fire();
  }
}
