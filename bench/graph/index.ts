// npm run bench -- graph [small|usual|large] [search|operators|paths|ranks|rank-memory]
import { InputError } from 'eggwright';
import { type EdgeList, generateKronecker, Graph } from 'eggwright/graph';
import { confineTo } from '../machine.js';
import type { Row, Suite } from '../suite.js';
import { type Baseline, loadBaseline } from './baseline.js';
import { operators } from './operators.js';
import { path, paths, reweighted, TAILS } from './paths.js';
import { memoryOfRanks, timesOfRanks } from './ranks.js';
import { searches } from './search.js';
import { grid, OURS } from './sides.js';

const CORES = 2;

interface Size {
  readonly searched: readonly number[];
  readonly multiplied: number;
  readonly relaxed: number;
  readonly edgeFactor: number;
  readonly side: number;
  /** The turns of each side, for shortest paths. */
  readonly rounds: number;
}

/** Three more scales and 20 edges for each vertex make ten times the edges. */
const SIZES: Readonly<Record<string, Size>> = {
  small: { searched: [10], multiplied: 10, relaxed: 8, edgeFactor: 16, side: 16, rounds: 5 },
  usual: { searched: [18, 20], multiplied: 18, relaxed: 16, edgeFactor: 16, side: 500, rounds: 5 },
  large: { searched: [21], multiplied: 21, relaxed: 19, edgeFactor: 20, side: 1581, rounds: 3 },
};

const weighted = (scale: number, edgeFactor: number): Promise<EdgeList> =>
  generateKronecker(scale, { ...OURS, edgeFactor, weighted: true });

const PARTS: Readonly<Record<string, (size: Size, baseline: Baseline) => Promise<Row[]>>> = {
  async search({ searched, edgeFactor, side }, baseline) {
    const rows = await searches(`grid ${side}²`, () => grid(side), baseline, false);
    for (const scale of searched)
      rows.push(
        ...(await searches(
          `scale ${scale}`,
          () => generateKronecker(scale, { ...OURS, edgeFactor }),
          baseline,
        )),
      );
    return rows;
  },
  operators: async ({ multiplied, edgeFactor }, baseline) =>
    operators(
      `scale ${multiplied}`,
      Graph.fromEdges(await weighted(multiplied, edgeFactor)),
      baseline,
    ),
  async paths({ relaxed, edgeFactor, side, rounds }) {
    const rows = [
      ...(await paths(`path of ${side}²`, path(side ** 2), rounds)),
      ...(await paths(`path of ${side}² with shortcuts`, path(side ** 2, true), rounds)),
    ];
    for (const [name, make] of [
      [`grid ${side}²`, () => grid(side)],
      [`scale ${relaxed}`, () => weighted(relaxed, edgeFactor)],
    ] as const) {
      const edges = await make();
      rows.push(...(await paths(name, edges, rounds)));
      for (const [tail, weightOf] of Object.entries(TAILS))
        rows.push(...(await paths(`${name}, ${tail}`, reweighted(edges, weightOf), rounds)));
    }
    return rows;
  },
  ranks: ({ multiplied }) => timesOfRanks(multiplied),
  'rank-memory': ({ searched }) => memoryOfRanks(Math.max(...searched)),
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
