// Proves or refutes each rule of a domain in a theory.

import { checkDomain, type Domain } from '../domain.js';
import { InputError } from '../errors.js';
import type { Rule } from '../rule.js';
import { formatTerm } from '../syntax/format.js';
import { checkSoundness } from '../tools/soundness.js';
import { decide, type Decision } from './decide.js';
import { type TheoryName, theoryNamed } from './index.js';
import { statementsOf } from './statement.js';
import { evaluatorOf, type Theory } from './theory.js';

export interface CheckOptions {
  readonly theory: TheoryName;
  /** Z3's seconds for each question. The default is 10. */
  readonly timeLimit?: number;
  readonly signal?: AbortSignal;
  /** Called before each rule. */
  readonly onProgress?: (rule: string) => void;
}

/** A rule is `unchecked` if the theory gave no instance of it a value. */
export type RuleCheck = { readonly name: string } & (
  Decision | { readonly verdict: 'unchecked'; readonly reason: string }
);

/** In the domain's order. Each half of a two-way rule has its own verdict. */
export async function checkRules<Data>(
  domain: Domain<Data>,
  options: CheckOptions,
): Promise<RuleCheck[]> {
  checkDomain(domain);
  const { timeLimit = 10, signal, onProgress } = options;
  if (!(timeLimit > 0)) throw new InputError(`timeLimit must be above 0, but is ${timeLimit}`);
  const theory = theoryNamed(options.theory);
  const untyped = domain as unknown as Domain;
  const checks: RuleCheck[] = [];
  for (const rule of untyped.rules) {
    signal?.throwIfAborted();
    onProgress?.(rule.name);
    checks.push(await check(untyped, rule, theory, timeLimit));
  }
  return checks;
}

async function check(
  domain: Domain,
  rule: Rule,
  theory: Theory,
  seconds: number,
): Promise<RuleCheck> {
  const { name } = rule;
  const statements = statementsOf(rule, domain.assumptions, theory);
  if (typeof statements === 'string') return test(domain, rule, theory, statements);
  let weakest: Decision = { verdict: 'proved', by: 'exhaustion' };
  for (const statement of statements) {
    const decision = await decide(statement, theory, seconds);
    if (decision.verdict === 'refuted') return { name, ...decision };
    if (decision.verdict === 'tested' || (weakest.verdict === 'proved' && decision.by === 'z3'))
      weakest = decision;
  }
  return { name, ...weakest };
}

/** What cannot be stated can still be applied to samples. */
async function test(
  domain: Domain,
  rule: Rule,
  theory: Theory,
  reason: string,
): Promise<RuleCheck> {
  const { name } = rule;
  // Random values need not meet the assumptions, so they would refute nothing.
  if (domain.assumptions.length > 0) return { name, verdict: 'unchecked', reason };
  const { rules } = await checkSoundness(domain.withRules([rule]), {
    evaluator: evaluatorOf(theory),
  });
  const [found] = rules;
  if (found.verdict !== 'unsound')
    return { name, verdict: found.verdict === 'passed' ? 'tested' : 'unchecked', reason };
  const { left, right, leaves, results } = found.counterexample;
  const values = leaves.map(({ term, value }) => [formatTerm(term), theory.spell(value)] as const);
  return {
    name,
    verdict: 'refuted',
    counterexample: Object.fromEntries(values),
    instance: `${formatTerm(left)} => ${formatTerm(right)}`,
    left: theory.spell(results[0]),
    right: theory.spell(results[1]),
  };
}
