// A chain of rewrites from one term to another.

import type { Proof } from '../../src/explain/proof.js';
import { html, list, section } from './dom.js';
import type { View } from './scene.js';

export function proofView({ from, steps }: Proof): View {
  const cards = [
    { title: 'Start', term: from },
    ...steps.map(({ rule, direction, term }) => ({
      title: direction === 'forward' ? rule : `${rule}, backward`,
      term: `= ${term}`,
    })),
  ];
  const card = ({ title, term }: (typeof cards)[number]): HTMLElement =>
    html('div', 'card', html('h4', '', title), html('code', 'term', term));
  return { element: html('div', 'sheet', section('Proof', list('cards', cards, card, 100))) };
}
