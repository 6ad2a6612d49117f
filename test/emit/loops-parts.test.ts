import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { product } from '../../emit/distributed/layout.js';
import { livePeak, placeTemporaries, type Slide } from '../../emit/distributed/loops/storage.js';
import {
  type Buffer,
  buffersOf,
  type Section,
  type Task,
  type Term,
} from '../../emit/distributed/loops/tasks.js';
import { matrixProduct } from '../../emit/distributed/matrix-product.js';
import {
  assign,
  binary,
  declare,
  element,
  index,
  literal,
  loops,
  variable,
} from '../../emit/loops/build.js';
import type { ArrayVariable, Procedure, Statement } from '../../emit/loops/program.js';
import { validateLoops } from '../../emit/loops/validate.js';
import { InputError } from '../../src/errors.js';
import { Random } from './random-programs.js';

const range = (length: number): number[] => [...Array(length).keys()];

describe('matrixProduct', () => {
  // Each index is absent from the left, the right, the target or none.
  const indices = fc.array(
    fc.record({ extent: fc.integer({ min: 1, max: 3 }), absent: fc.nat(3) }),
    { maxLength: 7 },
  );

  it('names products that meet every term of the contraction once', () => {
    const property = fc.property(indices, fc.nat(), (drawn, seed) => {
      const random = new Random(seed);
      const extents = drawn.map(({ extent }) => extent);
      const common = random.shuffle(range(drawn.length));
      const [left, right, target] = range(3).map((tensor) =>
        (random.chance(0.5) ? common : random.shuffle(common)).filter(
          (n) => drawn[n].absent !== tensor,
        ),
      );
      const size = (run: readonly number[]): number => product(run.map((n) => extents[n]));
      const stride = (tensor: number[], n: number): number =>
        tensor.includes(n) ? size(tensor.slice(0, tensor.indexOf(n))) : 0;
      const offset = (tensor: number[], over: readonly number[], count: number): number =>
        over.reduce(
          (at, n, k) =>
            at + stride(tensor, n) * (Math.floor(count / size(over.slice(0, k))) % extents[n]),
          0,
        );

      const runs = matrixProduct(left, right, target, extents);
      const { rows, columns, summed } = runs;
      const [a, b] = runs.swapped ? [right, left] : [left, right];
      // As a BLAS sees a matrix: stride 1 down a stored column, and one stride between columns.
      const stored = (tensor: number[], across: readonly number[], i: number, j: number): number =>
        i + j * stride(tensor, across[0]);
      const met = range(size(runs.loops)).flatMap((pass) =>
        range(size(rows) * size(columns) * size(summed)).map((count) => {
          const [i, j] = [count % size(rows), Math.floor(count / size(rows)) % size(columns)];
          const p = Math.floor(count / size(rows) / size(columns));
          return [
            offset(a, runs.loops, pass) +
              (runs.transposeA ? stored(a, rows, p, i) : stored(a, summed, i, p)),
            offset(b, runs.loops, pass) +
              (runs.transposeB ? stored(b, summed, j, p) : stored(b, columns, p, j)),
            offset(target, runs.loops, pass) + stored(target, columns, i, j),
          ].join();
        }),
      );
      const all = range(drawn.length);
      const terms = range(size(all)).map((count) =>
        [a, b, target].map((tensor) => offset(tensor, all, count)).join(),
      );
      expect(met.sort()).toEqual(terms.sort());
    });
    fc.assert(property, { numRuns: 1000, seed: 1 });
  });

  it('takes whole runs where the orders allow one product', () => {
    expect(matrixProduct([4, 5, 2, 3], [0, 1, 4, 5], [0, 1, 2, 3], [9, 9, 9, 9, 9, 9])).toEqual({
      ...{ swapped: true, rows: [0, 1], columns: [2, 3], summed: [4, 5], loops: [] },
      ...{ transposeA: false, transposeB: false },
    });
  });
});

/** A set-up and a call, each of plain sections and loops, on temporaries of any length. */
function randomSections(random: Random): Section[] {
  let readable: Buffer[] = [];
  return range(5).map((home) => {
    const loop = random.chance(0.5) ? { count: 2 } : undefined;
    const tasks = range(12).map((): Task => {
      const read = random.shuffle(readable.slice(-8)).slice(0, 2);
      const term = read.reduce<Term>(
        (left, buffer) => ({ operator: '+', left, right: { buffer, indices: [] } }),
        { constant: 0 },
      );
      const buffer = { name: '', length: random.below(30), strides: [], home };
      readable.push(buffer);
      return {
        kind: 'sweep',
        extents: [],
        target: { buffer, indices: [] },
        term,
        accumulate: false,
        steps: [],
        frees: [],
      };
    });
    if (loop) readable = readable.filter((buffer) => buffer.home !== home);
    return { loop, once: home < 2, tasks };
  });
}

it('places temporaries within their live peak, and keeps each intact over passes and calls', () => {
  let slideCount = 0;
  for (const seed of range(100)) {
    const sections = randomSections(new Random(seed));
    const capacity = livePeak(sections);
    const placed = placeTemporaries(sections, capacity);
    const memory = Array<Buffer | undefined>(capacity);
    const slide = ({ offset, length, to }: Slide): void => {
      memory.copyWithin(to, offset, offset + length);
      slideCount++;
    };
    for (const { loop, tasks, slidesAfter } of [...placed, ...placed.filter(({ once }) => !once)]) {
      for (const { task, slidesBefore, offsets, spare } of range(loop?.count ?? 1).flatMap(
        () => tasks,
      )) {
        slidesBefore.forEach(slide);
        memory.fill(undefined, spare.offset, spare.offset + spare.length);
        const start = offsets.get(task.target.buffer)!;
        memory.fill(task.target.buffer, start, start + task.target.buffer.length);
        const isIntact = (buffer: Buffer) =>
          range(buffer.length).every((n) => memory[offsets.get(buffer)! + n] === buffer);
        if (!buffersOf(task).every(isIntact)) expect.fail(`seed ${seed} loses a temporary`);
      }
      slidesAfter.forEach(slide);
    }
  }
  expect(slideCount).toBeGreaterThan(100);
});

describe('the validator of loop programs', () => {
  const [x, y] = [false, true].map((writable): ArrayVariable => ({
    kind: 'array',
    name: writable ? 'y' : 'x',
    type: 'f64',
    writable,
  }));
  const [i, j, sum, one] = [
    variable('i'),
    variable('j'),
    variable('sum', 'f64'),
    literal('f64', 1),
  ];
  const over = (schedule: 'parallel' | 'vector', body: Statement[], counter = i): Statement[] =>
    loops([{ counter, end: 4, schedule }], body);
  const callee: Procedure = { name: 'fill', comment: [], parameters: [y], body: [] };

  it.each<[string, Statement[]]>([
    ['x may not be written', [assign(element(x, 0), '=', one)]],
    ['x may not be written', [{ kind: 'call', callee, arguments: [element(x, 0)] }]],
    ['i may not be written', loops([{ counter: i, end: 4 }], [assign(i, '=', index(0))])],
    ['i is not in scope', [...over('vector', []), assign(element(y, i), '=', one)]],
    [
      'i is not in scope',
      over('parallel', loops([{ counter: j, end: i, schedule: 'parallel' }], [])),
    ],
    ['sum is declared twice', [declare(sum, one), declare(sum, one)]],
    ['a value of type f32 stands where f64 is needed', [declare(sum, literal('f32', 1))]],
    ['& takes only indices', [declare(sum, binary('&', one, one))]],
    ['0.5 is not an index', [declare(i, index(0.5))]],
    [
      'the parallel loop over i assigns to sum, which its threads share',
      [declare(sum, one), ...over('parallel', [assign(sum, '+=', one)])],
    ],
    [
      'the vector loop over i may only add to sum',
      [declare(sum, one), ...over('vector', [assign(sum, '=', one)])],
    ],
    [
      'the vector loop over i holds a for',
      over('vector', [declare(sum, one), ...over('vector', [], j)]),
    ],
    [
      'the parallel loop over j is not the whole body of the one around it',
      over('parallel', [declare(sum, one), ...over('parallel', [], j)]),
    ],
    ['fill takes 1 arguments, not 0', [{ kind: 'call', callee, arguments: [] }]],
    ['fill is not an earlier kernel', [{ kind: 'call', callee: { ...callee }, arguments: [] }]],
  ])('says that %s', (cause, body) => {
    const entries = [{ name: 'main', comment: [], parameters: [x, y], body }];
    expect(() => validateLoops({ comment: [], sizes: [], kernels: [callee], entries })).toThrow(
      new InputError(`invalid loop program: main: ${cause}`),
    );
  });
});
