// The part of the proposal's card that says what is known of it.
import type { Summary } from '../messages';
import type { Check, Problem } from '../protocol';
import { spelledOut } from '../text';
import { describeCheck, describeEvidence, describeVerdict, otherChecks } from '../verdict';
import { button, h } from './dom';

/** The verdict, and under it a box that scrolls, so that the card's buttons stay in sight. */
export function verdictRows(summary: Summary): HTMLElement[] {
  const verdict = describeVerdict(summary);
  return [
    h('p', { class: `check verdict ${verdict.look}` }, verdict.text),
    h('div', { class: 'evidence' },
      ...describeEvidence(summary).map(({ text, look }) => h('p', { class: `check ${look}` }, spelledOut(text))),
      ...(summary.problems ?? []).map(problemRow),
      ...otherChecks(summary).slice(-3).map(checkRow)),
  ];
}

function problemRow(problem: Problem): HTMLElement {
  const { path, line, message, source } = problem;
  const row = button(spelledOut(`${path}:${line}`), { class: 'quiet problem', title: spelledOut(`${message} (${source})`) }, { type: 'problem', problem });
  row.append(h('small', {}, spelledOut(message)));
  return row;
}

function checkRow(check: Check): HTMLElement {
  const look = check.exit !== 0 && !check.stale && check.role !== 'suite' ? 'failed' : 'ran'; // The suite may fail without the proposal too.
  return h('p', { class: `check ${look}`, title: `Confinement: ${check.sandbox}` }, h('code', {}, spelledOut(check.command).slice(0, 120)), ` ${describeCheck(check)}`);
}
