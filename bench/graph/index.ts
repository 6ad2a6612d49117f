// npm run bench -- graph [usual|large] [search|operators|paths]
import { InputError } from 'eggwright';
import { Graph, kroneckerEdges } from 'eggwright/graph';
import { confineTo } from '../machine.js';
import type { Row, Suite } from '../suite.js';
import { type Baseline, loadBaseline } from './baseline.js';
import { searches } from './search.js';
import { grid } from './sides.js';
import { operators, paths } from './weighted.js';

const CORES = 2;

interface Size {
  readonly searched: readonly number[];
  readonly multiplied: number;
  readonly relaxed: number;
  readonly edgeFactor: number;
  readonly side: number;
}

/** Three more scales and 20 edges for each vertex make ten times the edges. */
const SIZES: Readonly<Record<string, Size>> = {
  usual: { searched: [18, 20], multiplied: 18, relaxed: 16, edgeFactor: 16, side: 500 },
  large: { searched: [21], multiplied: 21, relaxed: 19, edgeFactor: 20, side: 1581 },
};

const weighted = (scale: number, edgeFactor: number): Graph =>
  Graph.fromEdges(kroneckerEdges(scale, { edgeFactor, weighted: true }));

const PARTS: Readonly<Record<string, (size: Size, baseline: Baseline) => Promise<Row[]>>> = {
  async search({ searched, edgeFactor, side }, baseline) {
    const rows = await searches(`grid ${side}²`, () => grid(side), baseline, false);
    for (const scale of searched)
      rows.push(
        ...(await searches(
          `scale ${scale}`,
          () => kroneckerEdges(scale, { edgeFactor }),
          baseline,
        )),
      );
    return rows;
  },
  operators: ({ multiplied, edgeFactor }, baseline) =>
    operators(`scale ${multiplied}`, weighted(multiplied, edgeFactor), baseline),
  paths: async ({ relaxed, edgeFactor, side }) => [
    ...(await paths(`grid ${side}²`, Graph.fromEdges(grid(side)))),
    ...(await paths(`scale ${relaxed}`, weighted(relaxed, edgeFactor))),
  ],
};

export const suite: Suite = async function* (parameters) {
  const words = [...Object.keys(SIZES), ...Object.keys(PARTS)];
  const unknown = parameters.find((word) => !words.includes(word));
  if (unknown !== undefined)
    throw new InputError(`the graph suite has no "${unknown}". Choose from: ${words.join(', ')}`);
  const chosen = <Item>(all: Readonly<Record<string, Item>>): [string, Item][] => {
    const named = Object.entries(all).filter(([name]) => parameters.includes(name));
    return named.length > 0 ? named : Object.entries(all);
  };
  confineTo(CORES);
  const baseline = await loadBaseline();
  for (const [sizeName, size] of chosen(SIZES))
    for (const [name, part] of chosen(PARTS))
      yield { title: `Graphs, ${sizeName}: ${name}`, rows: await part(size, baseline) };
};
