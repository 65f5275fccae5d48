// What is left to do after an accept: the commands that the project still needs, and a commit.
import * as vscode from 'vscode';
import type { Chat } from './chat';
import { fileOf } from './paths';
import { type Effect, isActive, type Status } from './protocol';
import { savesEnded } from './save';
import type { Sessions } from './sessions';
import { messageOf, spelledOut, withoutLinks } from './text';
import { commands, complain, hint, openDocument } from './ui';

const effectsAction = 'Run the Remaining Commands';

export function registerClosing(sessions: Sessions, chat: Chat): vscode.Disposable {
  /** By session, the effects that were due when it was last at rest. The status of a running task has none. */
  const offered = new Map<string, Effect[]>();

  /** The chat has a card for as long as an effect is due. Someone who cannot see that is told once. */
  function offerEffects(): void {
    for (const { session, effects = [] } of sessions.statuses.filter((status) => !isActive(status))) {
      const fresh = effects.filter(({ command }) => !offered.get(session)?.some((old) => old.command === command));
      offered.set(session, effects);
      if (fresh.length > 0 && !(chat.visible && session === sessions.status?.session)) notify(session, fresh).catch(complain);
    }
  }

  async function notify(session: string, effects: Effect[]): Promise<void> {
    const list = spelledOut(effects.map(({ command }) => command).join(', '));
    const taken = await vscode.window.showInformationMessage(withoutLinks(`agentls: not yet run in your project: ${list}`), effectsAction);
    if (!taken) return;
    await sessions.open(session);
    await runEffects();
  }

  /** Starts the task that asks about each command. The server would refuse unsaved text only after the user's answer. */
  async function runEffects(): Promise<void> {
    await savesEnded();
    const { status } = sessions;
    if (!status?.effects?.length) {
      hint('no command waits to be run');
      return;
    }
    const unsaved = acceptedPaths(status).find((path) => openDocument(fileOf(status, path))?.isDirty);
    if (unsaved) throw new Error(`save ${unsaved} first, so that the command sees it`);
    await Promise.all([chat.reveal(), sessions.ask({ session: status.session, prompt: '/effects' })]);
  }

  /** The server announces a success. A notification would cut a hook's output short, so a refusal goes to the chat. */
  async function commit(): Promise<void> {
    const { status } = sessions;
    if (!status || acceptedPaths(status).length === 0) {
      hint('no change is accepted');
      return;
    }
    const message = await vscode.window.showInputBox({
      title: 'Commit the accepted changes',
      placeHolder: `Type a message, or press Enter for ${status.commit ? 'the proposed one' : 'one that the model writes'}`,
      ignoreFocusOut: true,
    });
    if (message === undefined) return;
    try {
      await vscode.window.withProgress({ location: vscode.ProgressLocation.Window, title: 'agentls: committing' }, async () => {
        await savesEnded();
        await sessions.request('commit', { session: status.session, message });
      });
    } catch (error) {
      sessions.report(status.session, messageOf(error));
      if (status.session === sessions.status?.session) await chat.reveal();
      else complain(error);
    }
  }

  return vscode.Disposable.from(sessions.onChange(offerEffects), commands({ 'proposal.effects': runEffects, 'proposal.commit': commit }));
}

function acceptedPaths({ hunks = [] }: Status): string[] {
  return hunks.filter(({ state }) => state === 'accepted').map(({ path }) => path);
}
