// The arithmetic of packed tensors, shared by the search, the validator, the simulator and the printers.
import type { FoldedPair, Pair, Repacking } from './program.js';

/** What a repacking does, whatever tensors it is on. */
export type Refolding = Pick<Repacking, 'shape' | 'from' | 'to'>;

/** The elements of a triangle of this side. That of an antisymmetric pair has no diagonal. */
export const triangle = (side: number, sign: number): number => (side * (side + sign)) / 2;

export const triangles = (side: number): number[] => [triangle(side, 1), triangle(side, -1)];

/** A mode of a packed tensor: one mode of the whole tensor, or a pair with its sign. */
export interface PackedMode {
  readonly modes: readonly number[];
  readonly sign?: Pair['sign'];
}

export const packedModes = (shape: readonly number[], pairs: readonly Pair[]): PackedMode[] =>
  shape.flatMap((_, mode): PackedMode | [] => {
    const pair = pairs.find(({ modes }) => modes.includes(mode));
    return !pair ? { modes: [mode] } : pair.modes[0] === mode ? pair : [];
  });

export const packedShape = (shape: readonly number[], pairs: readonly Pair[]): number[] =>
  packedModes(shape, pairs).map(({ modes: [mode], sign }) =>
    sign ? triangle(shape[mode], sign) : shape[mode],
  );

/** For each mode of the source, the mode of the target that it is, or -1 if a pair has a part in it. */
export function keptModes({ shape, from, to }: Refolding): number[] {
  const targets = packedModes(shape, to);
  return packedModes(shape, from).map(({ modes: [mode], sign }) =>
    sign ? -1 : targets.findIndex((other) => !other.sign && other.modes[0] === mode),
  );
}

/** One of the elements that add up to a folded one. Its mode m has the index of mode `modes[m]`. */
export interface Image {
  readonly modes: readonly number[];
  readonly sign: number;
}

export const imagesOf = (shape: readonly number[], to: readonly FoldedPair[]): Image[] =>
  to
    .filter(({ folds }) => folds)
    .reduce<Image[]>(
      (images, { modes: [x, y], sign }) => [
        ...images,
        ...images.map((it) => ({ modes: it.modes.with(x, y).with(y, x), sign: sign * it.sign })),
      ],
      [{ modes: [...shape.keys()], sign: 1 }],
    );
