// A line that is a rule: `name: left => right where definitions if guards`.

import type { Subsumption } from '../analysis/subsumption.js';
import type { Domain } from '../domain.js';
import { readGuards } from '../knowledge/guards.js';
import { readRule, reverse, type Rule } from '../rule.js';
import { checkLeft } from '../syntax/binding.js';
import type { Line, Piece } from '../syntax/line.js';
import { parsePattern } from '../syntax/parse.js';
import { withArithmetic } from './arithmetic.js';
import { isComparison } from './expression.js';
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
  /** From the word `where` on. */
  readonly where: readonly Piece[];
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
  const guards = takeFrom('if', rest);
  const subsume = atEnd || takeSubsumption(rest, 1);
  const where = takeFrom('where', rest);
  return { line, name: named?.[1].trim(), left, arrow, right: rest, where, guards, subsume };
}

function takeFrom(keyword: string, pieces: Piece[]): Piece[] {
  const start = pieces.findIndex(
    ({ text }, position) => text === keyword && position > 0 && pieces[position - 1].text !== '=',
  );
  return start < 0 ? [] : pieces.splice(start);
}

/** One rule, or two for a two-way arrow. */
export function buildRules(
  domain: Domain,
  written: RuleLine,
  name: string,
  phase: string | undefined,
): Rule[] {
  const { line, left, arrow, right, where, guards, subsume } = written;
  const isTwoWay = TWO_WAYS.test(arrow.text);
  const context = `rule "${name}"`;
  if (where.length > 0) {
    if (isTwoWay) throw line.error('a rule with "where" goes one way only. Write =>', arrow.start);
    // The left-hand side alone, since the right one has variables that it does not bind.
    const head = readRule(name, line.source(left), () => undefined, {
      phase,
      subsume,
      produces: [],
    });
    const side = parsePattern(line.source(right), context);
    return [{ ...head, ...withArithmetic(domain, written, [head.left, side], context) }];
  }
  const plain = readRule<unknown, never>(name, line.source(left), line.source(right), {
    phase,
    subsume,
  });
  if (guards.some((piece) => isComparison(line, piece))) {
    const sides = [plain.left, parsePattern(line.source(right), context)];
    return (isTwoWay ? [plain, reverse(plain)] : [plain]).map((rule, at) => ({
      ...rule,
      ...withArithmetic(domain, written, [sides[at], sides[1 - at]], context),
    }));
  }
  const rule =
    guards.length === 0
      ? plain
      : { ...plain, guards: readGuards(line, guards, checkLeft(plain.left, `rule "${name}"`)) };
  return isTwoWay ? [rule, reverse(rule)] : [rule];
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
  if (line.pieces[0].text === 'include')
    throw line.error('expected include "FILE", with the quotes', line.pieces[1]?.start ?? line.end);
  const mistaken = pieces.find(({ text }) => NOT_AN_ARROW.test(text));
  if (mistaken)
    throw line.error(`write => for "${mistaken.text}", or <=> for both ways`, mistaken.start);
  throw line.error(
    'expected a rule such as "name: (+ ?a 0) => ?a" on one line, a comment after #, ' +
      'or a line that starts with cost, arity, interface, phase, fold, assume or include',
    line.pieces[0].start,
  );
}
