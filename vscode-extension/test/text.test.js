import assert from 'node:assert/strict';
import { test } from 'node:test';
import { append } from '../src/protocol.ts';
import { fenced, spelledOut, withoutLinks } from '../src/text.ts';

test('a message holds no link', () => {
  assert.equal(withoutLinks('[a](command:x) [b](https://b.test)'), '[a] (command:x) [b] (https://b.test)');
});

test('a command cannot hide a part of itself', () => {
  assert.equal(spelledOut('ls \u202eé\r\u001b[2K\n\trm'), 'ls \\u202eé\\u000d\\u001b[2K\n\trm');
});

test('nothing closes a fence', () => {
  assert.equal(fenced('````\na', 'diff'), '`````diff\n````\na\n`````');
});

test('the pieces of a stream are joined, in each list apart', () => {
  const [kept, batch] = [[], []];
  for (const event of [{ kind: 'text', text: 'a' }, { kind: 'text', text: 'b' }, { kind: 'notice', text: 'c' }, { kind: 'notice', text: 'd' }]) {
    append(kept, event);
    append(batch, event);
  }
  assert.deepEqual(kept.map(({ text }) => text), ['ab', 'c', 'd']);
  assert.deepEqual(batch, kept);
});
