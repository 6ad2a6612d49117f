// Iterates compiled CCSD equations, which take the amplitudes t and T, to their correlation energy.
import type { CompiledProgram, DenseArray } from 'eggwright/emit';
import { Diis } from './diis.js';

/** No amplitude changes by more in the last iteration. */
const CONVERGENCE = 1e-10;
const MOST_ITERATIONS = 50;

export type Arrays = Readonly<Record<string, DenseArray>>;

function joined(singles: DenseArray, doubles: DenseArray): Float64Array {
  const both = new Float64Array(singles.data.length + doubles.data.length);
  both.set(singles.data);
  both.set(doubles.data, singles.data.length);
  return both;
}

/** Yields the energy of each iteration, with the largest change of an amplitude. */
export async function* converge(
  program: CompiledProgram,
  inputs: Arrays,
): AsyncGenerator<{ iteration: number; energy: number; change: number }> {
  const diis = new Diis();
  let { t, T } = inputs;
  for (let iteration = 0; iteration < MOST_ITERATIONS; iteration++) {
    // The integrals are constants, which only the first call needs.
    const { t_next, T_next, E } = await program.run({ ...(iteration === 0 && inputs), t, T });
    const [before, after] = [joined(t, T), joined(t_next, T_next)];
    const change = after.reduce((most, it, at) => Math.max(most, Math.abs(it - before[at])), 0);
    yield { iteration, energy: E.data[0], change };
    if (change < CONVERGENCE) return;
    const mixed = diis.next(before, after);
    t = { shape: t.shape, data: mixed.slice(0, t.data.length) };
    T = { shape: T.shape, data: mixed.slice(t.data.length) };
  }
}
