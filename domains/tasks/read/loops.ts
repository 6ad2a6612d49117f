// Reads a loop in the best form that it allows: unrolled if it is short, as a `for` if it counts up
// or down to a limit that it does not change, and otherwise as a `forever` with a test.
import type * as Syntax from 'acorn';
import { compare, variable } from '../../../emit/loops/build.js';
import type { ArrayVariable } from '../../../emit/loops/program.js';
import type { Loop, Pass, Scope, Value } from '../../../emit/reader/index.js';
import { isNumeric, type Scalar, scalar } from '../../../emit/reader/scalars.js';
import { allStatements, contains, storedBy, usedBy } from '../../../emit/tasks/inspect.js';
import type { TaskStatement } from '../../../emit/tasks/program.js';
import { MOST_COUNTED } from './body.js';
import type { Slot } from './flow.js';
import type { TaskSemantics } from './reader.js';
import type { Site } from './sites.js';
import { asScalar } from './values.js';

const MOST_UNROLLED = { passes: 4, statements: 200 };

/** Marks the counter of a loop that counts down, and so runs the other way than the user's. */
export const MIRRORED = "'";

/** A loop such as `for (...; name < limit; name += step)`. */
interface Counting {
  readonly name: string;
  readonly down: boolean;
  readonly inclusive: boolean;
  readonly limit: Syntax.AnyNode;
  /** Nothing for 1. */
  readonly step?: Syntax.AnyNode;
  /** The other parts of the update. */
  readonly before: readonly Syntax.AnyNode[];
  readonly after: readonly Syntax.AnyNode[];
}

const nameOf = (node: Syntax.AnyNode): string | undefined =>
  node.type === 'Identifier' ? node.name : undefined;

function stepOf(
  node: Syntax.AnyNode,
  name: string,
): { sign: string; step?: Syntax.AnyNode } | undefined {
  if (node.type === 'UpdateExpression' && nameOf(node.argument) === name)
    return { sign: node.operator[0] };
  if (node.type !== 'AssignmentExpression' || nameOf(node.left) !== name) return undefined;
  const { operator, right } = node;
  if (operator !== '=') return { sign: operator.slice(0, -1), step: right };
  if (right.type !== 'BinaryExpression' || nameOf(right.left) !== name) return undefined;
  return { sign: right.operator, step: right.right };
}

function countingOf(node: Loop): Counting | undefined {
  if (node.type !== 'ForStatement' || !node.update) return undefined;
  const { test, update } = node;
  if (test?.type !== 'BinaryExpression' || !/^[<>]=?$/.test(test.operator)) return undefined;
  const parts = update.type === 'SequenceExpression' ? update.expressions : [update];
  for (const [counter, limit, below] of [
    [test.left, test.right, '<'],
    [test.right, test.left, '>'],
  ] as const) {
    const name = nameOf(counter);
    const down = test.operator[0] !== below;
    for (const [place, part] of parts.entries()) {
      const change = name === undefined ? undefined : stepOf(part, name);
      if (name === undefined || change?.sign !== (down ? '-' : '+')) continue;
      const [before, after] = [parts.slice(0, place), parts.slice(place + 1)];
      const inclusive = test.operator.length === 2;
      return { name, down, inclusive, limit, step: change.step, before, after };
    }
  }
  return undefined;
}

export interface Evaluator {
  evaluate(node: Syntax.AnyNode): Value;
  discard(node: Syntax.AnyNode): void;
}

export class Loops {
  constructor(private readonly task: TaskSemantics) {}

  read(node: Loop, scope: Scope, pass: Pass, evaluator: Evaluator): void {
    const { flow } = this.task;
    const { site } = flow;
    if (!flow.reachable) return;
    if (site.form === 'unrolled') {
      if (this.unroll(node, pass)) return;
      this.revise(site, 'counted');
      if (!flow.reachable) return;
    }
    if (site.form === 'counted') {
      const counting = countingOf(node);
      const slot = counting && (scope.variable(counting.name)?.cell as Slot | undefined);
      if (counting && slot && !scope.variable(counting.name)?.constant)
        if (this.counted(site, counting, slot, pass, evaluator)) return;
      this.revise(site, 'general');
    }
    this.general(site, node, pass);
  }

  /** Tries to unroll passes of a `for...of`, and says whether they were few and simple enough. */
  unrollList(count: number, run: () => void): boolean {
    const { site } = this.task.flow;
    if (site.form !== 'unrolled' || count > 2 * MOST_UNROLLED.passes) return false;
    const statements = this.task.body.nested(run);
    this.task.body.append(statements);
    if (count > 1 && contains(statements, 'create')) this.revise(site, 'counted');
    return true;
  }

  /** A loop from `start` to below `end`. Gives the variables from outside that it assigns to. */
  count(
    name: string,
    [start, end, step]: readonly Scalar[],
    run: (counter: Scalar) => void,
  ): Set<Slot> {
    const { body, flow, numbers, memory } = this.task;
    const low = start.bounds?.[0] ?? 0;
    const high = Math.min((end.bounds?.[1] ?? 0) - 1, MOST_COUNTED);
    const counter = variable(name);
    // The prover eliminates later variables first, so it must meet the limits before the counter.
    for (const limit of [start, end]) body.knowledge.linear(limit.expression);
    const { statements, written } = flow.repeated(flow.site, () => {
      const isSize = body.isSize(start.expression) || start.expression.kind !== 'literal';
      const value = body.fixed(counter, [low, Math.max(low, high)], isSize);
      body.knowledge.assume([
        compare(start.expression, '<=', counter),
        compare(counter, '<', end.expression),
      ]);
      run(value);
    });
    if (!numbers.proves(end, '<=', start))
      memory.emitLoop({
        kind: 'for',
        counter,
        start: start.expression,
        end: end.expression,
        step: step.expression,
        body: statements,
      });
    return written;
  }

  private revise(site: Site, form: Site['form']): void {
    site.form = form;
    this.task.body.revised = true;
  }

  private unroll(node: Loop, pass: Pass): boolean {
    const { body } = this.task;
    const before = body.emitted;
    for (let passes = 0; body.reachable; passes++) {
      const goesOn = (passes === 0 && node.type === 'DoWhileStatement') || pass.test();
      if (goesOn === false) break;
      if (goesOn !== true || passes === MOST_UNROLLED.passes) return false;
      const statements = body.nested(pass.body);
      body.append(statements);
      pass.update();
      if (body.emitted - before > MOST_UNROLLED.statements) return false;
      if (contains(statements, 'create', 'for', 'forever')) return false;
    }
    return true;
  }

  private counted(
    site: Site,
    counting: Counting,
    slot: Slot,
    pass: Pass,
    evaluator: Evaluator,
  ): boolean {
    const { body, flow, numbers } = this.task;
    const { name, down, inclusive } = counting;
    if (slot.notes.stored) return false;
    const from = flow.read(slot, `the variable ${name}`);
    const values: Value[] = [];
    const parts: TaskStatement[][] = [];
    const head = flow.watch(() => {
      for (const node of [counting.limit, counting.step]) {
        parts.push(body.nested(() => values.push(node ? evaluator.evaluate(node) : 1)));
        body.append(parts[parts.length - 1]);
      }
    });
    if (!flow.reachable) return true;
    if (!isNumeric(from) || !values.every(isNumeric)) return false;
    const [first, limit, step] = [from, ...values].map(asScalar);
    const isPure = allStatements(parts[0]).every(
      (it) =>
        ['let', 'require', 'if', 'labelled', 'leave', 'for'].includes(it.kind) ||
        (it.kind === 'assign' && it.target.kind === 'variable'),
    );
    if (!isPure || parts[1].some(({ kind }) => kind !== 'let')) return false;
    if (head.written.size > 0 || head.read.has(slot)) return false;
    if (!first.bounds || !numbers.proves(0, '<', step)) return false;
    const rounded = numbers.toLimit(down === inclusive ? 'ceil' : 'floor', limit, down ? 1 : -1);
    const span = down ? numbers.arithmetic('-', first, rounded) : rounded;
    const end = numbers.arithmetic('+', span, scalar(inclusive ? 1 : 0));
    if (!end.bounds) return false;
    if (first.expression.kind === 'variable' && first.expression.name === name)
      body.temporaries.add(first.expression);
    let statements: TaskStatement[] = [];
    const limits = [down ? scalar(0) : first, end, step];
    const written = this.count(down ? name + MIRRORED : name, limits, (counter) => {
      const value = down ? numbers.arithmetic('-', first, counter) : counter;
      flow.place(slot, value);
      statements = body.statements;
      pass.body();
      if (!flow.reachable) return;
      for (const part of counting.before) evaluator.discard(part);
      flow.place(slot, numbers.arithmetic(down ? '-' : '+', value, step));
      for (const part of counting.after) evaluator.discard(part);
    });
    flow.lose(slot);
    const loaded = [...usedBy(parts.flat())];
    const changesLimit =
      [...head.read].some((read) => written.has(read)) ||
      storedBy(statements).some((stored) =>
        loaded.some((it) => it.kind === 'array' && this.overlap(it, stored)),
      );
    if (written.has(slot) || changesLimit) this.revise(site, 'general');
    return true;
  }

  /** Any two parameters of a type may be the same tile. */
  private overlap(a: ArrayVariable, b: ArrayVariable): boolean {
    const isGiven = (array: ArrayVariable): boolean =>
      this.task.kind.parameters.some((it) => it.kind === 'view' && it.elements === array);
    return a === b || (a.type === b.type && isGiven(a) && isGiven(b));
  }

  private general(site: Site, node: Loop, pass: Pass): void {
    const { body, flow } = this.task;
    flow.labelled((done) => {
      const test = (): void => {
        if (flow.reachable)
          flow.branch(
            pass.test(),
            () => undefined,
            () => void flow.jump(done),
          );
      };
      const { statements } = flow.repeated(site, () => {
        if (node.type !== 'DoWhileStatement') test();
        pass.body();
        pass.update();
        if (node.type === 'DoWhileStatement') test();
      });
      body.emit({ kind: 'forever', body: statements });
      body.reachable = false;
    }, 'break');
  }
}
