// What editors show of a proposal: buttons in the diff, and marks in the user's own files.
import * as vscode from 'vscode';
import { diffOf, type Span, undecided } from '../hunks';
import type { Status } from '../protocol';
import type { Sessions } from '../sessions';
import { fenced } from '../text';
import { describeVerdict, type Look, needsRecheck } from '../verdict';
import { type Proposal, proposalScheme } from './proposal';

const hoverLines = 40;

export function registerAnnotations(sessions: Sessions, proposal: Proposal): vscode.Disposable {
  // It takes no room, so that no line moves under someone who is typing.
  const mark = vscode.window.createTextEditorDecorationType({
    isWholeLine: true,
    backgroundColor: new vscode.ThemeColor('editor.rangeHighlightBackground'),
    borderColor: new vscode.ThemeColor('editorInfo.foreground'),
    borderStyle: 'dotted',
    borderWidth: '0 0 0 2px',
    overviewRulerColor: new vscode.ThemeColor('editorInfo.foreground'),
    overviewRulerLane: vscode.OverviewRulerLane.Left,
    rangeBehavior: vscode.DecorationRangeBehavior.ClosedClosed,
  });

  function update(): void {
    for (const editor of vscode.window.visibleTextEditors.filter(({ document }) => document.uri.scheme === 'file')) {
      editor.setDecorations(mark, proposal.spansIn(editor.document.uri).map(({ first, last }) => new vscode.Range(first, 0, last, 0)));
    }
    const active = vscode.window.activeTextEditor?.document.uri;
    void vscode.commands.executeCommand('setContext', 'agentls.undecided', undecided(sessions.status).length > 0);
    void vscode.commands.executeCommand('setContext', 'agentls.fileUndecided', active && proposal.hunksIn(active).length > 0);
  }

  return vscode.Disposable.from(
    mark,
    sessions.onChange(update),
    vscode.window.onDidChangeVisibleTextEditors(update),
    vscode.window.onDidChangeActiveTextEditor(update),
    vscode.languages.registerCodeLensProvider({ scheme: proposalScheme }, {
      onDidChangeCodeLenses: sessions.onChange,
      provideCodeLenses: ({ uri, lineCount }) => {
        const spans = proposal.spansIn(uri);
        if (spans.length === 0) return [];
        return [...spans.flatMap((span) => hunkLenses(span, lineCount)), ...verdictLenses(sessions.status)];
      },
    }),
    vscode.languages.registerHoverProvider({ scheme: 'file' }, {
      provideHover: ({ uri }, { line }) => {
        const hunk = proposal.spansIn(uri).find(({ first, last }) => first <= line && line <= last)?.hunk;
        return hunk && new vscode.Hover(['agentls proposes:', fenced(diffOf(hunk).slice(0, hoverLines).join('\n'), 'diff')]);
      },
    }),
  );
}

function hunkLenses({ hunk, first }: Span, lineCount: number): vscode.CodeLens[] {
  const line = Math.min(first, lineCount - 1);
  const lens = (title: string, command: string): vscode.CodeLens =>
    new vscode.CodeLens(new vscode.Range(line, 0, line, 0), { title: spaced(title), command: `agentls.${command}`, arguments: [[hunk.id]] });
  const reject = lens('$(close) Reject', 'hunk.reject');
  if (hunk.state === 'conflict') return [lens('$(warning) Conflicts with your edits: redo', 'proposal.redo'), reject];
  const accept = lens(`$(check) Accept${{ edit: '', create: ' the new file', delete: ' the deletion', move: ' the move' }[hunk.kind ?? 'edit']}`, 'hunk.accept');
  const edit = hunk.kind === 'edit' || hunk.kind === 'create' ? [lens('Edit', 'hunk.edit')] : [];
  return [accept, reject, ...edit, lens('Comment', 'hunk.comment')];
}

const verdictIcons: Partial<Record<Look, string>> = { passed: 'pass', failed: 'error', warning: 'warning' };

function verdictLenses(status?: Status): vscode.CodeLens[] {
  const lens = (title: string, command: string): vscode.CodeLens => new vscode.CodeLens(new vscode.Range(0, 0, 0, 0), { title, command });
  const { text, look } = describeVerdict(status);
  const verdict = lens(spaced(`$(${verdictIcons[look] ?? 'circle-large-outline'}) ${text}`), '');
  return needsRecheck(status) ? [verdict, lens('Check again', 'agentls.proposal.recheck')] : [verdict];
}

/** A lens drops an ordinary space after an icon. */
function spaced(title: string): string {
  return title.replace(') ', ')\u00a0');
}
