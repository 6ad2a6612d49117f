// Events as a task's function uses them: it makes them, satisfies them, and returns what they carry.
import { describe, type Value } from '../../../emit/reader/index.js';
import type { EventReference, EventVariable, TileOf, View } from '../../../emit/tasks/program.js';
import type { TaskSemantics } from './reader.js';
import { blockIn, Family, HeldEvent, indices, mistake, Tiled, tileIn } from './values.js';

/** @param name Unless the user gives it one. */
export function makeEvent(task: TaskSemantics, name: string): EventVariable {
  const event: EventVariable = { kind: 'event', name: task.hint ?? name };
  task.body.emit({ kind: 'make-event', event });
  return event;
}

export function eventIn(value: Value): EventReference | undefined {
  if (value instanceof HeldEvent) return value.event;
  if (!(value instanceof Family && value.at)) return undefined;
  return { kind: 'event-of', family: value.family, at: indices(value.at) };
}

export const eventOf = (value: Value, role: string): EventReference =>
  eventIn(value) ?? mistake(`${role} must be an event, not ${describe(value)}`);

const carriedIn = (value: Value): View | TileOf | undefined =>
  value instanceof Tiled ? tileIn(value) : blockIn(value)?.view;

export const satisfy = (task: TaskSemantics, values: readonly Value[]): Value =>
  task.eachOf(values, ([satisfied, given]) => {
    const [event, block] = [eventOf(satisfied, 'what is satisfied'), carriedIn(given)];
    if (given !== undefined && !block)
      mistake(`an event carries a tile or a block, not ${describe(given)}`);
    task.body.emit({ kind: 'satisfy', event, block });
    const handed = blockIn(given);
    if (handed) task.flow.write(handed.isHandedOn, true);
    return undefined;
  });

export const returnValue = (task: TaskSemantics, given: Value): Value =>
  task.either(given, (side) => {
    // `return fail(...)` comes here too.
    if (side === undefined) return undefined;
    const value =
      (side instanceof HeldEvent && side.isOutput ? side.event : carriedIn(side)) ??
      mistake(
        `a task returns a tile, a block, or what create gave for a task with returns, not ${describe(side)}`,
      );
    return void task.body.emit({ kind: 'return', value });
  });
