// Local search: simulated annealing over the moves of `moves.ts`, in rounds of growing length.
//
// The schedule counts work and not time, so a longer limit continues the same search.

import { crossOver } from './crossover.js';
import type { Deadline } from './deadline.js';
import { hasRivals, hasTimeToSearch } from './descent.js';
import { Moves } from './moves.js';
import type { Network } from './network.js';
import { Random } from './random.js';
import { Selection } from './selection.js';
import { validate } from './validate.js';

/** Steps between two looks at the clock. */
const BATCH = 4000;
/** Steps of the first round for each chosen class, and the factor from one round to the next. */
const FIRST_ROUND = 200;
const GROWTH = 1.2;
/** A round starts at a chosen node's cost times at most `HEAT`, and at least `COOLEST` of that. */
const HEAT = 2;
const COOLEST = 0.15;
/** A round cools by this factor, and spends its last share accepting no loss at all. */
const COOLING = 0.2;
const QUENCH = 0.15;
/** With no time limit, the search ends after this many rounds in a row without a gain. */
const PATIENCE = 16;

/** Returns an extraction that costs no more than the given one. */
export async function improveLocally(
  network: Network,
  choices: Int32Array,
  deadline: Deadline,
): Promise<Int32Array> {
  if (deadline.expired || !hasTimeToSearch(network, deadline)) return choices;
  const start = validate(network, choices);
  if (!hasRivals(network, start.choices)) return start.choices;
  const selection = new Selection(network);
  selection.load(start.choices);
  const { cost } = selection;
  const search = new Annealing(selection);
  const patience = deadline.remaining === Infinity ? PATIENCE : Infinity;
  while (search.idleRounds < patience && (await deadline.proceed())) search.advance();
  // The search sums costs incrementally, so rounding may have feigned a gain.
  selection.load(search.best);
  return selection.cost < cost ? search.best : start.choices;
}

class Annealing {
  readonly best: Int32Array;
  idleRounds = 0;
  private bestCost: number;
  private readonly random = new Random();
  private readonly moves: Moves;
  /** The classes in which the selection may differ from `best`. */
  private readonly changed: number[] = [];
  private readonly isChanged: Uint8Array;
  private roundStart = 0;
  private roundLength: number;
  /** The temperature at the start of the round. The first round only descends. */
  private heat = 0;

  constructor(private readonly selection: Selection) {
    this.best = selection.choices.slice();
    this.isChanged = new Uint8Array(selection.network.classCount);
    this.bestCost = this.selection.cost;
    this.moves = new Moves(this.selection, this.random);
    this.roundLength = BATCH + FIRST_ROUND * this.selection.size;
  }

  advance(): void {
    const { moves, random } = this;
    if (moves.work - this.roundStart >= this.roundLength) this.beginRound();
    const progress = (moves.work - this.roundStart) / this.roundLength / (1 - QUENCH);
    const temperature = progress < 1 ? this.heat * COOLING ** progress : 0;
    for (const end = moves.work + BATCH; moves.work < end;) {
      // Metropolis's rule, drawn before the move so that it can bound the move's search.
      moves.attempt(-temperature * Math.log(1 - random.fraction()));
      this.record();
    }
  }

  private record(): void {
    const { selection, changed, isChanged } = this;
    for (let entry = 0; entry < selection.journalLength; entry += 2) {
      const current = selection.journal[entry];
      if (!isChanged[current]) changed.push(current);
      isChanged[current] = 1;
    }
    selection.journalLength = 0;
    if (selection.cost > this.bestCost) return;
    if (selection.cost < this.bestCost - 1e-9 * Math.abs(this.bestCost)) this.idleRounds = 0;
    this.bestCost = selection.cost;
    for (let current = changed.pop(); current !== undefined; current = changed.pop()) {
      this.best[current] = selection.choices[current];
      isChanged[current] = 0;
    }
  }

  private beginRound(): void {
    const { selection, random } = this;
    const child = crossOver(selection.network, this.best, selection.choices);
    if (child && child.cost < this.bestCost) this.best.set(child.choices);
    selection.load(this.best);
    this.bestCost = selection.cost;
    this.idleRounds++;
    this.roundStart = this.moves.work;
    this.roundLength *= GROWTH;
    this.heat = HEAT * this.drawScale() * COOLEST ** random.fraction();
  }

  /**
   * Costs can span many powers of ten, so each round works at the scale of one chosen node. It is
   * drawn in proportion to a power of its cost, since dear choices matter more than cheap ones.
   */
  private drawScale(): number {
    const { choices, members, size, network } = this.selection;
    const power = this.random.fraction();
    let [scale, weights] = [0, 0];
    for (let index = 0; index < size; index++) {
      const cost = Math.abs(network.costs[choices[members[index]]]);
      if (cost === 0) continue;
      const weight = cost ** power;
      weights += weight;
      if (this.random.fraction() * weights < weight) scale = cost;
    }
    return scale;
  }
}
