// From a graph and its sizes to its cheapest grains: e-graph, saturation, extraction.
import type { Deadline } from '../../../src/extract/deadline.js';
import { formatTerm, type Implementation, type OptimizeResult, term } from '../../../src/index.js';
import { optimizeBy } from '../../../src/result/plain.js';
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

const REFINING = ['tile-operations', 'fuse-tasks'];

export async function cheapestGrains(
  space: Space,
  count: number,
  deadline: Deadline,
  inspectLater = false,
): Promise<Found> {
  const rules = rulesFor(space);
  const definition = {
    name: 'tasks',
    components: componentsFor(space),
    analysis: choicesIn(space),
    rules,
    labels: taskLabels(space),
  };
  const plainRules = rules.filter(({ name }) => !REFINING.includes(name));
  const firstWith = new Map<string, string>();
  const root = term('graph', [term('tiled', [term('arrays')], space.start.tiles)]);
  const result = await optimizeBy<Choices>(deadline, definition, plainRules, root, {
    inspectLater,
    alternatives: count - 1,
    reject([implementation]) {
      const [tiling, text] = [tilingOf(implementation), formatTerm(implementation)];
      const key = tiling.data.tiles.join();
      if (!firstWith.has(key)) firstWith.set(key, text);
      return firstWith.get(key) !== text && [tiling];
    },
  });
  const grains = [result, ...result.alternatives].map(({ implementation }) =>
    choicesOf(space.start, implementation),
  );
  return { grains, result };
}
