import assert from 'node:assert/strict';
import { test } from 'node:test';
import { awaitsCommit, diffOf, filesOf, spansOf, undecided } from '../src/hunks.ts';

const hunk = (id, line, old, added, more) => ({ id, path: 'a.go', line, old, new: added, state: 'pending', kind: 'edit', ...more });
const hunks = [hunk('grows', 2, 'a\n', 'b\r\nc\r\nd\r\n'), hunk('clashes', 5, 'e\n', '', { state: 'conflict' }), hunk('removes', 8, 'f\ng\n', ''), hunk('inserts', 20, '', '\nh')];
const lines = (spans) => spans.map(({ first, last }) => [first, last]);

test("hunks lie on their old lines in the user's text", () => {
  assert.deepEqual(lines(spansOf(hunks, false)), [[1, 1], [4, 4], [7, 8], [19, 19]]);
});

test('in the proposed text only pending hunks shift the later ones', () => {
  assert.deepEqual(lines(spansOf(hunks, true)), [[1, 3], [6, 6], [9, 9], [19, 20]]);
});

test('files sum up their undecided hunks', () => {
  const all = [...hunks, hunk('done', 30, 'x\n', 'y\n', { state: 'accepted' }), hunk('moves', 1, '', '', { path: 'b.go', kind: 'move', to: 'c.go' })];
  assert.deepEqual(filesOf(undecided({ hunks: all })), [
    { path: 'a.go', note: '', added: 5, removed: 4, conflicts: 1, ids: ['grows', 'clashes', 'removes', 'inserts'] },
    { path: 'b.go', note: '→ c.go', added: 0, removed: 0, conflicts: 0, ids: ['moves'] },
  ]);
});

test('a diff has no line endings', () => {
  assert.deepEqual(diffOf(hunks[0]), ['-a', '+b', '+c', '+d']);
});

test('only an accepted hunk that is not committed awaits a commit', () => {
  const all = [...hunks, { id: 'kept', state: 'accepted' }, { id: 'done', state: 'accepted', committed: true }];
  assert.deepEqual(all.filter(awaitsCommit).map(({ id }) => id), ['kept']);
});
