// Choosing a provider, its key and a model.
import * as vscode from 'vscode';
import { contributes } from '../package.json';
import { place } from './place';
import type { Server } from './server';
import { currentTable, store, type StoredKey, textSetting } from './settings';
import { secretName } from './table';
import { messageOf } from './text';
import { commands, hint } from './ui';

const keyless = ['ollama', 'lmstudio', 'llamacpp', 'builtin'];

export function registerModels(server: Server, secrets: vscode.SecretStorage): vscode.Disposable {
  async function setUp(): Promise<void> {
    const provider = (await vscode.window.showQuickPick(providers(), { title: 'Set up a model', placeHolder: 'Who serves it?', matchOnDescription: true }))?.provider;
    if (provider === undefined) return;
    const kept = provider === textSetting('provider') ? textSetting('base_url') : '';
    const address = provider ? kept : await askAddress();
    if (address === undefined) return;
    const key = keyless.includes(provider) ? '' : await askKey(provider || address);
    if (key === undefined) return;

    const name = secretName({ provider, base_url: address });
    const stored: StoredKey = { api_key: key, base_url: address || (await server.run('providers'))[provider] };
    if (name && key) await secrets.store(name, JSON.stringify(stored));
    if (provider !== textSetting('provider') || address !== textSetting('base_url')) await store('model', '');
    await store('provider', provider);
    await store('base_url', address);
    await server.configure();
    if (provider !== 'builtin') await pick(); // builtin picks the best model for the machine.
  }

  async function pick(): Promise<void> {
    const [typed, other] = [{ label: '$(edit) Type a name…' }, { label: '$(plug) Set up another provider…' }];
    const items = server.run('models', { uri: place().uri }).then(
      (names): vscode.QuickPickItem[] => [
        ...(names ?? []).map((label) => ({ label, description: label === textSetting('model') ? 'in use' : undefined })),
        { label: '', kind: vscode.QuickPickItemKind.Separator }, typed, other,
      ],
      (error: unknown) => [{ ...other, detail: `No models could be listed: ${messageOf(error)}` }, typed],
    );
    const choice = (await vscode.window.showQuickPick(items, { title: 'Choose the model' }))?.label;
    if (choice === other.label) return setUp();
    const model = choice === typed.label ? await vscode.window.showInputBox({ title: "The model's name", value: textSetting('model') }) : choice;
    if (model !== undefined) await store('model', model.trim());
  }

  async function forgetKey(): Promise<void> {
    const name = secretName(currentTable());
    if (name) await secrets.delete(name);
    hint('no key is stored for this provider now');
  }

  return commands({ 'model.setUp': setUp, 'model.pick': pick, 'model.forgetKey': forgetKey });
}

function providers(): (vscode.QuickPickItem & { provider: string })[] {
  const schema = contributes.configuration[0]?.properties['agentls.provider'];
  const presets = (schema?.enum ?? []).map((provider, i) => ({ provider, label: provider, description: schema?.enumDescriptions[i] }));
  return [...presets.filter(({ provider }) => provider), { provider: '', label: 'Another server', description: 'Any OpenAI-compatible address' }];
}

async function askAddress(): Promise<string | undefined> {
  const address = await vscode.window.showInputBox({
    title: "The server's address",
    value: textSetting('base_url'),
    placeHolder: 'http://127.0.0.1:8080/v1',
    ignoreFocusOut: true,
    validateInput: (text) => (/^https?:\/\/\S+$/i.test(text.trim()) ? undefined : 'It must start with http:// or https://'),
  });
  return address?.trim();
}

async function askKey(endpoint: string): Promise<string | undefined> {
  const key = await vscode.window.showInputBox({
    title: `The API key for ${endpoint}`,
    prompt: 'It is kept in secret storage. Leave it empty if there is none, or it is already stored or in your environment.',
    password: true,
    ignoreFocusOut: true,
  });
  return key?.trim();
}
