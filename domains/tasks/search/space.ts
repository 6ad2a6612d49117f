// The grains that a graph may have, and the price of each, which is worked out once.
import { cutOf, type Layout } from '../../../emit/tasks/layout.js';
import type { TaskProgram } from '../../../emit/tasks/program.js';
import type { TaskGraph } from '../graph.js';
import type { Pins } from '../grain.js';
import { type Cluster, PhasePrices, type Price } from './cost.js';
import { type Phase, phasesOf, survey } from './survey.js';

/** The choices that a class has made. */
export interface Choices {
  /** For each range, the elements of a tile. */
  readonly tiles: readonly number[];
  /** For each range, the tiles of a block. Until the blocks are split, each array is one. */
  readonly spans?: readonly number[];
  readonly fusion: readonly number[];
}

/** Enough to tell grains apart, which is all that a price is for. */
const SAMPLES = 64;
/** A tile of at least four times this is a multiple of it, which suits vectors and the BLAS. */
const ALIGNMENT = 8;

export class Space {
  readonly program: TaskProgram;
  readonly phases: readonly Phase[];
  /** For each range, from the largest tile down. */
  readonly ladders: readonly (readonly number[])[];
  /** The coarsest grain that the pins allow. */
  readonly start: Choices;
  private readonly surveys = new Map<string, PhasePrices[]>();
  private readonly prices = new Map<string, Price>();

  constructor(
    readonly graph: TaskGraph,
    readonly extents: readonly number[],
    readonly pins: Pins,
    readonly machine: Cluster,
  ) {
    this.program = graph.program;
    this.phases = phasesOf(graph.program);
    this.ladders = graph.ranges.map(({ tile, leastTile = 1, mostTile = Infinity }, n) => {
      const fixed = pins.tiles[n] ?? tile;
      return fixed ? [Math.min(fixed, extents[n])] : ladderOf(extents[n], leastTile, mostTile);
    });
    const fusion = this.program.fusible.map((_, n) => pins.fusion[n] ?? 0);
    this.start = { tiles: this.ladders.map(([largest]) => largest), fusion };
  }

  layoutOf({ tiles, spans, fusion }: Choices): Layout {
    const { program, extents, pins } = this;
    const blocks = program.arrays.map(({ axes }, array) =>
      axes.map((axis, n) => {
        const all = cutOf(axis, program, { extents, tiles }).tiles;
        const span = axis.kind === 'whole' ? 1 : spans?.[program.ranges.indexOf(axis.range)];
        return Math.min(all, pins.blocks[array]?.[n] ?? span ?? all);
      }),
    );
    return { extents, tiles, blocks, fusion };
  }

  /** The same with a block for each tile. */
  apart(choices: Choices): Choices {
    return { ...choices, spans: choices.tiles.map(() => 1) };
  }

  surveyOf(tiles: readonly number[]): PhasePrices[] {
    const known = this.surveys.get(tiles.join());
    if (known) return known;
    const { program, machine } = this;
    const layout = { extents: this.extents, tiles };
    const setting = { program, layout, typical: this.graph.typical, samples: SAMPLES };
    const found = survey(setting, this.phases).map(
      (sample) => new PhasePrices(program, layout, machine, sample),
    );
    this.surveys.set(tiles.join(), found);
    return found;
  }

  price(phase: number, choices: Choices): Price {
    const layout = this.layoutOf(choices);
    const own = [...this.phases[phase].fusible.keys()].map((loop) => layout.fusion[loop]);
    const key = [phase, layout.tiles, layout.blocks, own].join(';');
    const price = this.prices.get(key) ?? this.surveyOf(layout.tiles)[phase].price(layout);
    this.prices.set(key, price);
    return price;
  }

  /** One figure over all phases. */
  total(choices: Choices, figure: keyof Price = 'seconds'): number {
    return this.phases.reduce((sum, _, phase) => sum + this.price(phase, choices)[figure], 0);
  }
}

/** Tiles that cut the range into 1, 2, 3, 4, 6, 8, 12, ... nearly equal pieces. */
function ladderOf(extent: number, least: number, most: number): number[] {
  const tiles = new Set<number>();
  for (let step = 0, tile = Infinity; tile > 1; step++) {
    const pieces = step === 0 ? 1 : (step % 2 === 1 ? 2 : 3) * 2 ** Math.floor((step - 1) / 2);
    tile = Math.ceil(extent / pieces);
    const aligned = tile < 4 * ALIGNMENT ? tile : Math.ceil(tile / ALIGNMENT) * ALIGNMENT;
    tiles.add(Math.min(Math.max(aligned, least), most, extent));
  }
  return [...tiles];
}
