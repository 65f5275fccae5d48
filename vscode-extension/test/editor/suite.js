import { readFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { after, before, test } from 'node:test';
import { startEditor } from './editor.js';
import { startModel } from './model.js';
import { shop } from './shop.js';

/**
 * Starts one editor for a file of tests, and gives the function that declares one. Each test gets its own
 * model, window and project, whose path has spaces and accents. `prepare` may give another address to open.
 */
export function editorSuite(options) {
  let editor;
  let projects = 0;
  before(async () => (editor = await startEditor(options)));
  after(() => editor.close());

  return (name, { files, settings, prepare }, run) => test(name, { timeout: 300_000 }, async (t) => {
    const model = await startModel();
    t.after(model.close);
    const folder = editor.write(`mes projets/café ${++projects}`, { ...shop, ...files });
    editor.configure({ 'agentls.base_url': model.url, 'agentls.model': 'scripted', ...settings });
    const w = await editor.open(prepare?.({ editor, folder, model }) ?? { folder });
    t.after(() => w.page.close());
    try {
      await run({ w, model, editor, folder, onDisk: (path = 'cart.py') => readFileSync(join(folder, path), 'utf8') });
    } catch (error) {
      const path = join(tmpdir(), `agentls-failed-${name.replace(/\W+/g, '-').slice(0, 30)}.png`);
      await w.page.screenshot({ path });
      t.diagnostic(`The window at the failure: ${path}`);
      throw error;
    }
  });
}
