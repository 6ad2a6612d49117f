// Where statements go. A body is a function that runs once, and what it does is recorded in order.
import { InputError } from '../../../src/errors.js';
import type { Statement } from '../program.js';

/** Bodies are synchronous, so one block is open at a time. */
let open: Statement[] | undefined;

export function refuse(cause: string): never {
  throw new InputError(`invalid loop program: ${cause}`);
}

export function append(statement: Statement): void {
  if (!open) refuse('a statement must stand in the body of an entry or a kernel');
  open.push(statement);
}

/** @param block Where the statements go, after those that it has. */
export function record(body: () => unknown, block: Statement[] = []): Statement[] {
  const outer = open;
  open = block;
  try {
    if (body() instanceof Promise) refuse('a body must not be async');
    return block;
  } finally {
    open = outer;
  }
}
