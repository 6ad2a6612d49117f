// Seeded random specifications in which products, convolutions and arithmetic feed each other.
import type { DenseArray } from 'eggwright/emit';
import { Random } from '../random.js';
import {
  type Arrays,
  BOUNDARIES,
  convolve,
  read,
  sum,
  tabulate,
  type Weights,
} from './reference.js';

export interface Mixed {
  readonly text: string;
  readonly inputs: Arrays;
  readonly expected: Arrays;
}

export function randomMixed(seed: number): Mixed {
  const random = new Random(seed);
  const below = (count: number): number => random.below(count);
  const pick = <Item>(items: readonly Item[]): Item => random.pick(items);
  const [rows, columns] = [pick([1, 2, 5, 24, 40]), pick([1, 3, 24, 33, 40])];
  const boundary = pick(BOUNDARIES);
  const lines = [`boundary ${boundary}`, ...(below(3) === 0 ? ['expand'] : [])];
  const [inputs, values]: Arrays[] = [{}, {}];
  const pictures: string[] = [];

  function input(...shape: number[]): [string, DenseArray] {
    const name = `a${Object.keys(inputs).length}`;
    if (below(4) === 0) lines.push(`constant ${name}`);
    return [name, (inputs[name] = tabulate(shape, () => 2 * random.next() - 1))];
  }
  function picture(): [string, DenseArray] {
    if (pictures.length === 0 || below(8) === 0) return input(rows, columns);
    const name = below(3) > 0 ? pictures[pictures.length - 1] : pick(pictures);
    return [name, values[name]];
  }
  function convolution(): [string, DenseArray] {
    const row = (side: number): number[] => Array.from({ length: side }, () => (below(7) - 2) / 4);
    const [u, v] = [row(pick([1, 3, 3, 5])), row(pick([1, 3, 3, 7]))];
    const isSeparable = below(4) > 0;
    const mask: Weights = u.map((x) => (isSeparable ? v.map((y) => x * y) : row(v.length)));
    const [name, array] = picture();
    let written = JSON.stringify(mask);
    if (below(2) === 0) {
      lines.push(`mask m${lines.length} = ${written}`);
      written = `m${lines.length - 1}`;
    }
    return [`conv(${name}, ${written})`, convolve(array, mask, boundary)];
  }

  type Right = [string, (i: number, j: number) => number];
  function product(): Right {
    const depth = pick([1, 2, 6]);
    const [[a, A], [b, B]] = [input(rows, depth), input(columns, depth)];
    return pick<Right>([
      [`${a}[i,k] * ${b}[j,k]`, (i, j) => sum(depth, (k) => read(A, i, k) * read(B, j, k))],
      [
        `-3 * ${b}[j,k] * tanh(${a}[i,k])`,
        (i, j) => sum(depth, (k) => -3 * read(B, j, k) * Math.tanh(read(A, i, k))),
      ],
      [
        `${a}[i,k] / (2 + ${b}[j,k])`,
        (i, j) => sum(depth, (k) => read(A, i, k) / (2 + read(B, j, k))),
      ],
      [
        `exp(${a}[i,k] * ${b}[j,k])`,
        (i, j) => Math.exp(sum(depth, (k) => read(A, i, k) * read(B, j, k))),
      ],
      [
        `${a}[i,k] * ${b}[j,k] + ${a}[i,l] - 1`,
        (i, j) => sum(depth, (k) => read(A, i, k) * read(B, j, k) + read(A, i, k)) - 1,
      ],
    ]);
  }
  function filtered(): Right {
    const [c, C] = convolution();
    return pick<() => Right>([
      () => [`${c}[i,j]`, (i, j) => read(C, i, j)],
      () => [`${c}[i,j]`, (i, j) => read(C, i, j)],
      () => [`1 - ${c}[i,j] / 3`, (i, j) => 1 - read(C, i, j) / 3],
      () => {
        const [d, D] = convolution();
        return [
          `sqrt(${c}[i,j]^2 + ${d}[i,j]^2 + 1)`,
          (i, j) => Math.sqrt(read(C, i, j) ** 2 + read(D, i, j) ** 2 + 1),
        ];
      },
      () => {
        const [[x, X], [s, S]] = [picture(), input()];
        return [
          `max(${x}[i,j] + ${s} * (${x}[i,j] - ${c}[i,j]), -0.5)`,
          (i, j) => Math.max(read(X, i, j) + read(S) * (read(X, i, j) - read(C, i, j)), -0.5),
        ];
      },
      () => {
        const [text, at] = product();
        return [
          `log(2 + abs(${c}[i,j])) + ${text}`,
          (i, j) => Math.log(2 + Math.abs(read(C, i, j))) + at(i, j),
        ];
      },
      () => {
        const [w, W] = input(columns);
        return [`${c}[i,j] * ${w}[j]`, (i, j) => read(C, i, j) * read(W, j)];
      },
      () => {
        const [w, W] = input(rows, rows);
        return [`${w}[i,k] * ${c}[k,j]`, (i, j) => sum(rows, (k) => read(W, i, k) * read(C, k, j))];
      },
      () => {
        const squares = sum(rows * columns, (at) => C.data[at] ** 2);
        return [
          `tanh(${c}[i,j]) / (1 + sum(i, j: ${c}[i,j]^2))`,
          (i, j) => Math.tanh(read(C, i, j)) / (1 + squares),
        ];
      },
    ])();
  }

  for (let count = 2 + below(4), n = 0; n < count; n++) {
    const [text, at] = n === 0 || (n < count - 1 && below(5) === 0) ? product() : filtered();
    lines.push(`x${n}[i,j] = ${text}`);
    values[`x${n}`] = tabulate([rows, columns], at);
    pictures.push(`x${n}`);
  }
  const outputs = pictures.filter((_, n) => n === pictures.length - 1 || below(4) === 0);
  if (below(2) === 0) {
    const [c, C] = convolution();
    const isFlipped = below(2) === 0;
    lines.push(isFlipped ? `y[j,i] = 2 * ${c}[i,j]` : `y[i] = ${c}[i,j]`);
    values.y = isFlipped
      ? tabulate([columns, rows], (j, i) => 2 * read(C, i, j))
      : tabulate([rows], (i) => sum(columns, (j) => read(C, i, j)));
    outputs.push('y');
  }
  return {
    text: [...lines, `output ${outputs.join(', ')}`].join('\n'),
    inputs,
    expected: Object.fromEntries(outputs.map((name) => [name, values[name]])),
  };
}
