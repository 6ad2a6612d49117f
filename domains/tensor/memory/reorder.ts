// Looks for the order of a program's steps that holds the least at its peak.
import { messageElements, peakElements } from '../../../emit/distributed/demands.js';
import {
  largestBlock,
  readTensors,
  tensorsOf,
  writtenTensor,
} from '../../../emit/distributed/layout.js';
import { nestOf } from '../../../emit/distributed/passes.js';
import type {
  DistributedProgram,
  DistributedTensor,
  Step,
} from '../../../emit/distributed/program.js';
import { upTo } from '../distribution.js';
import { append } from '../memo.js';
import { withLifetimes } from './lifetimes.js';

/** Steps that stay together: a loop, or one step, with the allocations before it. */
interface Unit {
  readonly steps: readonly Step[];
  /** The positions of the units that must come earlier. */
  readonly needs: ReadonlySet<number>;
  /** The numbers of the temporaries that it shares with other units. */
  readonly buffers: readonly number[];
  /** The most that it holds beside those. */
  readonly own: number;
}

/** The search makes about this many visits to units, so that it takes a fraction of a second. */
const EFFORT = 3e6;

/**
 * A local search. One move takes a unit to another place, together with the units in between that
 * must stay on its side. A high power of the levels stands in for the peak, so that a move counts
 * even if it lowers only one of several summits.
 */
export function leanest(program: DistributedProgram, hasTime: () => boolean): DistributedProgram {
  if (!hasTime()) return program;
  const { units, sizes } = unitsOf(program);
  const last = new Int32Array(sizes.length);
  const isLive = new Uint8Array(sizes.length);
  const scale = peakElements(program) || 1;
  const strain = (order: readonly number[]): number => {
    for (const unit of order) for (const buffer of units[unit].buffers) last[buffer] = unit;
    let [held, total] = [0, 0];
    for (const unit of order) {
      const { buffers, own } = units[unit];
      for (const buffer of buffers) if (!isLive[buffer]++) held += sizes[buffer];
      total += ((held + own) / scale) ** 12;
      for (const buffer of buffers) {
        if (last[buffer] !== unit) isLive[buffer] = 1;
        else [held, isLive[buffer]] = [held - sizes[buffer], 0];
      }
    }
    return total;
  };

  let order = upTo(units.length);
  let least = strain(order);
  let seed = 1;
  const random = (): number => (seed = (seed * 48271) % 2147483647) % units.length;
  const moves = Math.min(EFFORT / units.length, 4 * units.length ** 2);
  for (let count = 0; count < moves && (count % 64 > 0 || hasTime()); count++) {
    const next = moved(units, order, random(), random());
    const value = strain(next);
    if (value <= least) [order, least] = [next, value];
  }
  const steps = order.flatMap((unit) => units[unit].steps);
  const result = withLifetimes(program, steps);
  return peakElements(result) < scale ? result : program;
}

function moved(
  units: readonly Unit[],
  order: readonly number[],
  from: number,
  to: number,
): number[] {
  const isLater = to > from;
  const [start, end] = isLater ? [from, to + 1] : [to, from + 1];
  const passed = isLater ? order.slice(start + 1, end) : order.slice(start, end - 1).reverse();
  const [carried, left] = [[order[from]], [] as number[]];
  for (const unit of passed) {
    const isTied = carried.some((each) =>
      isLater ? units[unit].needs.has(each) : units[each].needs.has(unit),
    );
    (isTied ? carried : left).push(unit);
  }
  const middle = isLater ? [...left, ...carried] : [...left, ...carried].reverse();
  return [...order.slice(0, start), ...middle, ...order.slice(end)];
}

function unitsOf(program: DistributedProgram): { units: Unit[]; sizes: number[] } {
  const { grid, steps } = program;
  const groups: Step[][] = [];
  steps.forEach((step, at) => {
    const previous = at > 0 ? steps[at - 1] : undefined;
    const joins =
      previous?.op === 'allocate' ||
      (step.loop && nestOf(step.loop)[0] === nestOf(previous?.loop)[0]);
    if (joins) groups[groups.length - 1].push(step);
    else groups.push([step]);
  });
  const size = (tensor: DistributedTensor): number => largestBlock(grid, tensor);
  const temporaries = new Set(steps.flatMap(({ frees }) => frees));
  const users = new Map<DistributedTensor, number[]>();
  const used = groups.map((group) => [...new Set(group.flatMap(tensorsOf))]);
  used.forEach((tensors, unit) => tensors.forEach((tensor) => append(users, tensor, unit)));
  const shared = [...temporaries].filter((tensor) => users.get(tensor)?.length !== 1);
  const numbers = new Map(shared.map((tensor, number) => [tensor, number]));
  const writes = groups.map((group) => new Set(group.map(writtenTensor)));
  const setUp = upTo(groups.length).filter((unit) => groups[unit][0].once);

  const units = groups.map((group, unit) => {
    const hazards = used[unit].flatMap((tensor) =>
      (users.get(tensor) ?? []).filter(
        (other) => other < unit && (writes[other].has(tensor) || writes[unit].has(tensor)),
      ),
    );
    const isOwn = (tensor: DistributedTensor): boolean =>
      temporaries.has(tensor) && !numbers.has(tensor);
    const levels = group.map((step) =>
      [...readTensors(step), writtenTensor(step)]
        .filter(isOwn)
        .reduce((sum, tensor) => sum + size(tensor), messageElements(grid, step)),
    );
    return {
      steps: group,
      needs: new Set(group[0].once ? hazards : [...hazards, ...setUp]),
      buffers: used[unit].flatMap((tensor) => numbers.get(tensor) ?? []),
      own: Math.max(...levels),
    };
  });
  return { units, sizes: shared.map(size) };
}
