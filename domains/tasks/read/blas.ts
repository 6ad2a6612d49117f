// The BLAS and LAPACK calls of a task, each after guards for its shapes.
import { compare, convert, literal, minus, plus, variable } from '../../../emit/loops/build.js';
import type { Expression } from '../../../emit/loops/program.js';
import { Callable, describe, type Value } from '../../../emit/reader/index.js';
import { isNumeric, real, scalar } from '../../../emit/reader/scalars.js';
import type { View } from '../../../emit/tasks/program.js';
import type { TaskSemantics } from './reader.js';
import { blockIn, Indexed, Members, mistake, optionsOf } from './values.js';

type Options = ReadonlyMap<string, Value>;

const ROUTINES = {
  gemm: { blocks: 3, options: ['alpha', 'beta', 'transposeA', 'transposeB'] },
  syrk: { blocks: 2, options: ['alpha', 'beta'] },
  trsm: { blocks: 2, options: ['side', 'transposeA'] },
  potrf: { blocks: 1, options: [] },
} as const;

type Routine = keyof typeof ROUTINES;

const oriented = ({ shape }: View, transposed: boolean): readonly Expression[] =>
  transposed ? shape.toReversed() : shape;

function flag(options: Options, name: string): boolean {
  const value = options.get(name) ?? false;
  return typeof value === 'boolean' ? value : mistake(`${name} must be a constant true or false`);
}

function factor(options: Options, name: string, { elements: { type } }: View): Expression {
  const value = options.get(name) ?? 1;
  if (!isNumeric(value)) mistake(`${name} must be a number, not ${describe(value)}`);
  return typeof value === 'number' ? literal(type, value) : convert(type, real(scalar(value)));
}

/** The last of them is written. */
function viewsOf(
  task: TaskSemantics,
  routine: Routine,
  blocks: readonly Value[],
  options: Options,
): View[] {
  const views = blocks.map((block, place) => {
    const view = blockIn(block)?.view;
    if (
      !(block instanceof Indexed && view) ||
      view.shape.length !== 2 ||
      !view.elements.type.startsWith('f')
    )
      mistake(
        `blas.${routine} takes f64 or f32 blocks of rank 2, and ${describe(block)} is not one`,
      );
    const isOutput = place === blocks.length - 1;
    if (isOutput) task.memory.checkAccess(block.storage, 'stores to', 'read');
    if (!isOutput || options.get('beta') !== 0)
      task.memory.checkAccess(block.storage, 'loads from', 'write');
    return view;
  });
  const output = views[views.length - 1];
  if (views.some(({ elements }) => elements.type !== output.elements.type))
    mistake(`the blocks of blas.${routine} must all be f64, or all f32`);
  if (views.indexOf(output) < views.length - 1)
    mistake(`blas.${routine} cannot write ${output.name}, which is also one of its inputs`);
  return views;
}

function call(task: TaskSemantics, routine: Routine, values: readonly Value[]): undefined {
  const { blocks: count, options: names } = ROUTINES[routine];
  const options = optionsOf(values[count], `blas.${routine}`, 'option', names);
  const blocks = Array.from({ length: count }, (_, place) => values[place]);
  const views = viewsOf(task, routine, blocks, options);
  const { body } = task;
  const [a, b, c] = views;
  const shapes = views.flatMap(({ name, shape: [rows, columns] }, place) => {
    return [`${place ? ',' : ''} ${name} is `, rows, ' by ', columns];
  });
  const requireEqual = (...pairs: (readonly [Expression, Expression])[]): void =>
    void body.require(
      pairs.map(([left, right]) => compare(left, '==', right)),
      [`the shapes do not fit blas.${routine}:`, ...shapes],
    );
  const transposeA = flag(options, 'transposeA');
  const scaling = { alpha: factor(options, 'alpha', a), beta: factor(options, 'beta', a) };
  if (routine === 'gemm') {
    const transposeB = flag(options, 'transposeB');
    const [left, right] = [oriented(a, transposeA), oriented(b, transposeB)];
    requireEqual([left[0], c.shape[0]], [left[1], right[0]], [right[1], c.shape[1]]);
    body.emit({ kind: 'blas', routine, a, b, c, transposeA, transposeB, ...scaling });
  } else if (routine === 'syrk') {
    requireEqual([a.shape[0], b.shape[0]], [a.shape[0], b.shape[1]]);
    body.emit({ kind: 'blas', routine, a, c: b, ...scaling });
  } else if (routine === 'trsm') {
    const side = options.get('side') ?? 'left';
    if (side !== 'left' && side !== 'right') mistake("side must be 'left' or 'right'");
    requireEqual([a.shape[0], a.shape[1]], [a.shape[0], b.shape[side === 'left' ? 0 : 1]]);
    body.emit({ kind: 'blas', routine, a, b, side, transposeA });
  } else {
    requireEqual([a.shape[0], a.shape[1]]);
    const failedAt = variable('failedAt');
    body.emit({ kind: 'blas', routine, a, failedAt });
    const row = minus(plus(a.start[0], failedAt), 1);
    body.require(
      [compare(failedAt, '==', 0)],
      ['the matrix is not positive definite: the pivot of row ', row, ' is not positive'],
    );
  }
}

export function blasOf(task: TaskSemantics): Members {
  const routines = (Object.keys(ROUTINES) as Routine[]).map((routine): [string, Value] => [
    routine,
    new Callable((values) => task.eachOf(values, (sides) => call(task, routine, sides))),
  ]);
  return new Members('blas', 'routine', new Map(routines));
}
