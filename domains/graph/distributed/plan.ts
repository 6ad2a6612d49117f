// Which grid a run takes, and which variant each of its steps. As on one process, steps are sorted into
// bands by their sizes, and the first step of a band takes one extraction.
import { Recent } from '../../../driver/cache.js';
import type { BandRecord, StepSizes, StepVariant } from '../../../emit/graphs/parts.js';
import { defineDomain } from '../../../src/domain.js';
import type { Inspection, Term } from '../../../src/index.js';
import { optimize } from '../../../src/optimize.js';
import { type Claim, claimOf, coverageOf } from '../../../src/result/claim.js';
import { analysis, chainOf, exchanges, formatSizes, labels } from './components.js';
import { rules } from './rules.js';
import {
  arrivalsOf,
  expandBytes,
  foldBytes,
  mirrorBytes,
  mirroredBytes,
  type PacketForm,
  type Setting,
  type Side,
  type Situation,
} from './traffic.js';

const domain = defineDomain<Situation>({
  name: 'distributed-graph',
  components: exchanges.priced(),
  rules,
  labels,
  analysis,
});

const { terms } = exchanges;
/** No two parents share a node that costs anything, so the tree extractor is exact. */
const SEARCH = { extractor: 'tree', timeLimit: Infinity } as const;

type Packets = Partial<Record<'expand' | 'mirror' | 'fold', readonly [Side, PacketForm]>>;

export interface Variant extends StepVariant, Claim {
  readonly name: string;
  readonly situation: Situation;
  readonly packets: Packets;
}

async function cheapestStep(situation: Situation): Promise<Variant> {
  const result = await optimize(domain, terms.step(terms.frontier(situation)), SEARCH);
  const chain = chainOf(result.implementation);
  const packets: Packets = Object.fromEntries(
    chain.flatMap(({ component, attribute: side }) => {
      const [what, form] = component.split('-');
      return form ? [[what, [side, form]]] : [];
    }),
  );
  return {
    name: chain
      .map(({ component, attribute }) => (attribute ? `${component}[${attribute}]` : component))
      .join(' '),
    situation,
    packets,
    pulls: chain.some(({ component }) => component === 'pull'),
    expandsDense: packets.expand?.[1] === 'dense',
    mirrorsDense: packets.mirror?.[1] === 'dense',
    foldsDense: packets.fold?.[1] === 'dense',
    ...claimOf(coverageOf(result.stopReason)),
  };
}

/** Graphs of nearly equal size share their choices. */
function rounded(setting: Setting): Setting {
  const [vertices, edges, highestDegree] = [
    setting.vertices,
    setting.edges,
    setting.highestDegree,
  ].map((count) => 2 ** (Math.round(2 * Math.log2(count + 1)) / 2));
  return { ...setting, vertices, edges, highestDegree };
}

export class Plan {
  readonly chosen = new Map<number, Variant>();

  constructor(private readonly setting: Setting) {}

  async choose(band: number, sizes: StepSizes): Promise<Variant> {
    const { vertices, edges } = this.setting;
    const variant = await cheapestStep({
      ...this.setting,
      frontier: Math.min(sizes.frontier, vertices),
      frontierEdges: Math.min(sizes.frontierEdges, edges),
      openEdges: Math.min(sizes.openEdges, edges),
      stale: {
        column: Math.min(sizes.stale.column, vertices),
        row: Math.min(sizes.stale.row, vertices),
      },
      repeats: 1,
    });
    this.chosen.set(band, variant);
    return variant;
  }
}

const plans = new Recent<Plan>(32);

export function planFor(exact: Setting): Plan {
  const setting = rounded(exact);
  const key = JSON.stringify(setting);
  return plans.get(key) ?? plans.set(key, new Plan(setting));
}

/** What is known of a run before it starts. */
export interface Outlook {
  /** The vertices that send first, unless all do. */
  readonly active?: number;
  readonly stepLimit: number;
}

/** A run from all vertices is taken to have so many steps, and one from a few is taken for a search. */
const USUAL_STEPS = 10;

function runOf(setting: Setting, { active, stepLimit }: Outlook): Term {
  const { vertices, edges, shape } = setting;
  const frontier = (count: number, share: number, repeats: number): Term => {
    const [column, row] = (['column', 'row'] as const).map((side) =>
      mirroredBytes(setting, side) === 0 ? 0 : stepLimit === 1 ? vertices : count,
    );
    const openEdges = edges * (shape.traits.settles ? 1 - share : 1);
    const sizes = { frontier: count, frontierEdges: share * edges, openEdges };
    return terms.frontier({ ...setting, ...sizes, stale: { column, row }, repeats });
  };
  const steps = Math.min(stepLimit, USUAL_STEPS);
  if (active === undefined) return terms.run(frontier(vertices, 1, steps));
  const first = Math.min(vertices, 2 ** Math.ceil(Math.log2(active)));
  const small = frontier(first, first / vertices, steps);
  return steps < USUAL_STEPS
    ? terms.run(small)
    : terms.run(small, frontier(vertices / 4, 1 / 2, 2));
}

const grids = new Recent<number>(256);

/** The columns of the cheapest grid. Those of the setting are where the edges lie, or 0 if nowhere yet. */
export async function cheapestGrid(exact: Setting, outlook: Outlook): Promise<number> {
  const run = runOf(rounded(exact), outlook);
  const key = JSON.stringify(run);
  const known = grids.get(key);
  if (known) return known;
  const { implementation } = await optimize(domain, run, SEARCH);
  return grids.set(key, implementation.children[0].data.columns);
}

/** The bytes of the steps of one band, by the model that has priced them, from their true sizes. */
export function predictedBytes(setting: Setting, variant: Variant, record: BandRecord): number {
  const it = { ...setting, ...record, repeats: 1 };
  const { expand, mirror, fold } = variant.packets;
  const arrivals = arrivalsOf(it, variant.pulls ? 'pull' : 'push', record);
  const bytes =
    (expand ? expandBytes(it, ...expand) : 0) +
    (mirror ? mirrorBytes(it, ...mirror) : 0) +
    (fold ? foldBytes(it, ...fold, arrivals) : 0);
  return record.steps * bytes;
}

/** Plans keep no e-graphs, so each search is made again: for the grid, and for each band that ran. */
export async function inspectPlan(
  grid: readonly [Setting, Outlook] | undefined,
  ran: readonly (readonly [Variant, steps: number])[],
): Promise<Inspection> {
  const searches = ran.map(([{ situation }, steps]): [string, Term] => [
    `${steps === 1 ? '1 step' : `${steps} steps`} from ${formatSizes(situation)}`,
    terms.step(terms.frontier(situation)),
  ]);
  if (grid) searches.unshift(['the grid', runOf(rounded(grid[0]), grid[1])]);
  const graphs = [];
  for (const [name, term] of searches) {
    const { roots, cost, inspector } = await optimize(domain, term, {
      ...SEARCH,
      inspectLater: true,
    });
    const choice = { roots, cost, lowerBound: cost, optimal: true };
    graphs.push(...(inspector?.inspect({ name, choice }).graphs ?? []));
  }
  return { graphs };
}
