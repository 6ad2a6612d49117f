// Whether a candidate's results are those of the reference, but for rounding.
import type { LoopData } from '../emit/loops/load.js';
import type { Parameter, Shaped } from '../emit/arrays/checks.js';
import type { KernelArray } from '../emit/kernel.js';

const DEFAULT_TOLERANCE = { double: 1e-10, single: 1e-4 };

/** Makes every element wrong, so that one that a candidate forgets to write shows. */
export function spoil({ data }: KernelArray, { data: right }: KernelArray): void {
  if (data.BYTES_PER_ELEMENT === 1) for (let i = 0; i < data.length; i++) data[i] = right[i] ^ 128;
  else for (let i = 0; i < data.length; i++) data[i] = Number.isNaN(right[i]) ? 0 : NaN;
}

function largestFinite(data: LoopData): number {
  let largest = 0;
  for (let i = 0; i < data.length; i++) {
    const magnitude = Math.abs(data[i]);
    if (magnitude > largest && magnitude < Infinity) largest = magnitude;
  }
  return largest;
}

/** Describes the first element that is wrong, if there is one. */
export function disagreement(
  parameters: readonly Parameter[],
  actual: readonly Shaped[],
  expected: readonly Shaped[],
  tolerance?: number,
): string | undefined {
  const precision = parameters.every(({ type }) => type === 'f64') ? 'double' : 'single';
  for (const [n, { name, type, role }] of parameters.entries()) {
    if (role === 'input') continue;
    const [found, right] = [actual[n].data, expected[n].data];
    // The least difference before a value is rounded to a byte can move it by one.
    const allowed =
      type === 'u8' && tolerance === undefined
        ? 1
        : (tolerance ?? DEFAULT_TOLERANCE[precision]) * largestFinite(right);
    for (let i = 0; i < right.length; i++) {
      if (Math.abs(found[i] - right[i]) <= allowed || Object.is(found[i], right[i])) continue;
      return `element ${i} of ${name} is ${found[i]}, but the reference has ${right[i]}`;
    }
  }
  return undefined;
}
