import assert from 'node:assert/strict';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { call, gate } from './model.js';
import { countItems, edit, shop, wholeCents } from './shop.js';
import { editorSuite } from './suite.js';
import { eventually } from './window.js';

const scenario = editorSuite();
const original = shop['cart.py'];

scenario('typing goes on from the prompt to accepting one hunk of two', {}, async ({ w, model, onDisk }) => {
  const reply = gate();
  model.script({ after: reply.after, calls: [countItems, wholeCents] }, { text: 'Both are fixed.' });
  await w.openFile('cart.py');
  await w.ask('Fix the totals');
  await w.backToEditor();
  await w.keys.type('# one ');
  reply.open();
  await Promise.all([w.keys.type('two three four ', { delay: 100 }), w.says('Both are fixed.'), w.shows('2 changes to review')]);
  await w.keys.type('five\n');
  assert.equal(await w.page.locator('.tab').count(), 1, 'nothing has opened');
  assert.equal(onDisk(), original);

  await w.shortcut('Alt+j');
  await w.lens('Accept').first().click();
  await w.shows('1 change to review');
  await w.shortcut('Alt+n');
  await w.page.locator('.tab', { hasText: 'proposed' }).waitFor({ state: 'detached' });
  assert.equal(onDisk(), original, 'a file with unsaved changes is not saved');
  await w.keys.press('ControlOrMeta+s');
  await eventually(() => assert.equal(onDisk(), `# one two three four five\n${original.replace('["price"]', '["price"] * item["count"]')}`));
});

scenario('typing makes a verdict stale, and a button checks again', { settings: { 'agentls.check': 'true' } }, async ({ w, model }) => {
  model.script({ calls: [wholeCents] }, { text: 'It is whole now.' });
  await w.openFile('cart.py');
  await w.ask('Make the discount whole cents');
  await w.says('The check `true` passed');
  await w.lens('Accept').first().waitFor();
  await w.openFile('test_cart.py');
  await w.keys.type('# more\n');
  await w.says('Verdict: stale');
  await w.button('Check again').click();
  await w.says('Verdict: passed');
  assert.equal(await w.button('Check again').count(), 0);
});

scenario('a selection is rewritten, saved, undone and resumed after a reload', {}, async ({ w, model, onDisk }) => {
  model.script({ reasoning: 'Floor division.', calls: [wholeCents] }, { text: 'It is **whole** now.' });
  await w.openFile('cart.py');
  await w.goTo(16);
  await w.keys.press('Shift+End');
  await w.ask('Make this whole cents');
  await w.lens('Accept').waitFor();
  assert.match(model.lastSent(), /amount \* percent \/ 100/);
  assert.equal(await w.chat.locator('.prose strong').innerText(), 'whole');
  assert.equal(await w.chat.getByText('Floor division.').isVisible(), false);
  await w.chatFocused();
  await w.shortcut('Alt+y');
  await eventually(() => assert.equal(onDisk(), original.replace('/ 100', '// 100')));
  await w.button('Undo').click();
  await eventually(() => assert.equal(onDisk(), original));

  await w.page.reload();
  await w.status.filter({ hasText: '1 change to review' }).click();
  await w.lens('Accept').waitFor();
  await w.command('agentls: New Conversation');
  await w.says('Keep typing');
  await w.chatFocused();
  await w.command('agentls: Past Conversations');
  await w.fill('Go back to a conversation', 'whole', '1 change to review');
  await w.says('It is whole now.');
  await w.chatFocused();
  await w.command('agentls: Show What the Model Got');
  await eventually(async () => assert.match(await w.editorText(), /--- request 1/));
});

const ordered = { 'order.py': 'LIMIT = 1  # double this AI!\n', 'broken.json': '{\n  "a": 1\n  "b": 2\n}\n' };

scenario('the light bulb fixes an error, and a comment gives an order', { files: ordered }, async ({ w, model, onDisk }) => {
  model.script({ calls: [edit('"a": 1', '"a": 1,', 'broken.json')] }, { text: 'A comma was missing.' });
  await w.openFile('broken.json');
  await w.page.locator('.squiggly-error').waitFor();
  await w.goTo(3);
  await w.keys.press('Home');
  await w.keys.press('ControlOrMeta+.');
  await w.page.locator('.action-widget .focused', { hasText: 'Fix with agent' }).waitFor();
  await w.keys.press('Enter');
  await w.says('A comma was missing.');
  assert.match(model.lastSent(), /line 3: Expected comma/);
  await w.page.locator('.editor-instance .monaco-editor.focused').waitFor();
  await w.shortcut('Shift+Alt+y');
  await eventually(() => assert.deepEqual(JSON.parse(onDisk('broken.json')), { a: 1, b: 2 }));

  model.script({ calls: [edit('1  # double this AI!', '2', 'order.py')] }, { text: 'Doubled.' });
  await w.openFile('order.py');
  await w.shortcut('Alt+i');
  await w.says('Doubled.');
  await w.button('Accept all').click();
  await eventually(() => assert.equal(onDisk('order.py'), 'LIMIT = 2\n'));
});

scenario('a hunk is edited, sent back, and redone after a conflict', {}, async ({ w, model, onDisk }) => {
  model.script({ calls: [countItems, wholeCents] }, { text: 'Done.' });
  await w.openFile('cart.py');
  await w.ask('Fix the totals');
  await w.lens('Edit').first().click();
  await w.page.locator('.breadcrumbs-control', { hasText: 'Save to revise' }).waitFor();
  await w.keys.press('End');
  await w.keys.type('  # mine');
  await w.keys.press('ControlOrMeta+s');
  await eventually(async () => assert.equal(await w.page.locator('.editor-group-container').count(), 1));
  await w.shortcut('Alt+y');
  await eventually(() => assert.match(onDisk(), /item\["count"] {2}# mine\n/));

  model.script({ calls: [edit('amount * percent // 100', 'round(amount * percent / 100)')] }, { text: 'Rounded.' });
  await w.shows('1 change to review');
  await w.shortcut('Alt+m');
  await w.fill('Comment on cart.py:16', 'round it instead');
  await w.says('Rounded.');
  assert.match(model.lastSent(), /cart.py:16: round it instead[^]*\+ {4}return amount - amount \* percent \/\/ 100/);

  model.script({ calls: [call('read_file', { path: 'cart.py' }), edit('amount * percent / 100', 'round(amount * percent / 100)')] }, { text: 'Redone.' });
  await w.page.locator('.editor.original .view-line', { hasText: 'percent / 100' }).click();
  await w.keys.press('End');
  await w.keys.type('  # cents');
  await w.keys.press('ControlOrMeta+s');
  await eventually(() => assert.match(onDisk(), /amount \* percent \/ 100 {2}# cents\n/, "saving in the diff saves the user's side"));
  await w.button('Redo conflicts').click();
  await w.says('Redone.');
  await w.button('Accept all').click();
  await eventually(() => assert.match(onDisk(), /round\(amount \* percent \/ 100\) {2}# cents\n/));
});

scenario('a plan is carried out across files, with an approval and steering', {}, async ({ w, model, folder, onDisk }) => {
  model.script({ text: '1. Add notes\n2. Move the test' });
  await w.openFile('cart.py');
  await w.shortcut('Alt+a');
  await w.chat.getByLabel('Mode', { exact: true }).selectOption('Plan');
  await w.keys.type('Tidy up @test_c');
  await w.chat.getByRole('option', { name: 'test_cart.py' }).click();
  await w.keys.press('Enter');
  await w.says('Move the test');
  assert.match(model.lastSent(), /test_whole_cents/);

  model.script({
    calls: [
      call('write_file', { path: 'docs/à lire.md', content: '# Shop\n' }), call('move_file', { path: 'test_cart.py', to: 'tests/test_cart.py' }),
      call('delete_file', { path: 'cart.py' }), call('run_command', { command: 'ls docs' }),
    ],
  }, { text: 'Tidied.' });
  await w.button('Carry out the plan').click();
  await w.shows('needs an answer');
  await w.ask('Keep it short');
  await w.keys.press('ControlOrMeta+Enter');
  await w.says('Tidied.');
  assert.match(model.lastSent(), /à lire\.md\n[^]*Keep it short/);
  await w.says('ls docs exited with 0');
  await w.says('Verdict: untested');

  await w.lens('Accept the deletion').waitFor();
  await w.page.locator('.codelens-decoration', { hasText: 'Verdict: untested' }).first().waitFor();
  for (const key of ['Alt+y', 'Alt+y', 'Alt+y']) await w.shortcut(key);
  await w.says('3 changes accepted');
  await eventually(() => assert.equal(onDisk('docs/à lire.md'), '# Shop\n'));
  assert.equal(onDisk('tests/test_cart.py'), shop['test_cart.py']);
  assert.equal(existsSync(join(folder, 'cart.py')), false);
  await eventually(async () => assert.equal(await w.page.locator('.tab', { hasText: 'proposed' }).count(), 0));
});

scenario('a question takes a typed answer, Escape stops, and saving can be off', { settings: { 'agentls.vscode.save_on_accept': false } }, async ({ w, model, onDisk }) => {
  model.script({ calls: [wholeCents, call('ask_user', { question: 'Which currency?', options: ['EUR', 'USD'] })] }, { after: gate().after });
  await w.openFile('cart.py');
  await w.ask('Fix the discount');
  await w.button('EUR').waitFor();
  await w.ask('Swiss francs');
  await eventually(() => assert.match(model.lastSent(), /Swiss francs/));
  await w.keys.press('Escape');
  await w.says('Stopped.');
  await w.button('Accept cart.py').click();
  await w.says('1 change accepted');
  await w.page.locator('.tab.dirty').waitFor();
  assert.equal(onDisk(), original);
});
