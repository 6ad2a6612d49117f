// The images of one round, each entered once, and the ways to make up the time steps from rounds.
import { toText } from '../../../driver/cache.js';
import type { Node, Pipeline } from '../pipeline.js';

export const isLeaf = ({ operands }: Node): boolean => operands.length === 0;
export const isStencil = ({ op }: Node): boolean => op === 'shift' || op === 'conv';

/** A way to compute an image. All but the written one come from an earlier form, by one step. */
export interface Form {
  readonly node: Node;
  readonly from?: number;
  readonly step?: 'unroll' | 'separate';
}

export class Graph {
  readonly nodes: Node[] = [];
  /** Higher than those of its operands. Loops take in their sources from the highest down. */
  readonly ranks: number[] = [];
  /** For each output of the pipeline, an image of its own. */
  readonly outputs: readonly number[];
  /** The images that may be stored or kept in rows. All others are computed where they are used. */
  readonly stages = new Set<number>();
  /** What `formsOf` has worked out. */
  readonly forms = new Map<number, readonly Form[]>();
  private readonly known = new Map<string, number>();

  /**
   * @param steps How many time steps it joins.
   * @param repeat How often it runs.
   */
  constructor(
    readonly pipeline: Pipeline,
    readonly steps: number,
    readonly repeat: number,
  ) {
    let ids: number[] = [];
    for (let step = 0; step < steps; step++) {
      const fed = new Map(
        (step > 0 ? (pipeline.steps?.feeds ?? []) : []).map(({ input, output }) => [
          input,
          ids[pipeline.outputs[output].node],
        ]),
      );
      ids = [];
      for (const node of pipeline.nodes) {
        const given = node.op === 'input' ? fed.get(node.input) : undefined;
        ids.push(given ?? this.add({ ...node, operands: node.operands.map((at) => ids[at]) }));
      }
    }
    this.outputs = this.ownOutputs(pipeline.outputs.map(({ node }) => ids[node]));
    this.findStages();
  }

  /** @param rise Less than 1 for an image that a rule puts between two others. */
  add(node: Node, rise = 1): number {
    const key = toText({ ...node, name: undefined });
    const id = this.known.get(key) ?? this.append(node, rise);
    this.known.set(key, id);
    return id;
  }

  private append(node: Node, rise: number): number {
    this.ranks.push(node.operands.reduce((most, at) => Math.max(most, this.ranks[at]), 0) + rise);
    return this.nodes.push(node) - 1;
  }

  /** No later pass may read an output that loses part of its image, so that one is a copy. */
  private ownOutputs(images: readonly number[]): number[] {
    const { outputs, precision } = this.pipeline;
    const used = new Set(this.nodes.flatMap(({ operands }) => operands));
    return images.map((image, at) => {
      const { type, box, name } = outputs[at];
      const loses = type !== precision || box !== undefined;
      const isOwn =
        images.indexOf(image) === images.lastIndexOf(image) && !(loses && used.has(image));
      if (isOwn && !isLeaf(this.nodes[image])) return image;
      const one = this.add({ op: 'constant', value: 1, operands: [] });
      return this.append({ op: '*', operands: [image, one], name }, 1);
    });
  }

  /** A stage is an output, a convolution, what a stencil reads, or what several stages have in common. */
  private findStages(): void {
    const { nodes, stages } = this;
    const users = nodes.map(() => new Set<number>());
    const isRead = new Set<number>();
    const readsPrevious: boolean[] = [];
    for (const { op, operands } of nodes)
      readsPrevious.push(op === 'previous' || operands.some((at) => readsPrevious[at]));
    for (let image = nodes.length - 1; image >= 0; image--) {
      const node = nodes[image];
      const isOutput = this.outputs.includes(image);
      if (!isOutput && users[image].size === 0) continue;
      // A shift is only a load, so it is never worth keeping.
      const isCheap = isLeaf(node) || node.op === 'shift' || readsPrevious[image];
      if (
        isOutput ||
        (!isCheap && (node.op === 'conv' || isRead.has(image) || users[image].size > 1))
      )
        stages.add(image);
      for (const operand of node.operands) {
        if (isStencil(node)) isRead.add(operand);
        for (const user of stages.has(image) ? [image] : users[image]) users[operand].add(user);
      }
    }
  }
}

export interface Rounds {
  /** The first has one time step. */
  readonly graphs: readonly Graph[];
  /** Each way to make up the time steps, as positions in `graphs`. */
  readonly sequences: readonly (readonly number[])[];
}

/** How many time steps a pass may join. */
const JOINED_STEPS = [2, 4];
/** Steps are joined only up to this many stages in all. */
const MOST_JOINED_STAGES = 24;

export function roundsOf(pipeline: Pipeline): Rounds {
  const graphs: Graph[] = [];
  const count = pipeline.steps?.count ?? 1;
  const round = (steps: number, repeat: number): number[] =>
    repeat === 0 ? [] : [graphs.push(new Graph(pipeline, steps, repeat)) - 1];
  const single = round(1, count);
  const joined = JOINED_STEPS.filter(
    (steps) => steps <= count && steps * graphs[0].stages.size <= MOST_JOINED_STAGES,
  ).map((steps) => [...round(steps, Math.floor(count / steps)), ...round(1, count % steps)]);
  return { graphs, sequences: [single, ...joined] };
}
