import { canAllow, howToAnswer, replyTo } from '../answers';
import type { Summary } from '../messages';
import { isActive, type Question } from '../protocol';
import { button, h, send } from './dom';
import { Mentions } from './mentions';

const modes = { Auto: '', Chat: 'chat', Code: 'code', Plan: 'plan' };

/** The box in which the user writes, with the pickers under it. */
export class Composer {
  private readonly input = h('textarea', { rows: '2', 'aria-label': 'Message' });
  private readonly place = button('', { class: 'chip', hidden: '', title: 'Goes with your message. Click to leave it out.' }, () => this.attach(!this.attached));
  private readonly mode = h('select', { 'aria-label': 'Mode', title: 'Mode (Ctrl+.). Chat and Plan change no files.' }, ...Object.entries(modes).map(([label, value]) => h('option', { value }, label)));
  private readonly model = button('', { class: 'quiet grow model', title: 'Choose the model' }, { type: 'command', command: 'model.pick' });
  private readonly stop = button('Stop', { title: 'Stop (Esc)' }, { type: 'command', command: 'chat.stop' });
  private attached = true;
  private summary?: Summary;
  private lastPrompt = '';

  readonly mentions = new Mentions(this.input);
  readonly element = h('div', { class: 'composer' }, this.mentions.element, this.place, this.input,
    h('div', { class: 'row' }, this.mode, this.model, this.stop, button('Send', { class: 'primary', title: 'Send (Enter)' }, () => this.submit())));

  constructor() {
    this.input.addEventListener('keydown', (event) => {
      if (event.isComposing || !(this.mentions.takes(event.key) || this.takes(event))) return;
      event.preventDefault();
      event.stopPropagation(); // VS Code would act on it too.
    });
    this.showStatus();
  }

  focus(): void {
    this.input.focus();
  }

  showStatus(summary?: Summary): void {
    this.summary = summary;
    this.stop.hidden = !isActive(summary);
    this.input.placeholder = summary?.question ? howToAnswer(summary.question) : isActive(summary) ? 'Steer the task' : 'Ask, or say what to change';
  }

  showModel(name: string): void {
    this.model.textContent = name || 'Choose a model';
  }

  showPlace(label: string): void {
    this.place.textContent = label;
    this.place.hidden = !label;
    this.attach(true);
  }

  /** Gives back a prompt that could not be sent. */
  restore(prompt: string): void {
    this.input.value = [prompt, this.input.value].filter(Boolean).join('\n');
  }

  /** Fills the input, if it is empty. */
  offer(prompt: string): void {
    if (!this.input.value.trim()) this.input.value = prompt;
  }

  /** Answers a question. A denial takes what is typed as its reason. */
  answer({ id, kind }: Question, answer: string): void {
    const reason = kind === 'approval' && answer === 'deny' ? this.takeTyped() : undefined;
    send({ type: 'answer', question: id, answer, reason });
  }

  proceed(): void {
    this.mode.value = modes.Auto;
    send({ type: 'ask', prompt: '/proceed', mode: modes.Auto, withPlace: false });
  }

  private attach(attached: boolean): void {
    this.attached = attached;
    this.place.setAttribute('aria-pressed', String(attached));
  }

  private takes({ key, shiftKey, ctrlKey, metaKey, repeat }: KeyboardEvent): boolean {
    const control = ctrlKey || metaKey;
    const question = this.summary?.question;
    if (key === 'Enter' && control && repeat) return true; // A key that is held down must not allow the next command too.
    if (key === 'Enter' && control && question && canAllow(question)) this.answer(question, 'allow');
    else if (key === 'Enter' && !shiftKey) this.submit();
    else if (key === 'Escape' && isActive(this.summary)) this.stop.click();
    else if (key === '.' && control) this.mode.selectedIndex = (this.mode.selectedIndex + 1) % this.mode.length;
    else if (key === 'ArrowUp' && !this.input.value) this.input.value = this.lastPrompt;
    else return false;
    return true;
  }

  /** Empties the input, and gives what it held. Up brings that back. */
  private takeTyped(): string {
    const typed = this.input.value.trim();
    if (typed) [this.input.value, this.lastPrompt] = ['', typed];
    return typed;
  }

  private submit(): void {
    const prompt = this.takeTyped();
    const question = this.summary?.question;
    if (!prompt) return;
    const reply = question && replyTo(question, prompt);
    if (reply) send({ type: 'answer', question: question.id, ...reply });
    else send({ type: 'ask', prompt, mode: this.mode.value, withPlace: this.attached });
  }
}
