// How the terms of a reduction are joined, and how an extreme is found in lanes.
import { type ArrayView, code, type Place, type Value } from '../../loops/index.js';
import { type Extreme, IDENTITIES } from '../formula.js';

/** No extreme is a sum. */
export const identityOf = (extreme?: Extreme): number => (extreme ? IDENTITIES[extreme] : 0);

export const fold = (place: Place, value: Value, extreme?: Extreme): void =>
  extreme ? place.set(code.math(extreme, place, value)) : place.add(value);

/** Several registers' worth, so that the comparisons do not wait for each other. */
const MOST_LANES = 64;

/** A vector loop can only add to a variable, so each lane keeps its own extreme in an array. */
export class Lanes {
  private readonly count: number;
  private readonly best: ArrayView;
  private lane: Value = code.value(0);

  /** @param length The usual number of passes of the loop. */
  constructor(
    private readonly extreme: Extreme,
    type: ArrayView['type'],
    length: number,
  ) {
    this.count = Math.min(MOST_LANES, 2 ** Math.floor(Math.log2(Math.max(1, length / 2))));
    this.best = code.scratch('best', type, this.count);
    code.vector('lane', this.count, (lane) => this.best.at(lane).set(IDENTITIES[extreme]));
  }

  /** @param length Of the loop, if that is known. */
  loop(start: Value, end: Value, length: number | undefined, pass: (counter: Value) => void): void {
    const { count } = this;
    const chunk = (first: Value, lanes: Value | number): void =>
      code.vector('lane', lanes, (lane) => pass(first.plus((this.lane = lane))));
    const rest =
      length === undefined ? end.minus(start).remainder(count) : code.value(length % count);
    code.for('chunk', { start, end: end.minus(rest), step: count }, (first) => chunk(first, count));
    if (rest.known !== 0) chunk(end.minus(rest), rest);
  }

  /** Within the loop. */
  take(value: Value): void {
    fold(this.best.at(this.lane), value, this.extreme);
  }

  /** After the loop. */
  result(): Value {
    const { best, extreme } = this;
    for (let half = this.count / 2; half >= 1; half /= 2)
      code.vector('lane', half, (lane) => fold(best.at(lane), best.at(lane.plus(half)), extreme));
    return best.at(0);
  }
}
