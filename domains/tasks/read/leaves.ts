// Jumps that an `else` can replace. Loops without them vectorize, and read better.
import { allStatements } from '../../../emit/tasks/inspect.js';
import type { Label, TaskStatement } from '../../../emit/tasks/program.js';

type Block = readonly TaskStatement[];

/** Deeper nests would read worse than the jumps. */
const MOST_NESTED = 4;

export const leaves = (body: Block, label: Label): boolean =>
  allStatements(body).some((it) => it.kind === 'leave' && it.label === label);

/** For a block at whose end the label stands. */
export function withoutLastLeaves(body: Block, label: Label, depth = 0): Block {
  const ends = (arm: Block): boolean => {
    const last = arm.at(-1);
    return last?.kind === 'leave' && last.label === label;
  };
  const place = body.findIndex((it) => leaves([it], label));
  if (place < 0) return body;
  const [before, first, rest] = [body.slice(0, place), body[place], body.slice(place + 1)];
  if (first.kind === 'leave') return before;
  if (first.kind !== 'if') return body;
  if (rest.length > 0 && (depth === MOST_NESTED || !(ends(first.body) || ends(first.otherwise))))
    return body;
  const [yes, no] = [first.body, first.otherwise].map((arm) =>
    withoutLastLeaves(ends(arm) ? arm : [...arm, ...rest], label, depth + 1),
  );
  return [...before, { ...first, body: yes, otherwise: no }];
}
