import { posix } from 'node:path';
import * as vscode from 'vscode';
import { undecided } from '../hunks';
import type { Hunk } from '../protocol';
import type { Sessions } from '../sessions';
import { allTabs } from '../ui';

const scheme = 'agentls-hunk';

interface Draft {
  session?: string;
  /** It changes with each save. */
  id: string;
  text: Uint8Array;
  mtime: number;
}

/** The new lines of a hunk as a file of their own. Saving it revises the hunk and, unless it was an auto-save, closes it. */
export class Revisions implements vscode.FileSystemProvider {
  private readonly drafts = new Map<string, Draft>();

  readonly onDidChangeFile = new vscode.EventEmitter<vscode.FileChangeEvent[]>().event;

  constructor(private readonly sessions: Sessions) {}

  register(): vscode.Disposable {
    let byHand = false;
    return vscode.Disposable.from(
      vscode.workspace.registerFileSystemProvider(scheme, this, { isCaseSensitive: true }),
      vscode.workspace.onWillSaveTextDocument(({ reason }) => (byHand = reason === vscode.TextDocumentSaveReason.Manual)),
      vscode.workspace.onDidSaveTextDocument(async ({ uri }) => {
        if (uri.scheme !== scheme || !byHand) return;
        await vscode.window.tabGroups.close(allTabs().filter(({ input }) => input instanceof vscode.TabInputText && input.uri.toString() === uri.toString()));
      }),
    );
  }

  async open(hunk: Hunk): Promise<void> {
    const session = this.sessions.status?.session;
    const uri = vscode.Uri.from({ scheme, path: `/Save to revise the change/${posix.basename(hunk.path)}`, query: String(Date.now()) });
    this.drafts.set(uri.query, { session, id: hunk.id, text: Buffer.from(hunk.new ?? ''), mtime: Date.now() });
    await vscode.window.showTextDocument(uri, { viewColumn: vscode.ViewColumn.Beside, preview: false });
  }

  stat(uri: vscode.Uri): vscode.FileStat {
    const { text, mtime } = this.draft(uri);
    return { type: vscode.FileType.File, ctime: 0, mtime, size: text.length };
  }

  readFile(uri: vscode.Uri): Uint8Array {
    return this.draft(uri).text;
  }

  async writeFile(uri: vscode.Uri, text: Uint8Array): Promise<void> {
    const draft = this.draft(uri);
    const before = undecided(this.sessions.status);
    const hunk = before.find(({ id }) => id === draft.id);
    if (!hunk || draft.session !== this.sessions.status?.session) throw new Error('this change is no longer under review');
    const after = await this.sessions.act('revise', { hunks: [hunk.id], text: new TextDecoder().decode(text) });
    const revised = undecided(after).find(({ id, path }) => path === hunk.path && !before.some((old) => old.id === id));
    Object.assign(draft, { id: revised?.id ?? draft.id, text, mtime: Date.now() });
  }

  watch(): vscode.Disposable {
    return vscode.Disposable.from();
  }

  readonly readDirectory = (): [] => [];
  readonly createDirectory = (): void => undefined;
  readonly delete = refuse;
  readonly rename = refuse;

  private draft(uri: vscode.Uri): Draft {
    const draft = this.drafts.get(uri.query);
    if (!draft) throw vscode.FileSystemError.FileNotFound(uri);
    return draft;
  }
}

function refuse(): never {
  throw vscode.FileSystemError.NoPermissions();
}
