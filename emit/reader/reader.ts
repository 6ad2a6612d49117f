// Runs the statements of a function. Loops whose tests are known are unrolled, inner functions are
// inlined, and a `for...of` over a symbol is the domain's.
import type * as Syntax from 'acorn';
import { ExpressionReader, refuseSyntax } from './expressions.js';
import type { Cell } from './flow.js';
import { hoistedNames, namesIn, Scope } from './scope.js';
import { Callable, describe, isList, refuse, Symbolic, Unreadable, type Value } from './values.js';

const MAX_CALL_DEPTH = 32;
/** No variable can have this name. */
const RESULT = 'return';
const UNDECLARED = new Unreadable('which is used before its declaration');

export type Loop = Syntax.ForStatement | Syntax.WhileStatement | Syntax.DoWhileStatement;

/** Each runs one part of a loop. */
export interface Pass {
  test(): boolean | Symbolic;
  body(): void;
  update(): void;
}

export class Reader extends ExpressionReader {
  /** How many calls are open, with that of the function itself. */
  protected depth = 0;

  /** Runs the function on these arguments, and gives what it returns. */
  read(values: readonly Value[]): Value {
    const { node } = this.source;
    return this.at(node, () => this.close(node, new Scope()).call(values));
  }

  protected close(node: Syntax.Function, outer: Scope): Callable {
    if (node.async || node.generator) refuse(node.async ? 'an async function' : 'a generator');
    const callable: Callable = new Callable((values) => {
      if (++this.depth > MAX_CALL_DEPTH) refuse(`calls nested over ${MAX_CALL_DEPTH} deep`);
      const head = new Scope(outer);
      if (node.type === 'FunctionExpression' && node.id)
        this.declare(head, node.id.name, callable, true);
      const parameters = node.params.flatMap(namesIn);
      for (const name of parameters) this.declare(head, name, UNDECLARED, true);
      node.params.forEach((pattern, index) =>
        this.bind(pattern, values[index], head, (name, value) => this.declare(head, name, value)),
      );
      // Default values cannot see the variables of the body.
      const scope = new Scope(head);
      for (const name of hoistedNames(node.body))
        if (!parameters.includes(name)) this.declare(scope, name, undefined);
      const result = this.runBody(node.body, scope);
      this.depth--;
      return result;
    });
    return callable;
  }

  private runBody(body: Syntax.Function['body'], scope: Scope): Value {
    if (body.type !== 'BlockStatement') return this.evaluate(body, scope);
    const result = this.declare(scope, RESULT, undefined);
    this.labelled(scope, ['return'], (inner) => this.block(body.body, inner));
    return this.flow.read(result, 'a result');
  }

  private declare(scope: Scope, name: string, value: Value | Unreadable, constant = false): Cell {
    const cell = this.flow.cell(value, name);
    scope.variables.set(name, { cell, constant });
    return cell;
  }

  private initialize(
    kind: Syntax.VariableDeclaration['kind'],
    pattern: Syntax.Pattern,
    value: Value,
    scope: Scope,
  ): void {
    if (kind.includes('using')) refuse('a using declaration');
    this.bind(pattern, value, scope, (name, part) => {
      const hoisted = kind === 'var' && scope.variable(name);
      if (!hoisted) this.declare(scope, name, part, kind === 'const');
      else if (part instanceof Callable && scope.label('continue'))
        refuse('a function that a var in a loop holds');
      else this.flow.write(hoisted.cell, part);
    });
  }

  private labelled(outer: Scope, names: readonly string[], body: (scope: Scope) => void): void {
    this.flow.labelled((label) => {
      const scope = new Scope(outer);
      for (const name of names) scope.labels.set(name, label);
      body(scope);
    }, names[0]);
  }

  private block(statements: readonly Syntax.Statement[], scope: Scope): void {
    for (const node of statements)
      if (node.type === 'FunctionDeclaration')
        this.at(node, () => this.declare(scope, node.id.name, this.close(node, scope)));
      else if (node.type === 'VariableDeclaration' && node.kind !== 'var')
        for (const name of node.declarations.flatMap(({ id }) => namesIn(id)))
          this.declare(scope, name, UNDECLARED, true);
    for (const node of statements) this.execute(node, scope);
  }

  private execute(node: Syntax.Statement, scope: Scope, names: readonly string[] = []): undefined {
    if (this.flow.reachable) this.at(node, () => this.statement(node, scope, names));
  }

  protected statement(node: Syntax.Statement, scope: Scope, names: readonly string[]): void {
    switch (node.type) {
      case 'EmptyStatement':
      case 'FunctionDeclaration':
        return;
      case 'ExpressionStatement':
        return this.discard(node.expression, scope);
      case 'BlockStatement':
        return this.block(node.body, new Scope(scope));
      case 'VariableDeclaration':
        for (const { id, init } of node.declarations)
          if (init || node.kind !== 'var')
            this.initialize(node.kind, id, init ? this.evaluate(init, scope) : undefined, scope);
        return;
      case 'IfStatement':
        this.flow.branch(
          this.condition(node.test, scope),
          () => this.execute(node.consequent, scope),
          () => (node.alternate ? this.execute(node.alternate, scope) : undefined),
        );
        return;
      case 'LabeledStatement':
        return this.labelled(scope, [`break ${node.label.name}`], (inner) =>
          this.execute(node.body, inner, [...names, `continue ${node.label.name}`]),
        );
      case 'ForStatement':
      case 'WhileStatement':
      case 'DoWhileStatement':
        return this.labelled(scope, ['break'], (inner) => this.loop(node, inner, names));
      case 'ForOfStatement':
        return this.labelled(scope, ['break'], (inner) => this.forOf(node, inner, names));
      case 'BreakStatement':
      case 'ContinueStatement': {
        const keyword = node.type === 'BreakStatement' ? 'break' : 'continue';
        return this.jump(node.label ? `${keyword} ${node.label.name}` : keyword, scope);
      }
      case 'ReturnStatement': {
        const result = scope.variable(RESULT) ?? refuseSyntax(node);
        if (node.argument) this.flow.write(result.cell, this.evaluate(node.argument, scope));
        return this.jump('return', scope);
      }
      default:
        return refuseSyntax(node);
    }
  }

  private jump(name: string, scope: Scope): void {
    this.flow.jump(scope.label(name) ?? refuse(name));
  }

  private loop(node: Loop, scope: Scope, names: readonly string[]): void {
    const { init, update } = node.type === 'ForStatement' ? node : { init: null, update: null };
    if (init?.type === 'VariableDeclaration') this.execute(init, scope);
    else if (init) this.discard(init, scope);
    for (const { cell } of scope.variables.values())
      if (cell.initial instanceof Callable) refuse('a function in the head of a for loop');
    this.repeat(node, scope, {
      test: () => (node.test ? this.condition(node.test, scope) : true),
      body: () =>
        this.labelled(scope, ['continue', ...names], (inner) => this.execute(node.body, inner)),
      update: () => void (update && this.flow.reachable && this.discard(update, scope)),
    });
  }

  protected repeat(node: Loop, _: Scope, pass: Pass): void {
    const goesOn = (): boolean => {
      const test = pass.test();
      if (typeof test === 'boolean') return test;
      return this.at(node.test ?? node, () =>
        Boolean(this.semantics.constant(test, 'the test of a loop')),
      );
    };
    if (node.type !== 'DoWhileStatement' && !goesOn()) return;
    do {
      pass.body();
      if (!this.flow.reachable) return;
      pass.update();
    } while (goesOn());
  }

  private forOf(node: Syntax.ForOfStatement, scope: Scope, names: readonly string[]): void {
    const { left } = node;
    const pass = (element: Value): void =>
      this.labelled(scope, ['continue', ...names], (inner) => {
        if (left.type !== 'VariableDeclaration') this.bind(left, element, inner);
        else this.initialize(left.kind, left.declarations[0].id, element, inner);
        this.execute(node.body, inner);
      });
    this.iterate(this.evaluate(node.right, scope), pass);
  }

  protected iterate(elements: Value, pass: (element: Value) => void): void {
    if (elements instanceof Symbolic && this.semantics.iterate)
      return this.semantics.iterate(elements, pass);
    if (!isList(elements)) refuse(`a loop over ${describe(elements)}`);
    for (const element of elements) if (this.flow.reachable) pass(element);
  }
}
