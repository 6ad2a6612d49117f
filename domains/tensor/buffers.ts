// Gives each node of a scheduled implementation the tensor that holds its result.
import { processCount } from '../../emit/distributed/layout.js';
import { nestOf } from '../../emit/distributed/passes.js';
import type { DistributedTensor, Distribution } from '../../emit/distributed/program.js';
import { boundaryLayout, type Problem } from './candidates/problem.js';
import type { Attribute, Chosen, Layout } from './components.js';
import { upTo } from './distribution.js';
import { holder, loopOf } from './schedule.js';
import type { Value } from './values.js';

/** Whether a node's first child is the storage that it writes into. */
export const takesStorage = (node: Chosen): boolean => node.attribute.inPlace !== undefined;

type Idle = { readonly tensor: DistributedTensor; from: number; readonly until: number };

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
    const loops = steps.map((step, time) => [nestOf(loopOf(problem, step)).at(0), time] as const);
    const [ends, starts] = [new Map(loops), new Map(loops.toReversed())];
    steps.forEach((step, time) => {
      const [loop] = loops[time];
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
    const idle = new Map<string | undefined, Idle>();
    roots.forEach((root, position) => {
      const [tensor, origin] = [this.outputs[position], this.origin(root)];
      this.tensors.set(origin, tensor);
      idle.set(tensor.name, { tensor, from: 0, until: lifetimes.get(origin)?.first ?? 0 });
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
    return { name, shape, ...boundaryLayout(this.problem.setting, shape.length) };
  }

  private temporary({ attribute }: Chosen): DistributedTensor {
    const { value, summed } = attribute.layout;
    const stem = this.problem.graph.values[value].name + (summed === undefined ? '' : '_partial');
    return { ...resultOf(this.problem, attribute), name: this.names.unique(stem) };
  }
}

/** A value in a layout, named by its id too. `spread` has the tuple of each partial mode. */
export function tensorOf(
  problem: Problem,
  layout: Layout,
  spread: Distribution = [],
): DistributedTensor {
  const { name, shape } = problem.graph.values[layout.value];
  return {
    name: `${name}#${layout.value}`,
    shape: [...shape, ...spread.map((tuple) => processCount(problem.grid, tuple))],
    distribution: [...layout.distribution, ...spread],
    order: [...(layout.order ?? upTo(shape.length)), ...spread.map((_, at) => shape.length + at)],
  };
}

/** What a step writes. Partial sums have a mode for each summed index. */
export function resultOf(problem: Problem, attribute: Attribute): DistributedTensor {
  const { layout, kernel: id = 0, assignment = 0, order = layout.order } = attribute;
  const kernel = layout.summed === undefined ? undefined : problem.graph.kernels[id];
  const spread =
    kernel && problem.assignments(kernel).placements.distribution(assignment).slice(kernel.order);
  return tensorOf(problem, { ...layout, order }, spread);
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
