// The e-graph after each iteration, one drawing at a time.

import { html, note } from './dom.js';
import type { View } from './scene.js';
import { sheet } from './sheets.js';

export const snapshots = (): Element[] =>
  Array.from(
    document.querySelector<HTMLTemplateElement>('#plots-snapshots')?.content.children ?? [],
  );

export function snapshotsView(): View {
  const pictures = snapshots();
  const slider = html('input', {
    type: 'range',
    max: pictures.length - 1,
    value: 0,
    'aria-label': 'Iteration',
  });
  const caption = html('span', '');
  const holder = html('figure', 'snapshot');
  const show = (): void => {
    const at = slider.valueAsNumber;
    caption.textContent = at === 0 ? 'As given' : `After iteration ${at}`;
    holder.replaceChildren(pictures[at].cloneNode(true));
  };
  slider.addEventListener('input', show);
  show();
  return sheet(
    html('div', 'expression', slider, caption),
    note(
      'A box is a class, and new nodes are bold. Each drawing numbers its classes anew, and the drawings end where the e-graph grows large.',
    ),
    holder,
  );
}
