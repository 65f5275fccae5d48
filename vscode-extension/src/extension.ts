import * as vscode from 'vscode';
import { registerAsking } from './asking';
import { Chat } from './chat';
import { registerClosing } from './closing';
import { registerHistory } from './history';
import { registerModels } from './models';
import { registerProcesses } from './processes';
import { registerAnnotations } from './review/annotations';
import { Proposal } from './review/proposal';
import { Review } from './review/review';
import { Revisions } from './review/revisions';
import { Server } from './server';
import { Sessions } from './sessions';
import { registerStatusBar } from './statusbar';
import { registerTurns } from './turns';
import { commands } from './ui';

let server: Server | undefined;

export function activate(context: vscode.ExtensionContext): void {
  server = new Server(context);
  const sessions = new Sessions(server, context.workspaceState);
  const chat = new Chat(context, server, sessions);
  const proposal = new Proposal(server, sessions);
  const revisions = new Revisions(sessions);
  context.subscriptions.push(
    proposal.register(),
    revisions.register(),
    new Review(sessions, proposal, revisions, chat).register(),
    registerAnnotations(sessions, proposal),
    registerAsking(server, sessions, chat),
    registerClosing(sessions, chat),
    registerProcesses(sessions),
    registerHistory(server, sessions, chat),
    registerTurns(server, sessions, chat),
    registerModels(server, context.secrets),
    registerStatusBar(server, sessions, chat),
    commands({ 'server.settings': () => vscode.commands.executeCommand('workbench.action.openSettings', `@ext:${context.extension.id}`) }),
  );
  void server.restart();
}

export async function deactivate(): Promise<void> {
  await server?.stop();
}
