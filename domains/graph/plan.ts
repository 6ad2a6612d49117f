// Which variant runs a step. The kernel sorts each step into a band by the sizes of its frontier and of
// what still listens, and looks the band up in a table. It comes back for one that is not yet filled in,
// which takes one extraction. So the points of switching are wherever the extractor's choice changes.
import { Recent } from '../../driver/cache.js';
import { memoized } from '../../emit/memoized.js';
import { defineDomain } from '../../src/domain.js';
import { optimize } from '../../src/optimize.js';
import type { Choice, Implementation, Term } from '../../src/index.js';
import { type Claim, claimAt, claimOf, coverageOf } from '../../src/result/claim.js';
import { analysis, chainOf, labels, type Situation, traversals } from './components.js';
import { rules } from './rules.js';

export const graphDomain = defineDomain<Situation>({
  name: 'graph',
  components: traversals.priced(),
  rules,
  labels,
  analysis,
});

export const TRAVERSALS = [
  'push',
  'pull',
  'sweep',
  'push-receive',
  'pull-receive',
  'sweep-receive',
  'claim',
] as const;

/** `claim` is the atomic push. */
export type Traversal = (typeof TRAVERSALS)[number];

/** An entry of the table is `parts * PARTS`, any of two flags, and `1 + traversal`, or else 0. */
export const [CONVERTS, LONG, PARTS] = [8, 16, 32];

/**
 * A `LONG` step runs on another thread. Shorter ones block the event loop, since each thread that calls
 * has its own OpenMP team, and a team that has just finished spins on the cores that the next one needs.
 */
const LONG_SECONDS = 0.025;

/** Edges are banded by their number of bits, and vertices by half of that. */
export const [EDGE_BANDS, SIZE_BANDS] = [32, 16];
/** A list or a bitmap, of some vertices or of all. */
const FORMS = 4;

export const [BLOCKS_PER_CORE, MOST_CORES] = [16, 256];

export interface Variant extends Claim {
  /** The implementation, without its leaf. */
  readonly name: string;
  readonly seconds: number;
  readonly code: number;
}

export type Ranked = Choice<Situation> & Claim;

export type Setting = Pick<
  Situation,
  'machine' | 'traits' | 'vertices' | 'edges' | 'lacksTranspose'
>;

/** The kernel's `band`, taken apart. Each size is the middle of its band. */
export function situationOf(setting: Setting, band: number): Situation {
  const middle = (bits: number): number => (bits === 0 ? 0 : 2 ** (bits - 0.5));
  const digit = (below: number, base: number): number => Math.floor(band / below) % base;
  const form = digit(EDGE_BANDS ** 2 * SIZE_BANDS, FORMS);
  const isEveryone = form >= 2;
  const size = 4 ** (digit(EDGE_BANDS ** 2, SIZE_BANDS) + 0.5);
  return {
    ...setting,
    held: form % 2 === 0 ? 'list' : 'bitmap',
    isEveryone,
    frontier: isEveryone ? setting.vertices : Math.min(size, setting.vertices),
    frontierEdges: Math.min(middle(digit(EDGE_BANDS, EDGE_BANDS)), setting.edges),
    openEdges: Math.min(middle(digit(1, EDGE_BANDS)), setting.edges),
  };
}

export const nameOf = (root: Implementation<Situation>): string =>
  chainOf(root)
    .map(({ component, attribute }) => (attribute ? `${component}[${attribute}]` : component))
    .reverse()
    .join(' ');

function variantOf({ implementation, cost, ...coverage }: Ranked): Variant {
  const chain = chainOf(implementation).filter(({ component }) => component !== 'receive');
  const spread = chain[0].attribute;
  const cores = Math.min(implementation.data.machine.cores, MOST_CORES);
  const parts = spread === 'serial' ? 1 : spread === 'owners' ? cores : cores * BLOCKS_PER_CORE;
  const traversal = spread === 'atomic' ? 'claim' : chain[0].component;
  const flags = (chain.length > 1 ? CONVERTS : 0) + (cost > LONG_SECONDS ? LONG : 0);
  const code = parts * PARTS + flags + 1 + TRAVERSALS.findIndex((it) => it === traversal);
  return { name: nameOf(implementation), seconds: cost, code, ...claimOf(coverage) };
}

export type Root = 'step' | 'triangles' | 'paths';

/** For work on a whole graph. */
export const wholeOf = (setting: Setting, frontierEdges = setting.edges): Situation => ({
  ...setting,
  frontier: setting.vertices,
  frontierEdges,
  openEdges: 0,
  held: 'list',
  isEveryone: true,
});

export const specificationOf = (root: Root, situation: Situation): Term =>
  traversals.terms[root](traversals.terms[root === 'step' ? 'frontier' : 'graph'](situation));

/** The cheapest implementations, cheapest first. */
export async function cheapest(root: Root, situation: Situation, count: number): Promise<Ranked[]> {
  // An implementation is a chain, for which the tree extractor is exact.
  const options = count === 1 ? ({ extractor: 'tree' } as const) : { alternatives: count - 1 };
  const result = await optimize(graphDomain, specificationOf(root, situation), {
    ...options,
    timeLimit: Infinity,
  });
  const coverage = coverageOf(result.stopReason);
  return [result, ...result.alternatives].map((it, rank) => ({
    ...it,
    ...claimAt(coverage, rank),
  }));
}

export class Plan {
  readonly table = new Int32Array(FORMS * SIZE_BANDS * EDGE_BANDS ** 2);
  readonly chosen = new Map<number, Variant>();

  constructor(readonly setting: Setting) {}

  async variants(band: number, count: number): Promise<Variant[]> {
    return (await cheapest('step', situationOf(this.setting, band), count)).map(variantOf);
  }

  async fill(band: number): Promise<void> {
    this.set(band, (await this.variants(band, 1))[0]);
  }

  set(band: number, variant: Variant): void {
    this.chosen.set(band, variant);
    this.table[band] = variant.code;
  }

  /** A copy that differs in one band. */
  with(band: number, variant: Variant): Plan {
    const copy = new Plan(this.setting);
    for (const entry of [...this.chosen, [band, variant] as const]) copy.set(...entry);
    return copy;
  }
}

const plans = new Recent<Plan>(32);
const machineKey = memoized((machine: object) => JSON.stringify(machine));

/** Graphs of nearly equal size share a plan. */
export function planFor({ machine, vertices, edges, ...facts }: Setting): Plan {
  const rounded = (count: number): number => 2 ** (Math.round(2 * Math.log2(count + 1)) / 2);
  const setting = { machine, ...facts, vertices: rounded(vertices), edges: rounded(edges) };
  const key = JSON.stringify([facts, setting.vertices, setting.edges]) + machineKey(machine);
  return plans.get(key) ?? plans.set(key, new Plan(setting));
}
