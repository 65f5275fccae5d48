import assert from 'node:assert/strict';
import { test } from 'node:test';
import { canAllow, howToAnswer, replyTo } from '../src/answers.ts';

const command = { kind: 'approval', options: ['allow', 'always', 'deny', 'always here: Rscript'] };
const effect = { kind: 'approval', options: ['run', 'skip'] };

test('an approval takes any option by name or number, and a denial with a reason', () => {
  const replies = ['4', 'Always here: rscript', 'Deny, use\nmake', '5', 'denying is no use'].map((typed) => replyTo(command, typed));
  assert.deepEqual(replies, [{ answer: 'always here: Rscript' }, { answer: 'always here: Rscript' }, { answer: 'deny', reason: 'use\nmake' }, undefined, undefined]);
  assert.deepEqual(replyTo(effect, 'skip'), { answer: 'skip' });
});

test("the model's question takes a text as it is", () => {
  assert.deepEqual(replyTo({ kind: 'question', options: ['2', '1'] }, '1'), { answer: '1' });
});

test('the key that allows runs nothing in the real project', () => {
  assert.deepEqual([command, effect, undefined].map(canAllow), [true, false, false]);
  assert.equal(howToAnswer(effect), 'Type run or skip, and press Enter');
});
