import markdownIt from 'markdown-it';

// No HTML, no images, and links only to the web. A reference may lie in a part that has not come yet, so it stays text.
const markdown = markdownIt({ html: false, linkify: true }).disable(['image', 'reference']);
markdown.validateLink = (address) => /^https?:\/\//i.test(address);
markdown.linkify.set({ fuzzyLink: false, fuzzyEmail: false }); // main.py is a file here, not a site.

const { escapeHtml } = markdown.utils;

markdown.renderer.rules.link_open = (tokens, i) => {
  const address = escapeHtml(String(tokens[i]?.attrGet('href')));
  return `<a href="${address}" title="${address}">`;
};

// Code is cut into parts, so that a long block is laid out only where it grows.
markdown.renderer.rules.fence = markdown.renderer.rules.code_block = (tokens, i) => {
  const parts = (tokens[i]?.content.match(/(?:[^\n]*\n|[^\n]+$){1,40}/g) ?? []).map((part) => `<code>${escapeHtml(part)}</code>`);
  return `<div class="code"><button class="copy">Copy</button><pre>${parts.join('')}</pre></div>`;
};

/** Renders a text that arrives in pieces, without parsing again what can no longer change. */
export class MarkdownStream {
  private tail = '';

  /** Gives the HTML that has become final with this piece, and that of the rest. */
  add(piece: string): { settled: string; open: string } {
    this.tail += piece;
    const tokens = markdown.parse(this.tail, {});
    // The last block is unfinished, and may yet turn out to belong to the one before it.
    const firstOpen = tokens.filter(({ level, nesting }) => level === 0 && nesting >= 0).at(-2);
    const cut = firstOpen ? tokens.indexOf(firstOpen) : 0;
    const lineEnd = /\r\n?|\n/g;
    for (let line = firstOpen?.map?.[0] ?? 0; line > 0; line--) lineEnd.exec(this.tail);
    this.tail = this.tail.slice(lineEnd.lastIndex);
    const render = (part: typeof tokens): string => markdown.renderer.render(part, markdown.options, {});
    return { settled: render(tokens.slice(0, cut)), open: render(tokens.slice(cut)) };
  }
}
