// A value graph on a grid, with the tables that the bounds and the rules look things up in.
//
// An *assignment* gives each index of a kernel a tuple of grid modes. The operands are brought
// there, the kernel runs locally, and the grid modes of its summed indices are reduced over.
// DxTer's stationary A, B and C are the assignments that agree with one operand's distribution.
import type { DistributedTensor, Grid } from '../../../emit/distributed/program.js';
import { charge, type CostModel, kernelCost, type Toll } from '../cost.js';
import { defaultDistribution, upTo } from '../distribution.js';
import { memo } from '../memo.js';
import type { Kernel, Value, ValueGraph } from '../values.js';
import { Geometry, type KernelGeometry } from './geometry.js';
import { type Direction, type Paths, type Rates, shortestPaths, stay } from './paths.js';
import { type Atoms, chooseAtoms } from './placements.js';
import type { Space } from './space.js';
import { infinite } from './vectors.js';

export interface Assignments extends KernelGeometry {
  /** For each operand and assignment. */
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
  private readonly geometry: Geometry;
  private readonly shapeTables = new Map<string, Omit<Rates, 'weight'>>();
  private readonly rateTables = new Map<Value, Rates>();
  private readonly inputPaths = new Map<string, Paths>();
  private readonly projections = new Map<string, Int32Array>();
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

  /** The local size of a value in each state. */
  sizes(value: Value): Float64Array {
    return this.rates(value).sizes;
  }

  rates(value: Value): Rates {
    return memo(this.rateTables, value, () => {
      const { shape, weight } = value;
      const { space, sizes, tolls } = memo(this.shapeTables, String(shape), () => {
        const space = this.space(shape.length);
        const sizes = space.sizes(shape);
        const { toll } = this.setting;
        return { space, sizes, tolls: toll ? sizes.map(toll) : new Float64Array(sizes.length) };
      });
      return { space, sizes, weight, tolls };
    });
  }

  /** The cheapest ways from the boundary to each state, which inputs of one shape have in common. */
  fromBoundary(input: Value): Paths {
    return memo(this.inputPaths, `${String(input.shape)}/${input.weight}/${input.movable}`, () => {
      const start = infinite(this.sizes(input).length);
      start[this.boundary(input)] = 0;
      return this.spread(input, start, 'forward');
    });
  }

  /** The paths that a value can take, from some starting costs, which they take over. */
  spread(value: Value, start: Float64Array, direction: Direction): Paths {
    return value.movable ? shortestPaths(this.rates(value), start, direction) : stay(start);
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
    const { split, splits } = this.space(shape.length);
    return divide(shape, splits[split[state]]);
  }

  /** The extents of the largest local part of a kernel. */
  localExtents(kernel: Kernel, assignment: number): number[] {
    const { split, splits } = this.assignments(kernel).placements;
    return divide(kernel.extents, splits[split[assignment]]);
  }

  /** The caller supplies the storage of outputs, so a sum that starts there allocates nothing. */
  isHome(value: Value, state: number): boolean {
    return value.home !== undefined && state === this.boundary(value);
  }

  /** The cost of a kernel's local work, for each of its splits. */
  work(kernel: Kernel, inPlace: boolean): Float64Array {
    return memo(this.workTables, 2 * kernel.id + Number(inPlace), () => {
      const { extents, mode, weight, whole } = kernel;
      const cost = kernelCost(this.model, kernel, inPlace);
      // A block is cut out locally only if it is dealt evenly.
      return Float64Array.from(this.assignments(kernel).placements.splits, (processes) =>
        (mode !== undefined && extents[mode] % processes[mode] !== 0) ||
        whole?.some((index) => processes[index] > 1)
          ? Infinity
          : weight * cost(divide(extents, processes)),
      );
    });
  }

  /** The cost of each of a kernel's deliveries, for a result of these sizes. */
  deliveryCosts(kernel: Kernel, sizes: Float64Array): Float64Array {
    const { source, target, tariff } = this.assignments(kernel).deliveries;
    const { weight } = kernel;
    const costs = new Float64Array(source.length);
    for (let at = sizes.length; at < costs.length; at++)
      costs[at] = weight * charge(tariff[at], sizes[source[at]], sizes[target[at]]);
    return costs;
  }

  assignments(kernel: Kernel): Assignments {
    return memo(this.assignmentTables, kernel, () => {
      this.checkTime();
      const { extents, operands, order } = kernel;
      const geometry = this.geometry.kernel(extents.length, order);
      const operandStates = operands.map(({ indices }) =>
        memo(this.projections, `${String(indices)}/${extents.length}`, () =>
          geometry.placements.project(indices, this.space(indices.length).placements),
        ),
      );
      return { ...geometry, operandStates };
    });
  }
}

const divide = (extents: readonly number[], processes: readonly number[]): number[] =>
  extents.map((extent, index) => Math.ceil(extent / processes[index]));
