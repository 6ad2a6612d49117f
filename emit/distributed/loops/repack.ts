// Packing and unpacking as a loop nest over the modes of the whole tensor, in the target's order.
import { code, type Place, type Value } from '../../loops/index.js';
import { imagesOf, type PackedMode, packedModes } from '../packing.js';
import type { Scope } from './kernels.js';
import { strideFactors } from './sizes.js';
import type { Buffer, Repack } from './tasks.js';

/** Fewer elements than this take less time than waking the threads. */
const PARALLEL_ELEMENTS = 2 ** 15;
const PARALLEL_LOOPS = 2;

/** What happens at one point of the whole tensor. */
interface Repacking {
  /** The orders of the point's indices at which the source is read. */
  readonly images: readonly (readonly number[])[];
  load(indices: readonly Value[]): Value;
  combine(loaded: readonly Value[], counters: readonly Value[]): Value;
  store(counters: readonly Value[], value: Value): void;
}

export function repacking(task: Repack, { arrayOf, sizes }: Scope): Repacking {
  const { shape, from, to, source, target, accumulate } = task;
  const [read, written] = [packedModes(shape, from), packedModes(shape, to)];
  const real = (value: number): Value => code.value(value, arrayOf(target.buffer).type);
  const images = imagesOf(shape, to);

  /** @param isSorted Whether no pair's first index is below its second. */
  const element = (
    of: Buffer,
    packed: PackedMode[],
    indices: readonly Value[],
    isSorted: boolean,
  ): Place =>
    packed
      .reduce((at, { modes, sign }, mode) => {
        const [x, y] = modes.map((it) => indices[it]);
        const stride = sizes.product(strideFactors(of, mode));
        if (!sign) return at.from(x.times(stride));
        const [row, column] = isSorted ? [x, y] : [x.max(y), x.min(y)];
        const before = row.times(sign > 0 ? row.plus(1) : row.minus(1)).over(2);
        return at.from(before.plus(column).times(stride));
      }, arrayOf(of))
      .at(0);

  function load(indices: readonly Value[]): Value {
    const signed = from.filter(({ sign }) => sign < 0).map((it) => it.modes.map((m) => indices[m]));
    const value = signed.reduce<Value>(
      (product, [x, y]) => product.times(code.select(x.lt(y), real(-1), 1)),
      element(source.buffer, read, indices, false),
    );
    const isStored = signed.map(([x, y]) => x.ne(y));
    return code.select(isStored, value, 0);
  }

  function combine(loaded: readonly Value[], counters: readonly Value[]): Value {
    const sum = loaded.reduce((total, term, n) =>
      total.operate(images[n].sign > 0 ? '+' : '-', term),
    );
    return to.reduce(
      (product, { modes: [x, y], halves }) =>
        halves ? product.times(code.select(counters[x].eq(counters[y]), real(0.5), 1)) : product,
      sum,
    );
  }

  return {
    images: images.map(({ modes }) => modes),
    load,
    combine,
    store: (counters, value) =>
      element(target.buffer, written, counters, true)[accumulate ? 'add' : 'set'](value),
  };
}

export function repackLoops(task: Repack, scope: Scope): void {
  const { shape, to, target, accumulate } = task;
  const { arrayOf, sizes, spare } = scope;
  const { images, load, combine, store } = repacking(task, scope);
  const written = packedModes(shape, to);
  const extents = shape.map((extent) => sizes.product([extent]));
  const counters: Value[] = [];

  function body(): void {
    const loaded = images.map((modes) => load(modes.map((mode) => counters[mode])));
    store(counters, combine(loaded, counters));
  }

  const { strides, length } = target.buffer;
  const order = [...written.keys()]
    .sort((a, b) => strides[b] - strides[a])
    .flatMap((mode) => written[mode].modes);
  const shared =
    spare.isAlone || length < PARALLEL_ELEMENTS ? 0 : Math.min(PARALLEL_LOOPS, order.length - 1);
  function loops(depth: number): void {
    if (depth === order.length) return body();
    const mode = order[depth];
    const pair = to.find(({ modes }) => modes[1] === mode);
    const end = pair && counters[pair.modes[0]].plus(pair.sign > 0 ? 1 : 0);
    const name = 'ijklmnpqrs'[mode] ?? 'i';
    const pass = (counter: Value): void => {
      counters[mode] = counter;
      // Parallel loops within one another must be rectangular.
      if (end && depth < shared) code.if(counter.lt(end), () => loops(depth + 1));
      else loops(depth + 1);
    };
    if (depth < shared)
      code.parallel(
        name,
        { end: extents[mode], ...(to.length > 0 && { balance: 'dynamic' }) },
        pass,
      );
    else (depth === order.length - 1 ? code.vector : code.for)(name, end ?? extents[mode], pass);
  }
  loops(0);

  // Where a variable extent turns out to be 1, one zero stands for the empty antisymmetric triangle.
  for (const { modes, sign } of accumulate ? [] : to) {
    const side = extents[modes[0]];
    code.if([sign < 0 && side.known === undefined, side.eq(1)], () =>
      code.vector('i', sizes.product(target.buffer.shape), (i) =>
        arrayOf(target.buffer).at(i).set(0),
      ),
    );
  }
}
