// From the samples that a PNG stores for a pixel to its channels.
import { viewOf } from './compression.js';

export interface Header {
  readonly width: number;
  readonly height: number;
  readonly depth: number;
  readonly colourType: number;
  readonly interlacing: number;
}

const INDEXED = 3;
export const COLOUR_TYPES: Readonly<
  Record<number, { channels: number; depths: readonly number[] }>
> = {
  0: { channels: 1, depths: [1, 2, 4, 8, 16] },
  2: { channels: 3, depths: [8, 16] },
  [INDEXED]: { channels: 1, depths: [1, 2, 4, 8] },
  4: { channels: 2, depths: [8, 16] },
  6: { channels: 4, depths: [8, 16] },
};

export interface Colours {
  readonly channels: number;
  readonly depth: 8 | 16;
  /** An index that is not in it gives NaN. */
  readonly hasPalette: boolean;
  /** @param at Of the pixel's first sample. Its fraction is the place within a byte that holds several. */
  store(samples: ArrayLike<number>, at: number, data: Float64Array, to: number): void;
}

/**
 * @param transparency The alphas of a palette, or else the one colour that is clear.
 * @param hasProfile A colour profile keeps a palette of greys in RGB.
 */
export function coloursOf(
  { depth, colourType }: Header,
  palette: Uint8Array = new Uint8Array(),
  transparency: Uint8Array | undefined,
  hasProfile: boolean,
): Colours {
  const { channels: stored } = COLOUR_TYPES[colourType];
  const most = 2 ** depth - 1;
  const sampleAt = (samples: ArrayLike<number>, at: number): number =>
    depth < 8 ? (samples[Math.floor(at)] >> (8 - depth - 8 * (at % 1))) & most : samples[at];
  if (colourType === INDEXED) {
    const isGrey = !hasProfile && palette.every((value, at) => value === palette[at - (at % 3)]);
    const [shades, hasAlpha] = [
      isGrey ? 1 : 3,
      transparency?.some((alpha) => alpha < 255) ?? false,
    ];
    const store: Colours['store'] = (samples, at, data, to) => {
      const index = sampleAt(samples, at);
      for (let shade = 0; shade < shades; shade++) data[to + shade] = palette[3 * index + shade];
      if (hasAlpha) data[to + shades] = transparency?.[index] ?? 255;
    };
    return { channels: shades + Number(hasAlpha), depth: 8, hasPalette: true, store };
  }
  const white = Math.max(most, 255);
  const clear =
    stored % 2 === 1 && transparency?.length === 2 * stored
      ? Array.from({ length: stored }, (_, at) => viewOf(transparency).getUint16(2 * at) & most)
      : undefined;
  const store: Colours['store'] = (samples, at, data, to) => {
    let isClear = true;
    for (let channel = 0; channel < stored; channel++) {
      const sample = sampleAt(samples, at + channel);
      data[to + channel] = sample * (white / most);
      isClear &&= sample === clear?.[channel];
    }
    if (clear) data[to + stored] = isClear ? 0 : white;
  };
  return {
    channels: stored + (clear ? 1 : 0),
    depth: depth === 16 ? 16 : 8,
    hasPalette: false,
    store,
  };
}

export function inGrey({ channels, depth, hasPalette, store: storeAll }: Colours): Colours {
  const [pixel, white] = [new Float64Array(channels), 2 ** depth - 1];
  const [green, blue] = channels < 3 ? [0, 0] : [1, 2];
  const store: Colours['store'] = (samples, at, data, to) => {
    storeAll(samples, at, pixel, 0);
    // In whole numbers, so that equal channels give exactly their value.
    data[to] = ((299 * pixel[0] + 587 * pixel[green] + 114 * pixel[blue]) * 255) / (1000 * white);
  };
  return { channels: 1, depth: 8, hasPalette, store };
}
