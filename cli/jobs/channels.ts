// A pipeline of rank 2 on pictures with several channels. It runs on each colour, and alpha passes by.
import type { DenseArray, KernelArray } from '../../driver/emit.js';
import type { Picture } from '../../emit/arrays/png.js';
import { InputError } from '../../src/errors.js';
import type { Given, Results } from './job.js';

type Compute = (arrays: Given['arrays']) => Promise<Results>;

const channelsOf = ({ shape }: DenseArray): number => shape[2] ?? 1;
const coloursOf = (picture: DenseArray): number => (channelsOf(picture) < 3 ? 1 : 3);
const whiteOf = ({ depth }: Pick<Picture, 'depth'>): number => 2 ** depth - 1;

function planeOf(picture: DenseArray, channel: number): DenseArray {
  const channels = channelsOf(picture);
  const data = new Float64Array(picture.data.length / channels);
  for (let at = 0; at < data.length; at++) data[at] = picture.data[at * channels + channel];
  return { shape: picture.shape.slice(0, 2), data };
}

/** From 0 to 1. An opaque picture gives way to one that is not. */
function alphaOf(pictures: Given['pictures']): Float64Array | undefined {
  const alphas = [...pictures]
    .filter(([, picture]) => channelsOf(picture) % 2 === 0)
    .map(([name, picture]) => ({
      name,
      data: planeOf(picture, coloursOf(picture)).data.map((value) => value / whiteOf(picture)),
    }));
  const [first, ...others] = alphas.filter(({ data }) => data.some((value) => value < 1));
  const other = others.find(({ data }) => data.some((value, at) => value !== first.data[at]));
  if (!other) return (first ?? alphas.at(0))?.data;
  throw new InputError(
    `${first.name} and ${other.name} differ in their alpha, and a result can keep only one. Declare them with 3 dimensions to compute it, or drop it with --grey.`,
  );
}

/** Checks the pictures now, and runs later. What is grey, or no picture, serves every colour. */
export function byChannel({ arrays, pictures }: Given): (compute: Compute) => Promise<Results> {
  const alpha = alphaOf(pictures);
  const colours = Math.max(1, ...[...pictures.values()].map(coloursOf));
  const brightest = Math.max(255, ...[...pictures.values()].map(whiteOf));
  const channels = colours + (alpha ? 1 : 0);
  return async (compute) => {
    if (channels === 1) return compute(arrays);
    const results = new Map<string, KernelArray>();
    for (let colour = 0; colour < colours; colour++) {
      const planes = [...pictures].map(
        ([name, picture]) => [name, planeOf(picture, colour % coloursOf(picture))] as const,
      );
      const computed = await compute({ ...arrays, ...Object.fromEntries(planes) });
      for (const [name, plane] of Object.entries(computed)) {
        const Type = plane.data.constructor as Float64ArrayConstructor;
        const { shape, data } = results.get(name) ?? {
          shape: [...plane.shape, channels],
          data: new Type(plane.data.length * channels),
        };
        plane.data.forEach((value, at) => (data[at * channels + colour] = value));
        results.set(name, { shape, data });
      }
    }
    for (const { data } of results.values()) {
      const white = data.BYTES_PER_ELEMENT === 1 ? 255 : brightest;
      alpha?.forEach((value, at) => (data[at * channels + colours] = Math.round(value * white)));
    }
    return Object.fromEntries(results);
  };
}
