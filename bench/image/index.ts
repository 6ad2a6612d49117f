// npm run bench -- image [PART...] [tuned]
import { InputError } from 'eggwright';
import { confineTo } from '../machine.js';
import type { Suite, Table } from '../suite.js';
import { pipeline } from './pipelines.js';
import { TUNED_FROM } from './race.js';
import { startUp } from './start-up.js';
import { againstCopy, bilateralFilter } from './stencils.js';

const CORES = 2;

const PARTS: Readonly<Record<string, (tunings: readonly number[]) => Promise<Table[]>>> = {
  stencils: againstCopy,
  sobel: (tunings) => pipeline('sobel', 'b', ['halide', 'opencv'], tunings),
  harris: (tunings) => pipeline('harris', 'response', ['halide'], tunings),
  bilateral: bilateralFilter,
  'start-up': startUp,
};

export const suite: Suite = async function* (words) {
  const parameters = words.filter((word) => word !== 'tuned');
  const tunings = words.includes('tuned') ? [1, TUNED_FROM] : [1];
  const names = Object.keys(PARTS);
  const unknown = parameters.find((word) => !names.includes(word));
  if (unknown !== undefined)
    throw new InputError(`the image suite has no "${unknown}". Choose from: ${names.join(', ')}`);
  confineTo(CORES);
  for (const name of parameters.length > 0 ? parameters : names) yield* await PARTS[name](tunings);
};
