import assert from 'node:assert/strict';
import { test } from 'node:test';
import { setImmediate as settled } from 'node:timers/promises';
import { Conversation } from '../src/conversation.ts';

/** A conversation whose requests wait until the test replies to them, oldest first. */
function staged(events, first) {
  const [requests, drafts] = [[], []];
  const request = (name) => () => new Promise((resolve) => requests.push({ name, resolve }));
  const ignore = () => undefined;
  const conversation = new Conversation({
    fetchStatus: request('status'), fetchTranscript: request('transcript'), added: ignore, replaced: ignore, changed: ignore,
    tookBack: (text) => drafts.push(text), failed: assert.ifError,
  }, events, first);
  return {
    conversation,
    drafts,
    hear: (...all) => all.forEach((event) => conversation.hear(event)),
    asked: () => requests.map(({ name }) => name),
    texts: () => conversation.events.flatMap(({ text }) => text ?? []),
    reply: (value) => {
      requests.shift().resolve(value);
      return settled();
    },
  };
}

const prompt = (text) => ({ kind: 'prompt', text });
const words = (text) => ({ kind: 'text', text });
const status = (fields, delta) => ({ kind: 'status', status: { state: 'running', ...fields }, delta });
const hunk = (id, path, line, state = 'pending') => ({ id, path, line, state });
const turns = [{ id: 't1', prompt: 'a' }, { id: 't2', prompt: 'b' }];
const rewind = { kind: 'rewind', id: 't2' };

test('a run of progress with one id is kept as its last, and notices are all kept', () => {
  const { hear, texts } = staged();
  hear(...[['a', 'Starting'], ['a', 'Ready'], ['b', 'Got 1']].map(([id, text]) => ({ kind: 'progress', id, text })));
  hear({ kind: 'notice', text: 'Try 1' }, { kind: 'notice', text: 'Try 2' });
  assert.deepEqual(texts(), ['Ready', 'Got 1', 'Try 1', 'Try 2']);
});

test('deltas are merged with no request', () => {
  const { conversation, hear, asked } = staged();
  hear(status({ turns, diff: 'old', hunks: [hunk('h1', 'b', 1), hunk('h2', 'b', 9), hunk('h3', 'c', 1)], checks: ['one', 'two'] }));
  hear(status({}, { hunks: [hunk('h4', 'a', 5), hunk('h1', 'b', 1, 'accepted')], dropped: ['h3'], kept_checks: 1, checks: ['three'] }));
  hear(status({ state: 'queued' }, { kept_checks: 2 }));
  assert.deepEqual(conversation.status, {
    state: 'queued', turns, hunks: [hunk('h4', 'a', 5), hunk('h1', 'b', 1, 'accepted'), hunk('h2', 'b', 9)], checks: ['one', 'three'],
  });
  assert.deepEqual(asked(), []);
});

test('a delta with no status before it asks for one, once', async () => {
  const { conversation, hear, asked, reply } = staged();
  hear(status({}, { kept_checks: 1 }), status({}, { kept_checks: 1, checks: ['two'] }));
  assert.deepEqual(asked(), ['status']);
  await reply({ state: 'running', turns, checks: ['one'] });
  assert.deepEqual(conversation.status, { state: 'running', turns, hunks: [], checks: ['one', 'two'] });
});

test('a whole status stands against the reply that it overtakes', async () => {
  const { conversation, hear, reply } = staged();
  hear(status({}, { kept_checks: 0 }), status({ state: 'done' }));
  await reply({ state: 'running' });
  assert.equal(conversation.status.state, 'done');
});

test('a retry neither loses nor doubles what follows, however far the transcript has come', async () => {
  for (const ahead of [[prompt('go')], [prompt('go'), words('Three, four.'), { kind: 'tool', text: 'grep' }]]) {
    const { hear, reply, texts, drafts } = staged([prompt('go'), words('One.'), prompt('go'), words('Two.')], { state: 'done', turns });
    hear(prompt('/retry'), rewind, prompt('go'), words('Three, '));
    await reply([prompt('go'), words('One.'), ...ahead]);
    hear(words('four.'), { kind: 'tool', text: 'grep' }, status({ state: 'done' }));
    assert.deepEqual(texts(), ['go', 'One.', 'go', 'Three, four.', 'grep']);
    assert.deepEqual(drafts, []);
  }
});

test('a prompt during a redraw makes it start over', async () => {
  const { hear, reply, texts } = staged([prompt('a'), prompt('b')]);
  hear(rewind, prompt('b'), prompt('c'));
  await reply([prompt('a'), prompt('b')]);
  await reply([prompt('a'), prompt('b'), prompt('c')]);
  assert.deepEqual(texts(), ['a', 'b', 'c']);
});

test('a typed /rewind offers its prompt, also if the reply overtakes the events', async () => {
  const { conversation, hear, reply, texts, drafts } = staged([prompt('a'), prompt('b')], { state: 'done', turns });
  const rewound = { state: 'done', turns: turns.slice(0, 1) };
  conversation.take(rewound);
  hear(prompt('/rewind'), rewind, words('Rewound.'), status(rewound));
  await reply([prompt('a'), words('Rewound.')]);
  assert.deepEqual([texts(), drafts], [['a', 'Rewound.'], ['b']]);
});

test('a prompt that waited behind /retry or /rewind is shown once', async () => {
  const retried = staged([prompt('a'), prompt('b')], { state: 'done', turns });
  retried.hear(prompt('/retry'), prompt('c'), rewind, prompt('b'), words('One.'));
  await retried.reply([prompt('a'), prompt('b'), words('One.'), prompt('c')]);
  assert.deepEqual(retried.texts(), ['a', 'b', 'c', 'One.']);

  const { hear, reply, texts, drafts } = staged([prompt('a'), prompt('b')], { state: 'done', turns });
  hear(prompt('/rewind'), prompt('c'), rewind, words('Rewound.'), status({ turns: [turns[0], { id: 't4', prompt: 'c' }] }), words('One.'));
  await reply([prompt('a'), words('Rewound.'), prompt('c'), words('One.')]);
  assert.deepEqual([texts(), drafts], [['a', 'Rewound.', 'c', 'One.'], []]);
});

test('a task is an errand only if each of its prompts is one', () => {
  const { conversation, hear } = staged();
  const tasks = [['/commit Add it'], ['/effects', 'go on'], ['go on', '/approvals'], ['/Effects', '/commit'], ['/commitment']];
  const errands = tasks.map((prompts) => {
    hear(...prompts.map(prompt), status({ state: 'done' }));
    return conversation.onErrand;
  });
  assert.deepEqual(errands, [true, false, false, true, false]);
});
