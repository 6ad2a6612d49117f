// What the targets with C's syntax share: names, expressions and blocks. A dialect gives the rest.
import { match } from 'ts-pattern';
import { comment, identifier } from '../distributed/cpp/text.js';
import { assignedVariables, declaredVariables, parallelNest, typeOf } from './inspect.js';
import type {
  ArrayVariable,
  Binary,
  Element,
  Expression,
  For,
  Gemm,
  Literal,
  LoopProgram,
  Procedure,
  ScalarType,
  Statement,
  Variable,
} from './program.js';

/** Text that the shared printer has made for a dialect to arrange. */
export interface Texts {
  name(named: Variable | ArrayVariable): string;
  expression(expression: Expression): string;
  /** The array from an element on. */
  pointer(start: Element): string;
}

export interface Dialect {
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
  pointer(array: string, offset: string): string;
  declaration(type: ScalarType, name: string, changes: boolean): string;
  /** The lines above a loop, or above a whole parallel nest. */
  loopPrefix(nest: readonly For[], texts: Texts): string[];
  /** The lines that end each pass of a parallel nest. */
  readonly passSuffix: readonly string[];
  gemm(gemm: Gemm, texts: Texts): string;
  call(callee: string, parameters: readonly string[]): string;
  /** The lines up to and with the opening brace, and those that start the body. */
  opening(procedure: Procedure, name: string, isEntry: boolean, texts: Texts): string[];
}

export const indent = (lines: readonly string[]): string[] =>
  lines.map((line) => line && `  ${line}`);

/** Gives each thing the nearest safe identifier that is not yet taken. */
function chooseNames<Named extends { readonly name: string }>(
  things: readonly Named[],
  reserved: Iterable<string>,
): Map<Named, string> {
  const taken = new Set(reserved);
  const names = new Map<Named, string>();
  for (const thing of new Set(things)) {
    let name = identifier(thing.name);
    for (let copy = 2; taken.has(name); copy++) name = identifier(`${thing.name}_${copy}`);
    taken.add(name);
    names.set(thing, name);
  }
  return names;
}

const lookUp =
  <Named extends { readonly name: string }>(names: ReadonlyMap<Named, string>) =>
  (thing: Named): string =>
    names.get(thing) ?? identifier(thing.name);

export interface Printed {
  readonly sizes: readonly { readonly name: string; readonly value: number }[];
  /** All procedures, each after an empty line. */
  readonly lines: readonly string[];
  /** The identifiers of the entries. */
  readonly entries: readonly string[];
}

export function printProcedures(program: LoopProgram, dialect: Dialect): Printed {
  const { sizes, kernels, entries } = program;
  const globals = chooseNames([...entries, ...sizes, ...kernels], dialect.reserved);
  const globalName = lookUp(globals);
  const reserved = [...dialect.reserved, ...kernels.map(globalName)];
  const lines = [...kernels, ...entries].flatMap((procedure, position) => {
    const { parameters, body } = procedure;
    const locals = chooseNames([...parameters, ...declaredVariables(body)], reserved);
    const printer = new Printer(dialect, lookUp(locals), globalName);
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

const PRECEDENCE = { '+': 1, '-': 1, '*': 2, '/': 2, '%': 2, min: 3, max: 3 };

class Printer implements Texts {
  constructor(
    private readonly dialect: Dialect,
    readonly name: Texts['name'],
    private readonly calleeName: (callee: Procedure) => string,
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
        const [a, b] = own > 2 ? [0, 0] : [own, own + 1];
        const sides = [this.expression(left, a), this.expression(right, b)] as const;
        const infix = sides.join(` ${operator} `);
        const text = this.dialect.operation(operator, typeOf(right), ...sides);
        return text ?? (own < context ? `(${infix})` : infix);
      })
      .exhaustive();
  }

  pointer({ array, index }: Element): string {
    if (index.kind === 'literal' && index.value === 0) return this.name(array);
    return this.dialect.pointer(this.name(array), this.expression(index));
  }

  block(body: readonly Statement[]): string[] {
    return body.flatMap((statement, position) =>
      match(statement)
        .with({ kind: 'for' }, (loop) => this.loop(loop))
        .with({ kind: 'let' }, ({ variable, value }) => {
          const changes = assignedVariables(body.slice(position + 1)).includes(variable);
          const declaration = this.dialect.declaration(variable.type, this.name(variable), changes);
          return `${declaration} = ${this.expression(value)};`;
        })
        .with(
          { kind: 'assign' },
          ({ target, operator, value }) =>
            `${this.expression(target)} ${operator} ${this.expression(value)};`,
        )
        .with({ kind: 'gemm' }, (gemm) => this.dialect.gemm(gemm, this))
        .with({ kind: 'call' }, ({ callee, arguments: given }) => {
          const texts = given.map((argument, n) =>
            callee.parameters[n].kind === 'array' && argument.kind === 'element'
              ? this.pointer(argument)
              : this.expression(argument),
          );
          return this.dialect.call(this.calleeName(callee), texts);
        })
        .exhaustive(),
    );
  }

  private loop(loop: For): string[] {
    const parallel = loop.schedule === 'parallel';
    const nest = parallel ? parallelNest(loop) : [loop];
    const pass = [
      ...this.block(nest[nest.length - 1].body),
      ...(parallel ? this.dialect.passSuffix : []),
    ];
    const lines = nest.reduceRight((inner, { counter, start, end, step }) => {
      const name = this.name(counter);
      const first = `${this.dialect.declaration('index', name, true)} = ${this.expression(start)}`;
      const advance = step === 1 ? `++${name}` : `${name} += ${step}`;
      return [
        `for (${first}; ${name} < ${this.expression(end)}; ${advance}) {`,
        ...indent(inner),
        '}',
      ];
    }, pass);
    return [...this.dialect.loopPrefix(nest, this), ...lines];
  }
}
