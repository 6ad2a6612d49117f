// Reads a .rules file. Each line is read on its own, so that one pass reports several mistakes.

import type { Domain } from '../domain.js';
import { InputError } from '../errors.js';
import type { Rule } from '../rule.js';
import { cleanText } from '../text.js';
import { Declarations, isDeclaration } from './declarations.js';
import type { Facts } from './guards.js';
import { Line } from './line.js';
import { buildRules, type RuleLine, splitRule } from './rule-line.js';

const MOST_CHARACTERS = 10_000_000;
const MOST_RULES = 50_000;
const ERRORS_SHOWN = 10;

/** The domain that a `.rules` text describes. `file` is what errors call it. */
export function parseRules(text: string, { file }: { readonly file?: string } = {}): Domain {
  if (typeof text !== 'string') throw new InputError('parseRules needs the rules as a string');
  const refuse = (cause: string): InputError => new InputError(`${file ?? 'the text'} ${cause}`);
  if (text.length > MOST_CHARACTERS)
    throw refuse('has more than 10,000,000 characters, which is the limit for rules');
  const signs = clashingSigns(text);
  if (signs) throw refuse(`uses ${signs}, which both read as *. Give each operator its own name`);

  const errors: InputError[] = [];
  const attempt = (read: () => void): void => {
    try {
      read();
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      errors.push(error);
    }
  };

  const declarations = new Declarations();
  const written: (RuleLine & { readonly phase: string | undefined })[] = [];
  for (const [position, content] of cleanText(text).split('\n').entries()) {
    if (errors.length > ERRORS_SHOWN) break;
    attempt(() => {
      const line = new Line(content, position + 1, file);
      if (line.pieces.length === 0) return;
      if (isDeclaration(line)) declarations.read(line);
      else written.push({ ...splitRule(line), phase: declarations.phase });
    });
  }
  if (written.length > MOST_RULES) throw refuse('has more than 50,000 rules, which is the limit');

  // Declarations hold for the whole file, so rules are checked only now.
  const domain = declarations.toDomain(written.some(({ guards }) => guards.length > 0));
  const given = new Set(written.map(({ name }) => name));
  const owners = new Map<string, Line>();
  const rules: Rule<Facts>[] = [];
  for (const entry of written) {
    attempt(() => {
      const built = buildRules(entry, entry.name ?? defaultName(entry.line, given), entry.phase);
      for (const rule of built) claimName(rule, entry.line, owners);
      rules.push(...domain.withRules(built).rules);
    });
  }
  if (errors.length > 0) throw gather(errors);
  return domain.withRules(rules) as Domain;
}

function defaultName({ number }: Line, given: ReadonlySet<string | undefined>): string {
  let name = `line-${number}`;
  while (given.has(name)) name += "'";
  return name;
}

function claimName({ name, reverses }: Rule<Facts>, line: Line, owners: Map<string, Line>): void {
  const owner = owners.get(name);
  if (owner) {
    const subject = reverses === undefined ? `"${name}"` : `"${name}", for this rule's reverse,`;
    throw line.error(
      `the name ${subject} is taken by the rule on line ${owner.number}. Rename one of them`,
      line.pieces[0].start,
    );
  }
  owners.set(name, line);
}

/** Someone who writes both · and × means two operators, which cleaning the text would make one. */
function clashingSigns(text: string): string | undefined {
  const signs = [...new Set(text.replace(/#.*/g, '').match(/[·×∗∙⋅✕⨯]/g))];
  return signs.length > 1 ? `${signs[0]} and ${signs[1]}` : undefined;
}

/** The first error in the text, with the next ones under its message. */
function gather(errors: readonly InputError[]): InputError {
  const [first, ...others] = errors.toSorted(
    (one, other) => (one.place?.line ?? 0) - (other.place?.line ?? 0),
  );
  for (const { message } of others.slice(0, ERRORS_SHOWN - 1)) first.message += `\n${message}`;
  if (errors.length > ERRORS_SHOWN) first.message += '\nThere are more errors.';
  return first;
}
