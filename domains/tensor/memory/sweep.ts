// Trades time for memory. Memory is no sum over the steps, so no extractor can minimize it. Each
// round searches again with a higher toll on large temporaries, and with loops on offer for the
// addends that had them. The rounds do not depend on the limit, so a peak that one of them reports
// can be asked for.
import { boundaryElements, peakElements } from '../../../emit/distributed/demands.js';
import { product } from '../../../emit/distributed/layout.js';
import { NoImplementationError } from '../../../src/errors.js';
import { Deadline } from '../../../src/extract/deadline.js';
import type { StopReason } from '../../../src/index.js';
import type { Settings } from '../../../src/options.js';
import { claimOf, dropping } from '../../../src/result/claim.js';
import { RULES_SHARE } from '../../../src/result/summary.js';
import { EXACT_FACTORS } from '../algebra/ordering.js';
import { operandsIn, type Sum } from '../equations.js';
import { search, type Found, type Task } from '../search.js';
import { leanest } from './reorder.js';

export interface Point extends Found {
  readonly peak: number;
}

/**
 * `toll` is what a temporary that fills the room of the leanest plan so far pays, as a share of
 * the cost of the first plan. `counts` are the numbers of passes of the loops on offer.
 */
const ROUNDS = [
  { toll: 0.05, counts: [2] },
  { toll: 0.2, counts: [2, 4] },
  { toll: 0.8, counts: [4, 8] },
  { toll: 4, counts: [4, 16] },
  { toll: 50, counts: [8, 64] },
  { toll: 50, counts: [2 ** 9, 2 ** 12] },
  { toll: 50, counts: [2 ** 15, 2 ** 18] },
];
/** More passes are tried only if each block would still have about as many elements. */
const USUAL_PASSES = 64;
/** With a set-up, which keeps tensors resident, only the first rounds are worth their time. */
const ROUNDS_WITH_SET_UP = 3;
/** Addends are cut if they have a temporary that takes this share of the room. */
const HEAVY_SHARE = 0.05;

const MOST_IDLE_HALVINGS = 2;

/** The sums that have a network as an addend. */
const networksIn = (whole: Sum): Sum[] =>
  [...operandsIn(whole)]
    .filter((it) => it.kind === 'sum')
    .filter(({ addends }) => addends.some(({ factors }) => factors.length > EXACT_FACTORS));
const networksOf = ({ algebra, equations }: Task): Sum[] =>
  algebra ? equations.equations.flatMap(({ sum }) => networksIn(sum)) : [];

const LEANER = 'other ways to trade time for memory';

export class Sweep {
  readonly points: Point[] = [];
  /** The limit that ended a round before it had a plan. */
  stopReason: StopReason | undefined;

  constructor(
    private readonly task: Task,
    private readonly settings: Settings,
  ) {}

  /** Goes on until `enough` holds for a plan; then once more without a set-up, if there is one. */
  async run(enough: (point: Point) => boolean): Promise<void> {
    const first = await this.visit(this.task, 1 / 2);
    if (!first || enough(first)) return;
    const hasSetUp = first.program.steps.some(({ once }) => once);
    await this.descend(this.task, first, hasSetUp ? ROUNDS_WITH_SET_UP : ROUNDS.length, enough);
    if (!hasSetUp || (this.left() === 0 && this.points.some(enough))) return;
    const task = { ...this.task, hoists: false };
    const plain = await this.visit(task, 1 / 4);
    if (!plain) return;
    const isBeaten = this.points.some((point) => enough(point) && point.cost <= plain.cost);
    if (!isBeaten) await this.descend(task, plain, ROUNDS.length, enough);
  }

  /** Halves the largest intermediate of the networks while that lowers the peak, and gives the leanest. */
  private async slice(
    task: Task,
    first: Point,
    enough: (point: Point) => boolean,
  ): Promise<[Task, Point]> {
    let best: [Task, Point] = [task, first];
    if (networksOf(task).length === 0) return best;
    let [latest, largest] = [first, Infinity];
    for (let idle = 0; idle < MOST_IDLE_HALVINGS && this.left() > 0; idle++) {
      largest = Math.min(largest, product(task.grid) * Math.max(...latest.appetites.values())) / 2;
      const next = largest >= 1 && (await this.visit({ ...task, largest }, 1 / 6));
      if (!next) break;
      latest = next;
      if (next.peak < best[1].peak) [best, idle] = [[{ ...task, largest }, next], -1];
      if (enough(next)) break;
    }
    return best;
  }

  private async descend(
    whole: Task,
    first: Point,
    rounds: number,
    enough: (point: Point) => boolean,
  ): Promise<void> {
    const [slicing, sliced] = await this.slice(whole, first, enough);
    const fits = sliced !== first && enough(sliced);
    // A cut along an index of the result repeats no work, so it may still beat slices that fit.
    if (fits && networksOf(whole).every(({ indices }) => indices.length === 0)) return;
    const [task, start] = fits ? [whole, first] : [slicing, sliced];
    const origins = new Set<number>();
    const unit = Math.max(...task.grid);
    let [latest, lean] = [start, start];
    for (const { toll: share, counts } of ROUNDS.slice(0, rounds)) {
      const room = lean.peak - boundaryElements(lean.program);
      const isTooFine = counts[0] > USUAL_PASSES && start.peak < counts[0] * USUAL_PASSES;
      if (room === 0 || isTooFine || this.left() === 0) return;
      for (const [origin, size] of latest.appetites)
        if (size >= HEAVY_SHARE * room) origins.add(origin);
      const rate = (share * (first.cost || 1)) / room ** 2;
      const toll = (size: number): number => rate * size ** 2 + (task.toll?.(size) ?? 0);
      const heavy = Math.min(
        HEAVY_SHARE * room * product(task.grid),
        task.blocking?.heavy ?? Infinity,
      );
      const blocking = { sizes: [], lanes: 1, ...task.blocking, heavy, origins, counts, unit };
      const next = await this.visit({ ...task, toll, blocking }, 1 / 6);
      if (!next || enough(next)) return;
      latest = next;
      if (latest.peak < lean.peak) lean = latest;
    }
  }

  /** @param share Of the time that is left. */
  private async visit(task: Task, share: number): Promise<Point | undefined> {
    const { settings } = this;
    const deadline = new Deadline(RULES_SHARE * this.left(), settings.signal, settings.clock);
    const result = await search(task, { ...settings, timeLimit: share * this.left() }, deadline);
    if (typeof result === 'string') return void (this.stopReason = result);
    const [found] = result;
    const program = leanest(found.program, () => this.left() > 0);
    // The plan that ignores memory has the only bound that holds for plans of every kind.
    const base = this.points.at(0) ?? found;
    const lowerBound = Math.min(found.cost, base.lowerBound);
    const claim = found.cost <= base.cost ? claimOf(base) : dropping(found, [LEANER]);
    const point = { ...found, ...claim, program, lowerBound, peak: peakElements(program) };
    this.points.push(point);
    return point;
  }

  private left(): number {
    const { start, timeLimit, clock } = this.settings;
    return Math.max(0, start + timeLimit - clock());
  }
}

/** The plans that no other beats in both cost and peak, cheapest first. */
export function paretoFront(points: readonly Point[]): Point[] {
  let least = Infinity;
  return points
    .toSorted((a, b) => a.cost - b.cost || a.peak - b.peak)
    .filter(({ peak }) => peak < least && (least = peak) >= 0);
}

/** Cheapest first. @throws NoImplementationError with the least peak, if no plan fits. */
export function within(points: readonly Point[], limit: number): Point[] {
  const fitting = points.filter(({ peak }) => peak <= limit);
  if (fitting.length > 0) return fitting.sort((a, b) => a.cost - b.cost);
  const { peak, program, stopReason } = points.reduce((a, b) => (b.peak < a.peak ? b : a));
  throw new NoImplementationError(
    `no plan was found within the memory limit of ${limit} elements on each process. The least ` +
      `peak among the plans found is ${peak}, of which the inputs and outputs take ` +
      `${boundaryElements(program)}. Raise the limit, or use more processes` +
      (stopReason === 'saturated' ? '' : `. The search was also stopped by its ${stopReason}`),
  );
}
