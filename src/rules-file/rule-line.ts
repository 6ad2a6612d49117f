// A line that is a rule: `name: left => right if guards`.

import type { Subsumption } from '../analysis/subsumption.js';
import { readGuards } from '../knowledge/guards.js';
import { readRule, reverse, type Rule } from '../rule.js';
import { checkLeft } from '../syntax/binding.js';
import type { Line, Piece } from '../syntax/line.js';
import { takeSubsumption } from './subsume.js';

const ARROW = /<==?>|==?>|[⇒⟹⇔⟺]/;
const WHOLE_ARROW = new RegExp(`^(?:${ARROW.source})$`);
/** These may also be operators, so they are the rule's arrow only on a line that has no other. */
const PAPER_ARROW = /[→⟶↦⟼⇝↔⟷]/;
const TWO_WAYS = /^[<⇔⟺↔⟷]/;
const NOT_AN_ARROW = /^(?:<?-+>|<==?|=|~>|[←⟵⇐⟸])$/;
/** A name may hold colons if a space, a bracket or a variable follows the last. */
const NAME = /^([^?()[\]:][^()[\]]*?):(?=[ (?]|$)/;
const NAME_WITHOUT_SPACE = /^([^?()[\]: ]+):(?!:)/;

export interface RuleLine {
  readonly line: Line;
  readonly name: string | undefined;
  readonly left: readonly Piece[];
  readonly arrow: Piece;
  readonly right: readonly Piece[];
  /** From the word `if` on. */
  readonly guards: readonly Piece[];
  readonly subsume: Subsumption;
}

/** Whether an arrow stands outside all brackets. */
export const hasArrow = ({ pieces }: Line): boolean =>
  pieces.some(({ text }) => !text.startsWith('(') && (ARROW.test(text) || PAPER_ARROW.test(text)));

export function splitRule(line: Line): RuleLine {
  const { start } = line.pieces[0];
  const text = line.text.slice(start, line.end);
  const named = [NAME, NAME_WITHOUT_SPACE]
    .map((form) => form.exec(text))
    .find((found) => found && !found[1].split(' ').some((word) => WHOLE_ARROW.test(word)));
  const bodyStart = start + (named?.[0].length ?? 0);
  const arrow = findArrow(line, line.cut(bodyStart, line.end));
  const left = line.cut(bodyStart, arrow.start);
  const rest = line.cut(arrow.end, line.end);
  if (left.length === 0) throw line.error(`expected a pattern before ${arrow.text}`, arrow.start);
  if (rest.length === 0)
    throw line.error(`expected a pattern after ${arrow.text}, on the same line`, arrow.end);
  const atEnd = takeSubsumption(rest, 1);
  const keyword = rest.findIndex(
    ({ text }, position) => text === 'if' && position > 0 && rest[position - 1].text !== '=',
  );
  const guards = keyword < 0 ? [] : rest.splice(keyword);
  const subsume = atEnd || takeSubsumption(rest, 1);
  return { line, name: named?.[1].trim(), left, arrow, right: rest, guards, subsume };
}

/** One rule, or two for a two-way arrow. */
export function buildRules(
  { line, left, arrow, right, guards, subsume }: RuleLine,
  name: string,
  phase: string | undefined,
): Rule[] {
  const plain = readRule<unknown, never>(name, line.source(left), line.source(right), {
    phase,
    subsume,
  });
  const rule =
    guards.length === 0
      ? plain
      : { ...plain, guards: readGuards(line, guards, checkLeft(plain.left, `rule "${name}"`)) };
  return TWO_WAYS.test(arrow.text) ? [rule, reverse(rule)] : [rule];
}

function findArrow(line: Line, pieces: readonly Piece[]): Piece {
  for (const arrow of [ARROW, PAPER_ARROW]) {
    const arrows = pieces.flatMap(({ text, start }) => {
      const found = text.startsWith('(') ? null : arrow.exec(text);
      if (!found) return [];
      const [offset, isAlone] = [start + found.index, found[0] === text];
      return [{ text: found[0], start: offset, end: offset + found[0].length, isAlone }];
    });
    if (arrows.length > 0) return arrows.find(({ isAlone }) => isAlone) ?? arrows[0];
  }
  const mistaken = pieces.find(({ text }) => NOT_AN_ARROW.test(text));
  if (mistaken)
    throw line.error(`write => for "${mistaken.text}", or <=> for both ways`, mistaken.start);
  throw line.error(
    'expected a rule such as "name: (+ ?a 0) => ?a" on one line, a comment after #, ' +
      'or a line that starts with cost, arity, interface, phase, fold or assume',
    line.pieces[0].start,
  );
}
