// Where statements go. A body is a function that runs once, and what it does is recorded in order.
import { InputError } from '../../../src/errors.js';
import { variable } from '../build.js';
import type { ScalarType, Statement, Variable } from '../program.js';

/** Statements under construction. All blocks of one procedure share the last three fields. */
export interface Block {
  readonly statements: Statement[];
  readonly depth: number;
  readonly comment: string[];
  /** How often each has been asked for. */
  readonly names: Map<string, number>;
  /** The block that declares each local. */
  readonly homes: Map<Variable, Block>;
}

/** Bodies are synchronous, so one block is open at a time. */
let open: Block | undefined;

export function refuse(cause: string): never {
  throw new InputError(`invalid loop program: ${cause}`);
}

export const openBlock = (): Block =>
  open ?? refuse('a statement must stand in the body of an entry or a kernel');

export const append = (statement: Statement): void => void openBlock().statements.push(statement);

/** Runs a body whose statements join a block, which may be one around that which is open. */
export function fill(block: Block, body: () => unknown): Block {
  const before = open;
  open = block;
  try {
    if (body() instanceof Promise) refuse('a body must not be async');
    return block;
  } finally {
    open = before;
  }
}

/** The statements of a new block within the open one. */
export const record = (body: () => unknown): Statement[] =>
  fill({ ...openBlock(), statements: [], depth: openBlock().depth + 1 }, body).statements;

export const recordProcedure = (body: () => unknown): Block =>
  fill({ statements: [], depth: 0, comment: [], names: new Map(), homes: new Map() }, body);

/** Printers keep equal names apart too, but by a search that is slow for thousands of them. */
export function freshName(name: string): string {
  const { names } = openBlock();
  const count = (names.get(name) ?? 0) + 1;
  names.set(name, count);
  return count === 1 ? name : `${name}_${count}`;
}

/** A variable that the open block is to declare. */
export function local(name: string, type: ScalarType = 'index'): Variable {
  const made = variable(freshName(name), type);
  openBlock().homes.set(made, openBlock());
  return made;
}
