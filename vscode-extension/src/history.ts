// Past conversations, and what the model got in them.
import { basename } from 'node:path';
import * as vscode from 'vscode';
import type { Chat } from './chat';
import { undecided } from './hunks';
import type { Status } from './protocol';
import type { Server } from './server';
import type { Sessions } from './sessions';
import { count } from './text';
import { commands, complain } from './ui';

const traceScheme = 'agentls-trace';

type Item = vscode.QuickPickItem & { session: string };

export function registerHistory(server: Server, sessions: Sessions, chat: Chat): vscode.Disposable {
  async function pick(): Promise<void> {
    const items = (await server.run('sessions')).map(itemOf);
    const picker = vscode.window.createQuickPick<Item>();
    picker.placeholder = items.length > 0 ? 'Go back to a conversation' : 'There are no conversations yet';
    picker.items = items;
    picker.onDidHide(() => picker.dispose());
    picker.onDidAccept(() => {
      const [item] = picker.selectedItems;
      picker.hide();
      if (item) sessions.open(item.session).then(() => chat.focus()).catch(complain);
    });
    picker.onDidTriggerItemButton(({ item }) => remove(item).catch(complain));
    picker.show();
  }

  async function remove({ label, session }: Item): Promise<void> {
    if (await vscode.window.showWarningMessage('Delete this conversation and its proposal?', { modal: true, detail: label }, 'Delete')) {
      await sessions.delete(session);
    }
    await pick();
  }

  async function showTrace(): Promise<void> {
    if (!sessions.status) throw new Error('there is no conversation yet');
    const { session } = sessions.status;
    const uri = vscode.Uri.from({ scheme: traceScheme, path: `/${session}.trace`, query: session, fragment: String(Date.now()) });
    await vscode.window.showTextDocument(uri);
  }

  return vscode.Disposable.from(
    commands({ 'chat.history': pick, 'chat.trace': showTrace }),
    vscode.workspace.registerTextDocumentContentProvider(traceScheme, { provideTextDocumentContent: (uri) => server.run('trace', { session: uri.query }) }),
  );
}

function itemOf(status: Status): Item {
  const open = undecided(status).length;
  const facts = [
    status.updated && new Date(status.updated).toLocaleString(vscode.env.language, { dateStyle: 'medium', timeStyle: 'short' }),
    vscode.workspace.workspaceFolders?.length !== 1 && basename(status.root),
    status.state !== 'done' && status.state,
    open > 0 && `${count(open, 'change')} to review`,
  ];
  return {
    session: status.session,
    label: status.title ?? status.session,
    detail: facts.filter(Boolean).join(' · '),
    buttons: [{ iconPath: new vscode.ThemeIcon('trash'), tooltip: 'Delete' }],
  };
}
