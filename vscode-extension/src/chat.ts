import { randomUUID } from 'node:crypto';
import * as vscode from 'vscode';
import { awaitsCommit, diffOf, filesOf, undecided } from './hunks';
import { type FromView, type Summary, type ToView, viewCommands } from './messages';
import { place, placeLabel } from './place';
import { type AgentEvent, append, type Status } from './protocol';
import type { Server } from './server';
import type { Sessions } from './sessions';
import { textSetting } from './settings';
import { complain } from './ui';

/** Events reach the view in batches. It may share a thread with the editor, so it gets fewer while the user types. */
const batchMs = 50;
const typingBatchMs = 750;
const previewLines = 10;

/** The extension's side of the chat view. */
export class Chat implements vscode.WebviewViewProvider {
  private view?: vscode.WebviewView;
  private batch: AgentEvent[] = [];
  private batchTimer?: NodeJS.Timeout;
  private readonly posted = new Map<ToView['type'], string>();
  private wantsFocus = false;
  /** A prompt that was offered before the view was ready. */
  private draft?: string;
  private lastTyped = 0;

  /** Whether the keyboard is in the chat, and so in no editor. */
  focused = false;

  constructor(private readonly context: vscode.ExtensionContext, private readonly server: Server, private readonly sessions: Sessions) {
    sessions.onRedraw(() => this.redraw());
    sessions.onTakenBack((prompt) => this.offer(prompt));
    sessions.onChange(() => this.showStatus());
    sessions.onEvent((event) => {
      append(this.batch, event);
      this.batchTimer ??= setTimeout(() => this.flush(), Date.now() - this.lastTyped < typingBatchMs ? typingBatchMs : batchMs);
    });
    context.subscriptions.push(
      vscode.window.registerWebviewViewProvider('agentls.view', this, { webviewOptions: { retainContextWhenHidden: true } }),
      vscode.window.onDidChangeActiveTextEditor(() => this.showPlace()),
      vscode.window.onDidChangeTextEditorSelection(({ kind }) => {
        if (kind === vscode.TextEditorSelectionChangeKind.Keyboard) this.lastTyped = Date.now();
        this.showPlace();
      }),
      vscode.workspace.onDidChangeConfiguration((change) => {
        if (change.affectsConfiguration('agentls')) this.showModel();
      }),
    );
  }

  resolveWebviewView(view: vscode.WebviewView): void {
    const folder = vscode.Uri.joinPath(this.context.extensionUri, 'dist', 'webview');
    view.webview.options = { enableScripts: true, localResourceRoots: [folder] };
    view.webview.html = page(view.webview, folder);
    view.webview.onDidReceiveMessage((message: FromView) => this.receive(view, message).catch(complain));
    view.onDidDispose(() => {
      this.view = undefined;
      this.focused = false;
    });
  }

  get visible(): boolean {
    return this.view?.visible ?? false;
  }

  /** Shows the view, and leaves the keyboard where it is. */
  async reveal(): Promise<void> {
    if (this.view) this.view.show(true);
    else await vscode.commands.executeCommand('agentls.view.open', { preserveFocus: true });
  }

  async focus(): Promise<void> {
    this.wantsFocus = !this.view;
    await vscode.commands.executeCommand('agentls.view.focus');
    this.post({ type: 'focus' });
  }

  /** Puts a prompt in the input for the user to change or send, unless they have typed something there. */
  offer(prompt: string): void {
    this.draft = this.view ? undefined : prompt;
    this.post({ type: 'offer', prompt });
  }

  private async receive(view: vscode.WebviewView, message: FromView): Promise<void> {
    switch (message.type) {
      case 'ready':
        this.begin(view);
        break;
      case 'focused':
        this.focused = message.focused;
        break;
      case 'ask':
        await this.ask(message);
        break;
      case 'answer':
        await this.sessions.answer({ question: message.question, answer: message.answer, reason: message.reason });
        break;
      case 'complete':
        this.post({ type: 'mentions', typed: message.typed, mentions: await this.server.run('complete', { text: message.typed, uri: place().uri }).catch(() => []) });
        break;
      case 'copy':
        await vscode.env.clipboard.writeText(message.text);
        break;
      case 'problem':
        await vscode.commands.executeCommand('agentls.problem.open', message.problem);
        break;
      case 'command':
        if (viewCommands.includes(message.command)) await vscode.commands.executeCommand(`agentls.${message.command}`, message.ids);
    }
  }

  private begin(view: vscode.WebviewView): void {
    this.view = view;
    this.posted.clear();
    this.redraw();
    this.showModel();
    this.showStatus();
    this.showPlace();
    if (this.draft) this.offer(this.draft);
    if (this.wantsFocus) this.post({ type: 'focus' });
    this.wantsFocus = false;
  }

  private async ask({ prompt, mode, withPlace }: Extract<FromView, { type: 'ask' }>): Promise<void> {
    try {
      await this.sessions.ask({ ...(withPlace && place()), prompt, mode, session: this.sessions.status?.session });
    } catch (error) {
      this.post({ type: 'unsent', prompt });
      throw error;
    }
  }

  private redraw(): void {
    this.batch = [];
    this.post({ type: 'events', events: this.sessions.transcript, reset: true });
  }

  private flush(): void {
    clearTimeout(this.batchTimer);
    if (this.batch.length > 0) this.post({ type: 'events', events: this.batch, reset: false });
    [this.batch, this.batchTimer] = [[], undefined];
  }

  private showStatus(): void {
    const { status } = this.sessions;
    this.flush();
    this.update({ type: 'status', summary: status && summarise(status) });
    if (status?.model && (status.state === 'running' || !textSetting('model'))) this.update({ type: 'model', name: status.model });
  }

  private showModel(): void {
    this.update({ type: 'model', name: textSetting('model') || textSetting('provider') });
  }

  private showPlace(): void {
    this.update({ type: 'place', label: placeLabel() });
  }

  /** Posts a message unless the view has it already, so that typing costs the view nothing. */
  private update(message: ToView): void {
    const encoded = JSON.stringify(message);
    if (this.posted.get(message.type) !== encoded) this.post(message);
    this.posted.set(message.type, encoded);
  }

  private post(message: ToView): void {
    void this.view?.webview.postMessage(message);
  }
}

function summarise(status: Status): Summary {
  const hunks = undecided(status);
  const lines = hunks.length === 1 ? hunks.flatMap(diffOf) : [];
  const summary = {
    ...status,
    files: filesOf(hunks),
    accepted: status.hunks?.filter((hunk) => hunk.state === 'accepted').length ?? 0,
    committable: status.hunks?.some(awaitsCommit) ?? false,
    preview: lines.length <= previewLines ? lines : [],
  };
  delete summary.diff;
  delete summary.hunks;
  delete summary.turns;
  return summary;
}

function page(webview: vscode.Webview, folder: vscode.Uri): string {
  const nonce = randomUUID();
  const address = (name: string): string => webview.asWebviewUri(vscode.Uri.joinPath(folder, name)).toString();
  return `<!DOCTYPE html>
<html lang="en">
<head>
  <meta charset="utf-8">
  <meta http-equiv="Content-Security-Policy" content="default-src 'none'; base-uri 'none'; form-action 'none'; style-src 'nonce-${nonce}'; script-src 'nonce-${nonce}'">
  <link rel="stylesheet" nonce="${nonce}" href="${address('main.css')}">
</head>
<body><script nonce="${nonce}" src="${address('main.js')}"></script></body>
</html>`;
}
