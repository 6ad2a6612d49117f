// Prints the cheapest way to sort 5,000 elements. Run `npm run build`, then
// `node dist/examples/sort/main.js`.

import { type Implementation, optimize } from 'eggwright';
import { type List, sorting } from './domain.js';

function outline({ component, children, cost, data }: Implementation<List>, indent = ''): string[] {
  const line = `${indent}${component} of ${data.length}: ${Math.round(cost)}`;
  if (component !== 'merge') return [line];
  return [line, ...children.flatMap((child) => outline(child, `${indent}  `))];
}

const result = await optimize(sorting, '(sort (list 5000))');
console.log(outline(result.implementation).join('\n'));
console.log(
  `${Math.round(result.cost)} comparisons, ${result.optimal ? 'the least' : 'the best found'}` +
    ` of ${result.implementations} implementations`,
);
