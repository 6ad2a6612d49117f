// What the user vouches for: `(nonzero TERM)`, `(distinct TERM TERM ...)` or `TERM = TERM`.

import type { Domain } from '../domain.js';
import { InputError } from '../errors.js';
import { formatTerm } from '../syntax/format.js';
import { Line, type Piece } from '../syntax/line.js';
import type { Term } from '../term.js';

export interface Assumption {
  /** As results list it. */
  readonly text: string;
  readonly claim: 'nonzero' | 'distinct' | 'equal';
  readonly terms: readonly Term[];
}

const FORMS = 'expected (nonzero TERM), (distinct TERM TERM) or TERM = TERM';

export function readAssumption<Data>(
  domain: Domain<Data>,
  line: Line,
  pieces: readonly Piece[],
): Assumption {
  const read = (piece: Piece): Term => domain.read(line.source([piece]), 'the assumption');
  if (pieces.length === 3 && pieces[1].text === '=') {
    const terms = [read(pieces[0]), read(pieces[2])];
    return { text: terms.map(formatTerm).join(' = '), claim: 'equal', terms };
  }
  const [head, ...operands] = pieces.length === 1 ? line.inside(pieces[0]) : [];
  const claim = head?.text;
  if ((claim === 'nonzero' && operands.length === 1) || (claim === 'distinct' && operands[1])) {
    const terms = operands.map(read);
    return { text: `(${claim} ${terms.map(formatTerm).join(' ')})`, claim, terms };
  }
  throw line.error(FORMS, pieces[0]?.start ?? line.end);
}

/** Those of the domain's file and of the option `assume`, each once. */
export function assumptionsOf<Data>(
  domain: Domain<Data>,
  given: string | readonly string[] = [],
): Assumption[] {
  const added = [given].flat().map((text) => {
    if (typeof text !== 'string')
      throw new InputError('"assume" takes a string, or a list of them');
    const line = Line.of(text, 'assume');
    return readAssumption(domain, line, line.pieces);
  });
  return [...new Map([...domain.assumptions, ...added].map((it) => [it.text, it])).values()];
}
