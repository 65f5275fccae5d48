import * as vscode from 'vscode';
import { chosen, secretName, type Table, tableOf } from './table';

/** A key travels with its address, or a base_url in a settings file could send it elsewhere. */
export interface StoredKey {
  api_key: string;
  base_url?: string;
}

const section = (): vscode.WorkspaceConfiguration => vscode.workspace.getConfiguration('agentls');

export function setting(key: string): unknown {
  return chosen(section(), key, vscode.workspace.isTrusted);
}

export function textSetting(key: string): string {
  const value = setting(key);
  return typeof value === 'string' ? value.trim() : '';
}

/** Changes a setting where it now comes from: the workspace, or else the user's settings. */
export async function store(key: string, value: string): Promise<void> {
  const inWorkspace = section().inspect(key)?.workspaceValue !== undefined;
  await section().update(key, inWorkspace ? value : value || undefined, !inWorkspace);
}

export function currentTable(): Table {
  return tableOf(section(), vscode.workspace.isTrusted);
}

/** The settings for the server, with the key that was stored for their endpoint. */
export async function serverSettings(secrets: vscode.SecretStorage): Promise<Table> {
  const table = currentTable();
  const name = secretName(table);
  const stored = name && (await secrets.get(name));
  return stored ? { ...table, ...(JSON.parse(stored) as StoredKey) } : table;
}
