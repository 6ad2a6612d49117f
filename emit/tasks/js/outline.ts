// All that the runtime knows of a program and its layout, as plain data that a module can hold.
import { allStatements, hasSlots } from '../inspect.js';
import { type Cut, cutOf, type Layout } from '../layout.js';
import type { ArrayType } from '../../loops/program.js';
import type { Access, TaskArray, TaskProgram } from '../program.js';

export interface AxisOutline extends Cut {
  /** The tiles of a block. */
  readonly block: number;
  readonly isCut: boolean;
}

/** What a task takes as a block. */
export interface Form {
  readonly rank: number;
  readonly type: ArrayType;
}

export interface Outline {
  readonly order: TaskProgram['order'];
  readonly ranges: readonly Cut[];
  readonly arrays: readonly (Pick<TaskArray, 'name' | 'type' | 'role'> & {
    readonly axes: readonly AxisOutline[];
  })[];
  readonly events: readonly { readonly name: string; readonly counts: readonly number[] }[];
  readonly kinds: readonly {
    readonly name: string;
    readonly priority: number;
    /** An event is `satisfy` if the body has a statement that satisfies it. */
    readonly takes: readonly (Access | 'number' | 'event' | 'satisfy')[];
    readonly forms: readonly (Form | null)[];
  }[];
  readonly fusion: readonly number[];
  /** It is false where the order of creation settles every conflict, with one creator and no slot. */
  readonly mayRace: boolean;
}

export function outlineOf(program: TaskProgram, layout: Layout): Outline {
  const statements = program.kinds.map(({ body }) => allStatements(body));
  const createsAgain = statements.some((own, place) =>
    own.some((it) => it.kind === 'create' && (place > 0 || it.task === 0)),
  );
  return {
    order: program.order,
    ranges: program.ranges.map((range) => cutOf({ kind: 'elements', range }, program, layout)),
    arrays: program.arrays.map(({ name, type, role, axes }, place) => ({
      name,
      type,
      role,
      axes: axes.map((axis, n) => ({
        ...cutOf(axis, program, layout),
        block: layout.blocks[place][n],
        isCut: axis.kind !== 'whole',
      })),
    })),
    events: program.events.map(({ name, axes }) => ({
      name,
      counts: axes.map((axis) =>
        axis.kind === 'whole' ? axis.extent : cutOf(axis, program, layout).tiles,
      ),
    })),
    kinds: program.kinds.map(({ name, priority, parameters }, place) => ({
      name,
      priority,
      takes: parameters.map((parameter) => {
        if (parameter.kind === 'view') return parameter.access;
        if (parameter.kind === 'variable') return 'number';
        const satisfies = statements[place].some(
          (it) => it.kind === 'satisfy' && it.event === parameter,
        );
        return satisfies ? 'satisfy' : 'event';
      }),
      forms: parameters.map((it) =>
        it.kind === 'view' ? { rank: it.shape.length, type: it.elements.type } : null,
      ),
    })),
    fusion: layout.fusion,
    mayRace: program.order === 'events' || createsAgain || hasSlots(program),
  };
}
