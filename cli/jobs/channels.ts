// A pipeline of rank 2 on pictures with several channels. It runs on each colour, and alpha passes by.
import type { DenseArray, KernelArray } from '../../driver/emit.js';
import type { Picture } from '../../emit/arrays/png.js';
import { InputError } from '../../src/errors.js';
import type { Inputs } from '../inputs.js';

type Arrays<Array = DenseArray> = Readonly<Record<string, Array>>;

const channelsOf = ({ shape }: DenseArray): number => shape[2] ?? 1;
const coloursOf = (picture: DenseArray): number => (channelsOf(picture) < 3 ? 1 : 3);
const whiteOf = ({ depth }: Pick<Picture, 'depth'>): number => 2 ** depth - 1;

function planeOf(picture: DenseArray, channel: number): DenseArray {
  const channels = channelsOf(picture);
  const data = new Float64Array(picture.data.length / channels);
  for (let at = 0; at < data.length; at++) data[at] = picture.data[at * channels + channel];
  return { shape: picture.shape.slice(0, 2), data };
}

export class Channels {
  private readonly colours: number;
  /** From 0 to 1. */
  private readonly alpha?: Float64Array;
  private readonly white: number;

  constructor(private readonly inputs: Inputs) {
    const pictures = [...inputs.pictures];
    this.colours = Math.max(1, ...pictures.map(([, picture]) => coloursOf(picture)));
    this.white = Math.max(255, ...pictures.map(([, picture]) => whiteOf(picture)));
    const alphas = pictures
      .filter(([, picture]) => channelsOf(picture) % 2 === 0)
      .map(([name, picture]) => ({
        name,
        data: planeOf(picture, coloursOf(picture)).data.map((value) => value / whiteOf(picture)),
      }));
    const [first, ...others] = alphas.filter(({ data }) => data.some((value) => value < 1));
    const other = others.find(({ data }) => data.some((value, at) => value !== first.data[at]));
    if (other)
      throw new InputError(
        `${first.name} and ${other.name} differ in their alpha, and a result can keep only one. Declare them with 3 dimensions to compute it, or drop it with --grey.`,
      );
    this.alpha = (first ?? alphas.at(0))?.data;
  }

  /** What is grey, or no picture, serves every colour. */
  async run(
    compute: (arrays: Arrays) => Promise<Arrays<KernelArray>>,
  ): Promise<Arrays<KernelArray>> {
    const { colours, alpha, inputs } = this;
    const channels = colours + (alpha ? 1 : 0);
    if (channels === 1) return compute(inputs.arrays);
    const results = new Map<string, KernelArray>();
    for (let colour = 0; colour < colours; colour++) {
      const planes = [...inputs.pictures].map(
        ([name, picture]) => [name, planeOf(picture, colour % coloursOf(picture))] as const,
      );
      for (const [name, plane] of Object.entries(
        await compute({ ...inputs.arrays, ...Object.fromEntries(planes) }),
      )) {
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
      const white = data.BYTES_PER_ELEMENT === 1 ? 255 : this.white;
      alpha?.forEach((value, at) => (data[at * channels + colours] = Math.round(value * white)));
    }
    return Object.fromEntries(results);
  }
}
