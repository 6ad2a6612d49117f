// A pipeline as it was written, in text or in TypeScript. Its shape and precision are not yet settled.
import { InputError } from '../../../src/errors.js';
import { suggest } from '../../../src/statements/problems.js';
import type { Boundary, Node, Pipeline, PixelType } from '../pipeline.js';

/** The name of an extent that is given later, or the extent itself. */
export type Dimension = string | number;

/** Whole-image algebra whose names, masks and ranks have been checked. */
export interface ImageSpecification {
  /** The shape of every input and output. */
  readonly dimensions: readonly Dimension[];
  readonly inputs: readonly { readonly name: string; readonly type: PixelType }[];
  readonly scalars: readonly string[];
  readonly tables: readonly {
    readonly name: string;
    readonly type: PixelType;
    readonly length: number;
  }[];
  /** One without a type has that of the arithmetic. */
  readonly outputs: readonly { readonly name: string; readonly type?: PixelType }[];
  /** @internal */
  readonly nodes: readonly Node[];
  /** @internal The node of each output. */
  readonly roots: readonly number[];
  /** @internal */
  readonly steps?: Pipeline['steps'];
}

export const PIXEL_TYPES: readonly PixelType[] = ['f32', 'f64', 'u8'];
export const BOUNDARIES: readonly Boundary[] = ['clamp', 'zero', 'wrap', 'mirror'];

export const alternatives = (choices: readonly string[]): string =>
  `${choices.slice(0, -1).join(', ')} or ${choices.at(-1)}`;

export function oneOf<Choice extends string>(
  choices: readonly Choice[],
  given: Choice,
  what: string,
): Choice {
  if (choices.includes(given)) return given;
  throw new InputError(`${what} must be ${alternatives(choices)}, but is ${String(given)}`);
}

export function positionOf(name: string, names: readonly string[], noun: string): number {
  if (names.includes(name)) return names.indexOf(name);
  throw new InputError(`there is no ${noun} ${name}. ${suggest(String(name), names, `${noun}s`)}`);
}

export const namesOf = (entries: readonly { name: string }[]): string[] =>
  entries.map(({ name }) => name);

export const countOf = (count: number, noun: string): string =>
  `${count} ${noun}${count === 1 ? '' : 's'}`;
