// The parts of the view that are drawn from a status.
import type { ChangedFile } from '../hunks';
import type { Summary } from '../messages';
import { type Effect, isActive, type Process, type Question, type Step } from '../protocol';
import { count, spelledOut } from '../text';
import { needsRecheck } from '../verdict';
import { button, type Child, h } from './dom';
import { verdictRows } from './evidence';

const meanings = new Map([
  ['allow', 'Allow it once'],
  ['always', 'Allow exactly this for the rest of the conversation'],
  ['online', 'Allow it once, with the network on'],
  ['deny', 'The agent goes on without it. What you have typed below goes along as the reason.'],
  ['run', 'Run it in your real project'],
  ['skip', 'Leave it, and do not offer it again'],
]);

const setUpButton = (): HTMLElement => button('Set up a model', { class: 'primary' }, { type: 'command', command: 'model.setUp' });

export function welcome(model: string): HTMLElement {
  return h('div', { class: 'welcome' },
    h('h2', {}, 'Keep typing'),
    h('p', {}, 'The agent edits and tests beside you. Nothing reaches your files until you accept it.'),
    !model && setUpButton(),
    !model && h('p', {}, 'Or just ask: agentls uses your config.toml or a running local server, or offers to download a model.'),
    h('p', {}, 'Type ', h('code', {}, '@'), ' to name a file or symbol, or ', h('code', {}, '/help'), ' for commands.'));
}

/** How the task stands, for the end of the conversation. */
export function outcome({ state, error = '', mode, model, usage }: Summary, proceed: () => void): Child[] {
  const note = { queued: 'Waiting for the model…', running: 'Working…', cancelled: 'Stopped.' }[state as string];
  const cost = usage?.cost ? ` · $${usage.cost.toFixed(3)}` : '';
  return [
    note && h('p', { class: `notice ${state}` }, note),
    state === 'failed' && h('div', { class: 'card error', role: 'alert' }, h('p', {}, error), !model && setUpButton()),
    state === 'done' && mode === 'plan' && button('Carry out the plan', { class: 'primary' }, proceed),
    state === 'done' && usage && h('p', { class: 'notice' }, `${count(usage.input, 'token')} in, ${usage.output.toLocaleString('en')} out${cost}`),
  ];
}

export function questionCard({ kind, text, options = [] }: Question, choose: (answer: string) => void): HTMLElement {
  const choices = options.map((answer, i) => {
    const [label, title] = kind === 'approval' ? [answer.charAt(0).toUpperCase() + answer.slice(1), meanings.get(answer) ?? ''] : [answer, ''];
    const lasts = answer === 'allow' && !options.includes('always'); // The question says for how long it holds.
    return button(spelledOut(label), { title: lasts ? '' : title, class: i === 0 ? 'primary' : '' }, ({ detail: clicks }) => {
      if (clicks <= 1) choose(answer); // By the second click of a double one, the next question may be under the pointer.
    });
  });
  // Not Markdown: what is approved must be seen exactly.
  return h('section', { class: 'card question', role: 'alert' }, h('p', { class: kind }, spelledOut(text)), h('div', { class: 'buttons' }, ...choices));
}

export function planCard(plan: Step[]): HTMLElement {
  const list = (steps: Step[]): HTMLElement => h('ul', {}, ...steps.map((step) => h('li', { class: step.status }, step.title, step.steps && list(step.steps))));
  const done = plan.filter(({ status }) => status === 'done').length;
  return h('details', { class: 'card plan', ...(done < plan.length && { open: '' }) }, h('summary', {}, `Plan: ${done} of ${plan.length} done`), list(plan));
}

export function processesCard(processes: Process[]): HTMLElement {
  const row = ({ id, command }: Process): HTMLElement => h('li', { class: 'row' },
    h('code', { class: 'grow line', title: spelledOut(command) }, spelledOut(command)),
    button('✕', { class: 'quiet icon', title: 'Stop this process', 'aria-label': `Stop ${command}` }, { type: 'command', command: 'process.stop', ids: [id] }));
  return h('section', { class: 'card', 'aria-label': 'Background processes' }, h('small', {}, 'Running in the background'), h('ul', {}, ...processes.map(row)));
}

export function effectsCard(effects: Effect[]): HTMLElement {
  return h('section', { class: 'card effects', role: 'alert' },
    h('strong', {}, 'Not yet run in your project'),
    h('ul', {}, ...effects.map(({ command, lost }) => h('li', {}, h('code', {}, spelledOut(command)), ' ', h('small', {}, spelledOut(`for ${lost.join('; ')}`))))),
    h('div', { class: 'buttons' }, button('Run or skip…', { title: 'Asks before it runs each' }, { type: 'command', command: 'proposal.effects' })));
}

export function proposalCard(summary: Summary): Child {
  const { files, accepted, preview } = summary;
  const undo = accepted > 0 && button('Undo', { class: 'quiet', title: 'Undo the last accept' }, { type: 'command', command: 'proposal.undo' });
  const commit = summary.committable && !isActive(summary) && button('Commit…', { class: 'quiet', title: 'Commit the accepted changes' }, { type: 'command', command: 'proposal.commit' });
  const message = summary.commit && h('pre', { class: 'detail message', title: 'The message of the proposed commit' }, h('small', {}, 'Proposed commit\n'), spelledOut(summary.commit.message));
  if (files.length === 0) return undo && h('section', { class: 'card' }, message, h('div', { class: 'row' }, h('span', { class: 'grow' }, `${count(accepted, 'change')} accepted`), commit, undo));
  const ids = files.flatMap((file) => file.ids);
  return h('section', { class: 'card proposal', 'aria-label': 'Proposal' },
    h('div', { class: 'row' }, h('strong', { class: 'grow' }, `${count(ids.length, 'change')} in ${count(files.length, 'file')}`), commit, undo),
    h('ul', { class: 'files' }, ...files.map(fileRow)),
    preview.length > 0 && h('pre', { class: 'preview' }, ...preview.map((line) => h('div', { class: line.startsWith('+') ? 'added' : 'removed' }, line))),
    ...verdictRows(summary),
    message,
    h('div', { class: 'buttons' },
      button('Accept all', { class: 'primary' }, { type: 'command', command: 'proposal.accept', ids }),
      button('Reject all', {}, { type: 'command', command: 'proposal.reject', ids }),
      files.some(({ conflicts }) => conflicts > 0) && button('Redo conflicts', {}, { type: 'command', command: 'proposal.redo' }),
      needsRecheck(summary) && button('Check again', { title: 'Check the proposal as it stands, with no model' }, { type: 'command', command: 'proposal.recheck' })));
}

function fileRow({ path, note, added, removed, conflicts, ids }: ChangedFile): HTMLElement {
  const labelled = (label: string): Record<string, string> => ({ class: 'quiet icon', title: label, 'aria-label': label });
  const cut = path.lastIndexOf('/');
  const name = button(path.slice(cut + 1), { class: 'quiet grow name', title: `Review ${path}` }, { type: 'command', command: 'file.open', ids });
  name.append(h('small', {}, [path.slice(0, Math.max(0, cut)), note].filter(Boolean).join(' · ')));
  return h('li', { class: 'row' },
    name,
    conflicts > 0 && h('small', { class: 'conflict' }, count(conflicts, 'conflict')),
    added > 0 && h('small', { class: 'plus' }, `+${added}`),
    removed > 0 && h('small', { class: 'minus' }, `−${removed}`),
    button('✓', labelled(`Accept ${path}`), { type: 'command', command: 'file.accept', ids }),
    button('✕', labelled(`Reject ${path}`), { type: 'command', command: 'file.reject', ids }));
}
