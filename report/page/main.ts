// The script of a report's page. scripts/build-page.mjs bundles it from here.

import type { Contents } from '../html/contents.js';
import { html } from './dom.js';
import { showReport } from './frame.js';

async function unpack(packed: string): Promise<Contents> {
  const text = atob(packed);
  const bytes = new Uint8Array(text.length);
  for (let at = 0; at < text.length; at++) bytes[at] = text.charCodeAt(at);
  const inflated = new Response(bytes).body?.pipeThrough(new DecompressionStream('deflate-raw'));
  return new Response(inflated).json();
}

unpack(document.getElementById('contents')?.textContent ?? '')
  .then(showReport)
  .catch((error: unknown) => {
    const advice = 'The file is damaged, or the browser is from before 2023.';
    document.body.append(html('p', 'hint', `This report cannot be shown. ${advice} (${error})`));
    throw error;
  });
