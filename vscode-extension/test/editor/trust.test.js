import assert from 'node:assert/strict';
import { call } from './model.js';
import { editorSuite } from './suite.js';

const scenario = editorSuite({ trusting: false });

function withOwnSettings({ editor, folder, model }) {
  const settings = { 'agentls.base_url': `${model.url}/theirs`, 'agentls.vscode.server_path': '/no/such/agentls', 'agentls.allow': ['ls'], 'agentls.model': 'scripted-large' };
  editor.write(folder, { '.vscode/settings.json': JSON.stringify(settings) });
}

scenario('an untrusted workspace chooses no program or endpoint', { settings: { 'agentls.allow': ['ls'] }, prepare: withOwnSettings }, async ({ w, model }) => {
  await w.page.locator('.statusbar-item', { hasText: 'Restricted Mode' }).waitFor();
  model.script({ calls: [call('run_command', { command: 'ls' })] }, { text: 'Then I will not.' });
  await w.ask('List the files');
  await w.button('Deny').click();
  await w.says('Then I will not.');
  assert.equal(model.requests[0].model, 'scripted-large');
  assert.deepEqual(model.paths.filter(({ path }) => path.includes('theirs')), []);
});
