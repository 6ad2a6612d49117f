// From the chosen passes to a kernel. A signal goes through all of them while it is in the cache.
import { type ArrayView, code, type Kernel, type Operand, type Value } from 'eggwright/driver';
import type { FftSize, Pass } from './components.js';

export interface FftVariant {
  readonly threads: number;
  readonly passes: readonly (Pass & { readonly isUnrolled: boolean })[];
}

type Complex = readonly [real: Value, imaginary: Value];
type Signal = readonly [real: ArrayView, imaginary: ArrayView];

const held = ([re, im]: Complex): Complex => [code.let('re', re), code.let('im', im)];
const read = ([re, im]: Signal, at: Operand): Complex => [re.at(at), im.at(at)];
const plus = ([a, b]: Complex, [c, d]: Complex): Complex => [a.plus(c), b.plus(d)];
const minus = ([a, b]: Complex, [c, d]: Complex): Complex => [a.minus(c), b.minus(d)];
const times = ([a, b]: Complex, [c, d]: readonly [Operand, Operand]): Complex => [
  a.times(c).minus(b.times(d)),
  a.times(d).plus(b.times(c)),
];

/** e^(-2πi share) */
const root = (share: number): [number, number] => [
  Math.cos(2 * Math.PI * share),
  -Math.sin(2 * Math.PI * share),
];

/** A product with a known root. A quarter of a turn needs no multiplication. */
function turned(x: Complex, share: number): Complex {
  if (share === 0) return x;
  return share === 1 / 4 ? [x[1], code.math('negate', x[0])] : held(times(x, root(share)));
}

/** A small transform as straight code. */
function transform(xs: readonly Complex[]): Complex[] {
  const { length } = xs;
  if (length % 2 === 1)
    return xs.map((_, q) => xs.map((x, p) => turned(x, ((p * q) % length) / length)).reduce(plus));
  const [even, odd] = [0, 1].map((own) => transform(xs.filter((_, p) => p % 2 === own)).map(held));
  const rest = odd.map((x, q) => turned(x, q / length));
  return [plus, minus].flatMap((join) => even.map((x, q) => join(x, rest[q])));
}

function pass(
  { radix, span, across, isUnrolled }: FftVariant['passes'][number],
  length: number,
  [from, to, roots]: readonly Signal[],
): void {
  const sequences = length / (span * radix);
  function join(j: Value, k: Value): void {
    const input = (p: Operand): Complex =>
      read(from, j.times(radix).plus(p).times(sequences).plus(k));
    const write = (q: Operand, value: Complex): void => {
      const at = code.value(q).times(span).plus(j).times(sequences).plus(k);
      to.forEach((part, n) => part.at(at).set(value[n]));
    };
    if (isUnrolled) {
      const twiddled = Array.from({ length: radix }, (_, p) =>
        p > 0 && span > 1 ? times(input(p), read(roots, j.times(p * sequences))) : input(p),
      );
      return transform(twiddled.map(held)).forEach((value, q) => write(q, value));
    }
    code.for('q', radix, (q) => {
      const sum = [code.let('re', 0, 'f64'), code.let('im', 0, 'f64')] as const;
      code.for('p', radix, (p) => {
        const power = q.times(span).plus(j).times(p).times(sequences).remainder(length);
        times(input(p), read(roots, code.let('power', power))).forEach((part, n) =>
          sum[n].add(part),
        );
      });
      write(q, sum);
    });
  }
  if (across === 'sequences')
    code.for('j', span, (j) => code.vector('k', sequences, (k) => join(j, k)));
  else code.for('k', sequences, (k) => code.vector('j', span, (j) => join(j, k)));
}

export function lowerFft({ length, signals }: FftSize, { threads, passes }: FftVariant): Kernel {
  const names = ['real', 'imaginary', 'spectrum_real', 'spectrum_imaginary'];
  const arrays = names.map((name, n) => (n < 2 ? code.input : code.array)(name, 'f64'));
  const pair = (make: (part: number) => ArrayView): Signal => [make(0), make(1)];
  const turns = Array.from({ length }, (_, n) => root(n / length));
  const entry = code.entry('fft', arrays, () => {
    code.describe(`Radices: ${passes.map(({ radix }) => radix).join(', ')}.`);
    (threads > 1 ? code.parallel : code.for)('signal', signals, (signal) => {
      const row = (first: number): Signal =>
        pair((n) => arrays[first + n].from(signal.times(length)));
      const roots = pair((n) =>
        code.scratch(
          'roots',
          'f64',
          turns.map((turn) => turn[n]),
        ),
      );
      const spares = [0, 1].map(() => pair(() => code.scratch('spare', 'f64', length)));
      passes.forEach((each, n) => {
        const from = n === 0 ? row(0) : spares[(n - 1) % 2];
        pass(each, length, [from, n === passes.length - 1 ? row(2) : spares[n % 2], roots]);
      });
    });
  });
  return {
    program: code.program([entry], { relaxed: true }),
    parameters: names.map((name, n) => ({
      name,
      type: 'f64',
      shape: [signals, length],
      role: n < 2 ? 'input' : 'output',
    })),
  };
}
