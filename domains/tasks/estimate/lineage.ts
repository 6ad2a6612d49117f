// Where an estimate stops following tasks that create their own kind.
import type { TaskKind } from '../../../emit/tasks/program.js';
import type { Values } from './values.js';

/** A creator, its creator, and so on. */
export interface Lineage {
  readonly kind: TaskKind;
  readonly outer?: Lineage;
}

/** A recursion that data steers has no known end, so the first guess in it is also the last. */
export function mayCreate(kind: TaskKind, lineage: Lineage, { guesses }: Values): boolean {
  if (guesses === 0) return true;
  for (let it: Lineage | undefined = lineage; it; it = it.outer) if (it.kind === kind) return false;
  return true;
}
