// A call of `create`: its arguments are checked against what the new task takes.
import { compare, select } from '../../../emit/loops/build.js';
import { memoized } from '../../../emit/memoized.js';
import { describe, isList, type Value } from '../../../emit/reader/index.js';
import { INT32, isNumeric, real, scalar } from '../../../emit/reader/scalars.js';
import { allStatements, viewsOfCall } from '../../../emit/tasks/inspect.js';
import type {
  Create,
  EventReference,
  TaskArgument,
  TaskKind,
  TaskParameter,
  TaskProgram,
  View,
} from '../../../emit/tasks/program.js';
import { eventIn, eventOf, makeEvent } from './events.js';
import type { TaskSemantics } from './reader.js';
import { blockIn, HeldEvent, mistake, optionsOf, Tiled, tileIn } from './values.js';

/** The places of the parameters that a BLAS call, which the task always makes, reads and writes. */
const apartIn = memoized(({ parameters, body }: TaskKind) =>
  body.flatMap((it) => {
    const places =
      it.kind === 'blas' ? viewsOfCall(it).map((view) => parameters.indexOf(view)) : [];
    const output = places.pop() ?? -1;
    return places.flatMap((input) => (input < 0 || output < 0 ? [] : [[input, output]]));
  }),
);

const creationsOf = ({ body }: TaskKind): Create[] =>
  allStatements(body).filter((it) => it.kind === 'create');

/** The parameters that an input or a gathered array can reach, by way of any tasks, and what that is. */
const frozenIn = memoized(({ kinds }: TaskProgram) => {
  const given = kinds
    .flatMap(creationsOf)
    .flatMap((it) => it.arguments.map((from, at) => ({ from, to: kinds[it.task].parameters[at] })));
  const frozen = new Map<TaskArgument, string>();
  for (const { from, to } of given)
    if (from.kind === 'all-of') frozen.set(to, `all of the array ${from.array.name}`);
    else if (from.kind === 'tile-of' && from.array.role === 'input')
      frozen.set(to, `a tile of the input ${from.array.name}`);
  for (const [view, what] of frozen)
    for (const { from, to } of given) if (from === view && !frozen.has(to)) frozen.set(to, what);
  return frozen;
});

/** Whether a creation has checks that need the bodies of other tasks. */
export const needsBodies = (kind: TaskKind, program: TaskProgram): boolean =>
  creationsOf(kind).some(
    ({ task, arguments: given }) =>
      apartIn(program.kinds[task]).length > 0 || given.some((it) => frozenIn(program).has(it)),
  );

function blockOf(task: TaskSemantics, value: Value, parameter: View, role: string): TaskArgument {
  const { access, shape, elements } = parameter;
  const writes = access === 'write' || access === 'update';
  const check = (rank: number, type: string): void => {
    if (rank !== shape.length)
      mistake(`${role} must have rank ${shape.length}, but ${describe(value)} has rank ${rank}`);
    if (type !== elements.type)
      mistake(`${role} must hold ${elements.type}, but ${describe(value)} holds ${type}`);
  };
  const view = blockIn(value)?.view;
  if (view) {
    check(view.shape.length, view.elements.type);
    const frozen = writes && frozenIn(task.program).get(view);
    if (frozen) mistake(`${role} is written, but ${view.name} may be ${frozen}`);
    return view;
  }
  if (!(value instanceof Tiled))
    mistake(`${role} must be a tile, a block or an event, not ${describe(value)}`);
  const { array } = value;
  check(array.axes.length, array.type);
  if (writes && array.role === 'input')
    mistake(`${role} is written, but ${array.name} is an input`);
  const tile = tileIn(value);
  if (tile) return tile;
  if (access !== 'read')
    mistake(`${role} must be a tile, since only reads() takes all of the array ${array.name}`);
  return { kind: 'all-of', array };
}

function argumentOf(
  task: TaskSemantics,
  value: Value,
  parameter: TaskParameter,
  role: string,
): TaskArgument {
  if (parameter.kind === 'event') return eventOf(value, role);
  if (parameter.kind === 'view') return eventIn(value) ?? blockOf(task, value, parameter, role);
  if (!isNumeric(value)) mistake(`${role} must be a number, not ${describe(value)}`);
  if (parameter.type === 'f64') return real(scalar(value));
  const message = `${role} must be a whole number of 32 bits, not `;
  if (typeof value === 'number' && value !== (value | 0)) mistake(message + value);
  return task.numbers.toIndex(value, INT32, message).expression;
}

function requireApart(task: TaskSemantics, kind: TaskKind, given: readonly TaskArgument[]): void {
  const { name, parameters } = kind;
  for (const [first, second] of apartIn(kind)) {
    const [a, b] = [given[first], given[second]];
    const message = `${name} needs different tiles as ${parameters[first].name} and ${parameters[second].name}, since a BLAS call reads one and writes the other`;
    if (a === b) mistake(message);
    if (a.kind !== 'tile-of' || b.kind !== 'tile-of' || a.array !== b.array) continue;
    const { knowledge } = task.body;
    if (a.at.some((at, axis) => knowledge.proves(compare(at, '!=', b.at[axis])))) continue;
    const same = a.at
      .map((at, axis) => compare(at, '==', b.at[axis]))
      .filter((it) => !knowledge.proves(it));
    if (same.length === 0) mistake(message);
    task.body.require([compare(select(same, 1, 0), '==', 0)], [message]);
  }
}

function withEvents(
  task: TaskSemantics,
  list: Value,
  role: string,
  action: (events: EventReference[]) => void,
): undefined {
  if (list !== undefined && !isList(list))
    mistake(`${role} must be a list of events, not ${describe(list)}`);
  task.eachOf(
    list ?? [],
    (sides) => void action(sides.map((it) => eventOf(it, `each of ${role}`))),
  );
}

export function create(task: TaskSemantics, place: number, values: readonly Value[]): Value {
  const kind = task.program.kinds[place];
  const { name, parameters } = kind;
  const names = parameters.map((it) => it.name);
  const output = kind.returns ? [makeEvent(task, name)] : [];
  task.eachOf(values, ([given, ordering]) => {
    const named = optionsOf(given, `the task ${name}`, 'argument', names);
    const missing = names.find((it) => named.get(it) === undefined);
    const hint = missing && named.has(missing) ? '; create gives an event only with `returns`' : '';
    if (missing !== undefined) mistake(`the task ${name} needs the argument ${missing}${hint}`);
    const order = optionsOf(ordering, `create.${name}`, 'option', ['after', 'satisfies']);
    const parts = [order.get('after'), order.get('satisfies'), ...names.map((it) => named.get(it))];
    return task.eachOf(parts, ([awaited, satisfied, ...sides]) => {
      const all = parameters.map((parameter, at) =>
        argumentOf(task, sides[at], parameter, `the argument ${parameter.name} of ${name}`),
      );
      requireApart(task, kind, all);
      return withEvents(task, awaited, 'after', (after) =>
        withEvents(task, satisfied, 'satisfies', (others) => {
          const satisfies = [...output, ...others];
          task.body.emit({ kind: 'create', task: place, arguments: all, after, satisfies });
        }),
      );
    });
  });
  return kind.returns ? new HeldEvent(output[0], true) : undefined;
}
