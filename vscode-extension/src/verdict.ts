// What is known of a proposal, in words.
import { type Check, type Evidence, isActive, type Status } from './protocol';

/** The last run of each command. */
export function latestChecks(status?: Status): Check[] {
  return (status?.checks ?? []).filter((check, i, all) => !all.slice(i + 1).some(({ command }) => command === check.command));
}

/** The last run of each command, but for those of which the evidence says all. */
export function otherChecks(status: Status): Check[] {
  const told = ({ role, withheld, lost }: Check): boolean => Boolean(role && status.evidence?.length && !withheld?.length && !lost?.length);
  return latestChecks(status).filter((check) => !told(check));
}

/** How a command ended. It is never said to have passed, since most commands test nothing. */
export function describeCheck({ exit, stale, withheld, lost }: Check): string {
  return [
    `exited with ${exit}${stale ? ', before later edits' : ''}.`,
    withheld?.length && `It ran without the private ${withheld.join(', ')}.`,
    lost?.length && `Not part of the proposal: ${lost.join(', ')}.`,
  ].filter(Boolean).join(' ');
}

export type Look = 'passed' | 'failed' | 'warning' | 'even' | 'open' | 'ran';

type Judged = Pick<Status, 'verdict' | 'evidence'>;

const changesTest = ({ kind, level }: Evidence): boolean => kind === 'test_change' && level === 'warning';

/** An unknown verdict is shown as its word, and looks like neither a pass nor a failure. */
export function describeVerdict({ verdict = 'untested', evidence = [] }: Judged = {}): { text: string; look: Look } {
  const text = `Verdict: ${verdict}`;
  if (verdict === 'passed' && evidence.some(changesTest)) return { text: `${text}, but it changes existing tests`, look: 'warning' };
  if (verdict === 'no_worse') return { text: `${text}, since the same tests fail without the proposal`, look: 'even' };
  if (verdict === 'stale') return { text: `${text}, since files have changed after the test`, look: 'open' };
  return { text, look: verdict === 'passed' || verdict === 'failed' ? verdict : 'open' };
}

const levelLooks = new Map<string, Look>([['pass', 'passed'], ['fail', 'failed'], ['warning', 'warning']]);

/** What the verdict rests on. A change of a test comes first, so that it is next to it. */
export function describeEvidence({ evidence = [] }: Judged): { text: string; look: Look }[] {
  const sorted = [...evidence].sort((a, b) => Number(changesTest(b)) - Number(changesTest(a)));
  return sorted.map(({ level, text }) => ({ text, look: levelLooks.get(level) ?? 'ran' }));
}

/** Whether nothing is known of the proposal as it stands, and no task is finding out. */
export function needsRecheck(status?: Status): boolean {
  return (status?.verdict === 'stale' || status?.verdict === 'untested') && !isActive(status);
}
