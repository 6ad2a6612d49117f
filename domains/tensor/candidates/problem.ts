// A value graph on a grid, with the tables that the bounds and the rules look things up in.
//
// An *assignment* gives each index of a kernel a tuple of grid modes. The operands are brought
// there, the kernel runs locally, and the grid modes of its summed indices are reduced over.
// DxTer's stationary A, B and C are the assignments that agree with one operand's distribution.
import type { Grid } from '../../../emit/distributed/program.js';
import type { CostModel } from '../cost.js';
import type { Kernel, Value, ValueGraph } from '../values.js';
import { Geometry, memo, type KernelGeometry } from './geometry.js';
import { chooseAtoms, type Atoms } from './placements.js';
import type { Space } from './space.js';

/** Each array has one entry for each assignment. */
export interface Assignments extends KernelGeometry {
  readonly operandStates: readonly Int32Array[];
}

export class Problem {
  readonly atoms: Atoms;
  private readonly geometry: Geometry;
  private readonly sizeTables = new Map<string, Float64Array>();
  private readonly workTables = new Map<number, Float64Array>();
  private readonly assignmentTables = new Map<Kernel, Assignments>();

  constructor(
    readonly graph: ValueGraph,
    readonly grid: Grid,
    readonly model: CostModel,
  ) {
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

  /** The caller supplies the storage of outputs, so a sum that starts there allocates nothing. */
  isHome({ home, shape }: Value, state: number): boolean {
    return home !== undefined && state === this.space(shape.length).boundary;
  }

  /** The cost of a kernel's local work, for each of its splits. */
  work(kernel: Kernel, inPlace: boolean): Float64Array {
    return memo(this.workTables, 2 * kernel.id + Number(inPlace), () => {
      const cost = this.model.kernel(kernel, inPlace);
      return Float64Array.from(this.assignments(kernel).splits, (processes) =>
        cost(kernel.extents.map((extent, index) => Math.ceil(extent / processes[index]))),
      );
    });
  }

  assignments(kernel: Kernel): Assignments {
    return memo(this.assignmentTables, kernel, () => {
      const { extents, operands, order } = kernel;
      const geometry = this.geometry.kernel(extents.length, order);
      return {
        ...geometry,
        operandStates: operands.map(({ indices }) =>
          geometry.placements.project(indices, this.space(indices.length).placements),
        ),
      };
    });
  }
}
