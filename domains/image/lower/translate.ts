// The value of a node at a point, as statements of a block. Inlined operands are computed once for
// each point that they are needed at. Every target's lowering is built on this.
import { match, P } from 'ts-pattern';
import { convert, element, literal, select } from '../../../emit/loops/build.js';
import type { ArrayVariable, Expression } from '../../../emit/loops/program.js';
import type { Node, Pipeline } from '../pipeline.js';
import type { Block } from './block.js';
import { addRun, eachRun, type Convolution } from './masks.js';
import { operate } from './operators.js';
import { addressOf, indexOf, isInBox, move, settle, type Condition, type Point } from './points.js';

/** Where the values come from that a pass does not compute. */
export interface Memory {
  readonly pipeline: Pipeline;
  readonly nodes: readonly Node[];
  /** The array of a node that is read whole: an input, a `previous`, or an earlier result. */
  image(node: number): ArrayVariable | undefined;
  table(table: number): ArrayVariable;
  scalars(): ArrayVariable;
}

/** The value of a node that the target has at hand, as in a tile, or nothing to have it computed. */
export type Override = (node: number, point: Point, block: Block) => Expression | undefined;

interface Use {
  readonly node: number;
  readonly point: Point;
}

/** What a value needs, and how it is made of that. */
interface Recipe {
  readonly needs: readonly Use[];
  make(values: readonly Expression[]): Expression;
}

export const lookUp = (memory: Memory, table: number, key: Expression): Expression => ({
  kind: 'lookup',
  table: memory.table(table),
  length: memory.pipeline.tables[table].length,
  key,
});

const ready = (value: Expression): Recipe => ({ needs: [], make: () => value });

export class Translator {
  private readonly known = new Map<string, Expression>();

  constructor(
    readonly memory: Memory,
    readonly block: Block,
    private readonly override?: Override,
  ) {}

  /** A literal or a variable, in the pipeline's precision. */
  value(node: number, point: Point): Expression {
    // A long sum is a deep chain of nodes, so this keeps its own stack.
    const stack: { use: Use; recipe?: Recipe }[] = [{ use: { node, point } }];
    const valueOf = (use: Use): Expression | undefined => this.known.get(this.keyOf(use));
    for (;;) {
      const top = stack[stack.length - 1];
      let value = valueOf(top.use);
      if (!value) {
        const { needs, make } = (top.recipe ??= this.recipeFor(top.use));
        const missing = needs.find((use) => !valueOf(use));
        if (missing) {
          stack.push({ use: missing });
          continue;
        }
        const { name } = this.memory.nodes[top.use.node];
        const made = make(needs.flatMap((use) => valueOf(use) ?? []));
        value = this.block.bind(made, name);
        if (name !== undefined && value !== made) this.block.keep(value);
        this.known.set(this.keyOf(top.use), value);
      }
      stack.pop();
      if (stack.length === 0) return value;
    }
  }

  private keyOf({ node, point }: Use): string {
    return `${node} ${String(point.map(({ base, offset }) => [this.block.keyOf(base), offset]))}`;
  }

  private recipeFor({ node: id, point }: Use): Recipe {
    const { block, memory } = this;
    const { shape, precision, parameters } = memory.pipeline;
    const node = memory.nodes[id];
    const held = this.override?.(id, point, block);
    if (held) return ready(block.hold(convert(precision, held), node.name));
    const image = memory.image(id);
    if (image) {
      const loaded = element(image, addressOf(block, settle(block, point, shape), shape));
      const value = block.hold(convert(precision, loaded), `${image.name}_at`);
      // What is about to be overwritten must be read now.
      return ready(image.writable ? block.keep(value) : value);
    }
    const needs = node.operands.map((operand) => ({ node: operand, point }));
    const zero = literal(precision, 0);
    const choice = (when: Condition, yes: Use, no?: Use): Recipe => ({
      needs: [...(when ? [yes] : []), ...(no && when?.length !== 0 ? [no] : [])],
      make: ([first = zero, second = zero]) => (when ? select(when, first, second) : first),
    });
    return match(node)
      .with({ op: P.union('input', 'previous') }, ({ op }): Recipe => {
        throw new Error(`the pass has no array for its ${op}`);
      })
      .with({ op: 'constant' }, ({ value }) => ready(literal(precision, value)))
      .with({ op: 'parameter' }, ({ parameter }) => {
        const given = convert(precision, element(memory.scalars(), parameter));
        return ready(block.keep(block.bind(given, parameters[parameter])));
      })
      .with({ op: 'position' }, ({ axis }) =>
        ready(convert(precision, indexOf(settle(block, point, shape)[axis]))),
      )
      .with({ op: 'lookup' }, ({ table }) => ({
        needs,
        make: ([key]: readonly Expression[]) => lookUp(memory, table, key),
      }))
      .with({ op: 'shift' }, ({ offset, boundary }) => {
        const moved = move(block, point, offset, shape, boundary);
        return choice(moved.when, { node: node.operands[0], point: moved.point });
      })
      .with({ op: 'conv' }, (conv) => ready(this.convolve(conv, point)))
      .with({ op: 'within' }, ({ box }) =>
        choice(isInBox(settle(block, point, shape), shape, box), needs[0], needs[1]),
      )
      .otherwise((operation) => ({ needs, make: (values) => operate(block, operation, values) }));
  }

  private convolve(conv: Convolution, point: Point): Expression {
    const { memory, override } = this;
    const { shape, precision } = memory.pipeline;
    const sum = this.block.declare(conv.name ?? 'sum', literal(precision, 0));
    this.block.keep(sum);
    eachRun(this.block, conv, precision, 1, (body, taps) => {
      const inner = new Translator(memory, body, override);
      addRun(body, sum, taps, (steps) => {
        const moved = move(body, point, steps, shape, conv.boundary);
        return { when: moved.when, value: () => inner.value(conv.operands[0], moved.point) };
      });
    });
    return sum;
  }
}
