// Packing and unpacking on a GPU, as work at the points of the whole tensor that the target stores.
import { code, type Condition, type Value } from '../../../loops/index.js';
import { type PackedMode, packedModes } from '../../packing.js';
import type { Scope } from '../kernels.js';
import { repacking } from '../repack.js';
import type { Buffer, Repack } from '../tasks.js';
import { gridLoops } from './grid.js';

export function repackOnGrid(task: Repack, scope: Scope): void {
  const { shape, from, to, source, target } = task;
  const { images, load, combine, store } = repacking(task, scope);
  const read = packedModes(shape, from);

  /** By mode of the whole. A triangle counts as a square, whose second index is the fast one. */
  function stridesIn(of: Buffer, packed: readonly PackedMode[]): number[] {
    const strides = shape.map(() => 0);
    packed.forEach(({ modes }, at) =>
      modes.toReversed().forEach((mode, n) => (strides[mode] = of.strides[at] * shape[mode] ** n)),
    );
    return strides;
  }

  // Above the diagonal of the source's fastest pair, its first index is the fast one. So each half is
  // an operand of its own, which is read in its own order.
  const pair = read.find(({ sign }, at) => sign && source.buffer.strides[at] === 1)?.modes;
  const lower = stridesIn(source.buffer, read);
  const halves = pair ? [lower, lower.with(pair[0], 1).with(pair[1], lower[pair[0]])] : [lower];
  const isInHalf = (indices: readonly Value[], half: number): Condition =>
    !pair || (half ? indices[pair[0]].lt(indices[pair[1]]) : indices[pair[0]].ge(indices[pair[1]]));
  const imageOf = (modes: readonly number[], at: readonly Value[]): Value[] =>
    modes.map((mode) => at[mode]);

  const written = stridesIn(target.buffer, packedModes(shape, to));
  gridLoops({
    dimensions: shape.map((extent, mode) => ({
      extent,
      strides: [
        written[mode],
        ...images.flatMap((modes) => halves.map((strides) => strides[modes.indexOf(mode)])),
      ],
    })),
    type: scope.arrayOf(target.buffer).type,
    includes: (at) => to.map(({ modes: [x, y], sign }) => at[y][sign > 0 ? 'le' : 'lt'](at[x])),
    operands: images.flatMap((modes) =>
      halves.map((_, half) => (at: readonly Value[]) => {
        const indices = imageOf(modes, at);
        return code.select(isInHalf(indices, half), load(indices), 0);
      }),
    ),
    value: (operands, at) =>
      combine(
        images.map((modes, n) => {
          const [below, above = below] = operands.slice(n * halves.length);
          return code.select(isInHalf(imageOf(modes, at), 0), below, above);
        }),
        at,
      ),
    store,
  });
}
