// Prints the bodies of tasks, for JavaScript and for C++. Control flow, expressions and names are
// shared, and a dialect says how a body speaks to its runtime.
import { match } from 'ts-pattern';
import { variable } from '../loops/build.js';
import {
  chooseNames,
  type ExpressionDialect,
  ExpressionPrinter,
  indent,
  loads,
  type Texts,
} from '../loops/print.js';
import type { ArrayVariable, Comparison, Expression, Variable } from '../loops/program.js';
import { identifier } from '../text.js';
import { withBlasLoops } from './blas.js';
import { allExpressions, allStatements, assignedBy, usedBy, viewsOf } from './inspect.js';
import type {
  Blas,
  Branch,
  CountedLoop,
  Create,
  EventVariable,
  Fail,
  Forever,
  Label,
  Labelled,
  MakeBlock,
  MakeEvent,
  Satisfy,
  TaskKind,
  TaskProgram,
  TaskStatement,
  View,
} from './program.js';

export interface TaskTexts extends Texts {
  /** The name of a view is that of its handle, such as `a_view`, and `a` goes to its elements. */
  name(named: Variable | ArrayVariable | View | EventVariable): string;
  condition(when: readonly Comparison[]): string;
  /** Whether an expression of this task uses it, so that a dialect need declare no others. */
  uses(named: Variable | ArrayVariable): boolean;
  /** Whether this task assigns to it. */
  changes(variable: Variable): boolean;
  /** An identifier that nothing else in this task has. */
  fresh(name: string): string;
}

export interface TaskDialect extends ExpressionDialect {
  /** What stands before the declaration of a variable that nothing uses. */
  readonly unused?: string;
  /**
   * The lines up to and with the opening brace, and those that declare the parameters, the parts of
   * their views, and the variables of the ranges.
   */
  opening(kind: TaskKind, name: string, texts: TaskTexts): string[];
  /** `body` is not yet indented. Only what `break`, `continue` and `return` cannot say comes here. */
  labelled(label: string, body: readonly string[]): string[];
  leave(label: string): string;
  /** The lines that start each pass: a look at whether the run is stopped, or a mark for fusion. */
  passPrefix(loop: CountedLoop | Forever, texts: TaskTexts): string[];
  /** The lines above a loop, such as a pragma. With any, its header declares only its counter. */
  loopPrefix?(loop: CountedLoop, texts: TaskTexts): string[];
  /** Puts around the lines of a fusible loop what begins and ends it. A jump may leave the loop. */
  fusible(loop: CountedLoop, place: number, lines: readonly string[], texts: TaskTexts): string[];
  create(create: Create, texts: TaskTexts): string[];
  /** Also declares the parts of the view. */
  makeBlock(make: MakeBlock, texts: TaskTexts): string[];
  makeEvent(make: MakeEvent, texts: TaskTexts): string[];
  satisfy(satisfy: Satisfy, texts: TaskTexts): string[];
  /** One statement, after which the body does not go on. */
  fail(message: Fail['message'], texts: TaskTexts): string;
  /** For `potrf`, also declares `failedAt`. Without it, a call is printed as plain loops. */
  blas?(call: Blas, texts: TaskTexts): string[];
}

/** The identifiers of the functions of a program's kinds, as `printKinds` has them. */
export function kindNames({ kinds }: TaskProgram, reserved: Iterable<string>): string[] {
  const named = kinds.map(({ name }) => ({ name: `${name}_task` }));
  return [...chooseNames(named, reserved).values()];
}

/** A function for each kind, each after an empty line, and their identifiers. */
export function printKinds(
  program: TaskProgram,
  dialect: TaskDialect,
): { lines: string[]; names: string[] } {
  const names = kindNames(program, dialect.reserved);
  const lines = program.kinds.flatMap((kind, place) => [
    '',
    ...printKind(program, kind, names[place], dialect, names),
  ]);
  return { lines, names };
}

/** @param globals Identifiers that the function must not hide. */
function printKind(
  { ranges }: Pick<TaskProgram, 'ranges'>,
  given: TaskKind,
  name: string,
  dialect: TaskDialect,
  globals: readonly string[] = [],
): string[] {
  const kind = dialect.blas ? given : withBlasLoops(given);
  const names = new Names([...dialect.reserved, ...globals]);
  // What the user has named comes first, and so keeps its name.
  for (const it of kind.parameters) names.of(it.kind === 'view' ? it.elements : it);
  for (const it of allStatements(kind.body)) {
    if (it.kind === 'let') names.of(it.variable);
    if (it.kind === 'for') names.of(it.counter);
  }
  for (const { elements } of viewsOf(kind)) names.of(elements);
  for (const { extent, tile, tiles } of ranges) [extent, tile, tiles].forEach(names.of);
  const printer = new TaskPrinter(dialect, names, kind);
  return [...dialect.opening(kind, name, printer), ...indent(printer.body()), '}'];
}

class Names {
  private readonly taken: Set<string>;
  private readonly chosen = new Map<object, string>();

  constructor(reserved: readonly string[]) {
    this.taken = new Set(reserved);
  }

  fresh(name: string): string {
    let candidate = identifier(name);
    for (let copy = 2; this.taken.has(candidate); copy++) candidate = identifier(`${name}_${copy}`);
    this.taken.add(candidate);
    return candidate;
  }

  readonly of = (named: { readonly name: string; readonly kind?: string }): string => {
    const name =
      this.chosen.get(named) ??
      this.fresh(named.kind === 'view' ? `${named.name}_view` : named.name);
    this.chosen.set(named, name);
    return name;
  };
}

type Block = readonly TaskStatement[];

/** The labels whose end is where a plain jump from here would land. */
interface Exits {
  readonly return: readonly Label[];
  readonly break: readonly Label[];
  readonly continue: readonly Label[];
}

/** The labels whose end is the end of the block being printed. */
type Ending = readonly Label[];

/** The labels that end where a block does, because they stand last in it. */
function lastLabels(body: Block): Label[] {
  const last = body.at(-1);
  return last?.kind === 'labelled' ? [last.label, ...lastLabels(last.body)] : [];
}

const declares = (statement: TaskStatement): boolean =>
  ['let', 'scratch', 'blas', 'make-block', 'make-event'].includes(statement.kind);

class TaskPrinter extends ExpressionPrinter<TaskDialect> implements TaskTexts {
  private readonly used: ReadonlySet<Variable | ArrayVariable>;
  private readonly assigned: ReadonlySet<Variable>;
  /** Those of the labels around the present statement that have needed a name. */
  private readonly jumps = new Map<Label, string>();

  constructor(
    dialect: TaskDialect,
    private readonly names: Names,
    private readonly kind: TaskKind,
  ) {
    super(dialect, names.of);
    this.used = usedBy(kind.body);
    this.assigned = assignedBy(kind.body);
  }

  uses(named: Variable | ArrayVariable): boolean {
    return this.used.has(named);
  }

  changes(changed: Variable): boolean {
    return this.assigned.has(changed);
  }

  fresh(name: string): string {
    return this.names.fresh(name);
  }

  body(): string[] {
    const { body } = this.kind;
    return this.block(body, { return: lastLabels(body), break: [], continue: [] });
  }

  private block(body: Block, exits: Exits, ending: Ending = []): string[] {
    const { dialect } = this;
    return body.flatMap((statement, place) => {
      const after = place === body.length - 1 ? ending : [];
      return match(statement)
        .with({ kind: 'let' }, ({ variable: declared, value }) => {
          const text = this.declaration(declared, value, this.changes(declared));
          return this.uses(declared) ? text : (dialect.unused ?? '') + text;
        })
        .with({ kind: 'assign' }, (assignment) => this.assignment(assignment))
        .with({ kind: 'scratch' }, (scratch) => {
          const text = dialect.scratch(scratch, this.name(scratch.array));
          if (text === undefined) return [];
          return this.uses(scratch.array) ? text : (dialect.unused ?? '') + text;
        })
        .with({ kind: 'for' }, (loop) => this.counted(loop, this.pass(loop, exits, after)))
        .with({ kind: 'forever' }, (loop) => ['for (;;) {', ...this.pass(loop, exits, after), '}'])
        .with({ kind: 'labelled' }, (own) => this.labelled(own, exits, after, body.length === 1))
        .with({ kind: 'leave' }, ({ label }) => this.leave(label, exits))
        .with({ kind: 'if' }, (branch) => this.branch(branch, exits, after))
        .with({ kind: 'require' }, ({ when, message }) => [
          `if (!(${this.condition(when)}))`,
          ...indent([dialect.fail(message, this)]),
        ])
        .with({ kind: 'fail' }, ({ message }) => dialect.fail(message, this))
        .with({ kind: 'blas' }, (call) => dialect.blas?.(call, this) ?? [])
        .with({ kind: 'create' }, (create) => dialect.create(create, this))
        .with({ kind: 'make-block' }, (make) => dialect.makeBlock(make, this))
        .with({ kind: 'make-event' }, (make) => dialect.makeEvent(make, this))
        .with({ kind: 'satisfy' }, (satisfy) => dialect.satisfy(satisfy, this))
        .exhaustive();
    });
  }

  private branch({ when, body, otherwise }: Branch, exits: Exits, after: Ending): string[] {
    const [yes, no] = [body, otherwise].map((side) => indent(this.block(side, exits, after)));
    const test = this.condition(when);
    if (yes.length === 0 && no.length > 0) return [`if (!(${test})) {`, ...no, '}'];
    return [`if (${test}) {`, ...yes, ...(no.length > 0 ? ['} else {', ...no] : []), '}'];
  }

  private labelled(
    { label, body }: Labelled,
    exits: Exits,
    after: Ending,
    isAlone: boolean,
  ): string[] {
    const lines = this.block(body, exits, [label, ...after]);
    const name = this.jumps.get(label);
    this.jumps.delete(label);
    if (name !== undefined) return this.dialect.labelled(name, lines);
    return isAlone || !body.some(declares) ? lines : ['{', ...indent(lines), '}'];
  }

  private leave(label: Label, exits: Exits): string {
    for (const jump of ['return', 'break', 'continue'] as const)
      if (exits[jump].includes(label)) return `${jump};`;
    const name = this.jumps.get(label) ?? this.fresh(label.name);
    this.jumps.set(label, name);
    return this.dialect.leave(name);
  }

  private pass(loop: CountedLoop | Forever, exits: Exits, after: Ending): string[] {
    const prefix = this.dialect.passPrefix(loop, this);
    const within = { return: exits.return, break: after, continue: lastLabels(loop.body) };
    return indent([...prefix, ...this.block(loop.body, within)]);
  }

  private counted(loop: CountedLoop, pass: readonly string[]): string[] {
    const assigned = assignedBy(loop.body);
    const counter = this.name(loop.counter);
    const first = [
      `${this.dialect.declaration('index', counter, true)} = ${this.expression(loop.start)}`,
    ];
    const once = (bound: Expression, role: string): string => {
      const changes = allExpressions(bound).some(
        (it) => it.kind === 'variable' && assigned.has(it),
      );
      if (!changes && !loads(bound)) return this.expression(bound, 1);
      const held = this.name(variable(`${counter}_${role}`));
      first.push(`${held} = ${this.expression(bound)}`);
      return held;
    };
    const [end, step] = [once(loop.end, 'end'), once(loop.step, 'step')];
    const advance = step === '1' ? `++${counter}` : `${counter} += ${step}`;
    const prefix = this.dialect.loopPrefix?.(loop, this) ?? [];
    const held = prefix.length > 0 ? first.splice(1) : [];
    const lines = [
      ...held.map((bound) => `${this.dialect.declaration('index', bound, false)};`),
      ...prefix,
      `for (${first.join(', ')}; ${counter} < ${end}; ${advance}) {`,
      ...pass,
      '}',
    ];
    return loop.fusible === undefined
      ? lines
      : this.dialect.fusible(loop, loop.fusible, lines, this);
  }
}
