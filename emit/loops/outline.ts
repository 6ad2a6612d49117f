// Moves loops out of long procedures into kernels of their own. V8 never optimizes a function with
// over 60 KiB of bytecode, which then runs about ten times slower.
import { element } from './build.js';
import {
  allExpressions,
  allStatements,
  assignedVariables,
  contains,
  expressionsOf,
  mapBlocks,
  takenBy,
} from './inspect.js';
import type { For, LoopProgram, Procedure, Statement } from './program.js';

/** In nodes of expressions, each of which takes up to about 20 bytes of bytecode. */
const LONGEST = 2500;
/** A shorter loop may not repay a call. */
const SHORTEST = 100;

const sizeOf = (body: readonly Statement[]): number =>
  allStatements(body).flatMap(expressionsOf).flatMap(allExpressions).length;

function canMove(loop: For): boolean {
  const size = sizeOf([loop]);
  return (
    size >= SHORTEST &&
    (size <= LONGEST || !contains(loop.body, 'for', 'while')) &&
    loop.schedule !== 'parallel' &&
    // A procedure makes its arrays anew in each call.
    !contains(loop.body, 'scratch') &&
    assignedVariables([loop]).length === 0
  );
}

export function withLoopsOutlined(program: LoopProgram): LoopProgram {
  const kernels: Procedure[] = [];
  const successors = new Map<Procedure, Procedure>();

  /** @param owner The name of the procedure, if it is too long. */
  const block = (body: readonly Statement[], owner?: string): Statement[] =>
    body.map((it) => {
      if (it.kind === 'call') return { ...it, callee: successors.get(it.callee) ?? it.callee };
      if (it.kind === 'for' && owner !== undefined && canMove(it)) return moved(it, owner);
      return mapBlocks(it, (inner) => block(inner, owner));
    });

  function moved(loop: For, owner: string): Statement {
    const parameters = takenBy([loop]);
    const callee = { name: `${owner}_part`, comment: [], parameters, body: block([loop]) };
    kernels.push(callee);
    const given = parameters.map((it) => (it.kind === 'array' ? element(it, 0) : it));
    return { kind: 'call', callee, arguments: given };
  }

  const shortened = <Own extends Procedure>(it: Own): Own => ({
    ...it,
    body: block(it.body, sizeOf(it.body) > LONGEST ? it.name : undefined),
  });

  for (const kernel of program.kernels) {
    const successor = shortened(kernel);
    successors.set(kernel, successor);
    kernels.push(successor);
  }
  return { ...program, kernels, entries: program.entries.map(shortened) };
}
