// DxTer's model without its flaws, in seconds, from the constants of a machine profile.
import { match } from 'ts-pattern';
import { sizeOf } from '../../../emit/distributed/layout.js';
import { LONG_RUN, suitsBlas } from '../../../emit/distributed/matrix-product.js';
import { type MachineProfile, TIME_NAMES, type Times } from '../../../emit/profile/profile.js';
import {
  crossingSeconds,
  loopSeconds,
  productSeconds,
  roundsSeconds,
  runsSeconds,
} from '../../../emit/profile/work.js';
import type { CostModel, Cut, Products, Tariff, Transfer } from '../cost.js';
import { type Arithmetic, operationCount } from '../values.js';

/** Storage is pooled, so a temporary costs only this share of moving it: enough to break ties. */
const ALLOCATION_SHARE = 0.01;
/** Cyclic pieces share cache lines, so cutting a block into them, or joining them, takes this many copies. */
const INTERLEAVING = 2;
/** A multiplication and an addition take this many operations if an operand is not contiguous. */
const GATHERING = 12;
/** Threads leave a step alone that takes less than this many forks, since its data would change cores. */
const SHORTEST_SHARED = 16;
/** The loop nests of one process tile for the second-level cache, which leaves this of `stride`. */
const WIDE_TILES_SHARE = 0.5;

/** A tensor of up to `near` elements is in a cache, where it costs `share` of memory. One of `far` is not. */
const CACHE = { near: 2 ** 17, far: 2 ** 20, share: 0.2 };

/** The elements of memory whose traffic costs as much as that of a tensor of this size. */
function cached(size: number): number {
  const { near, far, share } = CACHE;
  if (size <= near) return share * size;
  return size >= far
    ? size
    : size * (share + ((1 - share) * Math.log2(size / near)) / Math.log2(far / near));
}

type Sides = Pick<Products, 'm' | 'n' | 'k' | 'calls'>;
type KernelCost = (extents: readonly number[]) => number;

let latest: { key: string; model: CostModel } | undefined;

/**
 * One process runs its steps on all the profile's cores; several have one core each.
 * Equal arguments in a row give the same object, since tables are cached by their model.
 */
export function machineModel(profile: MachineProfile, processes: number): CostModel {
  const threads = processes === 1 ? profile.cores : 1;
  const key = String([threads, processes === 1, ...TIME_NAMES.map((name) => profile[name])]);
  if (latest?.key !== key)
    latest = { key, model: createModel({ ...profile }, threads, processes === 1) };
  return latest.model;
}

/**
 * @param isAlone Whether there is one process.
 * @param isLaned Whether each thread runs whole steps, beside those of the others.
 */
function createModel(times: Times, threads: number, isAlone: boolean, isLaned = false): CostModel {
  const worstCrossing = times.stride * (isAlone ? WIDE_TILES_SHARE : 1);
  // Ranks share a node's cache in ways that are not known here.
  const moved = isAlone ? cached : (size: number): number => size;
  /** A step that is too short to repay its threads runs on one. */
  function step(alone: number, shared = alone / threads): number {
    if (isLaned) return (times.call + alone) / threads;
    const least = Math.min(alone, SHORTEST_SHARED * times.fork);
    return times.call + Math.min(alone, Math.max(least, times.fork + shared));
  }

  const inLoops = (traffic: number, operations: number): number =>
    step(traffic + loopSeconds(times, 0, 0, operations));

  function products(
    { m, n, k, calls }: Sides,
    traffic: number,
    form: Partial<Products> = {},
  ): number {
    if (isAlone && !suitsBlas([m, n, k]))
      return inLoops(traffic, calls * m * n * k * (form.gathers ? GATHERING : 2));
    // A BLAS has no shortcut for this form, so threads take turns at its buffers.
    const isDots = isAlone && form.transposeA && !form.transposeB;
    const work = calls * (productSeconds(times, m, n, k) + (isDots ? times.fork : 0));
    // A product with a vector packs nothing: it streams through the matrix as that arrives.
    if (m === 1 || n === 1) return step(Math.max(traffic, work));
    const alone = traffic + work;
    if (threads === 1 || calls >= threads) return step(alone);
    // Threads cut one side between them, and each packs anew the matrix that lacks it.
    const each = Math.min(
      productSeconds(times, m / threads, n, k),
      productSeconds(times, m, n / threads, k),
      productSeconds(times, m, n, k / threads),
    );
    return step(alone, traffic / threads + calls * each);
  }

  const traffic = (a: number, b: number, c: number): number =>
    loopSeconds(times, moved(a) + moved(b), moved(c), 0);

  const contraction = ({ operands: [left, right], order, extents }: Arithmetic): KernelCost => {
    // The side of the product that each index belongs to: 0 for m, 1 for n, 2 for k, 3 for calls.
    const sideOf = extents.map((_, index) => {
      if (index >= order) return 2;
      return !right.indices.includes(index) ? 0 : left.indices.includes(index) ? 3 : 1;
    });
    const sides = new Float64Array(4);
    return (local) => {
      sides.fill(1);
      for (let index = 0; index < local.length; index++) sides[sideOf[index]] *= local[index];
      const [m, n, k, calls] = [sides[0], sides[1], sides[2], sides[3]];
      const moving = traffic(calls * m * k, calls * k * n, calls * m * n);
      const whole = products({ m, n, k, calls }, moving);
      // It bounds all forms, and the pieces of a small product may be too small for the BLAS.
      return isAlone ? Math.min(whole, inLoops(moving, 2 * calls * m * n * k)) : whole;
    };
  };

  const elementwise = (kernel: Arithmetic, inPlace: boolean): KernelCost => {
    const operations = operationCount(kernel, inPlace);
    const operands = kernel.operands.map(({ indices }) => [...new Set(indices)]);
    return (local) => {
      let [read, written, points] = [0, 1, 1];
      for (const indices of operands) read += moved(sizeOf(local, indices));
      for (let index = 0; index < local.length; index++) {
        points *= local[index];
        if (index < kernel.order) written = points;
      }
      return step(loopSeconds(times, read, moved(written), operations * points));
    };
  };

  /** A block that is one run, or a slice of long ones, is used where it lies, so only its way to the cache is paid here. */
  const cutting = ({ inserts, accumulates, size, whole, run }: Cut): number => {
    const far = (size * moved(whole)) / whole;
    if (isAlone && !accumulates && (run === size || (!inserts && run >= LONG_RUN)))
      return (
        loopSeconds(times, inserts ? 0 : far - moved(size), inserts ? far - moved(size) : 0, 0) /
        threads
      );
    const copy = inserts
      ? loopSeconds(times, moved(size), far, size)
      : loopSeconds(times, far, moved(size), size);
    return step(copy + size * Math.min(runsSeconds(times, run), 2 * times.stride));
  };

  return {
    transfer: (op, processes) => tariff(times, threads, op, processes),
    kernel: (kernel, inPlace) =>
      kernel.kind === 'contract' ? contraction(kernel) : elementwise(kernel, inPlace),
    products: (form) => products(form, traffic(...form.sizes), form),
    reordering: (extents, stored, read) =>
      reordering(times, worstCrossing, extents, stored, read) / threads,
    cutting,
    moved,
    ...(threads > 1 && !isLaned && { inLanes: createModel(times, threads, isAlone, true) }),
    allocation: (ALLOCATION_SHARE * times.memory) / threads,
  };
}

/** Follows eggwright_mpi.hpp: the source is packed, pieces are sent, and the target is unpacked. */
function tariff(times: Times, threads: number, op: Transfer, p: number): Tariff {
  const copy = loopSeconds(times, 1, 1, 1) / threads;
  const dealt = INTERLEAVING * copy;
  const rounds = times.call + roundsSeconds(times, p);
  const others = (p - 1) / p;
  const [fixed, perSource, perElement] = match(op)
    .with('transpose', 'localRedistribute', () => [times.call, 0, copy])
    .with('permutation', () => [times.call + times.latency, times.send / 2, times.send / 2 + copy])
    .with('allGather', () => [rounds, copy + times.send * (p - 1), dealt])
    .with('allToAll', () => {
      const side = dealt + (times.send * others) / 2;
      return [rounds, side, side];
    })
    .with('reduceScatter', () => [rounds, dealt + (times.send + times.reduce) * others, copy])
    .with('allReduce', () => [2 * rounds, copy + (2 * times.send + times.reduce) * others, copy])
    .exhaustive();
  return { fixed, perSource, perElement };
}

function reordering(
  times: Times,
  worstCrossing: number,
  extents: readonly number[],
  stored: readonly number[],
  read: readonly number[],
): number {
  let [run, from, to] = [1, 0, 0];
  for (; ; from++, to++) {
    while (from < stored.length && extents[stored[from]] === 1) from++;
    while (to < read.length && extents[read[to]] === 1) to++;
    if (from === stored.length || to === read.length) return 0;
    if (stored[from] !== read[to]) break;
    run *= extents[stored[from]];
  }
  const size = sizeOf(extents, stored);
  if (run > 1) return size * runsSeconds(times, run);
  const [inStored, inRead] = [
    strideOf(extents, stored, read[to]),
    strideOf(extents, read, stored[from]),
  ];
  const gathering = GATHERING * times.operation;
  return (
    size * Math.min(worstCrossing, Math.max(gathering, crossingSeconds(times, inStored, inRead)))
  );
}

function strideOf(extents: readonly number[], order: readonly number[], mode: number): number {
  let stride = 1;
  for (let at = 0; at < order.length && order[at] !== mode; at++) stride *= extents[order[at]];
  return stride;
}
