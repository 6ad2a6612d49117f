// The file of `--out`, whose name chooses its format.
import { extname } from 'node:path';
import { type KernelArray, writeNpy, writeNpz, writePng } from '../driver/emit.js';
import { InputError } from '../src/errors.js';
import type { Inputs } from './inputs.js';
import type { Job, Results } from './jobs/job.js';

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
  if (suffix === '.png' && rank !== 2 && rank !== 3) {
    throw new InputError(
      `${path} needs 2 dimensions, or a third for channels, but ${name} has ${rank}. Write a .npz file.`,
    );
  }
}

/** A picture is as deep as the deepest that was read, unless it is `u8`, and looks like the first of its kind. */
export function encode(path: string, results: Results, inputs: Inputs): Uint8Array {
  const [first] = Object.values(results);
  if (suffixOf(path) === '.png') {
    const pictures = [...inputs.pictures.values()];
    const isGrey = ({ shape }: KernelArray): boolean => (shape[2] ?? 1) < 3;
    const isDeep = first.data.BYTES_PER_ELEMENT > 1 && pictures.some(({ depth }) => depth === 16);
    const appearance = pictures.find((picture) => isGrey(picture) === isGrey(first))?.appearance;
    return writePng({ ...first, depth: isDeep ? 16 : 8, appearance });
  }
  return suffixOf(path) === '.npy' ? writeNpy(first) : writeNpz(results);
}
