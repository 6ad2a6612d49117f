// The file of `--out`, whose name chooses its format.
import { extname } from 'node:path';
import { type KernelArray, writeNpy, writeNpz, writePng } from '../emit/index.js';
import { InputError } from '../src/errors.js';
import type { Job } from './jobs/job.js';

const OTHER_FORMATS =
  /^\.(jpe?g|gif|bmp|tiff?|webp|heic|avif|p[bgp]m|txt|[ct]sv|json|html?|mat|mtx|h5|hdf5)$/;

const suffixOf = (path: string): string => extname(path).toLowerCase();

/** Fails now, and not after the run, if the format cannot hold the outputs. */
export function checkFormat(path: string, outputs: Job['outputs']): void {
  const suffix = suffixOf(path);
  if (OTHER_FORMATS.test(suffix)) {
    throw new InputError(`cannot write ${path}: the formats are .png, .npz and .npy`);
  }
  if ((suffix === '.npy' || suffix === '.png') && outputs.length > 1) {
    throw new InputError(
      `${path} can hold one array, but the outputs are ${outputs.map(({ name }) => name).join(', ')}. Write a .npz file.`,
    );
  }
  const [{ name, rank }] = outputs;
  if (suffix === '.png' && rank !== 2) {
    throw new InputError(`${path} needs 2 dimensions, but ${name} has ${rank}. Write a .npz file.`);
  }
}

export function encode(path: string, results: Readonly<Record<string, KernelArray>>): Uint8Array {
  const [first] = Object.values(results);
  if (suffixOf(path) === '.png') return writePng(first);
  return suffixOf(path) === '.npy' ? writeNpy(first) : writeNpz(results);
}
