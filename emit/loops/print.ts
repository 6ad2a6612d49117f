// What the targets with C's syntax share: names, expressions and blocks. A dialect gives the rest.
import { match } from 'ts-pattern';
import { comment, identifier } from '../text.js';
import { assign, binary, declare, variable } from './build.js';
import {
  allStatements,
  assignedVariables,
  contains,
  declaredArrays,
  declaredVariables,
  holdsVectorLoop,
  isLiteral,
  nestOf,
  operandsOf,
  overflowOf,
  rewritten,
  typeOf,
} from './inspect.js';
import {
  type ArrayVariable,
  type Assignment,
  type Atomic,
  type Binary,
  BYTES,
  type Comparison,
  type Element,
  type Expression,
  type For,
  type Gemm,
  type Literal,
  type Lookup,
  type LoopProgram,
  type MathCall,
  type Prefetch,
  type Procedure,
  type ScalarType,
  type Scratch,
  type Statement,
  type Variable,
  type While,
} from './program.js';

/** Text that the shared printer has made for a dialect to arrange. */
export interface Texts {
  name(named: Variable | ArrayVariable): string;
  expression(expression: Expression): string;
  /** An expression that any operator may stand beside. */
  operand(expression: Expression): string;
  /** The array from an element on. */
  pointer(start: Element): string;
}

/** What a language says for values and variables, in any program form. */
export interface ExpressionDialect {
  /** Names that are safe in C++, but not in this dialect's code. */
  readonly reserved: ReadonlySet<string>;
  readonly threads: string;
  literal(literal: Literal): string;
  /** The text of an operation that is a function here, or nothing if it is written infix. */
  operation(
    operator: Binary['operator'],
    type: ScalarType,
    a: string,
    b: string,
  ): string | undefined;
  math(
    name: Exclude<MathCall['name'], 'negate'>,
    operands: readonly string[],
    type: ScalarType,
  ): string;
  /** `min` or `max` with a number that is neither zero nor NaN, if there is a faster way than `math`. */
  bounded?(name: 'min' | 'max', bound: string, value: string): string;
  /** Text that needs no parentheses around it. */
  convert(from: ScalarType, to: ScalarType, value: string): string;
  lookup(lookup: Lookup, texts: Texts): string;
  /** The value that a variable gets, where the language would keep more digits than its type has. */
  rounded?(value: Expression, text: string): string;
  /** Whether what is added to a variable may keep those digits, as the sum does anyway. */
  readonly addsUnrounded?: boolean;
  /** Whether a sum in an `f32` variable must be written out, so that it is rounded. */
  readonly roundsSums?: boolean;
  readonly equality: Readonly<Record<'==' | '!=', string>>;
  /** Nothing, if the opening has declared it. One that `isLarge` must not lie on a thread's stack. */
  scratch(scratch: Scratch, name: string, isLarge?: boolean): string | undefined;
  pointer(array: string, offset: string): string;
  declaration(type: ScalarType, name: string, changes: boolean): string;
}

export interface Dialect extends ExpressionDialect {
  atomic(atomic: Atomic, texts: Texts): string[];
  /** The condition that the run has not been stopped, if a stopped run skips kernels. */
  readonly running?: string;
  /** The lines above a parallel loop and first in each pass that let its threads see the run stop. */
  watch?(counter: string): readonly [above: string, within: string];
  prefetch(prefetch: Prefetch, texts: Texts): string[];
  /** The keyword of a parallel loop, if that is not `for`. */
  readonly parallelFor?: string;
  /** One line for a whole loop that the dialect has a faster way to run. */
  idiom?(loop: For, texts: Texts): string | undefined;
  /** The lines above a loop, or above a whole parallel nest. */
  loopPrefix(nest: readonly For[], texts: Texts): string[];
  /** The lines that end each pass of a parallel nest. */
  readonly passSuffix: readonly string[];
  gemm(gemm: Gemm, texts: Texts): string;
  call(name: string, parameters: readonly string[], callee: Procedure): string;
  /** The lines up to and with the opening brace, and those that start the body. */
  opening(procedure: Procedure, name: string, isEntry: boolean, texts: Texts): string[];
}

export const indent = (lines: readonly string[]): string[] =>
  lines.map((line) => line && `  ${line}`);

type Nameable = { readonly name: string; readonly kind?: string };

/** Gives each thing the nearest safe identifier that is not yet taken. */
export class Names {
  private readonly taken: Set<string>;
  private readonly chosen = new Map<object, string>();

  /** @param first What is named at once, and so has the first choice. */
  constructor(reserved: Iterable<string>, first: readonly Nameable[]) {
    this.taken = new Set(reserved);
    first.forEach(this.of);
  }

  /** An identifier that nothing else has. */
  readonly fresh = (name: string): string => {
    let candidate = identifier(name);
    for (let copy = 2; this.taken.has(candidate); copy++) candidate = identifier(`${name}_${copy}`);
    this.taken.add(candidate);
    return candidate;
  };

  /** A view leaves its name to its elements. */
  readonly of = (thing: Nameable): string => {
    const name =
      this.chosen.get(thing) ??
      this.fresh(thing.kind === 'view' ? `${thing.name}_view` : thing.name);
    this.chosen.set(thing, name);
    return name;
  };
}

const loads = (expression: Expression): boolean =>
  expression.kind === 'element' || operandsOf(expression).some(loads);

/** A compiler cannot know that the stores of a loop leave its end alone, and would load it anew. */
function withEndsHeld(body: readonly Statement[]): readonly Statement[] {
  const loops = allStatements(body).filter((it) => it.kind === 'for');
  const inNests = new Set(loops.filter(holdsVectorLoop).flatMap((it) => it.body));
  const held = new Set(loops.map(({ end }) => end).filter(loads));
  for (const it of loops) if (it.schedule === 'parallel' || inNests.has(it)) held.delete(it.end);
  if (held.size === 0) return body;
  return rewritten(body, (it) => {
    if (it.kind !== 'for' || !held.has(it.end)) return [it];
    const end = variable(`${it.counter.name}_end`);
    return [declare(end, it.end), { ...it, end }];
  });
}

/** What the arrays of one procedure may take of a stack, which on a thread may have only 128 KiB. */
const STACK_BYTES = 2 ** 14;

export interface Printed {
  readonly sizes: LoopProgram['sizes'];
  /** All procedures, each after an empty line. */
  readonly lines: readonly string[];
  /** The identifiers of the entries. */
  readonly entries: readonly string[];
}

export function printProcedures(program: LoopProgram, dialect: Dialect): Printed {
  const { sizes, kernels, entries } = program;
  const globalName = new Names(dialect.reserved, [...entries, ...sizes, ...kernels]).of;
  const reserved = [...dialect.reserved, ...kernels.map(globalName)];
  const lines = [...kernels, ...entries].flatMap((procedure, position) => {
    const body = withEndsHeld(procedure.body);
    const locals = [...procedure.parameters, ...declaredArrays(body), ...declaredVariables(body)];
    const large = overflowOf(body, STACK_BYTES, ({ array, length }) => length * BYTES[array.type]);
    const printer = new Printer(dialect, new Names(reserved, locals).of, globalName, large);
    return [
      '',
      ...procedure.comment.map(comment),
      ...dialect.opening(procedure, globalName(procedure), position >= kernels.length, printer),
      ...indent(printer.block(body)),
      '}',
    ];
  });
  return {
    sizes: sizes.map((size) => ({ ...size, name: globalName(size) })),
    lines,
    entries: entries.map(globalName),
  };
}

/** Few readers know how tightly operators on bits bind, so these are never mixed with others. */
const BITS = { '&': 0, '|': 0, '^': 0, '<<': 0, '>>': 0 };
const PRECEDENCE = { ...BITS, '+': 1, '-': 1, '*': 2, '/': 2, '%': 2, min: 3, max: 3 };

export class ExpressionPrinter<Language extends ExpressionDialect> implements Texts {
  constructor(
    protected readonly dialect: Language,
    readonly name: Names['of'],
  ) {}

  /** @param context The least precedence that needs no parentheses. */
  expression(expression: Expression, context = 0): string {
    return match(expression)
      .with({ kind: 'literal' }, (literal) => this.dialect.literal(literal))
      .with({ kind: 'variable' }, (variable) => this.name(variable))
      .with(
        { kind: 'element' },
        ({ array, index }) => `${this.name(array)}[${this.expression(index)}]`,
      )
      .with({ kind: 'threads' }, () => this.dialect.threads)
      .with({ kind: 'binary' }, ({ operator, left, right }) => {
        const own = PRECEDENCE[operator];
        const [a, b] = own > 2 ? [0, 0] : own === 0 ? [3, 3] : [own, own + 1];
        const sides = [this.expression(left, a), this.expression(right, b)] as const;
        const infix = sides.join(` ${operator} `);
        const text = this.dialect.operation(operator, typeOf(right), ...sides);
        return text ?? (own < context ? `(${infix})` : infix);
      })
      .with({ kind: 'math' }, ({ name, operands }) => {
        const context = name === 'negate' || name === 'multiplyAdd' ? 3 : 0;
        const texts = operands.map((operand) => this.expression(operand, context));
        if (name === 'negate') return texts[0].startsWith('-') ? `-(${texts[0]})` : `-${texts[0]}`;
        const bound = operands.findIndex((it) => it.kind === 'literal' && Math.abs(it.value) > 0);
        return (name === 'min' || name === 'max') && bound >= 0 && this.dialect.bounded
          ? this.dialect.bounded(name, texts[bound], texts[1 - bound])
          : this.dialect.math(name, texts, typeOf(operands[0]));
      })
      .with({ kind: 'convert' }, ({ type, value }) =>
        this.dialect.convert(typeOf(value), type, this.expression(value)),
      )
      .with({ kind: 'select' }, ({ when, yes, no }) => {
        const text = `${this.condition(when)} ? ${this.expression(yes, 1)} : ${this.expression(no, 1)}`;
        return context > 0 ? `(${text})` : text;
      })
      .with({ kind: 'lookup' }, (lookup) => this.dialect.lookup(lookup, this))
      .exhaustive();
  }

  operand(expression: Expression): string {
    return this.expression(expression, 3);
  }

  condition(when: readonly Comparison[]): string {
    const side = (value: Expression): string => this.expression(value, 1);
    const spelled = { '<': '<', '<=': '<=', ...this.dialect.equality };
    return when
      .map((it) => `${side(it.left)} ${spelled[it.operator]} ${side(it.right)}`)
      .join(' && ');
  }

  private stored(value: Expression): string {
    const text = this.expression(value);
    return this.dialect.rounded?.(value, text) ?? text;
  }

  pointer({ array, index }: Element): string {
    if (isLiteral(index, 0)) return this.name(array);
    return this.dialect.pointer(this.name(array), this.expression(index));
  }

  protected declaration(variable: Variable, value: Expression, changes: boolean): string {
    const declared = this.dialect.declaration(variable.type, this.name(variable), changes);
    return `${declared} = ${this.stored(value)};`;
  }

  protected assignment({ target, operator, value }: Assignment): string {
    if (
      this.dialect.roundsSums &&
      operator === '+=' &&
      target.kind === 'variable' &&
      target.type === 'f32'
    )
      return this.assignment(assign(target, '=', binary('+', target, value)));
    const rounds = target.kind === 'variable' && !(operator === '+=' && this.dialect.addsUnrounded);
    const text = rounds ? this.stored(value) : this.expression(value);
    return `${this.expression(target)} ${operator} ${text};`;
  }
}

class Printer extends ExpressionPrinter<Dialect> {
  constructor(
    dialect: Dialect,
    name: Names['of'],
    private readonly calleeName: Names['of'],
    private readonly large: readonly Scratch[],
  ) {
    super(dialect, name);
  }

  block(body: readonly Statement[]): string[] {
    const assigned = new Set(assignedVariables(body.filter(({ kind }) => kind !== 'let')));
    return body.flatMap((statement) =>
      match(statement)
        .with({ kind: 'for' }, (loop) => this.loop(loop))
        .with({ kind: 'while' }, (loop) => this.whileLoop(loop))
        .with({ kind: 'break' }, () => 'break;')
        .with({ kind: 'atomic' }, (atomic) => this.dialect.atomic(atomic, this))
        .with({ kind: 'let' }, ({ variable, value }) =>
          this.declaration(variable, value, assigned.has(variable)),
        )
        .with({ kind: 'assign' }, (assignment) => this.assignment(assignment))
        .with({ kind: 'if' }, ({ when, body: yes, otherwise }) => [
          `if (${this.condition(when)}) {`,
          ...indent(this.block(yes)),
          ...(otherwise.length > 0 ? ['} else {', ...indent(this.block(otherwise))] : []),
          '}',
        ])
        .with(
          { kind: 'scratch' },
          (scratch) =>
            this.dialect.scratch(scratch, this.name(scratch.array), this.large.includes(scratch)) ??
            [],
        )
        .with({ kind: 'prefetch' }, (prefetch) => this.dialect.prefetch(prefetch, this))
        .with({ kind: 'gemm' }, (gemm) => this.dialect.gemm(gemm, this))
        .with({ kind: 'call' }, ({ callee, arguments: given }) => {
          const texts = given.map((argument, n) =>
            callee.parameters[n].kind === 'array' && argument.kind === 'element'
              ? this.pointer(argument)
              : this.expression(argument),
          );
          return this.dialect.call(this.calleeName(callee), texts, callee);
        })
        .exhaustive(),
    );
  }

  private whileLoop({ when, body }: While): string[] {
    // Skipped kernels would never change what the loop waits for.
    const running = contains(body, 'call') && this.dialect.running;
    const conditions = [running, this.condition(when)].filter(Boolean);
    return [`while (${conditions.join(' && ') || 'true'}) {`, ...indent(this.block(body)), '}'];
  }

  private loop(loop: For): string[] {
    const idiom = this.dialect.idiom?.(loop, this);
    if (idiom !== undefined) return [idiom];
    const parallel = loop.schedule === 'parallel';
    const nest = parallel ? nestOf(loop) : [loop];
    const watches = parallel && contains(loop.body, 'call');
    const [above = [], within = []] =
      (watches && this.dialect.watch?.(this.name(loop.counter))) || [];
    const pass = [
      ...[within].flat(),
      ...this.block(nest[nest.length - 1].body),
      ...(parallel ? this.dialect.passSuffix : []),
    ];
    const keyword = (parallel && this.dialect.parallelFor) || 'for';
    const lines = nest.reduceRight((inner, { counter, start, end, step }) => {
      const name = this.name(counter);
      const first = `${this.dialect.declaration('index', name, true)} = ${this.expression(start)}`;
      const advance = step === 1 ? `++${name}` : `${name} += ${step}`;
      return [
        `${keyword} (${first}; ${name} < ${this.expression(end, 1)}; ${advance}) {`,
        ...indent(inner),
        '}',
      ];
    }, pass);
    return [above, this.dialect.loopPrefix(nest, this), lines].flat();
  }
}
