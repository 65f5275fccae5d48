import { existsSync } from 'node:fs';
import { posix } from 'node:path';
import * as vscode from 'vscode';
import type { Chat } from '../chat';
import { diffOf, undecided } from '../hunks';
import { fileOf, pathIn } from '../paths';
import { type Hunk, isActive, type Problem, type Status } from '../protocol';
import type { Sessions } from '../sessions';
import { fenced } from '../text';
import { allTabs, commands, complain, hint, openDocument } from '../ui';
import { emptyScheme, type Proposal, proposalScheme } from './proposal';
import type { Revisions } from './revisions';

type Decision = 'accept' | 'reject';

/** Walks through a proposal in the diff editor. A command takes hunk ids from a button, or else goes by the cursor. */
export class Review {
  private queue: Promise<unknown> = Promise.resolve();
  private last?: Status;

  constructor(private readonly sessions: Sessions, private readonly proposal: Proposal, private readonly revisions: Revisions, private readonly chat: Chat) {}

  register(): vscode.Disposable {
    // Keys can come faster than decisions are made; each must see the outcome of the one before.
    const inTurn = (run: (target: unknown) => Promise<unknown>) => (target: unknown) =>
      (this.queue = this.queue.then(() => this.proposal.catchUp()).then(() => run(target)).catch(complain));
    const onHunk = (run: (hunk: Hunk) => Promise<unknown>): ((target: unknown) => unknown) => inTurn(async (target) => {
      const [hunk] = this.named(target) ?? this.atCursor();
      if (hunk) await run(hunk);
      else hint(this.named(target) ? 'that change has just been revised or decided' : 'there is no proposed change at the cursor');
    });
    return vscode.Disposable.from(
      this.sessions.onChange(() => this.offer()),
      commands({
        'hunk.next': inTurn(() => this.step(1)),
        'hunk.previous': inTurn(() => this.step(-1)),
        'hunk.accept': onHunk((hunk) => this.decide('accept', [hunk])),
        'hunk.reject': onHunk((hunk) => this.decide('reject', [hunk])),
        'hunk.comment': onHunk((hunk) => this.comment(hunk)),
        'hunk.edit': onHunk((hunk) => this.revisions.open(hunk)),
        'file.open': onHunk((hunk) => this.show(hunk)),
        'file.accept': inTurn((target) => this.decide('accept', this.named(target) ?? this.inFile(target))),
        'file.reject': inTurn((target) => this.decide('reject', this.named(target) ?? this.inFile(target))),
        'file.save': saveOriginal,
        'proposal.accept': inTurn((target) => this.decide('accept', this.named(target) ?? undecided(this.sessions.status))),
        'proposal.reject': inTurn((target) => this.decide('reject', this.named(target) ?? undecided(this.sessions.status))),
        'proposal.undo': inTurn(() => this.sessions.act('undo')),
        'proposal.redo': () => this.say('/redo'),
        'proposal.recheck': () => this.recheck(),
        'problem.open': (problem: Problem) => this.showProblem(problem),
      }),
    );
  }

  /** Opens a finished proposal, but only for someone whose keyboard is in the chat, where it stays. */
  private offer(): void {
    const [before, now] = [this.last, this.sessions.status];
    this.last = now;
    const finished = now?.state === 'done' && before?.session === now.session && isActive(before) && !this.sessions.onErrand;
    const [first] = undecided(now);
    if (finished && first && now.mode !== 'chat' && this.chat.focused) this.show(first, { preserveFocus: true }).catch(complain);
  }

  private named(target: unknown): Hunk[] | undefined {
    return Array.isArray(target) ? undecided(this.sessions.status).filter(({ id }) => target.includes(id)) : undefined;
  }

  private inFile(target: unknown): Hunk[] {
    const uri = target instanceof vscode.Uri ? target : vscode.window.activeTextEditor?.document.uri;
    return uri ? this.proposal.hunksIn(uri) : [];
  }

  private atCursor(): Hunk[] {
    const editor = vscode.window.activeTextEditor;
    if (!editor) return [];
    const { line } = editor.selection.active;
    const end = editor.document.lineCount - 1;
    return this.proposal.spansIn(editor.document.uri).filter(({ first, last }) => Math.min(first, end) <= line && line <= last).map(({ hunk }) => hunk);
  }

  /** In the diff, goes to the hunk after or before the cursor. From elsewhere, opens the nearest one. */
  private async step(direction: 1 | -1): Promise<void> {
    const all = undecided(this.sessions.status);
    const editor = vscode.window.activeTextEditor;
    const spans = editor ? this.proposal.spansIn(editor.document.uri) : [];
    const line = editor?.selection.active.line ?? 0;
    const reviewing = diffOfTab(vscode.window.tabGroups.activeTabGroup.activeTab) && !this.chat.focused;
    const ahead = spans.find(({ last }) => last >= line) ?? spans.at(-1);
    let index = ahead ? all.indexOf(ahead.hunk) : 0;
    if (ahead && reviewing) {
      const passed = direction > 0 ? Math.min(ahead.first, (editor?.document.lineCount ?? 1) - 1) <= line : ahead.last >= line;
      index += passed ? direction : 0;
    }
    const hunk = all.at(index % all.length);
    if (hunk) await this.show(hunk);
  }

  /** Opens the diff of a hunk's file: at the hunk, or at a line of the proposed text, from 0. */
  private async show(hunk: Hunk, { preserveFocus = false, at }: { preserveFocus?: boolean; at?: number } = {}): Promise<void> {
    const { status } = this.sessions;
    if (!status) return;
    const file = fileOf(status, hunk.path);
    const proposed = file.with({ scheme: proposalScheme });
    await this.proposal.settle(proposed);
    const line = at ?? this.proposal.spansIn(proposed).find((span) => span.hunk.id === hunk.id)?.first ?? 0;
    const to = this.proposal.hunksIn(file).find((other) => other.to)?.to;
    const title = `${posix.basename(hunk.path)}${to ? ` → ${to}` : ''} (proposed)`;
    const original = existsSync(file.fsPath) ? file : file.with({ scheme: emptyScheme });
    const viewColumn = allTabs().find(diffOfTab)?.group.viewColumn;
    await vscode.commands.executeCommand('vscode.diff', original, proposed, title, { selection: new vscode.Range(line, 0, line, 0), viewColumn, preserveFocus, preview: false });
  }

  /** Opens the proposed text at a problem. For a file with no hunk, that is the user's own text. */
  private async showProblem({ path, line }: Problem): Promise<void> {
    const { status } = this.sessions;
    if (!status?.problems?.some((problem) => problem.path === path)) return;
    const at = Math.max(0, line - 1);
    const hunk = undecided(status).find((other) => other.to === path) ?? undecided(status).find((other) => other.path === path);
    if (hunk) await this.show(hunk, { at });
    else await vscode.window.showTextDocument(fileOf(status, path), { selection: new vscode.Range(at, 0, at, 0) });
  }

  /** Someone who decides in the diff is taken to the next hunk, or at the end back to the file. */
  private async decide(decision: Decision, hunks: Hunk[]): Promise<void> {
    const before = this.sessions.status;
    const [first] = hunks;
    if (!before || !first) return;
    const position = undecided(before).findIndex(({ id }) => id === first.id);
    const after = await this.sessions.act(decision, { hunks: hunks.map(({ id }) => id) });
    const shown = diffOfTab(vscode.window.tabGroups.activeTabGroup.activeTab);
    const follows = shown && hunks.some(({ path }) => path === pathIn(after, shown.modified.with({ scheme: 'file' })));
    const left = undecided(after);
    const next = left[position] ?? left[0];
    if (follows && next) await this.show(next, { preserveFocus: this.chat.focused });
    else if (follows && existsSync(shown.original.fsPath)) await this.leave(shown);
    await closeDiffs((uri) => !left.some(({ path }) => path === pathIn(after, uri)));
  }

  private async leave(diff: vscode.TabInputTextDiff): Promise<void> {
    await vscode.window.showTextDocument(diff.original.with({ scheme: 'file' }), { selection: vscode.window.activeTextEditor?.selection });
  }

  private async comment(hunk: Hunk): Promise<void> {
    const where = `${hunk.path}:${hunk.line}`;
    const comment = await vscode.window.showInputBox({ title: `Comment on ${where}`, placeHolder: 'What should the agent do differently?', ignoreFocusOut: true });
    if (comment?.trim()) await this.say(`About your change at ${where}: ${comment}\n\n${fenced(diffOf(hunk).slice(0, 30).join('\n'), 'diff')}`);
  }

  private async recheck(): Promise<void> {
    const { status } = this.sessions;
    if (undecided(status).length === 0) hint('there is no proposal to check');
    else if (isActive(status)) hint('a task is running; wait for its verdict, or stop it');
    else await Promise.all([this.chat.reveal(), this.sessions.ask({ session: status?.session, prompt: '/recheck' })]);
  }

  private async say(prompt: string): Promise<void> {
    await Promise.all([this.chat.reveal(), this.sessions.ask({ session: this.sessions.status?.session, prompt, mode: 'code' })]);
  }
}

function diffOfTab(tab?: vscode.Tab): vscode.TabInputTextDiff | undefined {
  return tab?.input instanceof vscode.TabInputTextDiff && tab.input.modified.scheme === proposalScheme ? tab.input : undefined;
}

/** In a diff with a read-only side, VS Code's own save would offer to write the proposal over the file. */
async function saveOriginal(): Promise<void> {
  const diff = diffOfTab(vscode.window.tabGroups.activeTabGroup.activeTab);
  if (diff?.original.scheme === 'file') await openDocument(diff.original)?.save();
}

async function closeDiffs(finished: (file: vscode.Uri) => boolean): Promise<void> {
  const tabs = allTabs().filter((tab) => {
    const diff = diffOfTab(tab);
    return diff && finished(diff.modified.with({ scheme: 'file' }));
  });
  await vscode.window.tabGroups.close(tabs, true);
}
