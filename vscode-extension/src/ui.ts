import * as vscode from 'vscode';
import { messageOf, withoutLinks } from './text';

export function complain(error: unknown): void {
  void vscode.window.showErrorMessage(withoutLinks(`agentls: ${messageOf(error)}`));
}

export function hint(text: string): void {
  vscode.window.setStatusBarMessage(`agentls: ${text}`, 4000);
}

/** Registers agentls.NAME for each entry. Names have two parts, since those of one part are the server's. */
export function commands(table: Record<`${string}.${string}`, (argument: never) => unknown>): vscode.Disposable {
  const guarded = (run: (argument: never) => unknown) => async (argument: never) => {
    try {
      await run(argument);
    } catch (error) {
      complain(error);
    }
  };
  return vscode.Disposable.from(...Object.entries(table).map(([name, run]) => vscode.commands.registerCommand(`agentls.${name}`, guarded(run))));
}

export function allTabs(): vscode.Tab[] {
  return vscode.window.tabGroups.all.flatMap((group) => group.tabs);
}

export function openDocument(uri: vscode.Uri): vscode.TextDocument | undefined {
  return vscode.workspace.textDocuments.find((document) => document.uri.toString() === uri.toString());
}
