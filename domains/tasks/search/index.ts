// From a graph and its sizes to its cheapest grains: e-graph, saturation, extraction.
import { explore, type Explored } from '../../../driver/explore.js';
import type { SearchRequest } from '../../../driver/specializer.js';
import { formatTerm } from '../../../src/syntax/format.js';
import type { Implementation } from '../../../src/index.js';
import { taskLabels } from '../labels.js';
import { choicesIn, choicesOf, grains } from './components.js';
import { rulesFor } from './rules.js';
import type { Choices, Space } from './space.js';

const tilingOf = (node: Implementation<Choices>): Implementation<Choices> =>
  node.component === 'tiled' || node.children.length === 0 ? node : tilingOf(node.children[0]);

const REFINING = ['tile-operations', 'fuse-tasks'];

/** No two have the same tiles, since the tuner would learn little from them. */
export function cheapestGrains(space: Space, request: SearchRequest): Promise<Explored<Choices>[]> {
  const rules = rulesFor(space);
  const { graph, tiled, arrays } = grains.terms;
  const firstWith = new Map<string, string>();
  return explore<Choices, Choices>(
    {
      name: 'tasks',
      components: grains.priced(space),
      analysis: choicesIn(space),
      rules,
      plainRules: rules.filter(({ name }) => !REFINING.includes(name)),
      labels: taskLabels(space),
      root: graph(tiled(space.start.tiles, arrays())),
      reject([implementation]) {
        const [tiling, text] = [tilingOf(implementation), formatTerm(implementation)];
        const key = tiling.data.tiles.join();
        if (!firstWith.has(key)) firstWith.set(key, text);
        return firstWith.get(key) !== text && [tiling];
      },
      decode: (implementation) => choicesOf(space.start, implementation),
      steps: ({ children }, grain) =>
        children.filter((_, phase) => space.price(phase, grain).tasks > 0),
    },
    request,
  );
}
