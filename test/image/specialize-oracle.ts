// The plain function is the oracle: both forms run on equal arguments, which must end equal.
import { Grid, specialize, type SpecializeOptions } from 'eggwright/image';
import { expect } from 'vitest';
import { randomNumbers } from './random.js';

type ArrayType =
  | Float64ArrayConstructor
  | Float32ArrayConstructor
  | Uint8ArrayConstructor
  | Uint8ClampedArrayConstructor;

export type Plain = (...values: never[]) => unknown;

/** The function that a text stands for, with no transform between. */
export const compileText = (text: string): Plain => new Function(`return ${text}`)() as Plain;

/** Values from 0 to below `scale`, in the border too. */
export function filled(
  seed: number,
  shape: number[],
  ghost = 1,
  Type: ArrayType = Float64Array,
  scale = 1,
): Grid {
  const random = randomNumbers(seed);
  const values = Array.from({ length: shape.reduce((a, b) => a * b) }, () => random() * scale);
  const data = new Type(values.length);
  data.set(values);
  return new Grid(shape, { ghost, data });
}

function expectAlike(actual: unknown, expected: unknown, tolerance: number, where: string): void {
  if (actual instanceof Grid)
    return expectAlike(actual.data, (expected as Grid).data, tolerance, where);
  if (Array.isArray(actual))
    return actual.forEach((part, at) =>
      expectAlike(part, (expected as unknown[])[at], tolerance, `${where}[${at}]`),
    );
  if (!ArrayBuffer.isView(actual)) return;
  const [found, wanted] = [actual, expected] as Float64Array[];
  const isClose = (value: number, at: number): boolean =>
    Object.is(value, wanted[at]) ||
    (Number.isFinite(wanted[at]) &&
      Math.abs(value - wanted[at]) < tolerance * Math.max(1, Math.abs(wanted[at])));
  const wrong = found.findIndex((value, at) => !isClose(value, at));
  if (wrong >= 0) expect(found[wrong], `${where} at ${wrong}`).toBe(wanted[wrong]);
}

/** Which argument a result is, if any, and else the result. */
const identified = (result: unknown, values: unknown[]): unknown => {
  if (typeof result === 'object' && values.includes(result))
    return `argument ${values.indexOf(result)}`;
  return Array.isArray(result) ? result.map((part) => identified(part, values)) : result;
};

/** With no tolerance, results must be equal bit for bit, but for the payload of a NaN. */
export function checker(plain: Plain, options: SpecializeOptions = {}, tolerance = 0) {
  const warnings: string[] = [];
  const fast = specialize(plain as (...values: unknown[]) => unknown, {
    target: 'js',
    onWarning: (message) => warnings.push(message),
    ...options,
  });
  async function check(make: () => unknown[], how: 'async' | 'sync' = 'async'): Promise<void> {
    const [ours, theirs] = [make(), make()];
    const expected = await plain(...(theirs as never[]));
    const actual = how === 'sync' ? fast.runSync(...ours) : await fast(...ours);
    expectAlike(ours, theirs, tolerance, 'arguments');
    expect(identified(actual, ours)).toEqual(identified(expected, theirs));
  }
  return { fast, warnings, check };
}
