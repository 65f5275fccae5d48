// Ways to keep a model's text as text.

/** For notifications and input boxes, where VS Code turns [label](command:...) into a link. */
export function withoutLinks(text: string): string {
  return text.replaceAll('](', '] (');
}

/** Spells out the control and direction characters by which a command could look like another. */
export function spelledOut(text: string): string {
  return text.replace(/(?![\n\t])[\p{Cc}\p{Bidi_Control}]/gu, (c) => `\\u${c.charCodeAt(0).toString(16).padStart(4, '0')}`);
}

const labelLength = 200;

/** The start of a text on one line, for a quick pick, which would draw $(name) as an icon. */
export function pickLabel(text: string): string {
  return text.slice(0, labelLength).replace(/\s+/g, ' ').replace(/\$\([\w~-]+\)/g, '\\$&');
}

/** A Markdown code block that nothing in the text can close. */
export function fenced(text: string, language: string): string {
  const longest = (text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 2);
  const fence = '`'.repeat(longest + 1);
  return `${fence}${language}\n${text}\n${fence}`;
}

export function count(n: number, noun: string): string {
  return `${n.toLocaleString('en')} ${noun}${n === 1 ? '' : 's'}`;
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
