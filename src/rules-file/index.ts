// Reads a .rules file. Each line is read on its own, so that one pass reports several mistakes.

import type { Domain } from '../domain.js';
import { InputError, listProblems, PROBLEMS_SHOWN } from '../errors.js';
import { type Assumption, readAssumption } from '../knowledge/assumptions.js';
import type { Rule } from '../rule.js';
import { Line } from '../syntax/line.js';
import { Declarations, isDeclaration } from './declarations.js';
import { Files, type Include, isInclude, type RulesFile } from './include.js';
import { buildRules, hasArrow, type RuleLine, splitRule } from './rule-line.js';

/**
 * The domain that a `.rules` file describes, from its text or its bytes. `file` is what errors call
 * it. Without `include`, no other file is read, and a line that asks for one is an error.
 */
export function parseRules(
  source: string | Uint8Array,
  { file, include }: { readonly file?: string; readonly include?: Include } = {},
): Domain {
  const files = new Files(include);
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
  const written: (RuleLine & { readonly phase: string | undefined; readonly prefix: string })[] =
    [];
  const assumed: Line[] = [];
  const readFile = (current: RulesFile): void => {
    const { phase } = declarations;
    const prefix = current.within.length > 0 ? `${current.file}:` : '';
    for (const [position, content] of current.lines.entries()) {
      if (errors.length > PROBLEMS_SHOWN) break;
      if (content === '') continue;
      attempt(() => {
        if (isInclude(content)) {
          const included = files.follow(current, position);
          return included && readFile(included);
        }
        const line = new Line(content, position + 1, current.file);
        if (line.pieces.length === 0) return;
        if (isDeclaration(line)) declarations.read(line);
        else if (line.pieces[0].text === 'assume' && !hasArrow(line)) assumed.push(line);
        else written.push({ ...splitRule(line), phase: declarations.phase, prefix });
      });
    }
    declarations.phase = phase;
  };
  readFile(files.open(source, file));

  // Declarations hold for the whole file, so rules are checked only now.
  const domain = declarations.toDomain();
  const given = new Set(written.map(({ name }) => name));
  const owners = new Map<string, Line>();
  const rules: Rule[] = [];
  const enough = errors.length + PROBLEMS_SHOWN;
  for (const entry of written) {
    if (errors.length > enough) break;
    attempt(() => {
      const name = entry.name ?? defaultName(entry.prefix, entry.line, given);
      const built = buildRules(domain, entry, name, entry.phase);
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

function defaultName(
  prefix: string,
  { number }: Line,
  given: ReadonlySet<string | undefined>,
): string {
  let name = `${prefix}line-${number}`;
  while (given.has(name)) name += "'";
  return name;
}

function claimName({ name, reverses }: Rule, line: Line, owners: Map<string, Line>): void {
  const owner = owners.get(name);
  if (owner) {
    const subject = reverses === undefined ? `"${name}"` : `"${name}", for this rule's reverse,`;
    throw line.error(
      `the name ${subject} is taken by the rule on ${owner.seenFrom(line)}. Rename one of them`,
      line.pieces[0].start,
    );
  }
  owners.set(name, line);
}
