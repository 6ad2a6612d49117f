// Prints the bodies of tasks, for JavaScript and for C++. Control flow, expressions and names are
// shared, and a dialect says how a body speaks to its runtime.
import { match } from 'ts-pattern';
import { variable } from '../loops/build.js';
import {
  type ExpressionDialect,
  ExpressionPrinter,
  indent,
  Names,
  type Texts,
} from '../loops/print.js';
import type { Comparison, Expression, Variable } from '../loops/program.js';
import { withBlasLoops } from './blas.js';
import { assignedBy, declaredVariables, type Named, namedIn, usedBy, viewsOf } from './inspect.js';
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
  Return,
  Satisfy,
  TaskKind,
  TaskProgram,
  TaskStatement,
  View,
} from './program.js';

export interface TaskTexts extends Texts {
  /** The name of a view is that of its handle, such as `a_view`, and `a` goes to its elements. */
  name(named: Named | View | EventVariable): string;
  condition(when: readonly Comparison[]): string;
  /** Whether an expression of this task uses it, so that a dialect need declare no others. */
  uses(named: Named): boolean;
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
  returns(returned: Return, texts: TaskTexts): string[];
  /** One statement, after which the body does not go on. */
  fail(message: Fail['message'], texts: TaskTexts): string;
  /** For `potrf`, also declares `failedAt`. Without it, a call is printed as plain loops. */
  blas?(call: Blas, texts: TaskTexts): string[];
}

/** A function for each kind, each after an empty line, and their identifiers. */
export function printKinds(
  program: TaskProgram,
  dialect: TaskDialect,
): { lines: string[]; names: string[] } {
  const names = program.kinds
    .map(({ name }) => ({ name: `${name}_task` }))
    .map(new Names(dialect.reserved, []).of);
  const sizes = program.ranges.flatMap(({ extent, tile, tiles }) => [extent, tile, tiles]);
  const lines = program.kinds.flatMap((given, place) => {
    const kind = dialect.blas ? given : withBlasLoops(given);
    // What the user has named comes first, and so keeps its name.
    const locals = [
      ...kind.parameters.map((it) => (it.kind === 'view' ? it.elements : it)),
      ...declaredVariables(kind.body),
      ...viewsOf(kind).map(({ elements }) => elements),
      ...sizes,
    ];
    const printer = new TaskPrinter(
      dialect,
      new Names([...dialect.reserved, ...names], locals),
      kind.body,
    );
    const opening = dialect.opening(kind, names[place], printer);
    const exits = { return: lastLabels(kind.body), break: [], continue: [] };
    return ['', ...opening, ...indent(printer.block(kind.body, exits)), '}'];
  });
  return { lines, names };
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
  private readonly used: ReadonlySet<Named>;
  private readonly assigned: ReadonlySet<Variable>;
  /** Those of the labels around the present statement that have needed a name. */
  private readonly jumps = new Map<Label, string>();
  readonly fresh: Names['fresh'];

  constructor(dialect: TaskDialect, names: Names, body: Block) {
    super(dialect, names.of);
    this.fresh = names.fresh;
    this.used = usedBy(body);
    this.assigned = assignedBy(body);
  }

  uses(named: Named): boolean {
    return this.used.has(named);
  }

  block(body: Block, exits: Exits, ending: Ending = []): string[] {
    const { dialect } = this;
    return body.flatMap((statement, place) => {
      const after = place === body.length - 1 ? ending : [];
      return match(statement)
        .with({ kind: 'let' }, ({ variable: declared, value }) => {
          const text = this.declaration(declared, value, this.assigned.has(declared));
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
        .with({ kind: 'return' }, (returned) => dialect.returns(returned, this))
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
    const assigned: Set<Named> = assignedBy(loop.body);
    const counter = this.name(loop.counter);
    const first = [
      `${this.dialect.declaration('index', counter, true)} = ${this.expression(loop.start)}`,
    ];
    const once = (bound: Expression, role: string): string => {
      const changes = [...namedIn([bound])].some((it) => it.kind === 'array' || assigned.has(it));
      if (!changes) return this.expression(bound, 1);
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
