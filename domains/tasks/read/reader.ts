// The reader of JavaScript functions, opened up for tasks: loops stay loops, plain arrays take an
// index from data, and functions may come from several texts.
import type * as Syntax from 'acorn';
import {
  Callable,
  describe,
  isList,
  type Loop,
  Opaque,
  type ParsedFunction,
  type Pass,
  Reader,
  type Reference,
  refuse,
  refuseKey,
  type Scope,
  type Semantics,
  Symbolic,
  type Value,
} from '../../../emit/reader/index.js';
import { isNumeric, Scalar, scalar } from '../../../emit/reader/scalars.js';
import type { Axis, TaskKind, TaskProgram } from '../../../emit/tasks/program.js';
import { Body } from './body.js';
import { returnValue } from './events.js';
import { StatementFlow } from './flow.js';
import { Lists, TYPED_ARRAYS } from './lists.js';
import { Loops } from './loops.js';
import { Memory } from './memory.js';
import { Numbers } from './numbers.js';
import type { Site } from './sites.js';
import { Either, Family, Indexed, joined, Members, mistake, Text, Tiled } from './values.js';

/** Larger tile indices lie outside every array. */
const TILE_INDEX = [-(2 ** 53), 2 ** 53] as const;

/** All that one reading of one task holds. */
export class TaskSemantics implements Semantics {
  readonly body = new Body();
  readonly numbers = new Numbers(this.body);
  readonly memory: Memory;
  readonly flow: StatementFlow;
  readonly lists: Lists = new Lists(this);
  readonly loops: Loops = new Loops(this);
  /** The name that the user gives to what is being evaluated. */
  hint?: string;

  constructor(
    readonly program: TaskProgram,
    readonly kind: TaskKind,
    site: Site,
  ) {
    this.flow = new StatementFlow(this.body, site);
    this.memory = new Memory(this.body, this.numbers, this.flow);
  }

  /** Does `action` with each thing that the value may be. */
  either(value: Value, action: (side: Value) => Value): Value {
    if (value instanceof Opaque) refuse(value.description);
    if (!(value instanceof Either)) return action(value);
    return this.flow.branch(
      this.flow.test(value.test),
      () => this.either(value.yes, action),
      () => this.either(value.no, action),
    );
  }

  /** Does `action` with each list that the values may be. */
  eachOf(values: readonly Value[], action: (sides: readonly Value[]) => Value): Value {
    const place = values.findIndex((value) => value instanceof Either || value instanceof Opaque);
    if (place < 0) return action(values);
    return this.either(values[place], (side) => this.eachOf(values.with(place, side), action));
  }

  operate(operator: string, operands: readonly Value[]): Value {
    return this.numbers.operate(operator, operands);
  }

  constant(value: Symbolic, role: string): never {
    return refuse(`${value.description} as ${role}`);
  }

  get(object: Symbolic, key: Value): Value {
    if (object instanceof Indexed) return this.memory.get(object, key);
    if (object instanceof Members && typeof key === 'string') return object.get(key);
    return this.refuseKey(object, key);
  }

  set(object: Symbolic, key: Value, value: Value): void {
    this.eachOf([object, key, value], ([target, at, stored]) => {
      if (target instanceof Indexed) return void this.memory.set(target, at, stored);
      if (target instanceof Tiled || target instanceof Scalar) this.refuseKey(target, at);
      return refuse(`a change to ${describe(target)}`);
    });
  }

  call(object: Symbolic, method: string, values: readonly Value[]): Value {
    if (object instanceof Tiled && !object.at && method === 'tile') {
      const { array } = object;
      const cut = array.axes.filter(({ kind }) => kind !== 'whole');
      return this.places(values, cut, `${array.name}.tile`, (at) => new Tiled(array, at));
    }
    if (object instanceof Family && !object.at && method === 'at') {
      const { family } = object;
      return this.places(values, family.axes, `${family.name}.at`, (at) => new Family(family, at));
    }
    if (object instanceof Indexed && method === 'fill' && values.length === 1)
      return this.either(values[0], (value) => (this.lists.fill(object, value), object));
    return refuse(`the method ${method} of ${object.description}`);
  }

  iterate(object: Symbolic, pass: (element: Value) => void): void {
    if (!(object instanceof Indexed)) refuse(`a loop over ${object.description}`);
    const extent = object.storage.shape[object.subscripts.length];
    this.loops.count(this.hint ?? 'at', [scalar(0), extent, scalar(1)], (at) =>
      pass(this.memory.get(object, at)),
    );
  }

  private places(
    values: readonly Value[],
    { length }: readonly Axis[],
    name: string,
    make: (at: Scalar[]) => Value,
  ): Value {
    if (values.length !== length)
      mistake(
        `${name} takes ${length} ${length === 1 ? 'index' : 'indices'}, not ${values.length}`,
      );
    const indexOf = (side: Value): Scalar =>
      isNumeric(side)
        ? this.numbers.toIndex(side, TILE_INDEX, `${name} takes whole numbers, not `)
        : mistake(`${name} takes numbers, not ${describe(side)}`);
    return this.eachOf(values, (sides) => make(sides.map(indexOf)));
  }

  private refuseKey(object: Symbolic, key: Value): never {
    if (object instanceof Tiled)
      mistake(
        `${object.description} can only be given to a task; a task touches the blocks that it takes`,
      );
    if (object instanceof Scalar && isNumeric(key))
      mistake('a number has no elements: there are more subscripts than axes');
    return refuseKey(object, key);
  }
}

/** The last name in `a.b.c` or `a[i]`. */
function nameIn(node: Syntax.AnyNode): string | undefined {
  if (node.type === 'VariableDeclaration') return nameIn(node.declarations[0].id);
  if (node.type === 'MemberExpression') return nameIn(node.computed ? node.object : node.property);
  return node.type === 'Identifier' ? node.name : undefined;
}

export class TaskReader extends Reader {
  /** What the object of the innermost subscript is called. */
  private subject = 'list';
  /**
   * The expressions whose value the task returns. Each is returned where it stands, since a block
   * cannot outlive the branch that made it.
   */
  private readonly results = new Set<Syntax.AnyNode>();

  constructor(
    source: ParsedFunction,
    private readonly task: TaskSemantics,
  ) {
    super(source, task);
    const { body } = source.node;
    if (task.kind.returns && body.type !== 'BlockStatement') this.noteResult(body);
  }

  /** A function with a text of its own, which sees no variable. */
  foreign(source: () => ParsedFunction): Callable {
    return new Callable((values) => this.within(source(), () => this.read(values)));
  }

  protected override close(node: Syntax.Function, scope: Scope): Callable {
    const { source } = this;
    const inner = super.close(node, scope);
    return new Callable((values) => this.within(source, () => inner.call(values)));
  }

  protected override at<Result>(node: Syntax.Node, action: () => Result): Result {
    const { flow } = this.task;
    const { site } = flow;
    flow.site = site.child(node);
    const result = super.at(node, action);
    flow.site = site;
    return result;
  }

  protected override statement(
    node: Syntax.Statement,
    scope: Scope,
    names: readonly string[],
  ): void {
    if (node.type === 'ThrowStatement') refuse('a throw statement; call fail()');
    if (node.type === 'ReturnStatement' && node.argument && this.depth === 1)
      if (this.task.kind.returns) this.noteResult(node.argument);
    if (node.type === 'ForOfStatement') this.task.hint = `${nameIn(node.left) ?? 'item'}_at`;
    if (node.type !== 'VariableDeclaration') return super.statement(node, scope, names);
    for (const declaration of node.declarations) {
      this.task.hint = nameIn(declaration.id);
      super.statement({ ...node, declarations: [declaration] }, scope, names);
      this.task.hint = undefined;
    }
  }

  protected override repeat(node: Loop, scope: Scope, pass: Pass): void {
    this.task.loops.read(node, scope, pass, {
      evaluate: (part) => this.evaluate(part, scope),
      discard: (part) => this.discard(part, scope),
    });
  }

  protected override iterate(elements: Value, pass: (element: Value) => void): void {
    const { task } = this;
    task.either(elements, (side) => {
      const table = isList(side) && task.lists.table(side, this.subject);
      const unroll = (): void => super.iterate(side, pass);
      if (!table) unroll();
      else if (!task.loops.unrollList(side.length, unroll)) task.iterate(table, pass);
      return undefined;
    });
  }

  protected override expression(node: Syntax.AnyNode, scope: Scope): Value {
    const value = this.evaluated(node, scope);
    return this.depth === 1 && this.results.has(node) ? returnValue(this.task, value) : value;
  }

  private noteResult(node: Syntax.Expression): void {
    if (node.type === 'ConditionalExpression')
      for (const side of [node.consequent, node.alternate]) this.noteResult(side);
    else if (node.type === 'SequenceExpression')
      this.noteResult(node.expressions[node.expressions.length - 1]);
    else this.results.add(node);
  }

  private evaluated(node: Syntax.AnyNode, scope: Scope): Value {
    const { task } = this;
    if (node.type === 'TemplateLiteral') {
      const parts = node.quasis.flatMap(({ value }, place): Value[] =>
        place === 0
          ? [value.cooked]
          : [this.evaluate(node.expressions[place - 1], scope), value.cooked],
      );
      return joined(parts);
    }
    if (node.type === 'NewExpression' && node.callee.type === 'Identifier') {
      const type = !scope.variable(node.callee.name) && TYPED_ARRAYS.get(node.callee.name);
      const name = task.hint ?? 'local';
      if (type && node.arguments.length === 1)
        return task.lists.local(type, this.list(node.arguments, scope)[0], name);
    }
    if (node.type === 'AssignmentExpression' && ['&&=', '||=', '??='].includes(node.operator)) {
      const target = this.reference(node.left, scope);
      return this.logical(node.operator.slice(0, -1), target.get(), () => {
        const value = this.evaluate(node.right, scope);
        target.set(value);
        return value;
      }) as Value;
    }
    return super.expression(node, scope);
  }

  protected override reference(node: Syntax.AnyNode, scope: Scope): Reference {
    const reference = super.reference(node, scope);
    this.subject = nameIn(node) ?? 'list';
    return reference;
  }

  protected override items(value: Value, count: number): readonly Value[] {
    if (!(value instanceof Indexed || value instanceof Either)) return super.items(value, count);
    return Array.from({ length: count }, (_, place) => this.get(value, place));
  }

  protected override entries(value: Value): (readonly [string, Value])[] {
    return value instanceof Members ? [...value.members] : super.entries(value);
  }

  protected override spread(value: Value): readonly Value[] {
    const length = value instanceof Indexed && this.get(value, 'length');
    return typeof length === 'number' ? this.items(value, length) : super.spread(value);
  }

  protected override get(object: Value, key: Value): Value {
    return this.task.eachOf([object, key], ([from, at]) =>
      isList(from) && at instanceof Scalar
        ? this.task.lists.get(from, at, this.subject)
        : super.get(from, at),
    );
  }

  protected override operate(name: string, operands: readonly Value[]): Value {
    return this.task.eachOf(operands, (sides) => {
      const isText = (side: Value): boolean => typeof side === 'string' || side instanceof Text;
      return name === '+' && sides.some(isText) ? joined(sides) : super.operate(name, sides);
    });
  }

  protected override invoke(object: Value, method: string, values: () => Value[]): Value {
    return this.task.either(object, (side) => {
      if (side instanceof Members) return this.apply(side.get(method), values);
      const isTable = side instanceof Indexed && side.storage.access === 'constant';
      return super.invoke(isTable ? this.spread(side) : side, method, values);
    });
  }

  protected override apply(target: Value, values: () => Value[]): Value {
    return this.task.either(target, (side) => super.apply(side, values));
  }

  private within(source: ParsedFunction, action: () => Value): Value {
    const outer = this.source;
    this.source = source;
    try {
      return action();
    } finally {
      this.source = outer;
    }
  }
}
