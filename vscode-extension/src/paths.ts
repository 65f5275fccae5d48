// The server resolves links in a project's root; VS Code knows a folder as it was opened.
import { realpathSync } from 'node:fs';
import * as vscode from 'vscode';
import type { Status } from './protocol';

const roots = new Map<string, vscode.Uri>();

function rootOf({ root }: Status): vscode.Uri {
  const uri = roots.get(root) ?? vscode.workspace.workspaceFolders?.find((folder) => leadsTo(folder.uri, root))?.uri ?? vscode.Uri.file(root);
  roots.set(root, uri);
  return uri;
}

export function fileOf(status: Status, path: string): vscode.Uri {
  return vscode.Uri.joinPath(rootOf(status), path);
}

/** A file's path in a session's project, if it is in it. */
export function pathIn(status: Status, file: vscode.Uri): string | undefined {
  const prefix = rootOf(status).fsPath.replace(/[\\/]?$/, '/').replaceAll('\\', '/');
  const path = file.fsPath.replaceAll('\\', '/');
  return path.startsWith(prefix) ? path.slice(prefix.length) : undefined;
}

function leadsTo(folder: vscode.Uri, root: string): boolean {
  try {
    return realpathSync.native(folder.fsPath) === root;
  } catch {
    return false; // A folder of the workspace may be missing.
  }
}
