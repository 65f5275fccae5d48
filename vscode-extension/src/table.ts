// Which of VS Code's settings go to the server.
import { capabilities, contributes } from '../package.json';

export type Table = Record<string, unknown>;

/** The part of VS Code's configuration of the section agentls that is needed here. */
interface Section {
  get(key: string): unknown;
  inspect(key: string): { globalValue?: unknown; workspaceValue?: unknown } | undefined;
}

const keyOf = (name: string): string => name.slice('agentls.'.length);
const restricted = capabilities.untrustedWorkspaces.restrictedConfigurations.map(keyOf);

/** The extension's own settings are under agentls.vscode; the server would refuse them. */
export const serverKeys = contributes.configuration
  .flatMap((group) => Object.keys(group.properties).map(keyOf))
  .filter((key) => !key.startsWith('vscode.'));

/** What the user has set, if anything. A default is left out, or it would override the settings files. */
export function chosen(section: Section, key: string, trusted: boolean): unknown {
  const { globalValue: user, workspaceValue: workspace } = section.inspect(key) ?? {};
  if (workspace === undefined || (!trusted && restricted.includes(key))) return user;
  if (key === 'exclude' && Array.isArray(user)) return user.concat(workspace);
  return section.get(key);
}

export function tableOf(section: Section, trusted: boolean): Table {
  const table = Object.fromEntries(serverKeys.map((key) => [key, chosen(section, key, trusted)]));
  if (!trusted) Object.assign(table, { allow: [], check: undefined }); // They would run the workspace's code unasked.
  if (!trusted && table.run_tests === 'always') table.run_tests = 'ask';
  return Object.fromEntries(Object.entries(table).filter(([, value]) => value !== undefined && value !== null && value !== ''));
}

/** The name under which an endpoint's key is stored, so that no other endpoint gets it. */
export function secretName({ provider = '', base_url: address = '' }: Table): string | undefined {
  return provider || address ? `api_key ${JSON.stringify([provider, address]).toLowerCase().replace(/\/+"]$/, '"]')}` : undefined;
}
