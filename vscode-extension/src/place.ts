// Where the user is: the file, selection and problems that go with a prompt.
import { posix } from 'node:path';
import * as vscode from 'vscode';
import type { Argument } from './protocol';

export function sourceEditor(): vscode.TextEditor | undefined {
  const editor = vscode.window.activeTextEditor;
  return ['file', 'untitled'].includes(editor?.document.uri.scheme ?? '') ? editor : undefined;
}

export function placeLabel(): string {
  const editor = sourceEditor();
  if (!editor) return '';
  const { start, end, isEmpty } = editor.selection;
  const [first, last] = [start.line + 1, end.character === 0 ? end.line : end.line + 1];
  const name = posix.basename(editor.document.uri.path);
  return isEmpty ? name : last > first ? `${name}:${first}–${last}` : `${name}:${first}`;
}

export function place(): Argument {
  const editor = sourceEditor();
  if (!editor) return {};
  const { document: { uri }, selection } = editor;
  const problems = vscode.languages.getDiagnostics(uri)
    .filter(({ severity, range }) => severity <= vscode.DiagnosticSeverity.Warning && range.intersection(selection));
  return { uri: uri.toString(), range: wireRange(selection), diagnostics: problems.map(({ range, message }) => ({ range: wireRange(range), message })) };
}

type Point = Pick<vscode.Position, 'line' | 'character'>;

export function wireRange({ start, end }: vscode.Range): { start: Point; end: Point } {
  return { start: { line: start.line, character: start.character }, end: { line: end.line, character: end.character } };
}
