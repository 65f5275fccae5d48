// The chat view. It runs in a webview, and knows only what the extension posts.
import type { Summary, ToView } from '../messages';
import { type AgentEvent, isActive } from '../protocol';
import { needsRecheck } from '../verdict';
import { effectsCard, outcome, planCard, processesCard, proposalCard, questionCard, welcome } from './cards';
import { Composer } from './composer';
import { type Child, fill, h, send } from './dom';
import { Transcript } from './transcript';

const transcript = new Transcript();
const composer = new Composer();
const [intro, ending, plan, proposal, question] = [h('div'), h('div', { role: 'status' }), h('div'), h('div', { class: 'dock' }), h('div')];
const [processes, effects] = [h('div'), h('div')];
const content = h('div', {}, intro, transcript.element, plan, ending);
const scroller = h('main', { tabindex: '0' }, content);
const drawn = new Map<HTMLElement, string>();
let following = true;

function showEvents(events: AgentEvent[], reset: boolean): void {
  if (reset) transcript.clear();
  for (const event of events) {
    if (reset && event.kind === 'prompt') transcript.endReply(); // Live, it is the status that ends a reply.
    transcript.add(event);
  }
  intro.hidden = transcript.element.hasChildNodes();
  following ||= reset || events.some(({ kind }) => kind === 'prompt');
}

/** Leaves a part alone if it looks the same, and keeps the keyboard in the view if its button goes. */
function redraw(part: HTMLElement, facts: unknown, draw: () => Child[]): void {
  const encoded = JSON.stringify([facts]);
  if (drawn.get(part) === encoded) return;
  drawn.set(part, encoded);
  const hadFocus = document.hasFocus() && part.contains(document.activeElement);
  fill(part, draw());
  if (hadFocus) composer.focus();
}

function showStatus(summary?: Summary): void {
  if (!isActive(summary)) transcript.endReply();
  composer.showStatus(summary);
  redraw(ending, summary, () => (summary ? outcome(summary, () => composer.proceed()) : []));
  redraw(plan, summary?.plan, () => [summary?.plan && planCard(summary.plan)]);
  redraw(proposal, summary && [summary.files, summary.accepted, summary.checks, summary.verdict, summary.evidence, summary.problems, needsRecheck(summary), summary.commit, summary.committable && !isActive(summary)], () => [summary && proposalCard(summary)]);
  redraw(processes, summary?.processes, () => [summary?.processes && processesCard(summary.processes)]);
  redraw(effects, summary?.effects, () => [summary?.effects && effectsCard(summary.effects)]);
  const asked = summary?.question;
  redraw(question, asked?.id, () => [asked && questionCard(asked, (answer) => composer.answer(asked, answer))]);
}

function receive(message: ToView): void {
  switch (message.type) {
    case 'events':
      showEvents(message.events, message.reset);
      break;
    case 'status':
      showStatus(message.summary);
      break;
    case 'model':
      composer.showModel(message.name);
      fill(intro, [welcome(message.name)]);
      break;
    case 'place':
      composer.showPlace(message.label);
      break;
    case 'mentions':
      composer.mentions.offer(message.typed, message.mentions);
      break;
    case 'unsent':
      composer.restore(message.prompt);
      break;
    case 'offer':
      composer.offer(message.prompt);
      break;
    case 'focus':
      composer.focus();
  }
}

// The end stays in sight as the conversation grows, until the user scrolls up.
let lastTop = 0;
scroller.addEventListener('scroll', () => {
  const { scrollTop, scrollHeight, clientHeight } = scroller;
  following = scrollHeight - scrollTop - clientHeight < 8 || (following && scrollTop >= lastTop);
  lastTop = scrollTop;
});
const follower = new ResizeObserver(() => {
  if (following) scroller.scrollTop = scroller.scrollHeight;
});
follower.observe(content);
follower.observe(scroller);

window.addEventListener('message', ({ data }: MessageEvent<ToView>) => receive(data));
window.addEventListener('focus', () => {
  send({ type: 'focused', focused: true });
  if (document.activeElement === document.body) composer.focus();
});
window.addEventListener('blur', () => send({ type: 'focused', focused: false }));
// The question is above the proposal, or "Accept all" would slide under the pointer that has clicked "Allow".
document.body.append(scroller, processes, effects, question, proposal, composer.element);
send({ type: 'ready' });
send({ type: 'focused', focused: document.hasFocus() });
