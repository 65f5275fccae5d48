import { setTimeout as sleep } from 'node:timers/promises';

/** Retries an assertion until it holds. */
export async function eventually(check) {
  const deadline = Date.now() + 30_000;
  for (;;) {
    try {
      return await check();
    } catch (error) {
      if (Date.now() > deadline) throw error;
      await sleep(100);
    }
  }
}

/** A VS Code window, used as a person would use it. */
export class Window {
  constructor(page) {
    this.page = page;
    this.keys = page.keyboard;
    this.chat = page.frameLocator('iframe.webview').frameLocator('#active-frame');
    this.status = page.locator('.statusbar-item[id$="agentls.status"]');
    this.toasts = page.locator('.notification-toast');
    this.activeTab = page.locator('.editor-group-container.active .tab.active');
  }

  /** Presses one of the extension's shortcuts, as it is on this system. */
  shortcut(keys) {
    return this.keys.press(process.platform === 'darwin' ? keys.replace('Alt', 'Control+Meta') : keys);
  }

  /** Types in the quick pick or input box whose title or placeholder has the given words, and takes the row that has match. */
  async fill(title, text, match) {
    const box = this.page.locator('.quick-input-widget');
    await box.filter({ hasText: title }).or(box.filter({ has: this.page.getByPlaceholder(title) })).waitFor();
    await box.locator('.quick-input-box input').fill(text);
    if (match) await box.locator('.monaco-list-row', { hasText: match }).first().click();
    else await this.keys.press('Enter');
  }

  async command(name) {
    await this.keys.press('F1');
    await this.fill('Type the name of a command', `>${name}`, name);
  }

  async openFile(name) {
    await this.command('Go to File...');
    await this.fill('Search files by name', name, name);
    await this.activeTab.filter({ hasText: name }).waitFor();
    await this.page.locator('.editor-instance .monaco-editor.focused').waitFor();
  }

  async goTo(line) {
    await this.keys.press('ControlOrMeta+Home');
    for (let i = 1; i < line; i++) await this.keys.press('ArrowDown');
  }

  /** A webview takes the keyboard after a delay, and would close a quick pick that opened meanwhile. */
  async chatFocused() {
    await this.page.locator('iframe.webview').evaluate(async (frame) => {
      while (document.activeElement !== frame) await new Promise((resolve) => setTimeout(resolve, 20));
    });
    await this.chat.locator('textarea:focus').waitFor();
    await sleep(200);
  }

  async ask(prompt) {
    await this.shortcut('Alt+a');
    await this.chatFocused();
    await this.keys.type(prompt);
    await this.keys.press('Enter');
  }

  async backToEditor() {
    await this.page.locator('.editor-group-container.active .tab.active').click();
    await this.page.locator('.editor-instance .monaco-editor.focused').waitFor();
  }

  button(name) {
    return this.chat.getByRole('button', { name, exact: true });
  }

  lens(name) {
    return this.page.locator('.codelens-decoration a', { hasText: name });
  }

  says(text) {
    return this.chat.getByText(text).last().waitFor();
  }

  shows(text) {
    return this.status.filter({ hasText: text }).waitFor();
  }

  async editorText() {
    const lines = await this.page.locator('.editor-group-container.active .view-lines:not(.line-delete)').last().innerText();
    return lines.replaceAll('\u00a0', ' ');
  }
}
