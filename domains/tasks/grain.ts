// A grain as users see and pin it, by names, and the extents of the ranges.
import { usesEvents } from '../../emit/tasks/inspect.js';
import type { Layout } from '../../emit/tasks/layout.js';
import type { TaskProgram } from '../../emit/tasks/program.js';
import { InputError } from '../../src/errors.js';
import { checkWhole } from '../../src/whole.js';
import type { TaskGraph } from './graph.js';

export interface Grain {
  /** For each range, the elements of a tile. */
  readonly tiles: Readonly<Record<string, number>>;
  /** For each array and each of its axes, the tiles of a block. */
  readonly blocks: Readonly<Record<string, readonly number[]>>;
  /** For each loop that can be fused, the passes of one task, or 0 if its tasks stay apart. */
  readonly fusion: Readonly<Record<string, number>>;
}

/** What is left out is the search's to choose. */
export interface PinnedGrain {
  readonly tiles?: Grain['tiles'];
  /** `tile` makes each tile a block. */
  readonly blocks?: Grain['blocks'] | 'tile';
  readonly fusion?: Grain['fusion'] | 'none';
}

/** By the places in the program. */
export type Pins = {
  readonly [Part in keyof Grain]: readonly (Grain[Part][string] | undefined)[];
};

/** The BLAS counts in 32 bits. */
const MOST_EXTENT = 2 ** 31 - 1;

const namesOf = (things: readonly { readonly name: string }[]): string[] =>
  things.map(({ name }) => name);

/** The values of an object in the order of `names`. It may have no other key. */
export function inOrder<Value>(
  what: string,
  names: readonly string[],
  given: Readonly<Record<string, Value>> = {},
): (Value | undefined)[] {
  if (typeof given !== 'object' || given === null || Array.isArray(given))
    throw new InputError(`${what} must be an object, not ${JSON.stringify(given)}`);
  const unknown = Object.keys(given).find((name) => !names.includes(name));
  if (unknown !== undefined) {
    const known = names.length > 0 ? `the graph has ${names.join(', ')}` : 'the graph has none';
    throw new InputError(`${what} names ${unknown}, but ${known}`);
  }
  return names.map((name) => (Object.hasOwn(given, name) ? given[name] : undefined));
}

/** @internal */
export function pinsOf({ program, ranges }: TaskGraph, grain: PinnedGrain = {}): Pins {
  inOrder('grain', ['tiles', 'blocks', 'fusion'], { ...grain });
  const tiles = inOrder('grain.tiles', namesOf(program.ranges), grain.tiles).map((tile, n) => {
    const { tile: fixed, leastTile = fixed ?? 1, mostTile = fixed ?? MOST_EXTENT } = ranges[n];
    const what = `the tile of ${program.ranges[n].name}`;
    return tile === undefined ? tile : checkWhole(what, tile, leastTile, mostTile);
  });
  const fusion =
    grain.fusion === 'none'
      ? program.fusible.map(() => 0)
      : inOrder('grain.fusion', program.fusible, grain.fusion).map((passes, n) =>
          passes === undefined
            ? passes
            : checkWhole(`the fusion of ${program.fusible[n]}`, passes, 0, MOST_EXTENT),
        );
  return { tiles, fusion, blocks: pinnedBlocks(program, grain.blocks) };
}

function pinnedBlocks(program: TaskProgram, blocks: PinnedGrain['blocks']): Pins['blocks'] {
  if (blocks === 'tile') return program.arrays.map(({ axes }) => axes.map(() => 1));
  return inOrder('grain.blocks', namesOf(program.arrays), blocks).map((spans, n) => {
    const { name, axes } = program.arrays[n];
    if (spans === undefined) return spans;
    if (!Array.isArray(spans) || spans.length !== axes.length)
      throw new InputError(`the blocks of ${name} need a list of ${axes.length} counts of tiles`);
    const checked = spans.map((span) =>
      checkWhole(`a side of a block of ${name}`, span, 1, MOST_EXTENT),
    );
    if (checked.some((span) => span > 1) && (program.order === 'events' || usesEvents(program)))
      throw new InputError(`the graph uses events, so a block of ${name} must be one tile`);
    return checked;
  });
}

export function grainOf(program: TaskProgram, { tiles, blocks, fusion }: Layout): Grain {
  const named = <Value>(
    names: readonly string[],
    values: readonly Value[],
  ): Record<string, Value> =>
    Object.fromEntries(names.map((name, n) => [name, structuredClone(values[n])]));
  return {
    tiles: named(namesOf(program.ranges), tiles),
    blocks: named(namesOf(program.arrays), blocks),
    fusion: named(program.fusible, fusion),
  };
}

type Shapes = Readonly<Record<string, { readonly shape: readonly number[] }>>;

/** @internal From the option, or else from the shapes of the inputs, or else from the definition. */
export function extentsOf(
  { program, ranges }: TaskGraph,
  given?: Readonly<Record<string, number>>,
  inputs?: Shapes,
): number[] {
  const shapes = inOrder('inputs', namesOf(program.arrays), inputs).map((it) => it?.shape);
  return inOrder('ranges', namesOf(program.ranges), given).map((stated, n) => {
    const range = program.ranges[n];
    const [shown] = program.arrays.flatMap(({ axes }, array) =>
      axes.flatMap((axis, k) =>
        axis.kind === 'elements' && axis.range === range ? (shapes[array]?.[k] ?? []) : [],
      ),
    );
    const extent = stated ?? shown ?? ranges[n].extent;
    if (extent !== undefined)
      return checkWhole(`the extent of ${range.name}`, extent, 1, MOST_EXTENT);
    throw new InputError(
      `the range ${range.name} has no extent. Give it in ranges, or give inputs`,
    );
  });
}
