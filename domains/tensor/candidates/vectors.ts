// Arithmetic on arrays with an entry for each state or assignment.
//
// A search is over in a second, so compiling its hot code costs as much as running it. A function
// with many loops is compiled anew as each of them is first reached, and these are compiled once.

export const infinite = (length: number): Float64Array => new Float64Array(length).fill(Infinity);

/** Adds each term to `total`, but no more than `most`. */
export function add(total: Float64Array, terms: Float64Array, most = Infinity): Float64Array {
  for (let at = 0; at < total.length; at++) total[at] += Math.min(most, terms[at]);
  return total;
}

/** Adds `factor * table[keys[at]]` to each `total[at]`. */
export function addFrom(
  total: Float64Array,
  table: Float64Array,
  keys: Int32Array,
  factor = 1,
): Float64Array {
  for (let at = 0; at < total.length; at++) total[at] += factor * table[keys[at]];
  return total;
}

/** Adds a multiple of each term to `total`. */
export function addTimes(total: Float64Array, factor: number, terms: Float64Array): Float64Array {
  for (let at = 0; at < total.length; at++) total[at] += factor * terms[at];
  return total;
}

/** Lowers each entry to its rival, where that is less, as NaN never is. */
export function lower(entries: Float64Array, rivals: Float64Array): Float64Array {
  for (let at = 0; at < entries.length; at++)
    if (rivals[at] < entries[at]) entries[at] = rivals[at];
  return entries;
}

/** The entry at each position, or -1 for -1. */
export function lookUp(table: Int32Array, positions: Int32Array): Int32Array {
  const entries = positions.slice();
  for (let at = 0; at < entries.length; at++)
    if (entries[at] >= 0) entries[at] = table[entries[at]];
  return entries;
}

/** The first position at which the sum of the two is least. */
export function leastSum(one: Float64Array, other: Float64Array): number {
  let best = 0;
  for (let at = 1; at < one.length; at++)
    if (one[at] + other[at] < one[best] + other[best]) best = at;
  return best;
}

/** For each of `count` keys, the least score that has it and the first position of that, or -1. */
export function leastByKey(
  scores: Float64Array,
  keys: Int32Array,
  count: number,
): { score: Float64Array; position: Int32Array } {
  const least = { score: infinite(count), position: new Int32Array(count).fill(-1) };
  const { score, position } = least;
  for (let at = 0; at < scores.length; at++) {
    if (!(scores[at] < score[keys[at]])) continue;
    score[keys[at]] = scores[at];
    position[keys[at]] = at;
  }
  return least;
}

/** The positions of the `count` least scores that are below `limit`, best first. */
export function leastFew(scores: Float64Array, count: number, limit: number): number[] {
  const best: number[] = [];
  for (let at = 0, bar = limit; at < scores.length; at++) {
    if (!(scores[at] < bar)) continue;
    let place = best.length;
    while (place > 0 && scores[best[place - 1]] > scores[at]) place--;
    best.splice(place, 0, at);
    if (best.length > count) best.pop();
    if (best.length === count) bar = scores[best[count - 1]];
  }
  return best;
}
