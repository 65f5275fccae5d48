import * as vscode from 'vscode';
import { TextDocumentEdit, type WorkspaceEdit } from 'vscode-languageclient';
import { setting } from './settings';
import { complain, openDocument } from './ui';

/** Makes an edit with apply, and then saves the files that had no unsaved changes before it. */
export async function applyAndSave<Result extends object>(edit: WorkspaceEdit, apply: () => Result | Thenable<Result>): Promise<Result> {
  const clean = (edit.documentChanges ?? [])
    .flatMap((change) => (TextDocumentEdit.is(change) ? [vscode.Uri.parse(change.textDocument.uri)] : []))
    .filter((uri) => !openDocument(uri)?.isDirty);
  const result = await apply();
  if ('applied' in result && result.applied && setting('vscode.save_on_accept') !== false) {
    // The reply does not wait: a formatter may be slow, and the server must see the edit as it was made.
    for (const uri of clean) openDocument(uri)?.save().then(undefined, complain);
  }
  return result;
}
