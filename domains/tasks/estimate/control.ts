// Which variables decide how much a task does. A loop whose counter is none of them does the same
// in every pass, and two tasks that agree in them do the same work.
import type { Expression, Variable } from '../../../emit/loops/program.js';
import { memoized } from '../../../emit/memoized.js';
import {
  allExpressions,
  allStatements,
  assignedBy,
  blocksOf,
  contains,
  declaredVariables,
  expressionsOf,
  operandsOf,
  viewsOf,
} from '../../../emit/tasks/inspect.js';
import type { TaskKind, TaskStatement } from '../../../emit/tasks/program.js';

const EFFECTS: TaskStatement['kind'][] = [
  'create',
  'make-block',
  'make-event',
  'satisfy',
  'return',
];

/** What a block may do, with the blocks within it. */
export interface Summary {
  readonly assigned: ReadonlySet<Variable>;
  /** Whether it creates or satisfies something. */
  readonly acts: boolean;
  readonly created: ReadonlySet<number>;
  readonly leaves: boolean;
  /** Whether it cannot end but by failing. */
  readonly fails: boolean;
}

export const summaryOf = memoized((body: readonly TaskStatement[]): Summary => ({
  assigned: assignedBy(body),
  acts: contains(body, ...EFFECTS),
  created: new Set(allStatements(body).flatMap((it) => (it.kind === 'create' ? it.task : []))),
  leaves: contains(body, 'leave'),
  fails: body.some(({ kind }) => kind === 'fail'),
}));

/** Whether nothing after a statement depends on it, since it only stores and goes on. */
export const isAside = memoized((statement: TaskStatement): boolean => {
  const all = allStatements([statement]);
  const labels = new Set(all.flatMap((it) => (it.kind === 'labelled' ? it.label : [])));
  const own = new Set(declaredVariables([statement]));
  return (
    all.every((it) => (it.kind === 'leave' ? labels.has(it.label) : !EFFECTS.includes(it.kind))) &&
    [...assignedBy([statement])].every((it) => own.has(it))
  );
});

/** A loaded value is unknown wherever it comes from, so its subscript does not count. */
const sourcesOf = (it: Expression): Variable[] =>
  it.kind === 'variable' ? [it] : it.kind === 'element' ? [] : operandsOf(it).flatMap(sourcesOf);

const testsIn = (expression: Expression): Expression[] =>
  allExpressions(expression).flatMap((it) =>
    it.kind === 'select' ? it.when.flatMap(({ left, right }) => [left, right]) : [],
  );

export class Control {
  readonly deciding = new Set<Variable>();
  private readonly varying = new Set<TaskStatement>();

  constructor(kind: TaskKind) {
    const statements = allStatements(kind.body).filter((it) => it.kind !== 'require');
    const add = (expressions: readonly Expression[]): void =>
      expressions.flatMap(sourcesOf).forEach((source) => this.deciding.add(source));
    add(viewsOf(kind).flatMap(({ shape }) => shape));
    for (const it of statements) {
      const steers = it.kind === 'for' || it.kind === 'if' || EFFECTS.includes(it.kind);
      add(steers ? expressionsOf(it) : expressionsOf(it).flatMap(testsIn));
    }
    for (let before = 0; before < this.deciding.size;) {
      before = this.deciding.size;
      for (const it of statements) {
        if (it.kind === 'let' && this.deciding.has(it.variable)) add([it.value]);
        if (it.kind === 'assign' && it.target.kind === 'variable' && this.deciding.has(it.target))
          add([it.value]);
      }
    }
    for (const it of statements) {
      if (it.kind !== 'for') continue;
      const { acts, assigned } = summaryOf(it.body);
      if (acts || [it.counter, ...assigned].some((variable) => this.deciding.has(variable)))
        this.varying.add(it);
    }
  }

  /** Whether the passes of a statement may differ, if it is a counted loop. */
  varies(statement: TaskStatement): boolean {
    return this.varying.has(statement);
  }

  /** How deeply loops that vary nest within a block. */
  readonly depth = memoized((body: readonly TaskStatement[]): number => {
    let depth = 0;
    for (const it of body)
      for (const inner of blocksOf(it))
        depth = Math.max(depth, Number(this.varies(it)) + this.depth(inner));
    return depth;
  });
}

export const controlOf = memoized((kind: TaskKind) => new Control(kind));
