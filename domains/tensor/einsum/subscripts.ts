// Reads NumPy's subscripts, such as `...ij,jk->...ik`. Shapes play no part yet.
import { InputError, type Place } from '../../../src/errors.js';
import { cleanText, textOf } from '../../../src/text.js';

export const ELLIPSIS = '...';

const MOST_CHARACTERS = 10_000;
/** As a paper or a word processor writes them. */
const TYPESET: Readonly<Record<string, string>> = { '⋯': ELLIPSIS, '→': '->', '⟶': '->' };

/** A letter, or the ellipsis. */
export interface Subscript {
  readonly text: string;
  readonly place: Place;
}

/** The subscripts of one operand or of the result. */
export interface Term {
  readonly subscripts: readonly Subscript[];
  readonly place: Place;
}

/** The result is as written, or else as NumPy implies it. */
export function parseSubscripts(written: string): { operands: Term[]; result: Term } {
  const clean = cleanText(textOf(written, 'the text of the subscripts', MOST_CHARACTERS));
  const text = clean.replaceAll('\n', ' ');
  const placeAt = (at: number): Place => ({ file: 'einsum', line: 1, column: at + 1, text });
  const terms = [{ subscripts: [] as Subscript[], place: placeAt(0) }];
  let explicit = false;
  for (const { 0: spelled, index } of text.matchAll(/\.\.\.|->|\S/gu)) {
    const token = TYPESET[spelled] ?? spelled;
    const place = placeAt(index);
    const { subscripts } = terms[terms.length - 1];
    if (token === ',' || token === '->') {
      if (explicit)
        throw new InputError(`there is one result, so "${token}" cannot follow "->"`, place);
      explicit = token === '->';
      terms.push({ subscripts: [], place: placeAt(index + spelled.length) });
    } else if (token === ELLIPSIS && subscripts.some(isEllipsis)) {
      throw new InputError('an operand or the result may have only one "..."', place);
    } else if (token === ELLIPSIS || /\p{L}/u.test(token)) {
      subscripts.push({ text: token, place });
    } else {
      throw new InputError(explainStray(token), place);
    }
  }
  if (!explicit) return { operands: terms, result: impliedResult(terms, placeAt(text.length)) };
  const [operands, result] = [terms.slice(0, -1), terms[terms.length - 1]];
  checkResult(result, operands);
  return { operands, result };
}

export const isEllipsis = ({ text }: Subscript): boolean => text === ELLIPSIS;

const lettersOf = (terms: readonly Term[]): Subscript[] =>
  terms.flatMap(({ subscripts }) => subscripts).filter((subscript) => !isEllipsis(subscript));

function explainStray(character: string): string {
  if (character === '.') return 'this "." is not part of an ellipsis. Write "..." with no spaces';
  if ('->'.includes(character)) return `this "${character}" is not part of "->"`;
  return `${JSON.stringify(character)} is not a subscript. Subscripts are letters`;
}

/** The ellipsis, and then the letters that occur once, by code point: capitals come first. */
function impliedResult(operands: readonly Term[], place: Place): Term {
  const letters = lettersOf(operands);
  const counts = new Map<string, number>();
  for (const { text } of letters) counts.set(text, (counts.get(text) ?? 0) + 1);
  const codeOf = ({ text }: Subscript): number => text.codePointAt(0) ?? 0;
  const free = letters.filter(({ text }) => counts.get(text) === 1);
  free.sort((one, other) => codeOf(one) - codeOf(other));
  return { subscripts: [{ text: ELLIPSIS, place }, ...free], place };
}

function checkResult(result: Term, operands: readonly Term[]): void {
  const known = new Set(lettersOf(operands).map(({ text }) => text));
  const seen = new Set<string>();
  for (const { text, place } of lettersOf([result])) {
    if (!known.has(text))
      throw new InputError(`the result has subscript ${text}, but no operand has`, place);
    if (seen.has(text)) throw new InputError(`subscript ${text} occurs twice in the result`, place);
    seen.add(text);
  }
}
