// Checks the definition of a task graph, and reads its functions into a program.
import { variable } from '../../emit/loops/build.js';
import { BYTES, type ArrayType } from '../../emit/loops/program.js';
import type { Value } from '../../emit/reader/index.js';
import type {
  Axis,
  TaskArray,
  TaskKind,
  TaskParameter,
  TiledRange,
} from '../../emit/tasks/program.js';
import { InputError } from '../../src/errors.js';
import type { Parameters, RangeDefinition, TasksDefinition } from './definition.js';
import type { TaskGraph } from './graph.js';
import { readProgram, Source } from './read/index.js';
import { makeView } from './read/memory.js';

const MOST = {
  ranges: 16,
  arrays: 64,
  events: 64,
  tasks: 256,
  parameters: 64,
  rank: 4,
  cutAxes: 3,
  extent: 2 ** 31 - 1,
  priority: 1000,
  constants: 100_000,
  nesting: 16,
};

const TYPES = Object.keys(BYTES) as ArrayType[];

/** Checks a task graph and compiles its functions. Throws an `InputError` with the place and cause. */
export function defineTasks<
  const Tasks extends Readonly<Record<string, Parameters>>,
  Constants = Readonly<Record<string, never>>,
>(definition: TasksDefinition<Tasks, Constants>): TaskGraph {
  const given = fieldsOf(definition, 'the definition', [
    'name',
    'ranges',
    'arrays',
    'events',
    'constants',
    'order',
    'tasks',
    'main',
  ]);
  const { name = 'tasks' } = given;
  if (typeof name !== 'string' || name === '') wrong('name', 'a text that is not empty', name);
  const order = oneOf(given.order ?? 'creation', 'order', ['creation', 'events']);
  const rangeEntries = entriesOf(given.ranges ?? {}, 'ranges', MOST.ranges);
  const limits = rangeEntries.map(([key, range]) => rangeOf(range, `ranges.${key}`));
  const ranges = rangeEntries.map(([key]): TiledRange => ({
    name: key,
    extent: variable(`${key}_extent`),
    tile: variable(`${key}_tile`),
    tiles: variable(`${key}_tiles`),
  }));
  const described = entriesOf(given.arrays, 'arrays', MOST.arrays).map(([key, array]) =>
    arrayOf(key, array, ranges),
  );
  const arrays = described.map(({ array }) => array);
  const events = entriesOf(given.events ?? {}, 'events', MOST.events).map(([key, axes]) => ({
    name: key,
    axes: axesOf(axes, `events.${key}`, 0, ranges),
  }));
  const main: TaskKind = { name: 'main', parameters: [], priority: 0, body: [] };
  const tasks = [
    { kind: main, source: sourceOf(given.main, 'main', 'main') },
    ...entriesOf(given.tasks, 'tasks', MOST.tasks).map(([key, task]) => taskOf(key, task)),
  ];
  const [kinds, sources] = [tasks.map(({ kind }) => kind), tasks.map(({ source }) => source)];
  const draft = { name, order, ranges, arrays, events, kinds, fusible: [] };
  const program = readProgram(draft, sources, constantsOf(given.constants ?? {}));
  return { name, program, ranges: limits, typical: described.map(({ typical }) => typical) };
}

function shown(value: unknown): string {
  if (typeof value === 'string') return JSON.stringify(value);
  if (typeof value === 'function') return 'a function';
  if (Array.isArray(value)) return `a list of ${value.length}`;
  return typeof value === 'object' && value !== null ? 'an object' : String(value);
}

function wrong(path: string, expected: string, value: unknown): never {
  throw new InputError(`${path} must be ${expected}, not ${shown(value)}`);
}

function entriesOf(value: unknown, path: string, most = Infinity): [string, unknown][] {
  if (typeof value !== 'object' || value === null || Array.isArray(value))
    wrong(path, 'an object', value);
  const entries = Object.entries(value);
  if (entries.length > most)
    throw new InputError(`${path} has ${entries.length} entries, and may have at most ${most}`);
  return entries;
}

function fieldsOf<Key extends string>(
  value: unknown,
  path: string,
  keys: readonly Key[],
): Partial<Record<Key, unknown>> {
  const unknown = entriesOf(value, path).find(([key]) => !keys.some((known) => known === key));
  if (unknown) throw new InputError(`${path} has no field ${unknown[0]}, only ${keys.join(', ')}`);
  return value as Partial<Record<Key, unknown>>;
}

function oneOf<const Choice extends string>(
  value: unknown,
  path: string,
  choices: readonly Choice[],
): Choice {
  return (
    choices.find((choice) => choice === value) ?? wrong(path, `one of ${choices.join(', ')}`, value)
  );
}

function whole(value: unknown, path: string, least = 1, most = MOST.extent): number {
  if (typeof value === 'number' && Number.isInteger(value) && value >= least && value <= most)
    return value;
  return wrong(path, `a whole number from ${least} to ${most}`, value);
}

function rangeOf(value: unknown, path: string): RangeDefinition {
  if (typeof value !== 'object') return { extent: whole(value, path) };
  const fields = fieldsOf(value, path, ['extent', 'tile', 'leastTile', 'mostTile']);
  const range: RangeDefinition = Object.fromEntries(
    Object.entries(fields).flatMap(([key, size]) =>
      size === undefined ? [] : [[key, whole(size, `${path}.${key}`)]],
    ),
  );
  const { leastTile = 1, mostTile = Infinity, tile = leastTile } = range;
  if (leastTile > tile || tile > mostTile)
    throw new InputError(`${path} allows no tile: it needs leastTile <= tile <= mostTile`);
  return range;
}

function axesOf(
  value: unknown,
  path: string,
  leastRank: number,
  ranges: readonly TiledRange[],
): Axis[] {
  if (!Array.isArray(value) || value.length < leastRank || value.length > MOST.rank)
    wrong(path, `a list of ${leastRank} to ${MOST.rank} axes`, value);
  return Array.from(value, (axis: unknown, place): Axis => {
    const at = `${path}[${place}]`;
    if (typeof axis === 'number') return { kind: 'whole', extent: whole(axis, at) };
    const isTiles = typeof axis === 'object' && axis !== null;
    const name = isTiles ? fieldsOf(axis, at, ['tilesOf']).tilesOf : axis;
    const known = ranges.map((range) => range.name).join(', ') || 'there is none';
    const range =
      ranges.find((it) => it.name === name) ?? wrong(at, `an extent or a range (${known})`, name);
    return { kind: isTiles ? 'tiles' : 'elements', range };
  });
}

function arrayOf(
  name: string,
  value: unknown,
  ranges: readonly TiledRange[],
): { array: TaskArray; typical?: number } {
  const path = `arrays.${name}`;
  const fields = fieldsOf(value, path, ['axes', 'type', 'role', 'typical']);
  const axes = axesOf(fields.axes, `${path}.axes`, 1, ranges);
  if (axes.filter(({ kind }) => kind !== 'whole').length > MOST.cutAxes)
    throw new InputError(`${path} may have at most ${MOST.cutAxes} axes that are ranges`);
  const type = oneOf(fields.type ?? 'f64', `${path}.type`, TYPES);
  const role = oneOf(fields.role ?? 'workspace', `${path}.role`, [
    'input',
    'output',
    'update',
    'workspace',
  ]);
  const { typical } = fields;
  if (typical !== undefined && !(typeof typical === 'number' && Number.isFinite(typical)))
    wrong(`${path}.typical`, 'a finite number', typical);
  return { array: { name, type, axes, role }, typical };
}

function sourceOf(value: unknown, path: string, file: string): Source {
  return typeof value === 'function' ? new Source(value, file) : wrong(path, 'a function', value);
}

function parameterOf(name: string, value: unknown, path: string): TaskParameter {
  if (value === 'event') return { kind: 'event', name };
  if (value === 'integer' || value === 'real')
    return variable(name, value === 'real' ? 'f64' : 'index');
  if (typeof value !== 'object' || value === null)
    wrong(path, "'integer', 'real', 'event', or a block such as reads(2)", value);
  const { access, rank, type } = fieldsOf(value, path, ['access', 'rank', 'type']);
  return makeView(
    name,
    oneOf(access, `the access of ${path}`, ['read', 'write', 'update', 'pass']),
    whole(rank, `the rank of ${path}`, 1, MOST.rank),
    oneOf(type, `the type of ${path}`, TYPES),
  );
}

function taskOf(name: string, value: unknown): { kind: TaskKind; source: Source } {
  const path = `tasks.${name}`;
  if (name === 'main' || name === '') throw new InputError(`no task may be called ${shown(name)}`);
  const fields = fieldsOf(value, path, ['takes', 'returns', 'priority', 'run']);
  const { takes, returns = false, priority = 0, run } = fields;
  if (typeof returns !== 'boolean') wrong(`${path}.returns`, 'true or false', returns);
  const parameters = entriesOf(takes, `${path}.takes`, MOST.parameters).map(([key, parameter]) =>
    parameterOf(key, parameter, `${path}.takes.${key}`),
  );
  const kind = {
    name,
    parameters,
    returns,
    priority: whole(priority, `${path}.priority`, -MOST.priority, MOST.priority),
    body: [],
  };
  return { kind, source: sourceOf(run, `${path}.run`, `task ${name}`) };
}

/** A copy, so that a later change to the user's objects changes nothing. */
function constantsOf(value: unknown, path = 'constants', depth = 0, count = { values: 0 }): Value {
  if (++count.values > MOST.constants)
    throw new InputError(
      `constants may hold at most ${MOST.constants} values; give more as an input array`,
    );
  if (depth > MOST.nesting)
    throw new InputError(
      `constants may nest at most ${MOST.nesting} deep, and not hold themselves`,
    );
  if (typeof value === 'function') return new Source(value, path);
  if (value === undefined || value === null) return value;
  if (typeof value === 'number' || typeof value === 'boolean' || typeof value === 'string')
    return value;
  const part = (item: unknown, key: string): Value =>
    constantsOf(item, path + key, depth + 1, count);
  if (Array.isArray(value) || (ArrayBuffer.isView(value) && 'length' in value))
    return Array.from(value as ArrayLike<unknown>, (item, place) => part(item, `[${place}]`));
  if (Object.prototype.toString.call(value) !== '[object Object]')
    wrong(path, 'a number, truth, text, function, list or plain object', value);
  return new Map(entriesOf(value, path).map(([key, item]) => [key, part(item, `.${key}`)]));
}
