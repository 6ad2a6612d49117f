// Lowers a one-process program whose ranges get their extents at run time.
//
// Temporaries are placed for the typical extents, and keep that order in the workspace: each starts
// where the highest of those ends that lie below it during its life.
import { code, type ElementType, type LoopProgram, type Value } from '../../loops/index.js';
import { validateLoops } from '../../loops/validate.js';
import { costText } from '../../text.js';
import { peakElements } from '../demands.js';
import { triangle, triangles } from '../packing.js';
import type { VariableProgram } from '../program.js';
import { kernelBody } from './kernels.js';
import { withCOrderBoundary } from './mirror.js';
import type { Spare } from './private-sums.js';
import { type Factors, Sizes, strideFactors } from './sizes.js';
import { type PlacedTask, placeTemporaries } from './storage.js';
import { type Buffer, buffersOf, type Task, tasksOf } from './tasks.js';

export interface VariableLoops {
  /**
   * Its entries are the call, the set-up, and one that writes the length of the workspace. The first
   * two take what those of `Lowered` do. Last, each takes the extents of the ranges, as `i32`.
   */
  readonly loops: LoopProgram;
  /** The shapes of all arrays. Here and below, a packed pair counts as whole. */
  readonly shapes: readonly Factors[];
  /** The sides and strides that the BLAS is given. */
  readonly sides: readonly Factors[];
}

/** What private sums may add to the plan's peak, as a share of it. */
const SPARE_SHARE = 0.1;

export function lowerVariable(
  { program: given, ranges }: VariableProgram,
  type: ElementType,
  name: string,
): VariableLoops {
  const program = withCOrderBoundary(given);
  const { inputs, steps, constants = [] } = program;
  const { boundary, sections } = tasksOf(program);
  const placed = placeTemporaries(sections, Infinity);
  const tasks = placed.flatMap((section) => section.tasks);
  for (const { task } of tasks)
    if (task.kind === 'slice' || task.kind === 'insert')
      throw new Error(`a step of the kind ${task.kind} holds only for fixed extents`);
  const room = Math.floor(SPARE_SHARE * peakElements(program));

  const arrays = boundary.map((it, n) =>
    code[n < inputs.length ? 'input' : 'array'](it.name, type),
  );
  const [workspace, extents] = [code.array('workspace', type), code.input('extents', 'i32')];
  const variables = extents.scalars(ranges.map((range) => range.name));
  const sizes = new Sizes(
    new Map(ranges.flatMap(({ name, extent }) => withPairs(extent, variables[name]))),
  );
  const spares = new Map<PlacedTask, Spare>();

  function call(placement: PlacedTask, places: Places): void {
    const { task } = placement;
    const buffers = buffersOf(task);
    const own = buffers.map((buffer, n) => code[n === 0 ? 'array' : 'input'](buffer.name, type));
    const spare = { array: code.array('partial', type), length: room, taken: 0 };
    const step = `step${task.number}`;
    const kernel = code.kernel(step, [...own, spare.array], () => {
      code.describe(`${task.step.equation}  (cost ${costText(task.step.cost)})`);
      const arrayOf = (buffer: Buffer): (typeof own)[number] => own[buffers.indexOf(buffer)];
      kernelBody(task, { arrayOf, passes: [], spare, sizes, device: 'cpu' });
    });
    spares.set(placement, spare);
    const passed = buffers.map((buffer) =>
      buffer.home === undefined
        ? arrays[boundary.indexOf(buffer)]
        : workspace.from(places.startOf(buffer)),
    );
    kernel(...passed, workspace.from(places.topOf(placement)));
  }

  const run = (once: boolean) => (): void => {
    code.describe(`It checks nothing. Call it through the functions of the C header.`);
    const places = declarePlaces(tasks, sizes);
    for (const section of placed.filter((it) => it.once === once))
      for (const task of section.tasks) call(task, places);
  };
  const fixed = arrays.filter((_, n) => constants.includes(inputs[n]));
  const main = code.entry(name, [...arrays, workspace, extents], run(false));
  const setUp = code.entry(`${name}_set_up`, [...fixed, workspace, extents], run(true));
  const length = code.array('length', 'f64');
  const measure = code.entry(`${name}_workspace_length`, [length, extents], () => {
    const places = declarePlaces(tasks, sizes);
    const end = code.let('end', 0);
    const ends = [...spares].map(([task, { used }]) => places.topOf(task).plus(used ?? 0));
    for (const own of new Set(ends)) end.set(end.max(own));
    length.at(0).set(end);
  });

  const cost = steps.reduce((sum, step) => sum + step.cost, 0);
  const typical = ranges.map((range) => `${range.name} = ${range.extent}`).join(', ');
  const loops = code.program([main, setUp, measure], {
    comment: [`Estimated cost: ${costText(cost)}, at ${typical}.`],
  });
  validateLoops(loops);
  const buffers = [...boundary, ...tasks.flatMap(({ task }) => buffersOf(task))];
  const unpacked = (factors: Factors): Factors =>
    factors.flatMap((factor) => {
      const range = ranges.find(({ extent }) => triangles(extent).includes(factor));
      return range ? [range.extent, range.extent] : factor;
    });
  return {
    loops,
    shapes: buffers.map(({ shape }) => unpacked(shape)),
    sides: tasks.flatMap(({ task }) => sidesOf(task)).map(unpacked),
  };
}

/** The value of a range, and of its packed pairs. An empty triangle gets one element, which is zero. */
const withPairs = (extent: number, side: Value): [number, Value][] => [
  [extent, side],
  [triangle(extent, 1), side.times(side.plus(1)).over(2)],
  [triangle(extent, -1), side.times(side.minus(1)).over(2).max(1)],
];

interface Places {
  startOf(buffer: Buffer): Value;
  /** Where the temporaries end that are live during a task. */
  topOf(task: PlacedTask): Value;
}

function declarePlaces(tasks: readonly PlacedTask[], sizes: Sizes): Places {
  const lowestFirst = (offsets: Iterable<[Buffer, number]>): Buffer[] =>
    [...offsets].sort(([, a], [, b]) => a - b).map(([buffer]) => buffer);
  const below = new Map<Buffer, Set<Buffer>>();
  for (const { offsets } of tasks) {
    lowestFirst(offsets).forEach((buffer, n, all) => {
      if (n > 0) below.set(buffer, (below.get(buffer) ?? new Set()).add(all[n - 1]));
    });
  }
  const [starts, ends] = [new Map<Buffer, Value>(), new Map<Buffer | undefined, Value>()];
  const endOf = (buffer?: Buffer): Value => ends.get(buffer) ?? code.value(0);
  for (const buffer of lowestFirst(new Map(tasks.flatMap(({ offsets }) => [...offsets])))) {
    const [first = code.value(0), ...others] = [...(below.get(buffer) ?? [])].map(endOf);
    const highest = others.reduce((a, b) => a.max(b), first);
    const start = others.length > 0 ? code.let(`${buffer.name}_start`, highest) : first;
    starts.set(buffer, start);
    ends.set(buffer, code.let(`${buffer.name}_end`, start.plus(sizes.product(buffer.shape))));
  }
  return {
    startOf: (buffer) => starts.get(buffer) ?? code.value(0),
    topOf: ({ offsets }) => endOf(lowestFirst(offsets).at(-1)),
  };
}

function sidesOf(task: Task): Factors[] {
  if (task.kind !== 'product') return [];
  const { a, b, target, extents, runs } = task;
  return [runs.rows, runs.columns, runs.summed].flatMap((run) => [
    run.map((index) => extents[index]),
    ...[a, b, target]
      .filter(({ indices }) => indices.includes(run[0]))
      .map(({ buffer, indices }) => strideFactors(buffer, indices.indexOf(run[0]))),
  ]);
}
