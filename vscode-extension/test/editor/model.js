// A scripted model behind OpenAI's chat completions.
import { once } from 'node:events';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';

export const call = (name, args) => ({ name, args });

/** Each reply is {text, reasoning, calls, after, pauseMs}: text may be a list of pieces, and after a promise to wait for. */
export async function startModel() {
  const model = { replies: [], requests: [], paths: [], script: (...replies) => model.replies.push(...replies) };
  const server = createServer(async (request, response) => {
    model.paths.push({ path: request.url, key: request.headers.authorization });
    if (request.url.endsWith('/models')) {
      response.end(JSON.stringify({ data: ['scripted', 'scripted-large'].map((id) => ({ id, context_length: 200_000 })) }));
    } else if (request.url.endsWith('/chat/completions')) {
      model.requests.push(await json(request));
      await stream(model.replies.shift() ?? { text: 'The script has ended.' }, response, model.requests.length);
    } else {
      response.writeHead(404).end();
    }
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  model.url = `http://127.0.0.1:${server.address().port}/v1`;
  model.lastSent = () => model.requests.at(-1).messages.map(({ content }) => content).join('\n');
  model.close = () => server.close().closeAllConnections();
  return model;
}

async function stream({ text = [], reasoning, calls = [], after, pauseMs }, response, turn) {
  const send = (delta, reason = null) => response.write(`data: ${JSON.stringify({ choices: [{ index: 0, delta, finish_reason: reason }] })}\n\n`);
  response.writeHead(200, { 'content-type': 'text/event-stream' });
  await after;
  if (reasoning) send({ reasoning_content: reasoning });
  for (const content of [text].flat()) {
    if (response.destroyed) return;
    send({ content });
    if (pauseMs) await sleep(pauseMs);
  }
  for (const [index, { name, args }] of calls.entries()) {
    send({ tool_calls: [{ index, id: `call${turn}x${index}`, type: 'function', function: { name, arguments: JSON.stringify(args) } }] });
  }
  send({}, calls.length > 0 ? 'tool_calls' : 'stop');
  response.end('data: [DONE]\n\n');
}

/** A promise for a reply's `after`, with the function that lets the reply go. */
export function gate() {
  let open;
  return { after: new Promise((resolve) => (open = resolve)), open };
}
