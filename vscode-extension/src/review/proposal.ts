import * as vscode from 'vscode';
import { type Span, spansOf, undecided } from '../hunks';
import { pathIn } from '../paths';
import type { Hunk } from '../protocol';
import type { Server } from '../server';
import type { Sessions } from '../sessions';
import { openDocument } from '../ui';

/** A file's URI with this scheme names its text with the pending hunks made. */
export const proposalScheme = 'agentls-proposal';
/** The side of a diff on which a file does not exist. */
export const emptyScheme = 'agentls-empty';

/** After typing has paused this long, the hunks are placed anew. */
const pauseMs = 400;
const updatePatienceMs = 1000;

/** The current session's proposal as read-only documents, which follow the agent's work and the user's typing. */
export class Proposal implements vscode.TextDocumentContentProvider {
  private readonly changes = new vscode.EventEmitter<vscode.Uri>();
  private typing?: NodeJS.Timeout;

  readonly onDidChange = this.changes.event;

  constructor(private readonly server: Server, private readonly sessions: Sessions) {}

  register(): vscode.Disposable {
    const refreshVisible = (): void => {
      for (const { document } of vscode.window.visibleTextEditors) {
        if (document.uri.scheme === proposalScheme) this.changes.fire(document.uri);
      }
    };
    return vscode.Disposable.from(
      vscode.workspace.registerTextDocumentContentProvider(proposalScheme, this),
      vscode.workspace.registerTextDocumentContentProvider(emptyScheme, { provideTextDocumentContent: () => '' }),
      vscode.workspace.onDidChangeTextDocument(({ document }) => this.follow(document)),
      vscode.workspace.onDidCloseTextDocument((document) => this.follow(document)),
      vscode.window.onDidChangeVisibleTextEditors(refreshVisible),
      this.sessions.onChange(refreshVisible),
    );
  }

  /** The undecided hunks of a file, named by its own URI or that of its proposal. */
  hunksIn(uri: vscode.Uri): Hunk[] {
    const { status } = this.sessions;
    const path = status && ['file', proposalScheme].includes(uri.scheme) && pathIn(status, uri.with({ scheme: 'file' }));
    return undecided(status).filter((hunk) => hunk.path === path);
  }

  spansIn(uri: vscode.Uri): Span[] {
    return spansOf(this.hunksIn(uri), uri.scheme === proposalScheme);
  }

  async provideTextDocumentContent(uri: vscode.Uri): Promise<string> {
    const pending = this.hunksIn(uri).filter(({ state }) => state === 'pending');
    const path = pending.find(({ to }) => to)?.to ?? pending[0]?.path;
    if (pending.some(({ kind }) => kind === 'delete')) return '';
    if (path) return this.server.run('proposed', { session: this.sessions.status?.session, path });
    return vscode.workspace.openTextDocument(uri.with({ scheme: 'file' })).then((document) => document.getText(), () => '');
  }

  /** Waits until an open proposal has the latest text, so that the lines of its hunks hold for it. */
  async settle(uri: vscode.Uri): Promise<void> {
    const document = openDocument(uri);
    if (!document) return;
    const text = (await this.provideTextDocumentContent(uri)).replaceAll('\r', '');
    const deadline = Date.now() + updatePatienceMs;
    this.changes.fire(uri);
    while (document.getText().replaceAll('\r', '') !== text && Date.now() < deadline) {
      await new Promise((resolve) => setTimeout(resolve, 15));
    }
  }

  /** Asks for the status now, if the user has typed since the last one. */
  async catchUp(): Promise<void> {
    if (!this.typing) return;
    clearTimeout(this.typing);
    this.typing = undefined;
    if (this.sessions.status) await this.sessions.act('status');
  }

  private follow(document: vscode.TextDocument): void {
    if (document.uri.scheme !== 'file' || undecided(this.sessions.status).length === 0) return;
    clearTimeout(this.typing);
    this.typing = setTimeout(() => void this.catchUp().catch(() => undefined), pauseMs); // A stopped server has its own message.
  }
}
