// Gives each node of a scheduled implementation the tensor that holds its result.
import { processCount } from '../../emit/distributed/layout.js';
import type { DistributedTensor } from '../../emit/distributed/program.js';
import type { Problem } from './candidates/problem.js';
import type { Chosen } from './components.js';
import { defaultDistribution, upTo } from './distribution.js';
import { holder, loopOf } from './schedule.js';
import type { Value } from './values.js';

/** Whether a node's first child is the storage that it writes into. */
export const takesStorage = (node: Chosen): boolean => node.attribute.inPlace !== undefined;

export class Buffers {
  readonly inputs: readonly DistributedTensor[];
  readonly outputs: readonly DistributedTensor[];
  /** A buffer is known by the step that first writes it. */
  private readonly origins = new Map<Chosen, Chosen>();
  private readonly tensors = new Map<Chosen, DistributedTensor>();
  private readonly inputById: ReadonlyMap<number, DistributedTensor>;
  private readonly names = new Names();

  constructor(
    private readonly problem: Problem,
    steps: readonly Chosen[],
    roots: readonly Chosen[],
  ) {
    const { graph } = problem;
    this.inputs = graph.inputs.map((value) => this.boundary(value));
    this.outputs = graph.outputs.map((value) => this.boundary(value));
    this.inputById = new Map(graph.inputs.map(({ id }, position) => [id, this.inputs[position]]));

    const lifetimes = new Map<Chosen, { first: number; last: number }>();
    // What a loop touches is in use for all of it.
    const ends = new Map(steps.map((step, time) => [loopOf(problem, step), time]));
    const starts = new Map(
      steps.map((step, time) => [loopOf(problem, step), time] as const).reverse(),
    );
    steps.forEach((step, time) => {
      const loop = loopOf(problem, step);
      const [first = time, last = time] = loop ? [starts.get(loop), ends.get(loop)] : [];
      const { inPlace } = step.attribute;
      this.origins.set(step, inPlace ? this.origin(step.children[0]) : step);
      if (!inPlace) lifetimes.set(step, { first, last });
      for (const child of step.children) {
        const lifetime = lifetimes.get(this.origin(child));
        if (lifetime) lifetime.last = last;
      }
    });

    // An output's storage is idle until the result is first written, and may hold partial sums until then.
    const idle = new Map<
      string | undefined,
      { tensor: DistributedTensor; from: number; until: number }
    >();
    roots.forEach((root, position) => {
      const tensor = this.outputs[position];
      this.tensors.set(this.origin(root), tensor);
      idle.set(tensor.name, {
        tensor,
        from: 0,
        until: lifetimes.get(this.origin(root))?.first ?? 0,
      });
    });
    for (const [origin, { first, last }] of lifetimes) {
      if (this.tensors.has(origin)) continue;
      const home =
        origin.children[0].component === 'home'
          ? idle.get(graph.values[origin.data.value].home)
          : undefined;
      if (home && home.from <= first && last < home.until) {
        this.tensors.set(origin, home.tensor);
        home.from = last + 1;
      } else {
        this.tensors.set(origin, this.temporary(origin));
      }
    }
  }

  of(node: Chosen): DistributedTensor {
    const tensor = this.tensors.get(this.origin(node)) ?? this.inputById.get(node.data.value);
    if (!tensor) throw new Error(`a ${node.component} node has no buffer`);
    return tensor;
  }

  private origin(node: Chosen): Chosen {
    return this.origins.get(holder(node)) ?? node;
  }

  private boundary({ name, shape }: Value): DistributedTensor {
    this.names.unique(name);
    const distribution = defaultDistribution(this.problem.grid, shape.length);
    return { name, shape, distribution, order: this.problem.boundaryOrder(shape.length) };
  }

  private temporary(step: Chosen): DistributedTensor {
    const { graph, grid } = this.problem;
    const { layout, kernel, assignment = 0, order = layout.order } = step.attribute;
    const { name, shape } = graph.values[layout.value];
    const isPartial = kernel !== undefined && layout.summed !== undefined;
    const spread = isPartial
      ? this.problem.assignments(graph.kernels[kernel]).tuples[assignment].slice(shape.length)
      : [];
    return {
      name: this.names.unique(isPartial ? `${name}_partial` : name),
      shape: [...shape, ...spread.map((tuple) => processCount(grid, tuple))],
      distribution: [...layout.distribution, ...spread],
      order: [
        ...(order ?? upTo(shape.length)),
        ...spread.map((_, position) => shape.length + position),
      ],
    };
  }
}

/** Gives each tensor a name of its own. */
export class Names {
  private readonly counts = new Map<string, number>();

  unique(stem: string): string {
    let name = stem;
    let count = this.counts.get(stem) ?? 1;
    while (this.counts.has(name)) name = `${stem}_${++count}`;
    this.counts.set(name, 1).set(stem, count);
    return name;
  }
}
