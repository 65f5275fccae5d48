// Where hunks lie, and how they add up.
import type { Hunk, Status } from './protocol';

export function undecided(status?: Status): Hunk[] {
  return (status?.hunks ?? []).filter((hunk) => hunk.state === 'pending' || hunk.state === 'conflict');
}

export function awaitsCommit(hunk: Hunk): boolean {
  return hunk.state === 'accepted' && !hunk.committed;
}

function linesOf(text = ''): string[] {
  return text === '' ? [] : text.replace(/\r?\n$/, '').split(/\r?\n/);
}

export function diffOf(hunk: Hunk): string[] {
  return [...linesOf(hunk.old).map((line) => `-${line}`), ...linesOf(hunk.new).map((line) => `+${line}`)];
}

/** A hunk with its first and last line, from 0. One that has no lines takes the line after its place. */
export interface Span {
  hunk: Hunk;
  first: number;
  last: number;
}

/** Places the undecided hunks of one file in the user's text, or in the proposed text. */
export function spansOf(hunks: Hunk[], proposed: boolean): Span[] {
  let growth = 0;
  return hunks.map((hunk) => {
    const made = proposed && hunk.state === 'pending';
    const first = Math.max(0, hunk.line - 1 + growth);
    const size = linesOf(made ? hunk.new : hunk.old).length;
    if (made) growth += size - linesOf(hunk.old).length;
    return { hunk, first, last: first + Math.max(0, size - 1) };
  });
}

export interface ChangedFile {
  path: string;
  /** What happens to it beside edits: new, deleted or moved. */
  note: string;
  added: number;
  removed: number;
  conflicts: number;
  ids: string[];
}

export function filesOf(hunks: Hunk[]): ChangedFile[] {
  const files = new Map<string, ChangedFile>();
  for (const hunk of hunks) {
    const file = files.get(hunk.path) ?? { path: hunk.path, note: '', added: 0, removed: 0, conflicts: 0, ids: [] };
    files.set(hunk.path, file);
    file.note ||= { edit: '', create: 'new', delete: 'deleted', move: `→ ${hunk.to ?? ''}` }[hunk.kind ?? 'edit'];
    file.added += linesOf(hunk.new).length;
    file.removed += linesOf(hunk.old).length;
    file.conflicts += Number(hunk.state === 'conflict');
    file.ids.push(hunk.id);
  }
  return [...files.values()];
}
