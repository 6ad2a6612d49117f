// The arithmetic of eggwright_math.hpp against JavaScript's own, at the values where it could go wrong.
import { describe, expect, it } from 'vitest';
import { assign, convert, element, loops, math, variable } from '../../emit/loops/build.js';
import type { ArrayType, ArrayVariable, Entry, Expression } from '../../emit/loops/program.js';
import { compileLoops } from '../forms.js';
import { ARRAY_TYPES } from '../../emit/arrays/checks.js';
import { hasOpenmp } from '../toolchains.js';

const KEYS = [
  ...[NaN, Infinity, -Infinity, 0, -0, 1e30, -1e30, 88.7, 88.8, -103, 709.7, 709.8, -745],
  ...Array.from({ length: 3001 }, (_, n) => (n - 1500) / 2),
  ...Array.from({ length: 3001 }, (_, n) => (n - 1500) * 0.0613),
];

const array = (name: string, type: ArrayType): ArrayVariable => ({
  kind: 'array',
  name,
  type,
  writable: name === 'to',
});

function mapping(
  input: ArrayType,
  output: ArrayType,
  value: (given: Expression) => Expression,
): Entry {
  const [from, to, counter] = [array('from', input), array('to', output), variable('n')];
  const body = loops(
    [{ counter, end: KEYS.length, schedule: 'vector' }],
    [assign(element(to, counter), '=', value(element(from, counter)))],
  );
  return { name: 'map', comment: [], parameters: [from, to], body };
}

describe.skipIf(!hasOpenmp)('on openmp', () => {
  it.each([
    ['f32', 2 ** -23, 2 ** -149],
    ['f64', 2 ** -52, Number.MIN_VALUE],
  ] as const)('exp and bytes are right in %s', { timeout: 60_000 }, async (type, unit, tiniest) => {
    const entries = [
      mapping(type, type, (x) => math('exp', x)),
      mapping(type, 'u8', (x) => convert('u8', x)),
    ];
    const loaded = await compileLoops({ comment: [], sizes: [], kernels: [], entries }, 'openmp');
    const keys = new ARRAY_TYPES[type](KEYS);
    const [powers, bytes] = entries.map(({ parameters }, entry) => {
      const result = new ARRAY_TYPES[parameters[1].type](KEYS.length);
      loaded.callSync(entry, [keys, result]);
      return [...result];
    });
    const exact = new ARRAY_TYPES[type]([...keys].map(Math.exp));
    const isClose = (n: number): boolean =>
      Object.is(powers[n], exact[n]) ||
      (exact[n] < Infinity && Math.abs(powers[n] - exact[n]) <= 2 * unit * exact[n] + tiniest);
    expect(KEYS.filter((_, n) => !isClose(n))).toEqual([]);
    expect(bytes).toEqual([...Uint8ClampedArray.from(keys)]);
  });
});
