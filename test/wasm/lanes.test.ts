// Random vector loops give on wasm the very bits that they give on js.
import { expect, test } from 'vitest';
import { Value } from '../../emit/loops/builder/values.js';
import { type ArrayView, code } from '../../emit/loops/index.js';
import { Random } from '../emit/random-programs.js';
import { compileLoops } from '../forms.js';

type Real = 'f32' | 'f64';
const [LENGTH, MIDDLE] = [400, 150];
const CLASSES = { f64: Float64Array, f32: Float32Array, u8: Uint8ClampedArray, i32: Int32Array };
const TYPES = ['f64', 'f32', 'u8', 'i32'] as const;
const ODD = [0, -0, 0.5, 1.5, 2.5, 254.5, 255.5, -1, 3, 1e-40, 1e30, Infinity, -Infinity, NaN];

function randomLoop(seed: number, count: number) {
  const random = new Random(seed);
  const pick = <Item>(...items: Item[]) => items[random.below(items.length)];
  const inputs = TYPES.map((type) => code.input('from', type));
  const outputs = TYPES.map((type) => code.array('to', type));
  const size = code.input('size', 'i32');
  return code.entry('loop', [size, ...inputs, ...outputs], () => {
    const table = code.scratch('table', pick('f32', 'f64'), [4, 0.1, 7, 9]);
    const types = pick<Real[]>(['f32'], ['f64'], ['f32', 'f64']);
    const total = code.let('total', 0);
    const over = { start: pick(0, 3), end: pick<Value | number>(count, size.at(0)) };
    code.vector('i', { ...over, step: pick(1, 1, 2) }, (i) => {
      const known: Value[] = [];
      const [shifted, scattered] = [code.let('j', i.plus(5)), code.let('k', inputs[2].at(i))];
      const place = () =>
        pick(
          i,
          i,
          shifted,
          i.times(2),
          code.value(7),
          i.times(-1),
          scattered.remainder(9),
          i.min(4),
        );
      const read = (array: ArrayView) => array.from(MIDDLE).at(place());
      const value = (type: Real, depth: number): Value => {
        const next = () => value(type, depth - 1);
        const leaves = [
          () => read(pick(...inputs)).to(type),
          () => read(inputs[TYPES.indexOf(type)]),
          () => (known.length ? pick(...known).to(type) : shifted.to(type)),
          () => code.value(pick(0.1, 2, -3), type),
        ];
        const nodes = [
          () => next().operate(pick('+', '-', '*', '/', '%'), next()),
          () => next().operate(pick('+', '-', '*'), next()),
          () => code.math(pick('negate', 'abs', 'sqrt', 'floor', 'ceil', 'trunc', 'sin'), next()),
          () => code.math(pick('min', 'max'), next(), next()),
          () => value(pick(...types), depth - 1).to(type),
          () =>
            new Value({ kind: 'lookup', table: table.array, length: 4, key: next().expression }),
          () => {
            const other = pick(...types);
            const tests = [i.lt(6), size.at(0).gt(9), value(other, 1).le(value(other, 0))];
            return code.select(
              [pick(...tests), pick<(typeof tests)[0] | true>(true, ...tests)],
              next(),
              next(),
            );
          },
        ];
        return pick(...(depth > 0 ? nodes : leaves))();
      };
      const first = code.let('x', value(pick(...types), 2));
      code.for('n', pick(0, 2), (n) =>
        first.add(n.to(first.type).times(value(first.type as Real, 1))),
      );
      known.push(first);
      code.if(size.at(0).lt(pick(5, 99)), () => first.set(value(first.type as Real, 2)));
      if (seed % 7 === 0) code.if(first.lt(1), () => first.set(2));
      for (const output of outputs.slice(0, 3))
        output.at(pick(i, shifted, i.times(3))).set(value(pick(...types), 3));
      outputs[3].at(i).set(scattered.operate(pick('&', '<<', '|'), i.remainder(31)));
      total.add(scattered);
    });
    outputs[3].at(LENGTH - 1).set(total);
  });
}

test('at every length up to two widths and more, and with no pass at all', async () => {
  for (let seed = 0; seed < 150 * Number(process.env.SAMPLES ?? 1); seed++) {
    const [random, count] = [new Random(seed), seed % 41];
    const program = code.program([randomLoop(seed, count)]);
    const inputs = TYPES.map((type) =>
      new CLASSES[type](LENGTH).map(() =>
        random.below(4) ? random.below(2000) / 77 - 9 : ODD[random.below(ODD.length)],
      ),
    );
    const results = [];
    for (const target of ['js', 'wasm'] as const) {
      const outputs = TYPES.map((type) => new CLASSES[type](LENGTH).fill(1));
      (await compileLoops(program, target)).callSync(0, [
        Int32Array.of(count),
        ...inputs,
        ...outputs,
      ]);
      results.push(outputs.map((output) => [...output]));
    }
    expect(results[1], `seed ${seed}`).toEqual(results[0]);
  }
});

const KEYS = [
  ...[...ODD, 88.7, 88.8, -103, 709.7, 709.8, -745, 1e-310, 1e-8, -1e-8, 1.0000001, 1e300],
  ...Array.from({ length: 3001 }, (_, n) => (n - 1500) * 0.0613),
  ...Array.from({ length: 3001 }, (_, n) => 1.03 ** (n - 1500)),
];

test.for([
  ['f32', 2 ** -23, 2 ** -149],
  ['f64', 2 ** -52, Number.MIN_VALUE],
] as const)('exp, log and tanh in %s are within 2, 2 and 4 ulp', async ([type, unit, tiniest]) => {
  for (const [name, ulps] of [
    ['exp', 2],
    ['log', 2],
    ['tanh', 4],
  ] as const) {
    const [from, to] = [code.input('from', type), code.array('to', type)];
    const entry = code.entry(name, [from, to], () =>
      code.vector('n', KEYS.length, (n) => to.at(n).set(code.math(name, from.at(n)))),
    );
    const [keys, found] = [new CLASSES[type](KEYS), new CLASSES[type](KEYS.length)];
    (await compileLoops(code.program([entry]), 'wasm')).callSync(0, [keys, found]);
    const exact = keys.map(Math[name]);
    const isClose = (n: number) =>
      Object.is(found[n], exact[n]) ||
      (Number.isFinite(exact[n]) &&
        Math.abs(found[n] - exact[n]) <= ulps * unit * Math.abs(exact[n]) + tiniest);
    expect([name, ...KEYS.filter((_, n) => !isClose(n))]).toEqual([name]);
  }
});
