import * as vscode from 'vscode';
import { type ApplyWorkspaceEditResult, CreateFile, TextDocumentEdit, type WorkspaceEdit } from 'vscode-languageclient';
import { setting } from './settings';
import { complain, openDocument } from './ui';

let saves = Promise.resolve();

/** Waits for the saves that accepts have begun. */
export function savesEnded(): Promise<void> {
  return saves;
}

/**
 * Makes an edit with apply, and then saves the files that had no unsaved changes before it.
 * It refuses to edit a document whose file has left the disk, which saving would bring back.
 */
export async function applyAndSave<Result extends object>(edit: WorkspaceEdit, apply: () => Result | Thenable<Result>): Promise<Result | ApplyWorkspaceEditResult> {
  const changes = edit.documentChanges ?? [];
  const edited = changes.flatMap((change) => (TextDocumentEdit.is(change) ? [vscode.Uri.parse(change.textDocument.uri)] : []));
  const onDisk = await Promise.all(edited.map(exists));
  const clean = edited.filter((uri) => !openDocument(uri)?.isDirty);
  if (!changes.some((change) => CreateFile.is(change)) && edited.some((uri, i) => !onDisk[i] && clean.includes(uri))) {
    return { applied: false, failureReason: 'its file is gone' }; // A server that started since takes it for a new document.
  }
  const result = await apply();
  if ('applied' in result && result.applied && setting('vscode.save_on_accept') !== false) {
    // The reply does not wait: a formatter may be slow, and the server must see the edit as it was made.
    const begun = clean.map(async (uri) => openDocument(uri)?.save().then(undefined, complain));
    saves = Promise.all([saves, ...begun]).then(() => undefined);
  }
  return result;
}

function exists(uri: vscode.Uri): Thenable<boolean> {
  return vscode.workspace.fs.stat(uri).then(() => true, () => false);
}
