import * as vscode from 'vscode';
import type { Chat } from './chat';
import { undecided } from './hunks';
import { isActive } from './protocol';
import type { Server } from './server';
import type { Sessions } from './sessions';
import { count } from './text';
import { commands } from './ui';

/** One item, which shows the most pressing thing and leads to it. It is how the agent calls on someone who is typing. */
export function registerStatusBar(server: Server, sessions: Sessions, chat: Chat): vscode.Disposable {
  const item = vscode.window.createStatusBarItem('agentls.status', vscode.StatusBarAlignment.Right, 100);
  let running = true;

  function set(text: string, tooltip: string, command: string, background?: 'warning' | 'error', session?: string): void {
    item.text = text;
    item.tooltip = tooltip;
    item.command = { title: tooltip, command: `agentls.${command}`, arguments: [session] };
    item.backgroundColor = background && new vscode.ThemeColor(`statusBarItem.${background}Background`);
  }

  function update(): void {
    const { status } = sessions;
    const all = status ? [status, ...sessions.statuses] : sessions.statuses;
    const waiting = all.find(({ state }) => state === 'waiting');
    const active = all.find(isActive);
    const changes = undecided(status).length;
    const icon = active ? '$(pulse)' : '$(diff)'; // Not a spinner, whose repainting slows typing.
    if (!running) set('$(error) agentls stopped', 'Restart the server', 'server.restart', 'error');
    else if (waiting) set('$(question) agentls needs an answer', 'Show the question', 'chat.show', 'warning', waiting.session);
    else if (changes > 0) set(`${icon} ${count(changes, 'change')} to review`, 'Review the next change', 'hunk.next');
    else if (active) set(`${icon} agentls is working`, 'Show the task', 'chat.show', undefined, active.session);
    else if (status?.effects?.length) set(`$(terminal) ${count(status.effects.length, 'command')} to run`, 'Show what your project still needs', 'chat.show', undefined, status.session);
    else if (status?.state === 'failed') set('$(warning) agentls failed', 'Show why', 'chat.show', undefined, status.session);
    else set('$(comment-discussion) agentls', 'Ask the agent', 'chat.ask');
  }

  item.name = 'agentls';
  update();
  item.show();
  sessions.onChange(update);
  server.onRunning((now) => {
    running = now;
    update();
  });
  return vscode.Disposable.from(item, commands({ 'chat.show': (session: string) => sessions.open(session).then(() => chat.focus()) }));
}
