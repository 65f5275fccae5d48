// Makes docs/images/vscode-*.png. The editor, the server and the test run are real; the model is scripted.
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { startEditor } from './editor.js';
import { call, startModel } from './model.js';
import { countItems, shop, wholeCents } from './shop.js';

const [editor, model] = await Promise.all([startEditor(), startModel()]);
try {
  for (const [name, theme] of [['light', 'Light Modern'], ['dark', 'Dark Modern']]) {
    editor.configure({
      'agentls.base_url': model.url, 'agentls.model': 'scripted', 'agentls.allow': ['python3 -m unittest'],
      'workbench.colorTheme': theme, 'editor.fontSize': 13, 'diffEditor.useInlineViewWhenSpaceIsLimited': false,
    });
    model.script(
      { reasoning: 'Read the tests first.', calls: [call('read_file', { path: 'test_cart.py' })] },
      { calls: [countItems, wholeCents, call('run_command', { command: 'python3 -m unittest' })] },
      { text: "Both tests pass now.\n\n- `subtotal` multiplies by each item's **count**.\n- `discount` stays in whole cents." });
    const w = await editor.open({ folder: editor.write(`${name}/shop`, shop) }, { viewport: { width: 1440, height: 680 } });
    await w.openFile('cart.py');
    await w.ask('Get the tests passing');
    await w.lens('Accept').first().waitFor();
    await sleep(2000); // For the syntax colours.
    await w.page.screenshot({ path: join(import.meta.dirname, `../../../docs/images/vscode-${name}.png`) });
    await w.page.close();
  }
} finally {
  model.close();
  await editor.close();
}
