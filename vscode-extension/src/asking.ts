// The ways to ask from an editor: shortcuts and code actions.
import * as vscode from 'vscode';
import { CodeActionRequest, CodeActionTriggerKind } from 'vscode-languageclient';
import type { Chat } from './chat';
import { undecided } from './hunks';
import { pathIn } from './paths';
import { sourceEditor, wireRange } from './place';
import { type Argument, isActive } from './protocol';
import type { Server } from './server';
import type { Sessions } from './sessions';
import { commands, complain, hint } from './ui';

export function registerAsking(server: Server, sessions: Sessions, chat: Chat): vscode.Disposable {
  /** A session belongs to one project, so a file of another needs a new one. */
  function fitsHere(): boolean {
    const uri = sourceEditor()?.document.uri;
    return !sessions.status || uri?.scheme !== 'file' || pathIn(sessions.status, uri) !== undefined;
  }

  async function openChat(): Promise<void> {
    if (!fitsHere()) await sessions.open();
    await chat.focus();
  }

  /** An order joins a proposal that awaits review. Otherwise it starts afresh, and never steers a running task. */
  async function order(argument: Argument): Promise<void> {
    const { status } = sessions;
    const joins = fitsHere() && !isActive(status) && undecided(status).length > 0;
    await Promise.all([chat.reveal(), sessions.ask({ session: joins ? status?.session : undefined, ...argument })]);
  }

  async function act(command: string, argument: Argument): Promise<void> {
    if (command === 'agentls.open') {
      await openChat();
    } else if (command === 'agentls.review') {
      await sessions.open(argument.session);
      await vscode.commands.executeCommand('agentls.hunk.next');
    } else if (command === 'agentls.ask') {
      await order(argument);
    }
  }

  async function runComment(): Promise<void> {
    const editor = sourceEditor();
    if (!editor) return;
    const client = await server.connection();
    // With no diagnostics, the only action that the server offers by itself is that of a comment.
    const actions = await client.sendRequest(CodeActionRequest.type, {
      textDocument: { uri: editor.document.uri.toString() },
      range: wireRange(editor.selection),
      context: { diagnostics: [], triggerKind: CodeActionTriggerKind.Automatic },
    });
    const command = actions?.[0]?.command;
    if (typeof command === 'object') await order(command.arguments?.[0] as Argument);
    else hint('this line has no comment that starts or ends with AI! or AI?');
  }

  server.onAction(({ command, argument }) => act(command, argument).catch(complain));
  return commands({
    'chat.ask': openChat,
    'chat.runComment': runComment,
    'chat.stop': () => sessions.act('cancel'),
    'chat.new': () => sessions.open().then(() => chat.focus()),
  });
}
