// The nodes of a specification while it is being written. Equal operations share one node.
import { InputError } from '../../../src/errors.js';
import { toText } from '../../../driver/cache.js';
import type { Boundary, Mask, Node, Operation } from '../pipeline.js';
import { LIMITS } from './limits.js';

export class Graph {
  private readonly nodes: Node[] = [];
  private readonly known = new Map<string, number>();
  private weights = 0;

  constructor(
    readonly rank: number,
    readonly boundary: Boundary,
  ) {}

  /** One short name can stand for a large mask, so the length of a text does not bound the work. */
  countWeights({ weights }: Mask): void {
    this.weights += weights.length;
    if (this.weights <= LIMITS.weightsInAll) return;
    throw new InputError(
      `a pipeline may use at most ${LIMITS.weightsInAll} weights in all. Split this one into several.`,
    );
  }

  add(operation: Operation, ...operands: number[]): number {
    const node = { ...operation, operands };
    const key = operation.op === 'constant' ? toText(node) : JSON.stringify(node);
    const known = this.known.get(key);
    if (known !== undefined) return known;
    if (this.nodes.length >= LIMITS.operations) {
      throw new InputError(
        `a pipeline may have at most ${LIMITS.operations} operations. Split this one into several.`,
      );
    }
    this.known.set(key, this.nodes.length);
    return this.nodes.push(node) - 1;
  }

  constant(value: number): number {
    if (Number.isFinite(value)) return this.add({ op: 'constant', value });
    throw new InputError(`a constant must be a finite number, but is ${String(value)}`);
  }

  /** A node keeps the first name that it gets. */
  name(node: number, name: string): void {
    this.nodes[node] = { name, ...this.nodes[node] };
  }

  /** The nodes that the roots depend on, numbered afresh. */
  reachable(roots: readonly number[]): { nodes: Node[]; roots: number[] } {
    const needed = new Set(roots);
    for (const node of needed) this.nodes[node].operands.forEach((operand) => needed.add(operand));
    const kept = [...needed].sort((one, other) => one - other);
    const renumbered: number[] = [];
    kept.forEach((node, position) => (renumbered[node] = position));
    const renumber = (nodes: readonly number[]): number[] => nodes.map((node) => renumbered[node]);
    return {
      nodes: kept.map((at) => ({ ...this.nodes[at], operands: renumber(this.nodes[at].operands) })),
      roots: renumber(roots),
    };
  }
}
