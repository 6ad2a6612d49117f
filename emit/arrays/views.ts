// Arrays as other libraries hand them out: a view of `data` with strides and an offset, in elements.
import { InputError } from '../../src/errors.js';

interface Elements extends ArrayLike<number> {
  [index: number]: number;
  subarray(start: number, end: number): Elements;
}

/** `ndarray` has `stride`, stdlib and numpy-ts have `strides`, and the last keeps its offset apart. */
interface View {
  readonly shape?: unknown;
  readonly data?: unknown;
  readonly stride?: unknown;
  readonly strides?: unknown;
  readonly offset?: unknown;
  readonly storage?: { readonly offset?: unknown };
  readonly dtype?: unknown;
}

const areWhole = (list: unknown): list is number[] =>
  Array.isArray(list) && list.every(Number.isSafeInteger);

/**
 * The array as `{ shape, data }` in C order. That is a copy only if its elements lie in another
 * order. Whatever is no view comes back as it is, for the caller's own checks.
 * @param name What errors call it.
 * @param isWritten Whether a copy would not do.
 */
export function inCOrder<Given>(given: Given, name: string, isWritten = false): Given {
  const view = given as View | null | undefined;
  const strides = view?.stride ?? view?.strides;
  const start = view?.offset ?? view?.storage?.offset;
  if (!view || (strides === undefined && !start)) return given;
  const { shape, data: held, dtype } = view;
  if (!areWhole(shape) || shape.some((side) => side < 0) || !ArrayBuffer.isView(held)) return given;
  const refuse = (cause: string): InputError =>
    new InputError(`${name} is a view ${cause}. Give a plain copy, as { shape, data } in C order`);
  if (String(dtype).startsWith('complex')) throw refuse('of complex numbers');

  const data = held as unknown as Elements;
  const usual = shape.map((_, mode) => countElements(shape.slice(mode + 1)));
  const [steps, offset] = [strides ?? usual, start ?? 0];
  // stdlib gives a scalar one stride.
  if (
    !areWhole(steps) ||
    (steps.length !== shape.length && shape.length > 0) ||
    !areWhole([offset])
  )
    throw refuse('whose strides or offset are not whole numbers, one stride for each mode');
  const [first, count] = [offset as number, countElements(shape)];
  if (count === 0) return { shape, data: data.subarray(0, 0) } as Given;
  const reach = (side: (a: number, b: number) => number): number =>
    shape.reduce((sum, extent, mode) => sum + side(0, (extent - 1) * steps[mode]), first);
  const [lowest, highest] = [reach(Math.min), reach(Math.max)];
  if (lowest < 0 || highest >= data.length)
    throw refuse(
      `with the strides [${steps.join(', ')}], which as counts of elements leave its data`,
    );
  if (start === undefined && highest + 1 < data.length)
    throw refuse('of a part of its data, with no "offset" to say which');

  if (shape.every((extent, mode) => extent === 1 || steps[mode] === usual[mode]))
    return {
      shape,
      data: count === data.length ? data : data.subarray(first, first + count),
    } as Given;
  if (isWritten) throw refuse(`with the strides [${steps.join(', ')}], and cannot be written to`);
  const copy = new (data.constructor as new (length: number) => Elements)(count);
  const [width, step] = [shape[shape.length - 1], steps[shape.length - 1]];
  forEachRow(shape, steps, (to, from) => {
    for (let column = 0; column < width; column++)
      copy[to + column] = data[first + from + column * step];
  });
  return { shape, data: copy } as Given;
}

/** Tells where each row starts in C order, and where it does by these steps. */
export function forEachRow(
  shape: readonly number[],
  steps: readonly number[],
  visit: (to: number, from: number) => void,
): void {
  const [last, count] = [shape.length - 1, countElements(shape)];
  const counters = shape.map(() => 0);
  for (let to = 0, from = 0; to < count; to += shape[last]) {
    visit(to, from);
    for (let mode = last - 1; mode >= 0; mode--) {
      from += steps[mode];
      if (++counters[mode] < shape[mode]) break;
      from -= steps[mode] * shape[mode];
      counters[mode] = 0;
    }
  }
}

export function countElements(shape: readonly number[]): number {
  return shape.includes(0) ? 0 : shape.reduce((count, extent) => count * extent, 1);
}
