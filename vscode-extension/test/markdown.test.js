import assert from 'node:assert/strict';
import { test } from 'node:test';
import { MarkdownStream } from '../src/webview/markdown.ts';

function render(pieces) {
  const stream = new MarkdownStream();
  const parts = pieces.map((piece) => stream.add(piece));
  return parts.map(({ settled }) => settled).join('') + parts.at(-1).open;
}

test('a text renders the same however it is cut into pieces', () => {
  const lines = ['', '', '# Title', 'plain *text*', '1. one', '2. two', '- item', '  more', '```go', '```', '    code', '> quote', '| a | b |', '|---|---|', '===', '---', '[a]: http://a.test', '[a]'];
  let seed = 7;
  const random = (n) => (seed = (seed * 48271) % 2147483647) % n;
  for (let round = 0; round < 500; round++) {
    const text = Array.from({ length: 14 }, () => lines[random(lines.length)]).join(['\n', '\r\n'][round % 2]);
    const pieces = text.match(new RegExp(`[^]{1,${1 + random(9)}}`, 'g'));
    assert.equal(render(pieces), render([text]), JSON.stringify(pieces));
  }
});

test('finished blocks are not rendered again', () => {
  const stream = new MarkdownStream();
  stream.add('first\n\n'.repeat(1000));
  assert.deepEqual(stream.add('last'), { settled: '<p>first</p>\n', open: '<p>first</p>\n<p>last</p>\n' });
});

test('markup, images and links that are not to the web stay text', () => {
  const hostile = [
    '<script>x</script>', '<img src=x onerror=y>', '[a](command:x)', '[a](COMMAND:x)', '[a](java&#115;cript:x)', '<vscode://x/y>', '[a](file:///x)',
    '[a](data:text/html,x)', '[a](//a.test)', '![a](data:image/png;base64,AAAA)', '[a][b]\n\n[b]: command:x', 'see main.py',
  ];
  for (const text of hostile) assert.doesNotMatch(render([text]), /<(?!\/?p>)/, text);
  assert.doesNotMatch(render(['![a](https://a.test/a.png)']), /<img/);
  assert.doesNotMatch(render(['```"><b>\n<b>\n```']), /<b>/);
});

test('a link shows where it really goes', () => {
  assert.equal(render(['[a](https://a.test/?q="x" "elsewhere")']), '<p><a href="https://a.test/?q=%22x%22" title="https://a.test/?q=%22x%22">a</a></p>\n');
});

test('a long code block keeps all its text', () => {
  const code = Array.from({ length: 100 }, (_, i) => (i % 7 ? `line ${i}\n` : '\n')).join('');
  assert.equal(render([`\`\`\`\n${code}end`]).replace(/<button.*button>|<[^>]*>/g, ''), `${code}end`);
});
