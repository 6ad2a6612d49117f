// One backward pass over a body. It drops the declarations that nothing uses, of which a compiler
// would warn, and so finds what the body takes from outside.
import type { Named } from '../inspect.js';
import type { Statement } from '../program.js';

function mention(part: unknown, used: Set<Named>): void {
  if (typeof part !== 'object' || part === null) return;
  const { kind } = part as { kind?: string };
  if (kind === 'array' || kind === 'variable') used.add(part as Named);
  else if (kind !== 'literal') for (const key in part) mention(part[key as keyof object], used);
}

/** @param used What the statements after the block use. It becomes what is needed before it. */
export function pruned(block: readonly Statement[], used: Set<Named>): Statement[] {
  const kept: Statement[] = [];
  for (let statement of block.toReversed()) {
    if (statement.kind === 'let') {
      if (!used.delete(statement.variable)) continue;
      mention(statement.value, used);
    } else if (statement.kind === 'scratch') {
      if (!used.delete(statement.array)) continue;
    } else if (statement.kind === 'atomic') {
      const { old, ...plain } = statement;
      if (old && !used.delete(old)) statement = plain;
      mention(plain, used);
    } else if (statement.kind === 'for') {
      statement = { ...statement, body: pruned(statement.body, used) };
      used.delete(statement.counter);
      mention([statement.start, statement.end], used);
    } else if (statement.kind === 'while' || statement.kind === 'if') {
      if (statement.kind === 'if')
        statement = { ...statement, otherwise: pruned(statement.otherwise, used) };
      statement = { ...statement, body: pruned(statement.body, used) };
      mention(statement.when, used);
    } else mention(statement.kind === 'call' ? statement.arguments : statement, used);
    kept.push(statement);
  }
  return kept.reverse();
}
