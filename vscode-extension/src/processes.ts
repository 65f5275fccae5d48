// The commands that a model keeps running in the background.
import * as vscode from 'vscode';
import type { Sessions } from './sessions';
import { pickLabel } from './text';
import { commands, hint } from './ui';

export function registerProcesses(sessions: Sessions): vscode.Disposable {
  async function pick(): Promise<void> {
    const choices = sessions.statuses.flatMap(({ session, processes = [] }) => processes.map(({ id, command }) => ({ session, id, label: pickLabel(command) })));
    if (choices.length === 0) {
      hint('no process runs in the background');
      return;
    }
    const choice = await vscode.window.showQuickPick(choices, { placeHolder: 'Stop which process?' });
    if (choice) await sessions.request('stop', { session: choice.session, process: choice.id });
  }

  // A button names its process, which is of the current session.
  return commands({ 'process.stop': (ids?: string[]) => (ids?.[0] ? sessions.act('stop', { process: ids[0] }) : pick()) });
}
