// Batches of small FFTs. The driver gives them every loop target, the fall-back, tuning and reports.
import { type ImplementationOf, InputError } from 'eggwright';
import {
  type DriverOptions,
  explore,
  type Explored,
  kernels,
  type Plan,
  plan,
} from 'eggwright/driver';
import type { CompiledKernel } from 'eggwright/emit';
import { fft, type FftSize } from './components.js';
import { type FftVariant, lowerFft } from './lower.js';
import { rulesFor } from './rules.js';

export type { FftSize, FftVariant };

/** Its kernel takes the real and imaginary parts of the signals, and then those of their spectra. */
export type FftPlan = Plan<Explored<FftVariant>, CompiledKernel>;

/** The spare arrays of a longer signal would not fit the shared memory of a GPU. */
const MOST_LENGTH = 1024;

function variantOf(node: ImplementationOf<typeof fft>): FftVariant {
  if (!fft.is(node, 'butterflies', 'sums'))
    return { threads: fft.read(node, 'signals').attribute, passes: [] };
  const { threads, passes } = variantOf(node.children[0]);
  const isUnrolled = node.component === 'butterflies';
  return { threads, passes: [...passes, { ...node.attribute, isUnrolled }] };
}

export async function planFft(size: FftSize, options?: DriverOptions): Promise<FftPlan> {
  const { length, signals } = size;
  if (!Number.isInteger(length) || length < 2 || length > MOST_LENGTH)
    throw new InputError(`length must be a whole number from 2 to ${MOST_LENGTH}, not ${length}`);
  if (!Number.isInteger(signals) || signals < 1)
    throw new InputError(`signals must be a whole number from 1 up, not ${signals}`);
  return plan(
    {
      name: 'FFTs',
      form: kernels,
      search(request) {
        const { machine } = request;
        const rules = rulesFor(size, machine.cores);
        const space = {
          name: 'fft',
          components: fft.priced({ length, signals, machine }),
          analysis: fft.analysis({
            make: (node) => (node.component === 'signals' ? node.attribute : (node.inputs[0] ?? 1)),
          }),
          rules,
          plainRules: rules.filter(({ name }) => name !== 'unroll'),
          root: fft.terms.spectra(),
        };
        return explore({ ...space, decode: (root) => variantOf(fft.read(root)) }, request);
      },
      lower: ({ variant }: Explored<FftVariant>) => lowerFft(size, variant),
      bind: (kernel) => kernel,
    },
    options,
  );
}
