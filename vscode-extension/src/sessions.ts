import * as vscode from 'vscode';
import { type Action, type AgentEvent, append, type Argument, type Status } from './protocol';
import type { Server } from './server';

interface Conversation {
  events: AgentEvent[];
  status?: Status;
}

/** The sessions that this window has seen, and the current one, which the chat and the review show. */
export class Sessions {
  private readonly known = new Map<string, Conversation>();
  private readonly switches = new vscode.EventEmitter<void>();
  private readonly events = new vscode.EventEmitter<AgentEvent>();
  private readonly changes = new vscode.EventEmitter<void>();
  private id?: string;

  /** Another session, or none, has become the current one. */
  readonly onSwitch = this.switches.event;
  /** The current session has a new event that is not a status. */
  readonly onEvent = this.events.event;
  /** Some session's status, or the current session, is another. */
  readonly onChange = this.changes.event;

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

  get statuses(): Status[] {
    return [...this.known.values()].flatMap(({ status }) => status ?? []);
  }

  /** Makes a session the current one. With none, the next message begins one. */
  async open(session?: string): Promise<void> {
    if (session && !this.known.has(session)) {
      const [events, status] = await Promise.all([this.server.run('transcript', { session }), this.server.run('status', { session })]);
      this.known.set(session, { events, status });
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

  /** A status that came as an event while the request was out may be newer than the reply, and stands. */
  private async request(command: Action | 'ask', argument: Argument): Promise<Status> {
    const before = this.known.get(argument.session ?? '')?.status;
    const status = await this.server.run(command, argument);
    if (this.conversation(status.session).status === before) this.hear({ session: status.session, kind: 'status', status });
    return status;
  }

  private conversation(session: string): Conversation {
    let conversation = this.known.get(session);
    if (!conversation) { // Only this window can have begun it, and its events may come before the reply.
      this.known.set(session, (conversation = { events: [] }));
      void this.open(session);
    }
    return conversation;
  }

  private hear(event: AgentEvent): void {
    if (event.status && !this.known.has(event.session)) return; // Of a session that was deleted.
    const conversation = this.conversation(event.session);
    if (event.status) {
      conversation.status = event.status;
      this.changes.fire();
      return;
    }
    append(conversation.events, event);
    if (event.session === this.id) this.events.fire(event);
  }

  private show(session?: string): void {
    if (session !== this.id) {
      this.id = session;
      this.switches.fire();
    }
    this.changes.fire();
  }
}
