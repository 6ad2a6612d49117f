// The plain evaluation judges every target, so here SciPy judges it.
import { execFileSync } from 'node:child_process';
import { beforeAll, describe, expect, test } from 'vitest';
import { evaluatePipeline } from '../../domains/image/evaluate.js';
import { bindImage, parseImage } from '../../domains/image/syntax/index.js';
import { hasScipy } from '../toolchains.js';
import { randomArray, randomNumbers } from './random.js';

const MODES = { clamp: 'nearest', zero: 'constant', wrap: 'wrap', mirror: 'mirror' };

/** Sizes that are 1, odd, even, and smaller than the masks, whose sides go up to 7. */
const SHAPES = [
  [1],
  [2],
  [3],
  [17],
  [1, 1],
  [1, 8],
  [9, 1],
  [2, 3],
  [11, 13],
  [1, 1, 1],
  [2, 1, 3],
  [5, 6, 7],
];

/** Each is both an `.image` expression and, with `**` for `^`, a Python one. */
const FORMULAS = {
  single: 'conv(a, s)',
  nested: 'conv(conv(conv(a, s), t), s)',
  magnitude: 'sqrt(conv(a, s)^2 + conv(a, t)^2)',
  offset: 'conv(1 + max(conv(a, t), -a^2), s) / exp(abs(min(a, 0.5)))',
};

const SCRIPT = `
import json, sys
import numpy as np
from scipy import ndimage

def results(case):
    names = {"sqrt": np.sqrt, "exp": np.exp, "min": np.minimum, "max": np.maximum}
    names["conv"] = lambda x, mask: ndimage.correlate(x, np.array(mask), mode=case["mode"])
    names.update(a=np.reshape(case["a"], case["shape"]), s=case["s"], t=case["t"])
    return {name: eval(text.replace("^", "**"), names).ravel().tolist() for name, text in formulas.items()}

formulas, cases = json.load(sys.stdin)
json.dump([results(case) for case in cases], sys.stdout)`;

const random = randomNumbers(6);
const maskOf = ([side, ...others]: number[]): unknown =>
  side === undefined
    ? Math.round(random() * 16 - 8) / 7
    : Array.from({ length: side }, () => maskOf(others));

const cases = Object.entries(MODES).flatMap(([boundary, mode]) =>
  SHAPES.map((shape) => ({
    boundary,
    mode,
    shape,
    a: [...randomArray('f64', shape, random).data],
    s: maskOf([3, 5, 1].slice(0, shape.length)),
    t: maskOf([7, 3, 5].slice(0, shape.length)),
  })),
);

describe.skipIf(!hasScipy)('evaluatePipeline agrees with SciPy', () => {
  let expected: Record<string, number[]>[];
  beforeAll(() => {
    const input = JSON.stringify([FORMULAS, cases]);
    expected = JSON.parse(execFileSync('python3', ['-c', SCRIPT], { input, encoding: 'utf8' }));
  });

  test.for(cases)('$boundary on $shape', (example) => {
    const { boundary, shape, a, s, t } = example;
    for (const [type, Data, tolerance] of [
      ['f64', Float64Array, 1e-13],
      ['f32', Float32Array, 1e-5],
    ] as const) {
      const text = `input a : ${type}${JSON.stringify(shape)}
        boundary ${boundary}
        mask s = ${JSON.stringify(s)}
        mask t = ${JSON.stringify(t)}
        ${Object.entries(FORMULAS)
          .map(([name, formula]) => `${name} = ${formula}`)
          .join('\n')}`;
      const outputs = evaluatePipeline(bindImage(parseImage(text)), {
        a: { shape, data: Data.from(a) },
      });
      for (const [name, wanted] of Object.entries(expected[cases.indexOf(example)])) {
        const errors = wanted.map((value, point) => Math.abs(value - outputs[name].data[point]));
        const scale = Math.max(1, ...wanted.map(Math.abs));
        expect(Math.max(...errors) / scale, `${name} in ${type}`).toBeLessThan(tolerance);
      }
    }
  });
});
