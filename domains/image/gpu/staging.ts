// What a block keeps in shared memory, and a tile for which that fits.
import { product } from '../../../emit/distributed/layout.js';
import { BYTES } from '../../../emit/loops/program.js';
import { SHARED_BYTES } from '../../../emit/loops/cuda/kernel.js';
import { type Reach, type Stage, stagesOf } from '../lower/reach.js';
import type { Memory } from '../lower/translate.js';
import type { Pass } from '../schedule.js';

/** A tile that was made for a processor would leave the device with too few blocks. */
const MOST_POINTS = 2048;
/** A smaller tile would leave threads idle, and be mostly halo. */
const LEAST_POINTS = 256;
/** A row of a tile is read by a whole warp at once. */
const WARP = 32;

export interface Staging {
  readonly tile: readonly number[];
  /** Each but the last fills an array for each of its roots in shared memory. */
  readonly stages: readonly Stage[];
  /** Whether a halo goes on past the border, with the values from the other side. */
  readonly wraps: boolean;
}

export const withHalo = (tile: readonly number[], { before, after }: Reach): number[] =>
  tile.map((side, axis) => before[axis] + side + after[axis]);

/** Halves the longest side, but leaves a row to each warp for as long as it can. */
function halved(tile: readonly number[]): number[] {
  const room = tile.map((side, axis) => (axis === tile.length - 1 && side <= WARP ? 0 : side));
  const axis = room.indexOf(Math.max(...room));
  const unit = axis === tile.length - 1 ? WARP : 1;
  return tile.with(axis, Math.ceil(tile[axis] / unit / 2) * unit);
}

export function stagingOf(pass: Pass, { nodes, pipeline }: Memory): Staging {
  const { shape, precision } = pipeline;
  const plain = stagesOf(nodes, pass, shape.length).stages;
  const uses = plain.flatMap(({ reaches }) => [...reaches]);
  const isSource = (id: number): boolean => pass.sources.includes(id);
  const boundaries = uses.flatMap(([id]) => {
    const node = nodes[id];
    return 'boundary' in node && !isSource(id) ? node.boundary : [];
  });
  const wraps = boundaries.includes('wrap');
  // Every other boundary turns a step back towards where it began, so its reads stay near the tile.
  // After a wrap they would lie at the far side of the image.
  const staysNear = !wraps || boundaries.every((boundary) => boundary === 'wrap');
  const isStencil = ({ before, after }: Reach): boolean =>
    before.some((own, axis) => own + after[axis] > 0);
  const reread = uses.filter(([id, reach]) => isSource(id) && isStencil(reach)).map(([id]) => id);
  const rows = [...new Set([...pass.rows, ...(staysNear ? reread : [])])].sort((a, b) => a - b);

  const fits = (tile: readonly number[], stages: readonly Stage[]): boolean => {
    const halos = stages.slice(0, -1).flatMap(({ roots, halo }) => roots.map(() => halo));
    const length = halos.reduce((sum, halo) => sum + product(withHalo(tile, halo)) + 1, 0);
    return length * BYTES[precision] <= SHARED_BYTES;
  };
  const fitted = (stages: readonly Stage[]): Staging => {
    let tile = pass.tile.map((side, axis) => Math.min(side, shape[axis]));
    while (product(tile) > MOST_POINTS || (product(tile) > LEAST_POINTS && !fits(tile, stages)))
      tile = halved(tile);
    return { tile, stages, wraps };
  };
  // Sources can be read where they lie. Rows that still find no room go to global memory.
  const staged = fitted(stagesOf(nodes, { ...pass, rows }, shape.length).stages);
  return fits(staged.tile, staged.stages) ? staged : fitted(plain);
}
