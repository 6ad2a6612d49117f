// From a graph and its sizes to its cheapest grains: e-graph, saturation, extraction.
import {
  defineDomain,
  type EGraphOptions,
  formatTerm,
  type Implementation,
  type Limits,
  optimize,
  type OptimizeResult,
  term,
} from '../../../src/index.js';
import { taskLabels } from '../labels.js';
import { choicesAfter, choicesIn, componentsFor } from './components.js';
import { rulesFor } from './rules.js';
import type { Choices, Space } from './space.js';

export interface Found {
  /** The cheapest first. No two have the same tiles, since the tuner would learn little from them. */
  readonly grains: readonly Choices[];
  readonly result: OptimizeResult<Choices>;
}

/** Those of all nodes together. A grain's steps commute, and those of two phases never clash. */
const choicesOf = (start: Choices, { component, attribute, children }: Implementation): Choices =>
  choicesAfter(children.reduce(choicesOf, start), component, attribute);

const tilingOf = (node: Implementation<Choices>): Implementation<Choices> =>
  node.component === 'tiled' || node.children.length === 0 ? node : tilingOf(node.children[0]);

export async function cheapestGrains(
  space: Space,
  count: number,
  limits: Limits & EGraphOptions,
): Promise<Found> {
  const domain = defineDomain<Choices>({
    name: 'tasks',
    components: componentsFor(space),
    analysis: choicesIn(space),
    rules: rulesFor(space),
    labels: taskLabels(space),
  });
  const firstWith = new Map<string, string>();
  const root = term('graph', [term('tiled', [term('arrays')], space.start.tiles)]);
  const result = await optimize(domain, root, {
    // The e-graph is small. A limit would only make the choice depend on how long the surveys take.
    timeLimit: Infinity,
    ...limits,
    alternatives: count - 1,
    reject([implementation]) {
      const [tiling, text] = [tilingOf(implementation), formatTerm(implementation)];
      const key = tiling.data.tiles.join();
      if (!firstWith.has(key)) firstWith.set(key, text);
      return firstWith.get(key) !== text && [tiling];
    },
  }).finally(() => limits.signal?.throwIfAborted());
  const grains = [result, ...result.alternatives].map(({ implementation }) =>
    choicesOf(space.start, implementation),
  );
  return { grains, result };
}
