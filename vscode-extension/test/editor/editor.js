// Real VS Code with the packaged extension: code-server, in Chromium. All its state is in a scratch folder.
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, dirname, join, resolve } from 'node:path';
import { createInterface } from 'node:readline';
import { chromium } from 'playwright-core';
import { Window } from './window.js';

const extension = join(import.meta.dirname, '../..');
const PATH = [join(extension, '../.tools/code-server/bin'), process.env.PATH].join(delimiter);

const quiet = {
  'telemetry.telemetryLevel': 'off', 'update.mode': 'none', 'extensions.autoUpdate': false, 'extensions.autoCheckUpdates': false,
  'workbench.startupEditor': 'none', 'workbench.enableExperiments': false, 'workbench.tips.enabled': false, 'chat.disableAIFeatures': true,
  'workbench.secondarySideBar.defaultVisibility': 'hidden', 'git.enabled': false, 'files.autoSave': 'off', 'files.hotExit': 'off',
  'editor.quickSuggestions': { other: 'off' }, 'editor.minimap.enabled': false, 'security.workspace.trust.startupPrompt': 'never',
  'json.schemaDownload.enable': false, 'typescript.disableAutomaticTypeAcquisition': true, 'remote.autoForwardPorts': false,
};

export async function startEditor({ trusting = true } = {}) {
  const home = fs.realpathSync(fs.mkdtempSync(join(tmpdir(), 'agentls-vscode-')));
  const xdg = Object.fromEntries(['CONFIG', 'DATA', 'STATE', 'CACHE'].map((kind) => [`XDG_${kind}_HOME`, join(home, kind.toLowerCase())]));
  const env = { PATH, HOME: home, ...xdg, LANG: 'C.UTF-8', AGENTLS_PROBE: '', EXTENSIONS_GALLERY: '{}' };
  const folders = ['--user-data-dir', 'user', '--extensions-dir', 'extensions'];
  fs.copyFileSync(join(extension, 'agentls.vsix'), join(home, 'agentls.vsix'));
  execFileSync('code-server', [...folders, '--install-extension', 'agentls.vsix'], { env, cwd: home });

  const flags = ['--bind-addr=127.0.0.1:0', '--auth=none', '--disable-telemetry', '--disable-update-check', '--disable-proxy', '--disable-getting-started-override'];
  const server = spawn('code-server', [...folders, ...flags, ...(trusting ? ['--disable-workspace-trust'] : [])], { env, cwd: home, detached: true, stdio: ['ignore', 'pipe', 'ignore'] });
  const endServer = () => process.kill(-server.pid, 'SIGKILL');
  process.once('exit', endServer);
  const [address, browser] = await Promise.all([addressOf(server), launchBrowser()]);

  const editor = {
    home,
    /** Writes files under the scratch folder, and gives the path of their folder. */
    write(folder, files) {
      for (const [name, text] of Object.entries(files)) {
        fs.mkdirSync(dirname(resolve(home, folder, name)), { recursive: true });
        fs.writeFileSync(resolve(home, folder, name), text);
      }
      return resolve(home, folder);
    },
    configure: (settings) => editor.write('user/User', { 'settings.json': JSON.stringify({ ...quiet, ...settings }) }),
    /** Opens a window on {folder}, {workspace} or, with {ew: true}, nothing. */
    async open(query, options = {}) {
      const page = await browser.newPage({ viewport: { width: 1400, height: 800 }, ...options });
      page.setDefaultTimeout(30_000);
      await page.goto(`${address}?${Object.entries(query).map(([key, value]) => `${key}=${encodeURIComponent(value)}`).join('&')}`);
      const window = new Window(page);
      await window.status.waitFor({ timeout: 120_000 });
      return window;
    },
    async close() {
      await browser.close();
      process.off('exit', endServer);
      endServer();
      await once(server, 'exit');
      fs.rmSync(home, { recursive: true, force: true, maxRetries: 5 });
    },
  };
  return editor;
}

async function addressOf(server) {
  for await (const line of createInterface(server.stdout)) {
    const address = /listening on (http:\S+)/.exec(line)?.[1];
    if (address) {
      setImmediate(() => server.stdout.resume());
      return address;
    }
  }
  throw new Error('code-server did not start');
}

function launchBrowser() {
  const onPath = PATH.split(delimiter).map((folder) => join(folder, 'chromium')).find((path) => fs.existsSync(path));
  return chromium.launch({
    executablePath: process.env.CHROMIUM ?? onPath,
    chromiumSandbox: process.getuid?.() !== 0, // As root, Chromium starts only with --no-sandbox.
    args: ['--disable-gpu', '--disable-quic', '--disable-background-networking', '--disable-component-update', '--disable-sync',
      '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1'],
  });
}
