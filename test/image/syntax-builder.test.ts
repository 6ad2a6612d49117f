import { expect, test } from 'vitest';
import { InputError } from 'eggwright';
import { evaluatePipeline } from '../../domains/image/evaluate.js';
import {
  bindImage,
  defineImage,
  type ImageDefinition,
  type ImageExpression,
  type ImageOperand,
  type ImageSources,
  parseImage,
} from '../../domains/image/syntax/index.js';

type Build = (a: ImageExpression, sources: ImageSources) => ImageOperand;

const SQUARES = [1, 4, 9, 16];

function result(build: Build, definition: Partial<ImageDefinition> = {}, a = SQUARES): number[] {
  const pipeline = bindImage(
    defineImage({ dimensions: [4], ...definition }, (sources) => ({
      b: build(sources.input('a'), sources),
    })),
  );
  const { b } = evaluatePipeline(pipeline, {
    a: { shape: pipeline.shape, data: Float32Array.from(a) },
    t: { shape: [3], data: Float32Array.of(10, 20, 30) },
    gain: 0.5,
  });
  return [...b.data];
}

test('builds what the text does', () => {
  const text = 'input a : u8[r, c]\nboundary wrap\nx = conv(a, [[1, 2, 3]])\nb = sqrt(x^2 + a)';
  const built = defineImage({ dimensions: ['r', 'c'], boundary: 'wrap' }, ({ input }) => {
    const a = input('a', 'u8');
    return {
      b: a
        .conv([[1, 2, 3]])
        .named('x')
        .pow(2)
        .plus(a)
        .sqrt(),
    };
  });
  expect(built).toEqual(parseImage(text));
});

test.each<[string, Build, number[]]>([
  ['arithmetic', (a) => a.minus(5).times(3).dividedBy(2).negated(), [6, 1.5, -6, -16.5]],
  ['bounds', (a) => a.minus(5).abs().min(5).max(2), [4, 2, 4, 5]],
  ['floor', (a) => a.minus(2).dividedBy(2).floor(), [-1, 1, 3, 7]],
  ['trunc', (a) => a.minus(4).dividedBy(2).trunc(), [-1, 0, 2, 6]],
  ['exp', (a) => a.min(2).exp().floor(), [2, 7, 7, 7]],
  [
    'scalars',
    (a, { scalar, constant }) => constant(2).minus(a.times(scalar('gain'))),
    [1.5, 0, -2.5, -6],
  ],
  ['tables', (_, { table, position }) => table('t', 3)(position(0)), [10, 20, 30, NaN]],
  ['shift', (a) => a.shift([1]), [4, 9, 16, 16]],
  ['shift with a boundary', (a) => a.shift([-1], 'wrap'), [16, 1, 4, 9]],
  ['lessThan', (a) => a.lessThan(4).select(1, 0), [1, 0, 0, 0]],
  ['atMost', (a) => a.atMost(4).select(1, 0), [1, 1, 0, 0]],
  ['greaterThan', (a) => a.greaterThan(4).select(1, 0), [0, 0, 1, 1]],
  ['atLeast', (a) => a.atLeast(4).select(1, 0), [0, 1, 1, 1]],
  ['equals', (a) => a.equals(4).select(0, a), [1, 0, 9, 16]],
  ['within', (a) => a.within(1, -1), [-1, 4, 9, -1]],
  ['within a box', (a) => a.within({ before: [2], after: [0] }, 0), [0, 0, 9, 16]],
  ['a border that is kept', (a) => a.conv({ weights: [1, 1, 1], border: a }), [1, 14, 29, 16]],
  ['a border that is all', (a) => a.conv({ weights: [1, 1, 1, 1, 1], border: 7 }), [7, 7, 7, 7]],
  [
    'a boundary of its own',
    (a) => a.conv({ weights: [1, 1, 1], boundary: 'zero' }),
    [5, 14, 29, 25],
  ],
])('%s', (_, build, expected) => expect(result(build)).toEqual(expected));

test('one-sided differences at the edges give numpy.gradient', () => {
  const gradient: Build = (a) =>
    a.conv({
      weights: [-0.5, 0, 0.5],
      edges: [
        { axis: 0, side: 'first', use: [0, -1, 1] },
        { axis: 0, side: 'last', use: [-1, 1, 0] },
      ],
    });
  expect(result(gradient)).toEqual([3, 4, 6, 7]);
});

test('the earlier edge wins a corner, and any edge wins over the border', () => {
  const ones = [1, 1, 1];
  const build: Build = (a) =>
    a.conv({
      weights: [ones, ones, ones],
      border: 0,
      edges: [
        { axis: 0, side: 'first', use: 1 },
        { axis: 1, side: 'last', use: 2 },
      ],
    });
  expect(result(build, { dimensions: [3, 3] }, Array(9).fill(1))).toEqual([
    1, 1, 1, 0, 9, 2, 0, 0, 2,
  ]);
});

test('time steps feed an output to an input', () => {
  const steps = { count: 3, feeds: { a: 'b' } };
  expect(result((a) => a.shift([1]).times(2), { steps, boundary: 'wrap' })).toEqual([
    128, 8, 32, 72,
  ]);
});

const same: Build = (a) => a;
let stranger: ImageExpression;
result((a) => (stranger = a));

test.each<[string, Build, object?]>([
  ['dimensions must list 1 to 3', same, { dimensions: [1, 1, 1, 1] }],
  ['the boundary must be clamp, zero, wrap or mirror', same, { boundary: 'reflect' }],
  ['there is no output c', same, { types: { c: 'u8' } }],
  ['there is no input b', same, { steps: { count: 2, feeds: { b: 'a' } } }],
  ['the count of steps must be', same, { steps: { count: 0, feeds: { a: 'b' } } }],
  ['steps must feed an output to an input', same, { steps: { count: 2 } }],
  [
    'b is carried from step to step',
    same,
    { types: { b: 'u8' }, steps: { count: 2, feeds: { a: 'b' } } },
  ],
  ['the name a is taken already', (_, { scalar }) => scalar('a')],
  ['the name b is taken already', (_, { input }) => input('b')],
  ['the length of t must be', (_, { table }) => table('t', 0)(0)],
  ['an axis must be a whole number from 0 to 0', (_, { position }) => position(1)],
  ['an offset must be 1 whole number', (a) => a.shift([0.5])],
  ['a margin must be 1 whole number from 0', (a) => a.within(-1, 0)],
  ['a constant must be a finite number', (a) => a.plus(NaN)],
  ['a mask has odd sides', (a) => a.conv([1, 1])],
  ['a mask is nested arrays of finite numbers', (a) => a.conv([1, Infinity, 1])],
  ['expected an image or a number', (a) => a.lessThan(1) as never],
  ['another call of defineImage', (a) => a.plus(stranger)],
])('refuses with "%s"', (message, build, definition = {}) => {
  expect(() => result(build, definition)).toThrow(InputError);
  expect(() => result(build, definition)).toThrow(message);
});
