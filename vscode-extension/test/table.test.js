import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { test } from 'node:test';
import { chosen, secretName, serverKeys, tableOf } from '../src/table.ts';

const section = (user, workspace = {}) => ({
  get: (key) => workspace[key] ?? user[key] ?? 'the default',
  inspect: (key) => ({ globalValue: user[key], workspaceValue: workspace[key] }),
});

test('the server gets only its own keys, and only those that are set', () => {
  const user = { model: 'a', network: false, base_url: '', temperature: null, max_tokens: 0, 'vscode.save_on_accept': false, misspelt: 1 };
  assert.deepEqual(tableOf(section(user), true), { model: 'a', network: false, max_tokens: 0 });
});

test('the server knows every key', () => {
  const source = ['config/settings.go', 'model/endpoint.go'].map((name) => readFileSync(`../internal/${name}`, 'utf8')).join();
  assert.deepEqual(serverKeys.filter((key) => !source.includes(`json:"${key}"`)), []);
});

test('an untrusted workspace sets nothing that runs a program or reaches an address', () => {
  const everything = Object.fromEntries([...serverKeys, 'vscode.server_path'].map((key) => [key, 'theirs']));
  const settings = section({ base_url: 'mine', check: 'make', allow: ['make'] }, everything);
  assert.deepEqual(tableOf(settings, false), {
    base_url: 'mine', allow: [], model: 'theirs', context_window: 'theirs', tool_mode: 'theirs', tools: 'theirs', max_steps: 'theirs', command_timeout: 'theirs',
  });
  assert.equal(chosen(settings, 'vscode.server_path', false), undefined);
  assert.equal(tableOf(settings, true).base_url, 'theirs');
});

test("an untrusted workspace's tests do not run unasked", () => {
  const sent = (value, trusted) => tableOf(section({ run_tests: value }), trusted).run_tests;
  assert.deepEqual([sent('always', true), sent('always', false), sent('never', false)], ['always', 'ask', 'never']);
});

test("a workspace adds to the user's exclusions", () => {
  assert.deepEqual(tableOf(section({ exclude: ['a'] }, { exclude: ['b'] }), true), { exclude: ['a', 'b'] });
});

test('each endpoint has a key of its own', () => {
  const endpoints = [{ provider: 'openai' }, { provider: 'groq' }, { provider: 'openai', base_url: 'http://a.test' }, { base_url: 'http://a.test' }, { base_url: 'http://b.test' }];
  assert.equal(new Set(endpoints.map(secretName)).size, endpoints.length);
  assert.equal(secretName({ provider: 'OpenAI', base_url: 'http://a.test/' }), secretName(endpoints[2]));
  assert.equal(secretName({ model: 'a' }), undefined);
});
