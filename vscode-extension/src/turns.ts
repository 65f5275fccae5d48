// The commands that go back to an earlier prompt.
import * as vscode from 'vscode';
import type { Chat } from './chat';
import { isActive, type Turn } from './protocol';
import type { Server } from './server';
import type { Sessions } from './sessions';
import { pickLabel } from './text';
import { commands } from './ui';

interface Choice extends vscode.QuickPickItem {
  session: string;
  turn?: Turn;
  following?: Turn;
}

export function registerTurns(server: Server, sessions: Sessions, chat: Chat): vscode.Disposable {
  /** Lets the user pick one of the current session's turns, newest first, or else the extra entry. */
  async function pick(placeHolder: string, extra?: string): Promise<Choice | undefined> {
    const { status } = sessions;
    if (!status?.turns?.length) throw new Error('there is no prompt to go back to');
    if (isActive(status)) throw new Error('a task is running; wait for it, or stop it');
    const { session, turns } = status;
    const choices: Choice[] = turns.map((turn, i) => ({ session, turn, following: turns[i + 1], label: pickLabel(turn.prompt) }));
    if (extra) choices.push({ session, label: extra });
    return vscode.window.showQuickPick(choices.reverse(), { placeHolder });
  }

  async function rewind(): Promise<void> {
    const choice = await pick('Rewind to before which prompt?');
    if (!choice?.turn) return;
    await server.run('rewind', { session: choice.session, turn: choice.turn.id });
    chat.offer(choice.turn.prompt);
    await chat.focus();
  }

  async function fork(): Promise<void> {
    const choice = await pick('Fork from before which prompt?', 'The next one: keep everything');
    if (!choice) return;
    const { session } = await server.run('fork', { session: choice.session, turn: choice.turn?.id });
    await sessions.open(session);
    if (choice.turn) chat.offer(choice.turn.prompt);
    await chat.focus();
  }

  async function retry(): Promise<void> {
    const choice = await pick('Retry which prompt?');
    if (!choice) return;
    const { session, following } = choice;
    if (following) await server.run('rewind', { session, turn: following.id }); // /retry takes the last turn, so the later ones go first.
    await Promise.all([chat.reveal(), sessions.ask({ session, prompt: '/retry' })]);
  }

  return commands({ 'chat.rewind': rewind, 'chat.fork': fork, 'chat.retry': retry });
}
