// The time from a key press to the frame that shows it: with the agent idle, and under each load, in turns.
import { setTimeout as sleep } from 'node:timers/promises';
import { startEditor } from './editor.js';
import { call, gate, startModel } from './model.js';

const rounds = 2;
const source = (value) => `# \n${Array.from({ length: 200 }, (_, i) => `\n\ndef f${i}(x):\n    y = x + ${i}\n    return y * ${value}\n`).join('')}`;

/** 20,000 tokens of four characters, five in each piece. The parts differ, or the server would stop it as a loop. */
function reply(start, part) {
  const text = start + Array.from({ length: 3000 }, (_, i) => part(i)).join('');
  return { text: [...text.slice(0, 80_000).match(/[^]{1,20}/g), ' The end.'], pauseMs: 3 };
}

const replies = {
  'a 20,000-token reply of prose': reply('', (i) => `## Part ${i}\n\nSome **bold** words and \`code\` in a sentence that goes on for a while.\n\n- one\n- two\n\n~~~go\nx := ${i}\n~~~\n\n`),
  'a 20,000-token code block': reply('~~~python\n', (i) => `total = total + price${i} * count  # in cents\n`),
};

function watchKeys() {
  let pressed = [];
  window.latencies = [];
  document.addEventListener('keydown', (event) => pressed.push(event.timeStamp), true);
  new MutationObserver(() => {
    const shown = pressed;
    pressed = [];
    setTimeout(() => window.latencies.push(...shown.map((time) => performance.now() - time))); // After this frame's paint.
  }).observe(document.querySelector('.editor-instance .view-lines'), { childList: true, subtree: true, characterData: true });
}

const samples = new Map();

/** Types and deletes in bursts. The pauses are long enough for the extension to place the hunks anew. */
async function measure(w, load, goOn) {
  await w.page.evaluate(() => (window.latencies = []));
  for (let burst = 0; await goOn(burst); burst++) {
    for (const key of [...'abcde', ...Array(5).fill('Backspace')]) await Promise.all([w.keys.press(key), sleep(100)]);
    await sleep(420);
  }
  samples.set(load, [...(samples.get(load) ?? []), ...(await w.page.evaluate(() => window.latencies))]);
}

async function start(w, prompt) {
  await w.command('agentls: New Conversation');
  await w.says('Keep typing');
  await w.ask(prompt);
  await w.backToEditor();
  await settle(w);
}

/** One key, so that the keys of commands are counted before a measurement begins. */
async function settle(w) {
  await w.keys.press('x');
  await sleep(500);
}

const [editor, model] = await Promise.all([startEditor(), startModel()]);
try {
  editor.configure({ 'agentls.base_url': model.url, 'agentls.model': 'scripted' });
  const w = await editor.open({ folder: editor.write('project', { 'many.py': source(1) }) });
  await w.openFile('many.py');
  await w.keys.press('End');
  await w.page.evaluate(watchKeys);
  await start(w, 'Hello');
  await measure(w, 'warm-up', (burst) => burst < 3);
  samples.clear();
  const idle = () => measure(w, 'idle', (burst) => burst < 4);

  for (let round = 0; round < rounds; round++) {
    for (const [load, streamed] of Object.entries(replies)) {
      await idle();
      model.script(streamed);
      await start(w, 'Explain it all');
      await measure(w, load, () => w.status.filter({ hasText: 'working' }).isVisible());
      await w.says('The end.');
    }
    await idle();
    const edits = gate(); // They wait until the keyboard has left the chat, or the diff would open.
    model.script({ after: edits.after, calls: [call('edit_file', { path: 'many.py', old: 'y * 1', new: 'y * 2', all: true })] }, { text: 'Done.' });
    await start(w, 'Double each result');
    edits.open();
    await w.shows('200 changes to review');
    await measure(w, '200 hunks in the file', (burst) => burst < 10);
    await w.shortcut('Shift+Alt+n');
    await w.status.filter({ hasNotText: 'review' }).waitFor();
    await settle(w);
  }
} finally {
  model.close();
  await editor.close();
}

const quantile = (values, q) => values.toSorted((a, b) => a - b)[Math.floor(q * (values.length - 1))];
console.table(Object.fromEntries([...samples].map(([load, values]) => [load, {
  keys: values.length,
  'median ms': Number(quantile(values, 0.5).toFixed(1)),
  'p95 ms': Number(quantile(values, 0.95).toFixed(1)),
  'median / idle': Number((quantile(values, 0.5) / quantile(samples.get('idle'), 0.5)).toFixed(2)),
}])));
