// Checks that a rule's variables are bound, and that each stands for one kind of thing.

import { InputError } from '../errors.js';
import { NUMBER, type Pattern, type PatternNode, placeIn, type Variable } from './pattern.js';

export type Kind = 'a class' | 'a list of operands' | 'an attribute';

const MOST_ALTERNATIVES = 256;
/** Matching a pattern can take the square of its size. */
const MOST_NODES = 2_000;

function mention(node: PatternNode): [Variable, Kind] | undefined {
  if ('variable' in node) return [node, node.rest ? 'a list of operands' : 'a class'];
  if ('component' in node && node.attribute && 'variable' in node.attribute)
    return [node.attribute, 'an attribute'];
  return undefined;
}

/** What each variable of a pattern stands for, in order of appearance. */
export function variablesOf(pattern: Pattern): Map<string, Kind> {
  const kinds = new Map<string, Kind>();
  for (const [{ variable }, kind] of pattern.nodes.map(mention).filter((found) => !!found)) {
    if (!kinds.has(variable)) kinds.set(variable, kind);
  }
  return kinds;
}

/** Returns the variables that every match binds. */
export function checkLeft(pattern: Pattern, context: string): Map<string, Kind> {
  if (pattern.nodes.length > MOST_NODES) {
    throw new InputError(
      `${context}: the pattern to match has more than ${MOST_NODES} nodes, which is the limit`,
      placeIn(pattern.source, 0),
    );
  }
  const kinds = variablesOf(pattern);
  checkMentions(pattern, kinds, context);
  if (!pattern.nodes.some((node) => 'connective' in node && node.connective === 'or')) return kinds;

  // Sets of variables are bits, since each node copies those of its operands.
  const bits = new Map([...kinds.keys()].map((name, position) => [name, 1n << BigInt(position)]));
  const below: { names: bigint; alternatives: number }[] = [];
  const all = (parts: typeof below): (typeof below)[number] => ({
    names: parts.reduce((union, { names }) => union | names, 0n),
    alternatives: parts.reduce((count, { alternatives }) => count * alternatives, 1),
  });
  for (const node of pattern.nodes) {
    const parts = 'children' in node ? node.children.map((child) => below[child]) : [];
    const own = mention(node);
    const found = all(parts);
    if (own) found.names |= bits.get(own[0].variable) ?? 0n;
    if ('connective' in node && node.connective === 'or') {
      found.names = parts.reduce((common, { names }) => common & names, found.names);
      found.alternatives = parts.reduce((count, { alternatives }) => count + alternatives, 0);
    }
    below.push(found);
  }
  const { names, alternatives } = all(pattern.roots.map((root) => below[root]));
  if (alternatives > MOST_ALTERNATIVES) {
    throw new InputError(
      `${context}: its ?or patterns give more than ${MOST_ALTERNATIVES} alternatives`,
      placeIn(pattern.source, 0),
    );
  }
  return new Map([...kinds].filter(([name]) => (names & (bits.get(name) ?? 0n)) !== 0n));
}

export function checkRight(
  pattern: Pattern,
  bound: ReadonlyMap<string, Kind>,
  context: string,
): void {
  checkMentions(pattern, bound, context);
  pattern.nodes.forEach((node, position) => {
    if (!('connective' in node) || (pattern.clauses && pattern.roots.includes(position))) return;
    throw new InputError(
      `${context}: ?${node.connective} can only match, not build`,
      placeIn(pattern.source, node.offset),
    );
  });
}

function checkMentions(pattern: Pattern, kinds: ReadonlyMap<string, Kind>, context: string): void {
  const operands = new Set(
    pattern.nodes.flatMap((node) => ('component' in node ? node.children : [])),
  );
  pattern.nodes.forEach((node, position) => {
    const found = mention(node);
    if (!found) return;
    const [{ variable, offset, rest }, kind] = found;
    const known = kinds.get(variable);
    const refuse = (cause: string): InputError =>
      new InputError(`${context}: ?${variable} ${cause}`, placeIn(pattern.source, offset));
    if (!known) throw refuse('is not bound by the left-hand side');
    if (known !== kind) throw refuse(`cannot stand for both ${[known, kind].sort().join(' and ')}`);
    if (rest && (kind === 'an attribute' || !operands.has(position)))
      throw refuse('can have ... only among the operands of a component');
  });
}

const isAnyNumeral = (node: PatternNode): boolean =>
  'component' in node && node.component === NUMBER && !node.attribute;

/**
 * A bare `number` matches every numeral, so it gets a variable, under a name that no user's has.
 * Where both sides of a rule have one, all stand for the same numeral, which is then not lost.
 */
export function bindNumerals(pattern: Pattern, left = pattern, right?: Pattern): Pattern {
  if (!left.nodes.some(isAnyNumeral)) return pattern;
  const isShared = right?.nodes.some(isAnyNumeral);
  const nodes = pattern.nodes.map((node, position) =>
    isAnyNumeral(node)
      ? { ...node, attribute: { variable: ` ${isShared ? '' : position}`, offset: node.offset } }
      : node,
  );
  return { ...pattern, nodes };
}
