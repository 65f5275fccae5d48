import assert from 'node:assert/strict';
import { test } from 'node:test';
import { describeCheck, describeEvidence, describeVerdict, latestChecks, needsRecheck, otherChecks } from '../src/verdict.ts';

test('each command counts by its last run, in the order of those runs', () => {
  const checks = [{ command: 'test', exit: 1 }, { command: 'ls', exit: 0 }, { command: 'test', exit: 0 }];
  assert.deepEqual(latestChecks({ checks }), checks.slice(1));
});

test('a command is shown by its exit status', () => {
  assert.equal(describeCheck({ command: 'git diff --stat', exit: 0, stale: false }), 'exited with 0.');
  assert.equal(describeCheck({ exit: 1, stale: true, withheld: ['.env'] }), 'exited with 1, before later edits. It ran without the private .env.');
});

test('only the verdict passed looks so, and an unknown one is shown as its word', () => {
  const looks = ['passed', 'failed', 'no_worse', 'stale', 'untested', undefined].map((verdict) => describeVerdict({ verdict }).look);
  assert.deepEqual(looks, ['passed', 'failed', 'even', 'open', 'open', 'open']);
  assert.deepEqual(describeVerdict({ verdict: 'later' }), { text: 'Verdict: later', look: 'open' });
});

const evidence = [
  { kind: 'suite', level: 'pass', text: 'The tests pass.' },
  { kind: 'later', level: 'constructor', text: 'News.' },
  { kind: 'test_change', level: 'warning', text: 'It skips TestDue.' },
];

test('a pass that changes a test is a warning, which comes first', () => {
  assert.deepEqual(describeVerdict({ verdict: 'passed', evidence }), { text: 'Verdict: passed, but it changes existing tests', look: 'warning' });
  assert.deepEqual(describeEvidence({ evidence }).map(({ look }) => look), ['warning', 'passed', 'ran']);
});

test('a command of which the evidence says all is not listed again', () => {
  const checks = [{ command: 'make', role: 'suite' }, { command: 'ls' }, { command: 'lint', role: 'check', withheld: ['.env'] }];
  assert.deepEqual(otherChecks({ checks, evidence }), checks.slice(1));
  assert.deepEqual(otherChecks({ checks }), checks);
});

test('a proposal can be checked again while nothing is known of it and no task runs', () => {
  const statuses = [['stale', 'done'], ['untested', 'cancelled'], ['stale', 'running'], ['no_worse', 'done'], [undefined, 'done']];
  assert.deepEqual(statuses.map(([verdict, state]) => needsRecheck({ verdict, state })), [true, true, false, false, false]);
});
