import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdir } from 'node:fs/promises';
import * as vscode from 'vscode';
import { CloseAction, DidChangeConfigurationNotification, ErrorAction, ExecuteCommandRequest, type LanguageClientOptions } from 'vscode-languageclient/node';
import { Client } from './client';
import type { AgentEvent, Argument, Results } from './protocol';
import { applyAndSave } from './save';
import { serverSettings, setting, textSetting } from './settings';
import { messageOf, withoutLinks } from './text';
import { commands, complain } from './ui';

/** A second crash within this time is not followed by a restart. */
const crashWindowMs = 60_000;

/** The agentls process: starts it, keeps it configured, and restarts it. */
export class Server {
  private readonly events = new vscode.EventEmitter<AgentEvent>();
  private readonly states = new vscode.EventEmitter<boolean>();
  private readonly actions = new vscode.EventEmitter<{ command: string; argument: Argument }>();
  private readonly log = vscode.window.createOutputChannel('agentls', { log: true });
  private client: Promise<Client | undefined> = Promise.resolve(undefined);
  private lastCrash = 0;

  readonly onEvent = this.events.event;
  /** Fires with true when a process is ready, and with false when there is none. */
  readonly onRunning = this.states.event;
  /** The user picked one of the server's code actions. */
  readonly onAction = this.actions.event;

  constructor(private readonly context: vscode.ExtensionContext) {
    const reconfigure = (): void => void this.configure().catch(complain);
    context.subscriptions.push(
      this.log,
      commands({ 'server.restart': () => this.restart(), 'server.log': () => this.log.show() }),
      context.secrets.onDidChange(reconfigure),
      vscode.workspace.onDidGrantWorkspaceTrust(reconfigure),
      vscode.workspace.onDidChangeConfiguration((change) => {
        if (['vscode.server_path', 'navigation'].some((key) => change.affectsConfiguration(`agentls.${key}`))) void this.restart();
        else if (change.affectsConfiguration('agentls')) reconfigure();
      }),
    );
  }

  async restart(): Promise<boolean> {
    this.client = this.stop().then(() => this.launch());
    const running = (await this.client) !== undefined;
    this.states.fire(running);
    return running;
  }

  async stop(): Promise<void> {
    const client = await this.client;
    await client?.dispose().catch((error: unknown) => this.log.warn(messageOf(error)));
  }

  async connection(): Promise<Client> {
    const client = await this.client;
    if (!client?.isRunning()) throw new Error('the server is not running; use "agentls: Restart the Server"');
    return client;
  }

  async run<Command extends keyof Results>(command: Command, argument: Argument = {}): Promise<Results[Command]> {
    const client = await this.connection();
    return (await client.sendRequest(ExecuteCommandRequest.type, { command: `agentls.${command}`, arguments: [argument] })) as Results[Command];
  }

  async configure(): Promise<void> {
    const client = await this.client;
    const agentls = await serverSettings(this.context.secrets);
    if (client?.isRunning()) await client.sendNotification(DidChangeConfigurationNotification.type, { settings: { agentls } });
  }

  private async launch(): Promise<Client | undefined> {
    const program = textSetting('vscode.server_path') || this.context.asAbsolutePath(`dist/agentls${process.platform === 'win32' ? '.exe' : ''}`);
    let child: ChildProcess | undefined;
    try {
      // With no folder and no file, the server takes its working folder as the project. So that is an empty one.
      const cwd = vscode.Uri.joinPath(this.context.globalStorageUri, 'scratch').fsPath;
      await mkdir(cwd, { recursive: true });
      const spawned = (child = spawn(program, ['serve'], { cwd, windowsHide: true }));
      await once(spawned, 'spawn');
      const client = new Client('agentls', () => Promise.resolve(spawned), this.options());
      client.onNotification('agentls/event', (event: AgentEvent) => this.events.fire(event));
      await client.start();
      this.log.info(`Started ${program} ${client.initializeResult?.serverInfo?.version ?? ''}`);
      spawned.once('exit', (code, signal) => {
        if (code !== 0) void this.recover(signal ?? `exit status ${String(code)}`);
      });
      return client;
    } catch (error) {
      child?.kill();
      void this.offerRestart(`could not start ${program} (${(error as NodeJS.ErrnoException).code === 'ENOENT' ? 'there is no such file' : messageOf(error)}). Check the setting agentls.vscode.server_path.`);
      return undefined;
    }
  }

  private options(): LanguageClientOptions {
    return {
      documentSelector: [{ scheme: 'file' }, { scheme: 'untitled' }],
      outputChannel: this.log,
      // Whatever is sent here could never be unset, so the rest goes as the configuration section.
      initializationOptions: { navigation: setting('navigation') },
      initializationFailedHandler: () => false,
      errorHandler: { error: () => ({ action: ErrorAction.Continue }), closed: () => ({ action: CloseAction.DoNotRestart }) },
      middleware: {
        executeCommand: (command, [argument]) => this.actions.fire({ command, argument: (argument ?? {}) as Argument }),
        workspace: {
          configuration: async () => [await serverSettings(this.context.secrets)],
          handleApplyEdit: (params, next) => applyAndSave(params.edit, () => next(params, new vscode.CancellationTokenSource().token)),
        },
      },
    };
  }

  private async recover(cause: string): Promise<void> {
    const again = Date.now() - this.lastCrash < crashWindowMs;
    this.lastCrash = Date.now();
    if (again) {
      this.states.fire(false);
      await this.offerRestart(`the server stopped again (${cause}). Your conversations and proposals are kept.`);
    } else if (await this.restart()) {
      const choice = await vscode.window.showWarningMessage(`agentls: the server stopped (${cause}) and was restarted. Your conversations and proposals are kept.`, 'Show the Log');
      if (choice) this.log.show();
    }
  }

  private async offerRestart(problem: string): Promise<void> {
    this.log.error(problem);
    const choice = await vscode.window.showErrorMessage(withoutLinks(`agentls: ${problem}`), 'Restart', 'Show the Log');
    if (choice === 'Restart') await this.restart();
    else if (choice) this.log.show();
  }
}
