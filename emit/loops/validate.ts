// Checks the scopes, types and schedules of a loop program, so that no printer has to. That indices
// stay within their arrays, and that passes are independent, is the promise of whoever lowers to it.
import { match } from 'ts-pattern';
import { InputError } from '../../src/errors.js';
import {
  allStatements,
  assignedVariables,
  breaksOut,
  declaredBy,
  holdsVectorLoop,
  isReal,
  nestOf,
  typeOf,
} from './inspect.js';
import type {
  ArrayVariable,
  Assignment,
  Atomic,
  Call,
  Comparison,
  Expression,
  For,
  Gemm,
  LoopProgram,
  Procedure,
  ScalarType,
  Scratch,
  Statement,
  Variable,
} from './program.js';

/** Throws an InputError that names the first procedure to break a rule of the form. */
export function validateLoops({ kernels, entries }: LoopProgram): void {
  const callable = new Set<Procedure>();
  for (const kernel of kernels) {
    new Checker(kernel, callable).check();
    callable.add(kernel);
  }
  for (const entry of entries) new Checker(entry, callable).check();
}

const hasArithmetic = (type: ScalarType): boolean => isReal(type) || type === 'index';

const ON_INDICES = new Set(['&', '|', '^', '<<', '>>']);

/** Whether it is `sum = multiplyAdd(a, b, sum)`. */
const isAccumulation = ({ target, value }: Assignment): boolean =>
  value.kind === 'math' && value.name === 'multiplyAdd' && value.operands[2] === target;

class Checker {
  /** What is in scope, and whether it may be assigned to. */
  private readonly scope = new Map<Variable | ArrayVariable, boolean>();
  private inParallel = false;

  constructor(
    private readonly procedure: Procedure,
    private readonly callable: ReadonlySet<Procedure>,
  ) {}

  check(): void {
    for (const parameter of this.procedure.parameters)
      this.declare(parameter, parameter.kind === 'array' && parameter.writable);
    this.demand(!breaksOut(this.procedure.body), 'a break is in no loop');
    this.block(this.procedure.body);
  }

  private demand(condition: boolean, cause: string): void {
    if (!condition) throw new InputError(`invalid loop program: ${this.procedure.name}: ${cause}`);
  }

  private declare(declared: Variable | ArrayVariable, assignable: boolean): void {
    this.demand(!this.scope.has(declared), `${declared.name} is declared twice`);
    this.scope.set(declared, assignable);
  }

  private use(used: Variable | ArrayVariable, written = false): void {
    this.demand(this.scope.has(used), `${used.name} is not in scope`);
    this.demand(!written || this.scope.get(used) === true, `${used.name} may not be written`);
  }

  private block(body: readonly Statement[]): void {
    for (const statement of body) {
      match(statement)
        .with({ kind: 'for' }, (loop) => this.loop(loop))
        .with({ kind: 'while' }, ({ when, body: pass }) => {
          if (when.length > 0) this.comparisons(when);
          else this.demand(breaksOut(pass), 'a while has neither a comparison nor a break');
          this.block(pass);
        })
        .with({ kind: 'break' }, () => undefined)
        .with({ kind: 'atomic' }, (atomic) => this.atomic(atomic))
        .with({ kind: 'let' }, ({ variable, value }) => {
          this.expression(value, variable.type);
          this.declare(variable, true);
        })
        .with({ kind: 'assign' }, (assignment) => this.assignment(assignment))
        .with({ kind: 'gemm' }, (gemm) => this.gemm(gemm))
        .with({ kind: 'call' }, (call) => this.call(call))
        .with({ kind: 'if' }, ({ when, body: yes, otherwise }) => {
          this.comparisons(when);
          this.block(yes);
          this.block(otherwise);
        })
        .with({ kind: 'scratch' }, (scratch) => this.scratch(scratch))
        .with({ kind: 'prefetch' }, ({ from, count }) => {
          this.expression(from, from.array.type);
          this.expression(count, 'index');
        })
        .exhaustive();
    }
    for (const statement of body) {
      const declared = statement.kind === 'scratch' ? statement.array : declaredBy(statement);
      if (declared) this.scope.delete(declared);
    }
  }

  private atomic({ operator, target, value, expected, old }: Atomic): void {
    const { name, type } = target.array;
    const place = `the atomic ${operator} on ${name}`;
    this.use(target.array, true);
    this.expression(target, type);
    this.demand(operator !== 'or' || !isReal(type), `${place} takes only whole numbers`);
    this.demand(
      (operator === 'swap-if') === (expected !== undefined),
      `${place} ${expected ? 'takes no' : 'needs an'} expected value`,
    );
    const fitting = (given: ScalarType): ScalarType =>
      given === 'index' && !isReal(type) ? given : type;
    for (const operand of expected ? [value, expected] : [value])
      this.expression(operand, fitting(typeOf(operand)));
    if (!old) return;
    this.demand(old.type === fitting(old.type), `${place} gives no ${old.type} for ${old.name}`);
    this.declare(old, false);
  }

  private scratch({ array, length, values }: Scratch): void {
    this.demand(
      Number.isSafeInteger(length) && length > 0,
      `${array.name} has the length ${length}`,
    );
    this.demand(
      array.writable ? values === undefined : values?.length === length,
      `${array.name} must either be writable or have ${length} values`,
    );
    this.declare(array, array.writable);
  }

  private comparisons(when: readonly Comparison[]): void {
    this.demand(when.length > 0, 'a condition has no comparison');
    for (const { left, right } of when)
      for (const side of [left, right]) this.expression(side, typeOf(left));
  }

  private loop(loop: For): void {
    const parallel = loop.schedule === 'parallel';
    const nest = parallel ? nestOf(loop) : [loop];
    const place = `the ${loop.schedule} loop over ${loop.counter.name}`;
    for (const { counter, start, end, step } of nest) {
      this.demand(counter.type === 'index', `the counter ${counter.name} must be an index`);
      this.demand(Number.isSafeInteger(step) && step > 0, `${place} has the step ${step}`);
      this.expression(start, 'index');
      this.expression(end, 'index');
    }
    const { body } = nest[nest.length - 1];
    this.demand(loop.schedule === 'serial' || !breaksOut(body), `a break leaves ${place}`);
    this.demand(parallel || !loop.balance, `${place} has no threads to balance`);
    if (parallel) {
      this.demand(!this.inParallel, `${place} is not the whole body of the one around it`);
      for (const { name } of assignedVariables(body))
        this.demand(false, `${place} assigns to ${name}, which its threads share`);
    } else if (loop.schedule === 'vector' && !holdsVectorLoop(loop)) {
      const sums = assignedVariables(body);
      for (const inner of allStatements(body)) {
        const isSerial = inner.kind === 'for' && inner.schedule === 'serial';
        this.demand(
          isSerial || ['let', 'assign', 'if'].includes(inner.kind),
          `${place} holds ${inner.kind === 'atomic' ? 'an' : 'a'} ${inner.kind}`,
        );
        if (inner.kind === 'assign' && inner.target.kind === 'variable' && inner.operator === '=')
          this.demand(
            !sums.includes(inner.target) || isAccumulation(inner),
            `${place} may only add to ${inner.target.name}`,
          );
      }
    }
    const outside = this.inParallel;
    this.inParallel ||= parallel;
    for (const { counter } of nest) this.declare(counter, false);
    this.block(body);
    for (const { counter } of nest) this.scope.delete(counter);
    this.inParallel = outside;
  }

  private assignment({ target, operator, value }: Assignment): void {
    this.demand(
      operator === '=' || hasArithmetic(typeOf(target)),
      `${typeOf(target)} has no arithmetic`,
    );
    this.use(target.kind === 'element' ? target.array : target, true);
    this.expression(target, typeOf(target));
    this.expression(value, typeOf(target));
  }

  private gemm({ rows, columns, depth, accumulate, a, b, c }: Gemm): void {
    for (const size of [rows, columns, depth, accumulate]) this.expression(size, 'index');
    this.use(c.start.array, true);
    this.demand(isReal(c.start.array.type), `${c.start.array.type} has no arithmetic`);
    for (const { start, stride } of [a, b, c]) {
      this.expression(start, c.start.array.type);
      if (typeof stride !== 'number') this.expression(stride, 'index');
      else
        this.demand(
          Number.isInteger(stride) && stride > 0 && stride < 2 ** 31,
          `the BLAS cannot take the stride ${stride} of ${start.array.name}`,
        );
    }
  }

  private call({ callee, arguments: given }: Call): void {
    const { name, parameters } = callee;
    this.demand(this.callable.has(callee), `${name} is not an earlier kernel`);
    this.demand(
      given.length === parameters.length,
      `${name} takes ${parameters.length} arguments, not ${given.length}`,
    );
    parameters.forEach((parameter, position) => {
      const argument = given[position];
      this.expression(argument, parameter.type);
      if (parameter.kind !== 'array') return;
      if (argument.kind === 'element') this.use(argument.array, parameter.writable);
      else this.demand(false, `${name} needs an array for ${parameter.name}`);
    });
  }

  private expression(expression: Expression, type: ScalarType): void {
    const actual = typeOf(expression);
    this.demand(actual === type, `a value of type ${actual} stands where ${type} is needed`);
    match(expression)
      .with({ kind: 'literal' }, ({ value }) => {
        this.demand(type !== 'index' || Number.isSafeInteger(value), `${value} is not an index`);
        this.demand(type !== 'i32' || value === (value | 0), `${value} is not an i32`);
      })
      .with({ kind: 'variable' }, (used) => this.use(used))
      .with({ kind: 'element' }, ({ array, index }) => {
        this.use(array);
        this.expression(index, 'index');
      })
      .with({ kind: 'binary' }, ({ operator, left, right }) => {
        this.demand(hasArithmetic(type), `${type} has no arithmetic`);
        this.demand(
          !ON_INDICES.has(operator) || type === 'index',
          `${operator} takes only indices`,
        );
        this.expression(left, type);
        this.expression(right, type);
      })
      .with({ kind: 'threads' }, () => undefined)
      .with({ kind: 'math' }, ({ name, operands }) => {
        this.demand(isReal(type), `${name} takes only f64 and f32`);
        const isBinary = ['min', 'max', 'pow', 'atan2', 'hypot'].includes(name);
        const count = name === 'multiplyAdd' ? 3 : isBinary ? 2 : 1;
        this.demand(operands.length === count, `${name} cannot take ${operands.length} operands`);
        for (const operand of operands) this.expression(operand, type);
      })
      .with({ kind: 'convert' }, ({ value }) => this.expression(value, typeOf(value)))
      .with({ kind: 'select' }, ({ when, yes, no }) => {
        this.comparisons(when);
        for (const side of [yes, no]) this.expression(side, type);
      })
      .with({ kind: 'lookup' }, ({ table, length, key }) => {
        this.use(table);
        this.demand(isReal(type), `the key of ${table.name} must be f64 or f32`);
        this.demand(
          Number.isInteger(length) && length > 0 && length < 2 ** 31,
          `the table ${table.name} has the length ${length}`,
        );
        this.expression(key, type);
      })
      .exhaustive();
  }
}
