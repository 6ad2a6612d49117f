// npm run bench -- image [PART...]
import { InputError } from 'eggwright';
import { confineTo } from '../machine.js';
import type { Suite, Table } from '../suite.js';
import { pipeline } from './pipelines.js';
import { startUp } from './start-up.js';
import { againstCopy, bilateralFilter } from './stencils.js';

const CORES = 2;

const PARTS: Readonly<Record<string, () => Promise<Table[]>>> = {
  stencils: againstCopy,
  sobel: () => pipeline('sobel', 'b', ['halide', 'opencv']),
  harris: () => pipeline('harris', 'response', ['halide']),
  bilateral: bilateralFilter,
  'start-up': startUp,
};

export const suite: Suite = async function* (parameters) {
  const names = Object.keys(PARTS);
  const unknown = parameters.find((word) => !names.includes(word));
  if (unknown !== undefined)
    throw new InputError(`the image suite has no "${unknown}". Choose from: ${names.join(', ')}`);
  confineTo(CORES);
  for (const name of parameters.length > 0 ? parameters : names) yield* await PARTS[name]();
};
