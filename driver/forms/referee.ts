// How kernels and tensor programs are run and checked in a race.
import type { FloatArray } from '../../emit/arrays/dense.js';
import { ARRAY_TYPES, lengthOf } from '../../emit/arrays/checks.js';
import { symmetrize } from '../../emit/arrays/symmetry.js';
import type { DistributedProgram } from '../../emit/distributed/program.js';
import type { CompiledKernel, KernelArray, KernelParameter } from '../../emit/kernel.js';
import { disagreement, spoil } from '../agreement.js';
import type { Contender } from '../race.js';
import type { Abortable } from '../specializer.js';
import { againstFirst } from '../tune.js';
import type { CompiledProgram } from './program.js';

/** Small whole numbers, which are keys of most tables and which sums do not round. */
export function madeUp(
  { type, shape }: Pick<KernelParameter, 'type' | 'shape'>,
  seed: number,
): KernelArray {
  const data = new ARRAY_TYPES[type](lengthOf(shape));
  for (let at = 0, state = seed + 1; at < data.length; at++) {
    state = (Math.imul(state, 1664525) + 1013904223) | 0;
    data[at] = 1 + (state >>> 28);
  }
  return { shape, data };
}

/** Unlike `slice`, this also copies a Node Buffer. */
const copyOf = ({ shape, data }: KernelArray): KernelArray => ({
  shape,
  data: Uint8Array.prototype.slice.call(data),
});

interface KernelTest extends Abortable {
  /** Arrays for one call, which stay as they are. By default they are made up. */
  readonly sample?: readonly KernelArray[];
  /** Writes the right results into a copy of the sample. By default the first kernel does. */
  reference?(arrays: readonly KernelArray[]): void | Promise<void>;
  readonly tolerance?: number;
}

export function kernelReferee(test: KernelTest): (kernel: CompiledKernel) => Promise<Contender> {
  const { signal, tolerance } = test;
  async function setUp(first: CompiledKernel): Promise<(readonly KernelArray[])[]> {
    const { sample = first.parameters.map(madeUp) } = test;
    const expected = sample.map(copyOf);
    await (test.reference ? test.reference(expected) : first.run(expected, { signal }));
    // Calls are timed on the kind of memory that they will later be given.
    return [sample, expected, first.parameters.map(first.allocate)];
  }
  let shared: ReturnType<typeof setUp> | undefined;
  return async (kernel) => {
    const [sample, expected, arrays] = await (shared ??= setUp(kernel));
    return {
      reset: (isFirst) =>
        kernel.parameters.forEach(({ role }, n) => {
          if (isFirst && role === 'output') spoil(arrays[n], expected[n]);
          else if (isFirst || role === 'update') arrays[n].data.set(sample[n].data);
        }),
      call: (isBrief) => (isBrief ? kernel.runSync(arrays) : kernel.run(arrays, { signal })),
      check: () => disagreement(kernel.parameters, arrays, expected, tolerance),
    };
  };
}

type Named = Readonly<Record<string, { shape: readonly number[]; data: FloatArray }>>;

export function programReferee(
  { inputs, symmetries }: DistributedProgram,
  type: 'f64' | 'f32',
  signal?: AbortSignal,
): (program: CompiledProgram<FloatArray>) => Contender {
  let sample: Named | undefined;
  const enter = againstFirst<Named>((found, right) => {
    const outputs = Object.entries(right).map(
      ([name, { shape }]) => ({ name, type, shape, role: 'output' }) as const,
    );
    return disagreement(outputs, Object.values(found), Object.values(right));
  });
  return (program) => {
    const arrays = (sample ??= Object.fromEntries(
      inputs.map(({ name, shape }, n) => {
        const array = madeUp({ type, shape }, n) as Named[string];
        symmetrize(array, symmetries?.[n] ?? []);
        return [name, array];
      }),
    ));
    return { ...enter(() => program.run(arrays, { signal })), dispose: () => program.dispose() };
  };
}
