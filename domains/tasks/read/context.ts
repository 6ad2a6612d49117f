// The two arguments of a task's function: what it is given, and its context.
import { compare } from '../../../emit/loops/build.js';
import { type ArrayType, BYTES } from '../../../emit/loops/program.js';
import { memoized } from '../../../emit/memoized.js';
import { Callable, describe, isList, type Value } from '../../../emit/reader/index.js';
import { INT32, isNumeric, real, Scalar } from '../../../emit/reader/scalars.js';
import { statementsOf } from '../../../emit/tasks/inspect.js';
import type { Fail, TaskParameter, TaskProgram, TiledRange } from '../../../emit/tasks/program.js';
import { blasOf } from './blas.js';
import { create } from './create.js';
import { makeEvent, satisfy } from './events.js';
import { EXTENT, EXTENT_OR_EMPTY, makeView } from './memory.js';
import type { TaskSemantics } from './reader.js';
import { Family, HeldEvent, Members, mistake, Text, Tiled } from './values.js';

function named<Item extends { readonly name: string }>(
  noun: string,
  items: readonly Item[],
  valueOf: (item: Item, place: number) => Value,
  description = `the ${noun}s`,
): Members {
  const values = new Map(items.map((item, place) => [item.name, valueOf(item, place)]));
  return new Members(description, noun, values);
}

/** Unless so, every block that a task is given has a first element, which saves guards. */
export const makesEmptyBlocks = memoized((program: TaskProgram): boolean =>
  statementsOf(program).some((it) => it.kind === 'make-block' && it.mayBeEmpty),
);

export function givenTo({ body, memory, kind, program }: TaskSemantics): Members {
  const valueOf = (it: TaskParameter): Value => {
    if (it.kind === 'variable') return body.fixed(it, it.type === 'index' ? INT32 : undefined);
    return it.kind === 'view' ? memory.block(it, makesEmptyBlocks(program)) : new HeldEvent(it);
  };
  return named('argument', kind.parameters, valueOf, 'the arguments of the task');
}

function makeBlock(task: TaskSemantics, [extents, type = 'f64']: readonly Value[]): Value {
  if (!isList(extents) || extents.length < 1 || extents.length > 4 || !extents.every(isNumeric))
    mistake('block() takes a list of 1 to 4 extents');
  if (typeof type !== 'string' || !Object.hasOwn(BYTES, type))
    mistake(`the type of a block must be one of ${Object.keys(BYTES).join(', ')}`);
  const view = makeView(task.hint ?? 'block', 'update', extents.length, type as ArrayType);
  const message = 'an extent of a block must be a whole number from 0 to below 2^31, not ';
  const shape = extents.map((extent) => {
    if (typeof extent === 'number' && !(extent === (extent | 0) && extent >= 0))
      mistake(message + extent);
    return task.numbers.toIndex(extent, EXTENT_OR_EMPTY, message).expression;
  });
  const mayBeEmpty = !shape.every((it) => task.body.knowledge.proves(compare(0, '<', it)));
  task.body.emit({ kind: 'make-block', view, shape, mayBeEmpty });
  const block = task.memory.block(view, mayBeEmpty);
  task.body.knowledge.assume(shape.map((it, axis) => compare(it, '==', view.shape[axis])));
  return block;
}

function messageOf(part: Value): Fail['message'] {
  if (part instanceof Text) return part.parts.flatMap(messageOf);
  if (part instanceof Scalar) return [part.bounds ? part.expression : real(part)];
  if (typeof part !== 'object') return part === '' ? [] : [String(part)];
  return mistake(`fail() takes texts and numbers, not ${describe(part)}`);
}

export function contextOf(task: TaskSemantics, constants: Value): Members {
  const { body } = task;
  const { ranges, arrays, events, kinds } = task.program;
  const sizesOf = (range: TiledRange): Members => {
    const sizes = ['extent', 'tile', 'tiles'] as const;
    const values = new Map(sizes.map((size) => [size, body.fixed(range[size], EXTENT)]));
    return new Members(`the range ${range.name}`, 'size', values);
  };
  const members: Record<string, Value> = {
    constants:
      constants instanceof Map ? new Members('the constants', 'constant', constants) : constants,
    ranges: named('range', ranges, sizesOf),
    arrays: named('array', arrays, (array) => new Tiled(array)),
    events: named('event', events, (family) => new Family(family)),
    create: named(
      'task',
      kinds.slice(1),
      (_, place) => new Callable((values) => create(task, place + 1, values)),
    ),
    block: new Callable((values) => makeBlock(task, values)),
    event: new Callable(() => new HeldEvent(makeEvent(task, 'event'))),
    satisfy: new Callable((values) => satisfy(task, values)),
    fail: new Callable((values) =>
      task.eachOf(values, (parts) => {
        const message = parts.flatMap(messageOf);
        body.emit({ kind: 'fail', message: message.length > 0 ? message : ['it called fail()'] });
        body.reachable = false;
        return undefined;
      }),
    ),
    blas: blasOf(task),
  };
  const noun = 'member of the context called';
  return new Members('the context', noun, new Map(Object.entries(members)));
}
