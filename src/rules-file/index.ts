// Reads a .rules file. Each line is read on its own, so that one pass reports several mistakes.

import type { Domain } from '../domain.js';
import { InputError, listProblems, PROBLEMS_SHOWN } from '../errors.js';
import { type Assumption, readAssumption } from '../knowledge/assumptions.js';
import type { Rule } from '../rule.js';
import { Line } from '../syntax/line.js';
import { cleanWords, outsideStrings, placeAt, textOf } from '../text.js';
import { Declarations, isDeclaration } from './declarations.js';
import { buildRules, hasArrow, type RuleLine, splitRule } from './rule-line.js';

const MOST_CHARACTERS = 10_000_000;
const MOST_RULES = 50_000;
const RULE_START = /^ *(?!(?:cost|arity|interface|phase|fold) [^>\n]*$)[^ #\n]/gm;

/** The domain that a `.rules` file describes, from its text or its bytes. `file` is what errors call it. */
export function parseRules(
  source: string | Uint8Array,
  { file }: { readonly file?: string } = {},
): Domain {
  const whole = textOf(source, file ?? 'the text of the rules', MOST_CHARACTERS);
  const text = outsideStrings(whole, 'terms', cleanWords);
  checkCount(text, file);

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
  const assumed: Line[] = [];
  for (const [position, content] of text.split('\n').entries()) {
    if (errors.length > PROBLEMS_SHOWN) break;
    if (content === '') continue;
    attempt(() => {
      const line = new Line(content, position + 1, file);
      if (line.pieces.length === 0) return;
      if (isDeclaration(line)) declarations.read(line);
      else if (line.pieces[0].text === 'assume' && !hasArrow(line)) assumed.push(line);
      else written.push({ ...splitRule(line), phase: declarations.phase });
    });
  }

  // Declarations hold for the whole file, so rules are checked only now.
  const domain = declarations.toDomain();
  const given = new Set(written.map(({ name }) => name));
  const owners = new Map<string, Line>();
  const rules: Rule[] = [];
  const enough = errors.length + PROBLEMS_SHOWN;
  for (const entry of written) {
    if (errors.length > enough) break;
    attempt(() => {
      const built = buildRules(entry, entry.name ?? defaultName(entry.line, given), entry.phase);
      for (const rule of built) claimName(rule, entry.line, owners);
      rules.push(...domain.withRules(built).rules);
    });
  }
  const assumptions: Assumption[] = [];
  for (const line of assumed) {
    if (errors.length > enough) break;
    attempt(() => assumptions.push(readAssumption(domain, line, line.pieces.slice(1))));
  }
  if (errors.length > 0) throw listProblems(errors);
  return domain.with(rules, assumptions);
}

function defaultName({ number }: Line, given: ReadonlySet<string | undefined>): string {
  let name = `line-${number}`;
  while (given.has(name)) name += "'";
  return name;
}

function claimName({ name, reverses }: Rule, line: Line, owners: Map<string, Line>): void {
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

/** Before any line is read, so that the refusal comes at once. */
function checkCount(text: string, file: string | undefined): void {
  let count = 0;
  for (const { index } of text.matchAll(RULE_START)) {
    if (++count <= MOST_RULES) continue;
    const cause = `there are more than ${MOST_RULES} rules, which is the limit`;
    throw new InputError(cause, placeAt(text, index, file));
  }
}
