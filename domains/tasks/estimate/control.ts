// Which variables decide how much a task does. A loop whose counter is none of them does the same
// in every pass, and two tasks that agree in them do the same work.
import { operandsOf } from '../../../emit/loops/inspect.js';
import type { Expression, Variable } from '../../../emit/loops/program.js';
import {
  allExpressions,
  allStatements,
  assignedBy,
  blocksOf,
  expressionsOf,
  viewsOf,
} from '../../../emit/tasks/inspect.js';
import type { TaskKind, TaskStatement } from '../../../emit/tasks/program.js';

const EFFECTS = ['create', 'make-block', 'make-event', 'satisfy'];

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

const summaries = new WeakMap<readonly TaskStatement[], Summary>();

export function summaryOf(body: readonly TaskStatement[]): Summary {
  const known = summaries.get(body);
  if (known) return known;
  const all = allStatements(body);
  const summary = {
    assigned: assignedBy(body),
    acts: all.some(({ kind }) => EFFECTS.includes(kind)),
    created: new Set(all.flatMap((it) => (it.kind === 'create' ? it.task : []))),
    leaves: all.some(({ kind }) => kind === 'leave'),
    fails: body.some(({ kind }) => kind === 'fail'),
  };
  summaries.set(body, summary);
  return summary;
}

/** A loaded value is unknown wherever it comes from, so its subscript does not count. */
const sourcesOf = (expression: Expression): Variable[] =>
  expression.kind === 'variable'
    ? [expression]
    : expression.kind === 'element'
      ? []
      : operandsOf(expression).flatMap(sourcesOf);

const testsIn = (expression: Expression): Expression[] =>
  allExpressions(expression).flatMap((it) =>
    it.kind === 'select' ? it.when.flatMap(({ left, right }) => [left, right]) : [],
  );

export class Control {
  readonly deciding = new Set<Variable>();
  private readonly varying = new Set<TaskStatement>();
  private readonly depths = new Map<readonly TaskStatement[], number>();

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
  depth(body: readonly TaskStatement[]): number {
    let depth = this.depths.get(body);
    if (depth !== undefined) return depth;
    depth = 0;
    for (const it of body)
      for (const inner of blocksOf(it))
        depth = Math.max(depth, Number(this.varies(it)) + this.depth(inner));
    this.depths.set(body, depth);
    return depth;
  }
}

const controls = new WeakMap<TaskKind, Control>();

export const controlOf = (kind: TaskKind): Control =>
  controls.get(kind) ?? (controls.set(kind, new Control(kind)).get(kind) as Control);
