import * as vscode from 'vscode';
import { type InitializeParams, LanguageClient, MessageType, ShowMessageNotification, ShowMessageRequest } from 'vscode-languageclient/node';
import { withoutLinks } from './text';

/** A language client that draws its own views, and shows the server's messages as plain text. */
export class Client extends LanguageClient {
  protected override fillInitializeParams(params: InitializeParams): void {
    super.fillInitializeParams(params);
    params.capabilities.experimental = { agentls: true };
    params.capabilities.window = { ...params.capabilities.window, workDoneProgress: false }; // The status bar item shows it.
  }

  /** Only logs. The library would show up to three notifications for one crash. */
  override error(message: string, data?: unknown): void {
    super.error(message, data, false);
  }

  override start(): Promise<void> {
    const starting = super.start();
    this.onNotification(ShowMessageNotification.type, ({ type, message }) => void show(type, message));
    this.onRequest(ShowMessageRequest.type, ({ type, message, actions = [] }) =>
      // The server asks only whether to trust a project's settings, which Restricted Mode has answered.
      vscode.workspace.isTrusted ? show(type, message, actions).then((action) => action ?? null) : null);
    return starting;
  }
}

function show<Item extends vscode.MessageItem>(type: MessageType, message: string, items: Item[] = []): Thenable<Item | undefined> {
  const { showErrorMessage, showWarningMessage, showInformationMessage } = vscode.window;
  const notify = type === MessageType.Error ? showErrorMessage : type === MessageType.Warning ? showWarningMessage : showInformationMessage;
  return notify(withoutLinks(message), ...items);
}
