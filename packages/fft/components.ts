// The components of batched FFTs, and their prices.
//
// `(dft[k] x)` is the transforms of length k of the n / k interleaved *sequences* of a signal. So
// `(dft[1] x)` is the signal itself, and `(dft[n] x)` is its spectrum. A *pass* joins `radix` such
// transforms of length `span` into one, and leaves its result in order, as Stockham's does.
import { component, defineComponents } from 'eggwright';
import type { Machine } from 'eggwright/driver';

export interface FftSize {
  /** The complex numbers of one signal. */
  readonly length: number;
  readonly signals: number;
}

export interface Pass {
  readonly radix: number;
  readonly span: number;
  /** What the lanes of a vector, or the threads of a GPU's block, run across. */
  readonly across: 'sequences' | 'frequencies';
}

/** The data of each class is the number of threads that share the signals. */
const node = component<number, FftSize & { readonly machine: Machine }>();

export const fft = defineComponents({
  spectra: node.operands(0).interface(),
  dft: node.attribute<number>().operands(1).interface(),
  /** The signals, shared out among so many threads. */
  signals: node
    .attribute<number>()
    .operands(0)
    .cost(({ attribute: threads }, { machine }) => (threads > 1 ? machine.fork : 0)),
  /** A pass whose small transforms are straight code, in registers. */
  butterflies: node
    .attribute<Pass>()
    .operands(1)
    .cost(({ attribute: pass, output: threads }, problem) => {
      const { radix, span } = pass;
      const spilling = Math.max(1, (2 * radix + 4) / (problem.machine.vectorBytes > 32 ? 32 : 16));
      const twiddles = span > 1 ? 8 * (radix - 1) : 0;
      return secondsOf(pass, (operationsOf(radix) + twiddles) * spilling, problem) / threads;
    }),
  /** A pass whose small transforms are loops, for any radix. */
  sums: node
    .attribute<Pass>()
    .operands(1)
    .cost(
      ({ attribute: pass, output: threads }, problem) =>
        secondsOf(pass, 16 * pass.radix ** 2, problem) / threads,
    ),
});

/** Those of `transform` in lower.ts. */
const operationsOf = (radix: number): number =>
  radix % 2 === 1
    ? 8 * (radix - 1) ** 2
    : 2 * operationsOf(radix / 2) + 2 * radix + 6 * Math.max(0, radix / 2 - 2);

/** Instructions to start a loop, and to move one number. One that is out of order moves alone. */
const [LOOP, MOVE] = [10, 1];

/** @param operations Those of one small transform. */
function secondsOf(
  { radix, span, across }: Pass,
  operations: number,
  { length, signals, machine }: FftSize & { readonly machine: Machine },
): number {
  const lanes = Math.max(1, machine.vectorBytes / 8);
  const instruction = lanes > 1 ? lanes * machine.operation : machine.scalar;
  const sequences = length / (span * radix);
  const [outer, inner] = across === 'sequences' ? [span, sequences] : [sequences, span];
  const vectors = Math.floor(inner / lanes) + (machine.device === 'gpu' ? 1 : inner % lanes);
  const moves = 4 * radix * MOVE * (across === 'sequences' ? vectors : inner);
  return signals * outer * (vectors * operations + moves + LOOP) * instruction;
}
