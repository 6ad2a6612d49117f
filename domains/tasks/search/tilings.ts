// The tilings that are worth a look, by a beam search down the ladders of all ranges. The tilings of
// one depth lie equally far down. The search has its own order, and goes only as far as a question needs.
import type { Price } from './cost.js';
import type { Space } from './space.js';

type Tiles = readonly number[];

/** A tiling that costs this many times the best down to its depth is not refined, split coarsely or fused. */
const REACH = 1.15;
/** So many tilings of each depth are refined further. */
const BEAM = 3;
/** So many steps down may bring no gain. */
const PATIENCE = 3;
/** A gain, an idle time or an overhead below this share of the price is not worth more candidates. */
export const NOTABLE = 0.02;
const BUSY = ['work', 'overhead', 'movement'] as const;

export class Tilings {
  private readonly refined = new Map<string, boolean>();
  /** For each depth, the least price down to it. */
  private readonly bests: number[] = [];
  private readonly search = this.descend();

  constructor(private readonly space: Space) {}

  /** With a block for each tile. */
  priceOf(tiles: Tiles, figure?: keyof Price): number {
    const { space } = this;
    return space.total(space.apart({ ...space.start, tiles }), figure);
  }

  /** One step down the ladder of each range. */
  finer(tiles: Tiles): Tiles[] {
    return this.space.ladders.flatMap((ladder, range) => {
      const next = ladder[ladder.indexOf(tiles[range]) + 1];
      return next ? [tiles.with(range, next)] : [];
    });
  }

  isWorthRefining(tiles: Tiles): boolean {
    while (!this.refined.has(tiles.join()) && !this.search.next().done);
    return this.refined.get(tiles.join()) ?? false;
  }

  isInReach(tiles: Tiles): boolean {
    const { ladders } = this.space;
    const depth = tiles.reduce((sum, tile, range) => sum + ladders[range].indexOf(tile), 0);
    while (this.bests.length <= depth && !this.search.next().done);
    return this.priceOf(tiles) <= REACH * this.bests[depth];
  }

  /** Otherwise it would seem the cheaper for what is missing. */
  private isPricedWhole(tiles: Tiles): boolean {
    return this.space.surveyOf(tiles).every(({ sample }) => !sample.isCut);
  }

  private *descend(): Generator<void> {
    const { start, machine } = this.space;
    let level = [start.tiles];
    let best = this.priceOf(start.tiles);
    let lastGain = { price: best, depth: 0 };
    for (let depth = 0; level.length > 0; depth++) {
      this.bests.push(best);
      yield;
      const leaders = level.toSorted((a, b) => this.priceOf(a) - this.priceOf(b)).slice(0, BEAM);
      const next = new Map<string, Tiles>();
      for (const tiles of level) {
        const isGaining = this.priceOf(tiles) <= REACH * best && depth - lastGain.depth < PATIENCE;
        // What it would cost if no worker were ever idle, which finer tiles may bring about.
        const work = BUSY.reduce((sum, part) => sum + this.priceOf(tiles, part), 0);
        const mayGain = work / (machine.cores * machine.processes) < (1 - NOTABLE) * best;
        const isRefined =
          leaders.includes(tiles) &&
          (isGaining || mayGain) &&
          this.finer(tiles).every((finer) => this.isPricedWhole(finer));
        for (const finer of isRefined ? this.finer(tiles) : []) {
          next.set(finer.join(), finer);
          best = Math.min(best, this.priceOf(finer));
        }
        if (best < (1 - NOTABLE) * lastGain.price) lastGain = { price: best, depth: depth + 1 };
        this.refined.set(tiles.join(), isRefined);
        yield;
      }
      level = [...next.values()];
    }
  }
}
