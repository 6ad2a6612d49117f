// A value graph on a grid, with the tables that the bounds and the rules look things up in.
//
// An *assignment* gives each index of a kernel a tuple of grid modes. The operands are brought
// there, the kernel runs locally, and the grid modes of its summed indices are reduced over.
// DxTer's stationary A, B and C are the assignments that agree with one operand's distribution.
import type { DistributedTensor, Grid } from '../../../emit/distributed/program.js';
import { type CostModel, kernelCost, type Toll } from '../cost.js';
import { defaultDistribution, upTo } from '../distribution.js';
import { memo } from '../memo.js';
import type { Kernel, Value, ValueGraph } from '../values.js';
import { Geometry, type KernelGeometry } from './geometry.js';
import type { Rates } from './paths.js';
import { type Atoms, chooseAtoms } from './placements.js';
import type { Space } from './space.js';

/** Each array has one entry for each assignment. */
export interface Assignments extends KernelGeometry {
  readonly operandStates: readonly Int32Array[];
}

export interface Setting {
  readonly grid: Grid;
  readonly model: CostModel;
  /** What the model counts, if that has a name. */
  readonly unit?: string;
  readonly toll?: Toll;
  /** A saving below this is not worth a larger search. */
  readonly negligible?: number;
  /** Whether inputs and outputs are stored with their last mode fastest, as a `DenseArray` is. */
  readonly reversed?: boolean;
}

export type Arrangement = Pick<DistributedTensor, 'distribution' | 'order'>;

/** The layout of inputs and outputs with this many modes. */
export const boundaryLayout = ({ grid, reversed }: Setting, modes: number): Arrangement => ({
  distribution: defaultDistribution(grid, modes),
  order: reversed ? upTo(modes).reverse() : upTo(modes),
});

export class Problem {
  readonly grid: Grid;
  readonly model: CostModel;
  readonly atoms: Atoms;
  private readonly tollTables = new Map<Float64Array, Float64Array>();
  private readonly geometry: Geometry;
  private readonly sizeTables = new Map<string, Float64Array>();
  private readonly workTables = new Map<number, Float64Array>();
  private readonly assignmentTables = new Map<Kernel, Assignments>();

  constructor(
    readonly graph: ValueGraph,
    readonly setting: Setting,
    /** Throws once the search must end. */
    readonly checkTime: () => void = () => undefined,
  ) {
    const { grid, model } = setting;
    this.grid = grid;
    this.model = model;
    this.atoms = chooseAtoms(
      grid,
      graph.values.reduce((most, { shape }) => Math.max(most, shape.length), 0),
      graph.kernels.reduce((most, { extents }) => Math.max(most, extents.length), 0),
    );
    this.geometry = Geometry.of(grid, this.atoms, model);
  }

  space(order: number): Space {
    return this.geometry.space(order);
  }

  sizes(shape: readonly number[]): Float64Array {
    return memo(this.sizeTables, String(shape), () => this.space(shape.length).sizes(shape));
  }

  rates({ shape, weight }: Value): Rates {
    const sizes = this.sizes(shape);
    const tolls = memo(this.tollTables, sizes, () => sizes.map((size) => this.toll(size)));
    return { space: this.space(shape.length), sizes, weight, tolls };
  }

  toll(size: number): number {
    return this.setting.toll?.(size) ?? 0;
  }

  /** The state of an input or an output. */
  boundary({ shape }: Value): number {
    return this.space(shape.length).boundary;
  }

  /** The local order of inputs and outputs. */
  boundaryOrder(modes: number): number[] {
    return this.setting.reversed ? upTo(modes).reverse() : upTo(modes);
  }

  /** The extents of a value's largest local block. */
  blockExtents({ shape }: Value, state: number): number[] {
    return divide(shape, this.space(shape.length).processes[state]);
  }

  /** The extents of the largest local part of a kernel. */
  localExtents(kernel: Kernel, assignment: number): number[] {
    const { split, splits } = this.assignments(kernel);
    return divide(kernel.extents, splits[split[assignment]]);
  }

  /** The caller supplies the storage of outputs, so a sum that starts there allocates nothing. */
  isHome(value: Value, state: number): boolean {
    return value.home !== undefined && state === this.boundary(value);
  }

  /** The cost of a kernel's local work, for each of its splits. */
  work(kernel: Kernel, inPlace: boolean): Float64Array {
    return memo(this.workTables, 2 * kernel.id + Number(inPlace), () => {
      const { extents, mode, weight } = kernel;
      const cost = kernelCost(this.model, kernel, inPlace);
      // A block is cut out locally only if it is dealt evenly.
      return Float64Array.from(this.assignments(kernel).splits, (processes) =>
        mode !== undefined && extents[mode] % processes[mode] !== 0
          ? Infinity
          : weight * cost(divide(extents, processes)),
      );
    });
  }

  assignments(kernel: Kernel): Assignments {
    return memo(this.assignmentTables, kernel, () => {
      this.checkTime();
      const { extents, operands, order } = kernel;
      const geometry = this.geometry.kernel(extents.length, order);
      const operandStates = operands.map(({ indices }) =>
        geometry.placements.project(indices, this.space(indices.length).placements),
      );
      return { ...geometry, operandStates };
    });
  }
}

const divide = (extents: readonly number[], processes: readonly number[]): number[] =>
  extents.map((extent, index) => Math.ceil(extent / processes[index]));
