// The inspection of a run. Each kind of step has an e-graph of its own, and plans are shared between
// runs and keep none. The search is deterministic and small, so it is made again for those that ran.
import { optimize } from '../../src/optimize.js';
import type { Inspection } from '../../src/index.js';
import { formatFrontier, type Situation } from './components.js';
import { graphDomain, nameOf, type Root, specificationOf } from './plan.js';

export interface Ran {
  readonly root: Root;
  readonly situation: Situation;
  /** The name of the implementation, and how many steps it took. */
  readonly variant: string;
  readonly steps: number;
}

/** A tuner's pick is among this many of the cheapest. */
const MOST_VARIANTS = 64;

/** The e-graph whose steps took longest by the estimate comes last. */
export async function inspectRun(kinds: readonly Ran[]): Promise<Inspection> {
  const inspected = [];
  for (const { root, situation, variant, steps } of kinds) {
    const search = (alternatives: number): ReturnType<typeof optimize<Situation>> =>
      optimize(graphDomain, specificationOf(root, situation), {
        alternatives,
        timeLimit: Infinity,
        inspectLater: true,
        extractor: alternatives === 0 ? 'tree' : 'ilp',
      });
    let result = await search(0);
    if (nameOf(result.implementation) !== variant) result = await search(MOST_VARIANTS);
    const { cost: least, alternatives, inspector } = result;
    const { roots, cost } =
      alternatives.find(({ implementation }) => nameOf(implementation) === variant) ?? result;
    const count = steps === 1 ? '1 step' : `${steps} steps`;
    const inspection = inspector?.inspect({
      name: root === 'step' ? `${count} from ${formatFrontier(situation)}` : root,
      // An implementation is a chain, for which every extractor is exact.
      choice: { roots, cost, lowerBound: least, optimal: cost <= least },
    });
    inspected.push({ graphs: inspection?.graphs ?? [], seconds: steps * cost });
  }
  return {
    graphs: inspected.sort((a, b) => a.seconds - b.seconds).flatMap(({ graphs }) => graphs),
  };
}
