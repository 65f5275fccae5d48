import { h, patch, send } from './dom';
import { MarkdownStream } from './markdown';

/** An element that shows Markdown as it streams in. */
export class Prose {
  readonly element = h('div', { class: 'prose' });
  private readonly stream = new MarkdownStream();
  private settled = 0;

  constructor(text = '') {
    this.element.addEventListener('click', ({ target }) => {
      if (target instanceof HTMLElement && target.matches('.copy')) send({ type: 'copy', text: target.nextElementSibling?.textContent ?? '' });
    });
    this.add(text);
  }

  add(piece: string): void {
    const { settled, open } = this.stream.add(piece);
    const done = elementsOf(settled);
    patch(this.element, [...this.element.children].slice(this.settled), [...done, ...elementsOf(open)]);
    this.settled += done.length;
  }
}

function elementsOf(html: string): Element[] {
  const template = h('template');
  template.innerHTML = html;
  return [...template.content.children];
}
