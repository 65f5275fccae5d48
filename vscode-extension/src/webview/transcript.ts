import type { AgentEvent } from '../protocol';
import { spelledOut } from '../text';
import { h } from './dom';
import { Prose } from './prose';

/** Of a command's output, only this many of the last characters are shown. */
const outputLimit = 20_000;
const escapeCodes = /\p{Cc}(?<![\n\t\r])(?:\[[0-?]*[ -/]*[@-~])?|\r/gu;

/** The conversation, drawn from events. */
export class Transcript {
  readonly element = h('div', { class: 'transcript', role: 'log', 'aria-label': 'Conversation', 'aria-live': 'off' });
  /** The parts of the reply that is streaming. */
  private reply?: Prose;
  private reasoning?: HTMLElement;
  /** A prompt has come in the midst of the reply. */
  private steered = false;
  private readonly calls = new Map<string, HTMLDetailsElement>();
  /** The line of each wait or download since the last prompt, by its id. */
  private readonly progress = new Map<string, HTMLElement>();

  clear(): void {
    this.endReply();
    this.calls.clear();
    this.progress.clear();
    this.element.replaceChildren();
  }

  endReply(): void {
    this.reply = this.reasoning = undefined;
    this.steered = false;
  }

  add({ kind, text = '', id = '', call = '', failed }: AgentEvent): void {
    switch (kind) {
      case 'prompt':
        this.progress.clear();
        this.steered = this.reply !== undefined || this.reasoning !== undefined;
        this.element.append(h('div', { class: 'prompt' }, new Prose(text).element));
        break;
      case 'text':
        if (!this.reply) this.element.append((this.reply = new Prose()).element);
        this.reply.add(text);
        break;
      case 'reasoning':
        this.reason(text);
        break;
      case 'restart':
        this.reply?.element.remove();
        this.reply = undefined;
        break;
      case 'tool':
        this.beginCall(call, text);
        break;
      case 'output':
        this.showOutput(text);
        break;
      case 'result':
        this.endCall(call, text, failed);
        break;
      case 'notice':
        if (this.steered) this.endReply(); // The prompt's own task has begun.
        this.element.append(h('p', { class: 'notice' }, text));
        break;
      case 'error': // The extension's own, which no server sends.
        this.element.append(h('pre', { class: 'card error', role: 'alert' }, spelledOut(text.replace(escapeCodes, ''))));
        break;
      case 'progress':
        this.advance(id, text);
    }
  }

  private reason(text: string): void {
    if (!this.reasoning) {
      this.reasoning = h('div', { class: 'detail' });
      this.element.append(h('details', { class: 'reasoning' }, h('summary', {}, 'Reasoning'), this.reasoning));
    }
    this.reasoning.append(text);
  }

  private beginCall(call: string, text: string): void {
    const [name, ...subject] = spelledOut(text).split(' ');
    const row = h('details', { class: 'call running' }, h('summary', { title: text }, `${name ?? ''} `, h('code', {}, subject.join(' '))), h('pre', { class: 'detail' }));
    this.endReply();
    this.calls.set(call, row);
    this.element.append(row);
  }

  private showOutput(text: string): void {
    const row = [...this.calls.values()].at(-1);
    const output = row?.lastElementChild;
    if (!row || !output) return;
    output.textContent = (output.textContent + text.replace(escapeCodes, '')).slice(-outputLimit);
    row.open = true;
    output.scrollTop = output.scrollHeight;
  }

  private endCall(call: string, text: string, failed = false): void {
    const row = this.calls.get(call);
    const output = row?.lastElementChild;
    if (!row || !output) return;
    this.calls.delete(call);
    row.className = failed ? 'call failed' : 'call';
    row.open = false;
    output.prepend(`${text.replace(escapeCodes, '')}\n`);
  }

  /** Shows progress in place of the last with its id. */
  private advance(id: string, text: string): void {
    const line = this.progress.get(id) ?? this.element.appendChild(h('p', { class: 'notice' }));
    this.progress.set(id, line);
    line.textContent = text;
  }
}
