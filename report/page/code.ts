// The emitted files. All their text is there for the browser's search, and is coloured as it shows.

import { counted } from '../html/figures.js';
import { button, html, type Child } from './dom.js';
import type { Scene, View } from './scene.js';

const BLOCK_LINES = 100;
const KEYWORDS =
  'auto|bool|break|case|char|class|const|constexpr|continue|double|else|export|extern|float|for|function|if|import|inline|int|let|long|namespace|new|return|static|struct|switch|template|typename|using|void|while';
/** Enough of C++ and JavaScript, one line at a time. The groups are in the order of `LOOKS`. */
const TOKEN = new RegExp(
  String.raw`(//.*|/\*.*?(?:\*/|$)|^ *\*(?: |/|$).*)|("(?:\\.|[^"\\])*"?|'[^']*')|(^\s*#\w+|\b(?:${KEYWORDS})\b)|(\b\d[\w.]*)`,
  'g',
);
const LOOKS = ['comment', 'string', 'keyword', 'numeral'];

function coloured(line: string): Child {
  const parts: Child[] = [];
  let done = 0;
  for (const match of line.matchAll(TOKEN)) {
    const look = LOOKS[match.slice(1).findIndex(Boolean)];
    parts.push(line.slice(done, match.index), html('span', look, match[0]));
    done = match.index + match[0].length;
  }
  return [parts, `${line.slice(done)}\n`];
}

/** A sandboxed frame may not use `navigator.clipboard`. */
function copy(text: string): void {
  const give = (event: ClipboardEvent): void => {
    event.clipboardData?.setData('text/plain', text);
    event.preventDefault();
  };
  document.addEventListener('copy', give);
  document.execCommand('copy');
  document.removeEventListener('copy', give);
}

function download(name: string, text: string): void {
  const href = URL.createObjectURL(new Blob([text], { type: 'application/octet-stream' }));
  Object.assign(document.createElement('a'), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

export function codeView({ contents: { code } }: Scene): View {
  const listing = html('div', {
    class: 'listing',
    tabindex: 0,
    role: 'region',
    'aria-label': 'Code',
  });
  const size = html('span', 'faint');
  const uncoloured = new WeakMap<Element, readonly string[]>();
  const watcher = new IntersectionObserver((entries) => {
    for (const { target } of entries.filter(({ isIntersecting }) => isIntersecting)) {
      watcher.unobserve(target);
      target.replaceChildren(html('code', '', uncoloured.get(target)?.map(coloured)));
    }
  });
  let shown = code[0];
  const open = (at: number): void => {
    shown = code[at];
    const lines = code[at].text.replace(/\r?\n$/, '').split(/\r?\n/);
    const blocks = Array.from({ length: Math.ceil(lines.length / BLOCK_LINES) }, (_, block) => {
      const first = block * BLOCK_LINES;
      const own = lines.slice(first, first + BLOCK_LINES);
      const numbers = own.map((_, line) => first + line + 1).join('\n');
      const text = html('pre', { 'data-lines': numbers }, `${own.join('\n')}\n`);
      uncoloured.set(text, own);
      return text;
    });
    watcher.disconnect();
    for (const block of blocks) watcher.observe(block);
    listing.replaceChildren(html('div', '', blocks));
    listing.scrollTo(0, 0);
    size.textContent = counted(lines.length, 'line');
    files.forEach((file, other) => (file.ariaPressed = String(other === at)));
  };
  const files = code.map(({ name }, at) => button('file', () => open(at), name));
  open(0);
  const actions = [
    button('quiet', () => copy(shown.text), 'Copy'),
    button('quiet', () => download(shown.name, shown.text), 'Download'),
  ];
  return { element: html('div', 'source', html('div', 'files', files, size, actions), listing) };
}
