// Evaluates expressions and patterns. Operations on known values are carried out, and those on
// symbols go to the domain.
import type * as Syntax from 'acorn';
import type { Condition, Content, Control } from './flow.js';
import { callListMethod } from './lists.js';
import { CONSTANTS, EQUALITIES, OPERATORS } from './operators.js';
import type { ParsedFunction } from './parse.js';
import type { Scope } from './scope.js';
import {
  Callable,
  describe,
  isAbsent,
  isList,
  OutsideSubset,
  refuse,
  refuseKey,
  type Semantics,
  storable,
  Symbolic,
  Unreadable,
  type Value,
} from './values.js';

const MAX_OPERATIONS = 5_000_000;

const CONSTRUCTS: Partial<Record<Syntax.AnyNode['type'], string>> = {
  ChainExpression: 'the operator ?.',
  ForInStatement: 'a for...in loop',
  NewExpression: 'the operator new',
  RestElement: 'a rest element',
  SpreadElement: 'a spread',
  ThisExpression: 'this',
};

/** A `SwitchStatement` is "a switch statement". */
export function refuseSyntax({ type }: Syntax.AnyNode): never {
  const words = type.replace(/\B[A-Z]/g, ' $&').toLowerCase();
  return refuse(CONSTRUCTS[type] ?? `${/^[aeiou]/.test(words) ? 'an' : 'a'} ${words}`);
}

export interface Reference {
  get(): Value;
  set(value: Value): void;
}

export abstract class ExpressionReader {
  protected readonly flow: Control;
  private operations = 0;

  constructor(
    protected source: ParsedFunction,
    protected readonly semantics: Semantics,
  ) {
    this.flow = semantics.flow;
  }

  protected abstract close(node: Syntax.Function, scope: Scope): Callable;

  /** Runs `action`, and gives a refusal its place if it has none yet. */
  protected at<Result>(node: Syntax.Node, action: () => Result): Result {
    try {
      if (++this.operations > MAX_OPERATIONS)
        refuse(`loops that unroll to over ${MAX_OPERATIONS} operations`);
      return action();
    } catch (error) {
      if (error instanceof OutsideSubset) error.place ??= this.source.placeOf(node);
      throw error;
    }
  }

  protected evaluate(node: Syntax.AnyNode, scope: Scope): Value {
    return this.at(node, () => this.expression(node, scope));
  }

  /** Assigns to a pattern. `declare` takes the names in it, if they are new. */
  protected bind(
    pattern: Syntax.Pattern,
    value: Value,
    scope: Scope,
    declare?: (name: string, value: Value) => void,
  ): void {
    const bind = (part: Syntax.Pattern, to: Value): void => this.bind(part, to, scope, declare);
    this.at(pattern, () => {
      if (pattern.type === 'AssignmentPattern') {
        const otherwise = (): Value => this.evaluate(pattern.right, scope);
        const given = this.flow.branch(this.is(value, '===', undefined), otherwise, () => value);
        bind(pattern.left, readable(given));
      } else if (pattern.type === 'ArrayPattern') {
        const items = this.items(value, pattern.elements.length);
        pattern.elements.forEach((element, index) => element && bind(element, items[index]));
      } else if (pattern.type === 'ObjectPattern') {
        for (const property of pattern.properties)
          if (property.type === 'RestElement') refuseSyntax(property);
          else bind(property.value, this.get(value, this.key(property, scope)));
      } else if (pattern.type === 'Identifier' && declare) declare(pattern.name, value);
      else this.reference(pattern, scope).set(value);
    });
  }

  /** What an array pattern of `count` elements takes from a value. */
  protected items(value: Value, count: number): readonly Value[] {
    return isList(value)
      ? value.slice(0, count)
      : refuse(`taking ${describe(value)} apart as an array`);
  }

  protected expression(node: Syntax.AnyNode, scope: Scope): Value {
    const evaluate = (part: Syntax.AnyNode): Value => this.evaluate(part, scope);
    switch (node.type) {
      case 'Literal':
        if (node.regex || node.value instanceof RegExp || typeof node.value === 'bigint')
          return refuse(`the literal ${node.raw}`);
        return node.value;
      case 'Identifier':
      case 'MemberExpression':
        return this.global(node, scope) ?? this.reference(node, scope).get();
      case 'ArrayExpression':
        return this.list(node.elements, scope).map(storable);
      case 'ObjectExpression':
        return new Map(
          node.properties.flatMap((property): (readonly [string, Value])[] => {
            if (property.type !== 'Property') return this.entries(evaluate(property.argument));
            const key = this.key(property, scope);
            if (typeof key !== 'string' || key === '__proto__') refuse('a computed property');
            return [[key, storable(evaluate(property.value))]];
          }),
        );
      case 'FunctionExpression':
      case 'ArrowFunctionExpression':
        return this.close(node, scope);
      case 'SequenceExpression':
        for (const part of node.expressions.slice(0, -1)) this.discard(part, scope);
        return evaluate(node.expressions[node.expressions.length - 1]);
      case 'UnaryExpression':
        if (node.operator === '!') return this.flow.not(this.condition(node.argument, scope));
        if (node.operator === 'void') return void evaluate(node.argument);
        if (!OPERATORS.has(`unary ${node.operator}`)) refuse(`the operator ${node.operator}`);
        return this.operate(`unary ${node.operator}`, [evaluate(node.argument)]);
      case 'BinaryExpression':
        return this.operate(node.operator, [evaluate(node.left), evaluate(node.right)]);
      case 'LogicalExpression':
      case 'ConditionalExpression':
        return readable(this.conditional(node, scope, evaluate));
      case 'UpdateExpression': {
        const target = this.reference(node.argument, scope);
        const before = this.operate('unary +', [target.get()]);
        const after = this.operate(node.operator[0], [before, 1]);
        target.set(after);
        return node.prefix ? after : before;
      }
      case 'AssignmentExpression':
        return this.assign(node, scope);
      case 'CallExpression':
        return this.call(node, scope);
      default:
        return refuseSyntax(node);
    }
  }

  /** Evaluates for the effects alone. Minifiers write `if` statements with `&&` and `?:`. */
  protected discard(node: Syntax.AnyNode, scope: Scope): undefined {
    if (node.type === 'LogicalExpression' || node.type === 'ConditionalExpression')
      this.at(node, () => this.conditional(node, scope, (part) => this.discard(part, scope)));
    else if (node.type === 'SequenceExpression')
      for (const part of node.expressions) this.discard(part, scope);
    else this.evaluate(node, scope);
  }

  /** Evaluates for the truth alone, so the sides of `&&` and `||` may differ in type. */
  protected condition(node: Syntax.AnyNode, scope: Scope): Condition {
    return this.at(node, () => {
      if (node.type !== 'LogicalExpression' || node.operator === '??')
        return this.flow.test(this.expression(node, scope));
      const left = this.condition(node.left, scope);
      const right = (): Value => this.condition(node.right, scope);
      if (node.operator === '&&') return this.flow.branch(left, right, () => false) as Condition;
      return this.flow.branch(left, () => true, right) as Condition;
    });
  }

  private conditional(
    node: Syntax.LogicalExpression | Syntax.ConditionalExpression,
    scope: Scope,
    side: (node: Syntax.AnyNode) => Value,
  ): Content {
    if (node.type === 'ConditionalExpression')
      return this.flow.branch(
        this.condition(node.test, scope),
        () => side(node.consequent),
        () => side(node.alternate),
      );
    return this.logical(node.operator, this.evaluate(node.left, scope), () => side(node.right));
  }

  protected logical(operator: string, left: Value, right: () => Value): Content {
    const same = (): Value => left;
    if (operator === '??') return this.flow.branch(this.is(left, '==', null), right, same);
    const test = this.flow.test(left);
    if (operator === '&&') return this.flow.branch(test, right, same);
    return this.flow.branch(test, same, right);
  }

  private is(value: Value, operator: '==' | '===', absent: null | undefined): Condition {
    if (value instanceof Symbolic) return this.flow.test(this.operate(operator, [value, absent]));
    return value === undefined || value === absent;
  }

  protected list(nodes: Syntax.ArrayExpression['elements'], scope: Scope): Value[] {
    return nodes.flatMap((node) => {
      if (!node) return refuse('an array with holes');
      if (node.type !== 'SpreadElement') return [this.evaluate(node, scope)];
      return this.spread(this.evaluate(node.argument, scope));
    });
  }

  /** What a spread in an object takes from a value. */
  protected entries(value: Value): (readonly [string, Value])[] {
    return value instanceof Map ? [...value] : refuse(`a spread of ${describe(value)}`);
  }

  protected spread(value: Value): readonly Value[] {
    return isList(value) ? value : refuse(`a spread of ${describe(value)}`);
  }

  private assign({ left, operator, right }: Syntax.AssignmentExpression, scope: Scope): Value {
    if (left.type === 'ArrayPattern' || left.type === 'ObjectPattern') {
      const value = this.evaluate(right, scope);
      this.bind(left, value, scope);
      return value;
    }
    const target = this.reference(left, scope);
    const value =
      operator === '='
        ? this.evaluate(right, scope)
        : this.operate(operator.slice(0, -1), [target.get(), this.evaluate(right, scope)]);
    target.set(value);
    return value;
  }

  private call({ callee, arguments: nodes }: Syntax.CallExpression, scope: Scope): Value {
    const values = (): Value[] => this.list(nodes, scope);
    const target = this.global(callee, scope);
    if (!target && callee.type === 'MemberExpression') {
      const object = this.evaluate(callee.object, scope);
      const method = this.key(callee, scope);
      if (typeof method !== 'string') refuse(`a method that is named by ${describe(method)}`);
      return this.invoke(object, method, values);
    }
    return this.apply(target ?? this.evaluate(callee, scope), values);
  }

  protected invoke(object: Value, method: string, values: () => Value[]): Value {
    if (isList(object)) return callListMethod(object, method, values());
    if (object instanceof Symbolic && this.semantics.call)
      return this.semantics.call(object, method, values());
    const target = object instanceof Map ? object.get(method) : undefined;
    return this.apply(target || refuse(`the method ${method} of ${describe(object)}`), values);
  }

  protected apply(target: Value, values: () => Value[]): Value {
    return target instanceof Callable
      ? target.call(values())
      : refuse(`a call of ${describe(target)}`);
  }

  /** The built-in that a name such as `Math.abs` stands for, if it is one. */
  private global(node: Syntax.AnyNode, scope: Scope): Value {
    const root = node.type === 'MemberExpression' ? node.object : node;
    if (root.type !== 'Identifier' || scope.variable(root.name)) return undefined;
    if (this.source.shadowed.includes(root.name))
      refuse(
        `the variable ${root.name} from outside the function, which need not be the global one`,
      );
    const name =
      node.type === 'MemberExpression'
        ? `${root.name}.${String(this.key(node, scope))}`
        : root.name;
    // With `keepNames`, as under tsx, esbuild passes each inner function through this.
    if (name === '__name') return new Callable(([inner]) => inner);
    if (name !== 'Math') return this.builtIn(name);
    return new Map(
      Object.getOwnPropertyNames(Math).map((key) => [key, this.builtIn(`Math.${key}`)]),
    );
  }

  private builtIn(name: string): Value {
    if (name === 'Math.random') return new Callable(() => refuse(name));
    if (OPERATORS.has(name)) return new Callable((values) => this.operate(name, values));
    return CONSTANTS.get(name);
  }

  protected reference(node: Syntax.AnyNode, scope: Scope): Reference {
    if (node.type === 'MemberExpression') {
      const object = this.evaluate(node.object, scope);
      const key = this.key(node, scope);
      return {
        get: () => this.get(object, key),
        set: (value) =>
          object instanceof Symbolic
            ? this.semantics.set(object, key, value)
            : refuse(`a change to ${describe(object)}`),
      };
    }
    if (node.type !== 'Identifier') return refuseSyntax(node);
    const variable = scope.variable(node.name);
    const name = `the variable ${node.name}`;
    if (!variable && node.name !== 'undefined') refuse(`${name} from outside the function`);
    return {
      get: () => variable && this.flow.read(variable.cell, name),
      set: (value) => {
        if (!variable || variable.constant) refuse(`an assignment to the constant ${node.name}`);
        this.flow.write(variable.cell, storable(value));
      },
    };
  }

  private key(
    node: Syntax.MemberExpression | Syntax.Property | Syntax.AssignmentProperty,
    scope: Scope,
  ): Value {
    const key = node.type === 'Property' ? node.key : node.property;
    return !node.computed && key.type === 'Identifier' ? key.name : this.evaluate(key, scope);
  }

  protected get(object: Value, key: Value): Value {
    if (object instanceof Symbolic) return this.semantics.get(object, key);
    if (object instanceof Map && typeof key === 'string' && (object.has(key) || !(key in {})))
      return object.get(key);
    if (isList(object)) {
      if (key === 'length') return object.length;
      if (typeof key === 'number') return object[key];
      if (key instanceof Symbolic)
        return this.get(object, this.semantics.constant(key, 'an index into a plain array'));
    }
    return refuseKey(object, key);
  }

  protected operate(name: string, operands: readonly Value[]): Value {
    const operator = OPERATORS.get(name) ?? refuse(`the operator ${name}`);
    if (operands.some((operand) => operand instanceof Symbolic))
      return this.semantics.operate(name, operands);
    const asksIfAbsent = EQUALITIES.has(name) && operands.some(isAbsent);
    for (const operand of asksIfAbsent ? [] : operands) {
      const isObject = typeof operand === 'object' && operand !== null;
      if (isObject || (typeof operand === 'string' && !EQUALITIES.has(name)))
        refuse(`${name} on ${describe(operand)}`);
    }
    return operator(...(operands as number[]));
  }
}

const readable = (value: Content): Value =>
  value instanceof Unreadable ? refuse(`a value ${value.reason}`) : value;
