// Checks the scopes, types and schedules of a loop program, so that no printer has to. That indices
// stay within their arrays, and that passes are independent, is the promise of whoever lowers to it.
import { match } from 'ts-pattern';
import { InputError } from '../../src/errors.js';
import { allStatements, assignedVariables, parallelNest, typeOf } from './inspect.js';
import type {
  ArrayVariable,
  Assignment,
  Call,
  Expression,
  For,
  Gemm,
  LoopProgram,
  Procedure,
  ScalarType,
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
        .with({ kind: 'let' }, ({ variable, value }) => {
          this.expression(value, variable.type);
          this.declare(variable, true);
        })
        .with({ kind: 'assign' }, (assignment) => this.assignment(assignment))
        .with({ kind: 'gemm' }, (gemm) => this.gemm(gemm))
        .with({ kind: 'call' }, (call) => this.call(call))
        .exhaustive();
    }
    for (const statement of body)
      if (statement.kind === 'let') this.scope.delete(statement.variable);
  }

  private loop(loop: For): void {
    const parallel = loop.schedule === 'parallel';
    const nest = parallel ? parallelNest(loop) : [loop];
    const place = `the ${loop.schedule} loop over ${loop.counter.name}`;
    for (const { counter, start, end, step } of nest) {
      this.demand(counter.type === 'index', `the counter ${counter.name} must be an index`);
      this.demand(Number.isSafeInteger(step) && step > 0, `${place} has the step ${step}`);
      this.expression(start, 'index');
      this.expression(end, 'index');
    }
    const { body } = nest[nest.length - 1];
    if (parallel) {
      this.demand(!this.inParallel, `${place} is not the whole body of the one around it`);
      for (const { name } of assignedVariables(body))
        this.demand(false, `${place} assigns to ${name}, which its threads share`);
    } else if (loop.schedule === 'vector') {
      const sums = assignedVariables(body);
      for (const inner of allStatements(body)) {
        this.demand(
          inner.kind === 'let' || inner.kind === 'assign',
          `${place} holds a ${inner.kind}`,
        );
        if (inner.kind === 'assign' && inner.target.kind === 'variable' && inner.operator === '=')
          this.demand(
            !sums.includes(inner.target),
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

  private assignment({ target, value }: Assignment): void {
    this.use(target.kind === 'element' ? target.array : target, true);
    this.expression(target, typeOf(target));
    this.expression(value, typeOf(target));
  }

  private gemm({ rows, columns, depth, accumulate, a, b, c }: Gemm): void {
    for (const size of [rows, columns, depth, accumulate]) this.expression(size, 'index');
    this.use(c.start.array, true);
    for (const { start, stride } of [a, b, c]) {
      this.expression(start, c.start.array.type);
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
      .with({ kind: 'literal' }, ({ value }) =>
        this.demand(type !== 'index' || Number.isSafeInteger(value), `${value} is not an index`),
      )
      .with({ kind: 'variable' }, (used) => this.use(used))
      .with({ kind: 'element' }, ({ array, index }) => {
        this.use(array);
        this.expression(index, 'index');
      })
      .with({ kind: 'binary' }, ({ operator, left, right }) => {
        const isArithmetic = ['+', '-', '*', '/'].includes(operator);
        this.demand(isArithmetic || type === 'index', `${operator} takes only indices`);
        this.expression(left, type);
        this.expression(right, type);
      })
      .with({ kind: 'threads' }, () => undefined)
      .exhaustive();
  }
}
