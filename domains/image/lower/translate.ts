// The value of a node at a point, as statements of a block. Inlined operands are computed once for
// each point that they are needed at. Every target's lowering is built on this.
import { match } from 'ts-pattern';
import { type ArrayView, comparisonsOf, Value } from '../../../emit/loops/builder/values.js';
import { code, type Condition } from '../../../emit/loops/index.js';
import type { Box, Node, Pipeline } from '../pipeline.js';
import { addRun, eachRun, type Convolution } from './masks.js';
import { bind, hold, keep, keyOf } from './numbering.js';
import { operate } from './operators.js';
import { addressOf, indexOf, isInBox, move, settle, type Point } from './points.js';

/** One array that a node is written to. */
export interface Store {
  readonly node: number;
  readonly array: ArrayView;
  readonly box?: Box;
  /** Where a point lies in it, unless it is a whole image. */
  readonly placeOf?: (point: Point) => Value;
}

/** The arrays of one pass. It takes as parameters just those that it asks for. */
export interface Memory {
  readonly pipeline: Pipeline;
  readonly nodes: readonly Node[];
  /** The array of a node that is read whole: an input, a `previous`, or an earlier result. */
  image(node: number): ArrayView | undefined;
  table(table: number): ArrayView;
  scalar(parameter: number): Value;
  readonly stores: readonly Store[];
  nameOf(node: number): string;
  /** Undefined elements in the precision, which are the pass's own while it runs. Ask only once. */
  workspace(length: number): ArrayView;
}

/** The value of a node that the target has at hand, as in a tile, or nothing to have it computed. */
export type Override = (node: number, point: Point) => Value | undefined;

interface Use {
  readonly node: number;
  readonly point: Point;
}

/** What a value needs, and how it is made of that. */
interface Recipe {
  readonly needs: readonly Use[];
  make(values: readonly Value[]): Value;
}

export function lookUp(memory: Memory, table: number, key: Value): Value {
  const [{ array }, { length }] = [memory.table(table), memory.pipeline.tables[table]];
  return new Value({ kind: 'lookup', table: array, length, key: key.expression }, key.type);
}

const ready = (value: Value): Recipe => ({ needs: [], make: () => value });

/** It serves the block that is open when it is made. */
export class Translator {
  private readonly known = new Map<string, Value>();

  constructor(
    private readonly memory: Memory,
    private readonly override?: Override,
  ) {}

  /** A literal or a variable, in the pipeline's precision. */
  value(node: number, point: Point): Value {
    // A long sum is a deep chain of nodes, so this keeps its own stack.
    const stack: { use: Use; recipe?: Recipe }[] = [{ use: { node, point } }];
    const valueOf = (use: Use): Value | undefined => this.known.get(this.keyOf(use));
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
        value = bind(made, name);
        if (name !== undefined && value !== made) keep(value);
        this.known.set(this.keyOf(top.use), value);
      }
      stack.pop();
      if (stack.length === 0) return value;
    }
  }

  /** All loads come before the first store, which may overwrite what an output held. */
  write(stores: readonly Store[], points: readonly Point[]): void {
    const { shape } = this.memory.pipeline;
    const writes = points.flatMap((point) =>
      stores.flatMap(({ node, array, box, placeOf }) => {
        const when = !box || isInBox(point, shape, box);
        if (!comparisonsOf(when)) return [];
        const cell = array.at(placeOf?.(point) ?? addressOf(point, shape));
        return { when, cell, value: this.value(node, point) };
      }),
    );
    for (const { when, cell, value } of writes) code.if(when, () => cell.set(value));
  }

  private keyOf({ node, point }: Use): string {
    return `${node} ${String(point.map(({ base, offset }) => [keyOf(base.expression), offset]))}`;
  }

  private recipeFor({ node: id, point }: Use): Recipe {
    const { memory } = this;
    const { shape, precision, parameters } = memory.pipeline;
    const node = memory.nodes[id];
    const held = this.override?.(id, point);
    if (held) return ready(hold(held.to(precision), node.name));
    const image = memory.image(id);
    if (image) {
      const loaded = image.at(addressOf(settle(point, shape), shape));
      const value = hold(loaded.to(precision), `${image.array.name}_at`);
      // What is about to be overwritten must be read now.
      return ready(image.array.writable ? keep(value) : value);
    }
    const needs = node.operands.map((operand) => ({ node: operand, point }));
    const zero = code.value(0, precision);
    const choice = (condition: Condition, yes: Use, no?: Use): Recipe => {
      const when = comparisonsOf(condition);
      return {
        needs: [...(when ? [yes] : []), ...(no && when?.length !== 0 ? [no] : [])],
        make: ([first = zero, second = zero]) => code.select(when ?? true, first, second),
      };
    };
    return match(node)
      .with({ op: 'input' }, { op: 'previous' }, ({ op }): Recipe => {
        throw new Error(`the pass has no array for its ${op}`);
      })
      .with({ op: 'constant' }, ({ value }) => ready(code.value(value, precision)))
      .with({ op: 'parameter' }, ({ parameter }) => {
        const given = memory.scalar(parameter).to(precision);
        return ready(keep(bind(given, parameters[parameter])));
      })
      .with({ op: 'position' }, ({ axis }) =>
        ready(indexOf(settle(point, shape)[axis]).to(precision)),
      )
      .with({ op: 'lookup' }, ({ table }) => ({
        needs,
        make: ([key]: readonly Value[]) => lookUp(memory, table, key),
      }))
      .with({ op: 'shift' }, ({ offset, boundary }) => {
        const moved = move(point, offset, shape, boundary);
        return choice(moved.when, { node: node.operands[0], point: moved.point });
      })
      .with({ op: 'conv' }, (conv) => ready(this.convolve(conv, point)))
      .with({ op: 'within' }, ({ box }) =>
        choice(isInBox(settle(point, shape), shape, box), needs[0], needs[1]),
      )
      .otherwise((operation) => ({ needs, make: (values) => operate(operation, values) }));
  }

  private convolve(conv: Convolution, point: Point): Value {
    const { memory, override } = this;
    const { shape, precision } = memory.pipeline;
    const sum = keep(code.let(conv.name ?? 'sum', 0, precision));
    eachRun(conv, precision, 1, (taps) => {
      const inner = new Translator(memory, override);
      addRun(sum, taps, (steps) => {
        const moved = move(point, steps, shape, conv.boundary);
        return { when: moved.when, value: () => inner.value(conv.operands[0], moved.point) };
      });
    });
    return sum;
  }
}
