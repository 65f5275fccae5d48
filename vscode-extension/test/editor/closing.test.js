import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { call, gate } from './model.js';
import { wholeCents } from './shop.js';
import { editorSuite } from './suite.js';

const scenario = editorSuite();

const git = (folder, ...args) => execFileSync('git', args, { cwd: folder, encoding: 'utf8' }).trim();

function prepare({ folder }) {
  for (const args of ['init --quiet', 'config user.name Ada', 'config user.email ada@example.com', 'add .', 'commit -m Start']) git(folder, ...args.split(' '));
}

const files = { '.gitignore': 'node_modules\n', 'node_modules/old/a.js': '' };

scenario('a process is stopped, an install is run after the accept, and the change is committed', { files, prepare, settings: { 'agentls.allow': ['git', 'mkdir', 'sleep'] } }, async ({ w, model, folder }) => {
  const stopped = gate();
  const run = (command, more) => call('run_command', { command, ...more });
  model.script(
    { calls: [run('sleep 600', { background: true })] },
    { after: stopped.after, calls: [run('mkdir node_modules/new'), wholeCents, run("git commit -am 'Round down'")] },
    { text: 'They are whole.' },
  );
  await w.openFile('cart.py');
  await w.ask('Whole cents');
  await w.button('Stop sleep 600').click();
  await w.button('Stop sleep 600').waitFor({ state: 'detached' });
  stopped.open();
  await w.chat.locator('.message', { hasText: 'Round down' }).waitFor();
  await w.button('Stop').waitFor({ state: 'hidden' });
  await w.button('Accept all').click();

  await w.shows('1 command to run');
  await w.button('Run or skip…').click();
  await w.button('Skip').waitFor();
  await w.chat.locator('textarea').press('Control+Enter');
  assert.equal(existsSync(join(folder, 'node_modules/new')), false);
  await w.chat.locator('textarea').fill('run');
  await w.chat.locator('textarea').press('Enter');
  await w.says(/^Ran/);
  assert.equal(existsSync(join(folder, 'node_modules/new')), true);

  writeFileSync(join(folder, '.git/hooks/commit-msg'), '#!/bin/sh\ngrep -q ABC-1 "$1" || { printf "No ticket.\\nName one.\\n"; exit 1; }\n', { mode: 0o755 });
  await w.button('Commit…').click();
  await w.fill('Commit the accepted changes', '');
  await w.chat.locator('pre.error', { hasText: /No ticket.\nName one./ }).waitFor();
  await w.command('agentls: Commit the Accepted Changes');
  await w.fill('Commit the accepted changes', 'Round down, for ABC-1');
  await w.toasts.filter({ hasText: 'Committed' }).waitFor();
  assert.equal(git(folder, 'log', '--format=%s'), 'Round down, for ABC-1\nStart');
});
