// What a search over terms came to, in one line.

import { formatHead } from '../../src/syntax/format.js';
import { foldTerm, type Term } from '../../src/term.js';
import type { ReportSubject } from './subject.js';

/** A term that shares its parts is exponentially longer as text. */
const LONGEST = 2000;

const cut = (text: string): string => (text.length > LONGEST ? `${text.slice(0, LONGEST)}…` : text);

const textOf = (root: Term): string =>
  foldTerm<string>(root, (node, operands) =>
    cut(operands.length > 0 ? `(${formatHead(node)} ${operands.join(' ')})` : formatHead(node)),
  );

/** A plan has none: its steps are the answer. */
export function answerOf({ steps, roots, proof }: ReportSubject): string | undefined {
  if (steps?.length) return undefined;
  if (roots?.length) return cut(roots.map(textOf).join(', '));
  return proof && cut(`${proof.from} = ${proof.steps.at(-1)?.term ?? proof.from}`);
}
