// Finds the arrays of a specification among the files of `--inputs`.
import { basename, parse } from 'node:path';
import type { DenseArray } from '../emit/arrays/dense.js';
import { isNpy, readTypedNpy } from '../emit/arrays/npy.js';
import { decodersIn } from '../emit/arrays/npz.js';
import { isPng, otherPictureFormat, type Picture, readPng } from '../emit/arrays/png.js';
import { isZip } from '../emit/arrays/zip.js';
import { InputError } from '../src/errors.js';
import { cleanText, composed } from '../src/text.js';
import { exists, readBytes } from './files.js';

export interface Inputs {
  /** Those of the wanted arrays that were found. No other is decoded. */
  readonly arrays: Record<string, DenseArray>;
  /** The name of every array in the files. */
  readonly offered: readonly string[];
  /** Those of `arrays` that came from a PNG. */
  readonly pictures: ReadonlyMap<string, Picture>;
  /** Whether their files have only float32 or float16. As in NumPy, a single number does not count. */
  readonly areNarrow: boolean;
  readonly paths: readonly string[];
}

const NUMBER = /^[+-]?(\d+(\.\d*)?|\.\d+)(e[+-]?\d+)?$/i;

/**
 * Each source is `FILE.npz`, `NAME=FILE.npy`, `NAME=FILE.png` or `NAME=NUMBER`. With no `NAME=`, a
 * single array has the name of its file, but a picture is the input if there is only one. A later
 * source wins.
 */
export async function readInputs(
  sources: readonly string[],
  wanted: readonly string[],
  grey = false,
): Promise<Inputs> {
  const decoders = new Map<string, () => { array: DenseArray | Picture; isNarrow?: boolean }>();
  const paths: string[] = [];
  for (const source of sources) {
    const { name, path } = await splitSource(source);
    const keyOr = (fallback: string): string =>
      name === undefined ? composed(fallback) : cleanText(name).trim();
    const numeral = cleanText(path).trim();
    if (name !== undefined && NUMBER.test(numeral) && !(await exists(path))) {
      const data = Float64Array.of(Number(numeral));
      decoders.set(keyOr(name), () => ({ array: { shape: [], data } }));
      continue;
    }
    const bytes = await readBytes(path, (start) => [isNpy, isZip, isPng].some((is) => is(start)));
    paths.push(path);
    if (isPng(bytes) || otherPictureFormat(bytes) || /\.png$/i.test(path)) {
      const key = keyOr(wanted.length === 1 ? wanted[0] : parse(path).name);
      decoders.set(key, () => ({ array: readPng(bytes, { file: path, grey }) }));
    } else if (name !== undefined || isNpy(bytes) || path.endsWith('.npy')) {
      decoders.set(keyOr(basename(path, '.npy')), () => readTypedNpy(bytes, path));
    } else {
      for (const [key, decode] of decodersIn(bytes, path)) decoders.set(key, decode);
    }
  }
  const found = [...decoders]
    .filter(([name]) => wanted.includes(name))
    .map(([name, decode]) => ({ name, ...decode() }));
  const typed = found.filter(({ array, isNarrow }) => isNarrow || array.shape.length > 0);
  return {
    arrays: Object.fromEntries(found.map(({ name, array }) => [name, array])),
    pictures: new Map(
      found.flatMap(({ name, array }) => ('depth' in array ? [[name, array] as const] : [])),
    ),
    areNarrow: typed.length > 0 && typed.every(({ isNarrow }) => isNarrow),
    offered: [...decoders.keys()],
    paths,
  };
}

export function requireAll({ arrays, offered, paths }: Inputs, wanted: readonly string[]): void {
  const missing = wanted.filter((name) => !Object.hasOwn(arrays, name));
  if (missing.length === 0) return;
  const [first] = missing;
  const subject = missing.length === 1 ? `array ${first} is` : `arrays ${missing.join(', ')} are`;
  const contents = offered.length > 0 ? offered.slice(0, 30).join(', ') : 'no arrays';
  const where = paths.length > 0 ? ` from ${paths.join(' and ')} (found: ${contents})` : '';
  const advice = offered.includes('arr_0')
    ? `Name the arrays as you save them: numpy.savez(file, ${first}=...).`
    : `Add --inputs FILE.npz, or --inputs ${first}=FILE.npy (or FILE.png, or a number).`;
  throw new InputError(`the ${subject} missing${where}. ${advice}`);
}

async function splitSource(source: string): Promise<{ name?: string; path: string }> {
  const match = /^([^=/\\]+)=(.+)$/.exec(source);
  // A file whose own name has an "=" in it, such as n=8.npz, is not a binding.
  return match && !(await exists(source)) ? { name: match[1], path: match[2] } : { path: source };
}
