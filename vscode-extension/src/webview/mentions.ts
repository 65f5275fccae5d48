import type { Mention } from '../protocol';
import { fill, h, send } from './dom';

/** The list that completes @file and @Symbol in a text box. */
export class Mentions {
  readonly element = h('ul', { id: 'mentions', role: 'listbox', 'aria-label': 'Files and symbols', hidden: '' });
  private items: Mention[] = [];
  private index = 0;

  constructor(private readonly input: HTMLTextAreaElement) {
    input.setAttribute('aria-controls', this.element.id);
    input.addEventListener('blur', () => this.draw([]));
    input.addEventListener('input', () => {
      const typed = this.typed();
      if (typed === undefined) this.draw([]);
      else send({ type: 'complete', typed });
    });
  }

  offer(typed: string, mentions: Mention[]): void {
    if (typed === this.typed()) this.draw(mentions);
  }

  /** Reports whether a key was for the list. */
  takes(key: string): boolean {
    const { items, index } = this;
    if (items.length === 0) return false;
    if (key === 'ArrowDown' || key === 'ArrowUp') this.draw(items, (index + (key === 'ArrowDown' ? 1 : items.length - 1)) % items.length);
    else if (key === 'Enter' || key === 'Tab') this.insert(items[index]);
    else if (key === 'Escape') this.draw([]);
    else return false;
    return true;
  }

  private typed(): string | undefined {
    return /(?:^|[\s(])@(\S*)$/.exec(this.input.value.slice(0, this.input.selectionStart))?.[1];
  }

  private insert(mention?: Mention): void {
    const [typed, end] = [this.typed(), this.input.selectionStart];
    if (mention && typed !== undefined) this.input.setRangeText(`${mention.text} `, end - typed.length, end, 'end');
    this.draw([]);
  }

  private draw(items: Mention[], index = 0): void {
    [this.items, this.index, this.element.hidden] = [items, index, items.length === 0];
    fill(this.element, items.map((mention, i) => {
      const row = h('li', { id: `mention-${i}`, role: 'option', 'aria-selected': String(i === index) }, mention.text, h('small', {}, mention.detail ?? ''));
      row.addEventListener('mousedown', (event) => {
        event.preventDefault();
        this.insert(mention);
      });
      return row;
    }));
    this.input.setAttribute('aria-activedescendant', items.length > 0 ? `mention-${index}` : '');
    this.element.children[index]?.scrollIntoView({ block: 'nearest' });
  }
}
