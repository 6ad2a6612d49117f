// Finds the rules that say nothing that the others do not.

import { checkDomain, type Domain } from '../domain.js';
import { InputError } from '../errors.js';
import type { ExplanationStep } from '../explain/steps.js';
import { withEGraph } from '../optimize.js';
import type { SaturateOptions } from '../options.js';
import { isConditional, type Rule } from '../rule.js';
import { hasLists, specialize, variantsOf } from '../saturate/variants.js';
import type { Pattern } from '../syntax/pattern.js';
import { term } from '../term.js';
import { instantiate, type Substitution } from './instantiate.js';
import { symbolFor, symbolicDomain } from './symbolic.js';

/** The limits hold for each proof. The defaults are 1 second and 10,000 nodes. */
export interface DerivationOptions extends Omit<SaturateOptions, 'until' | 'schedule'> {
  /**
   * `left`, the default, asks that the others reach the right-hand side from the left, as they must
   * if an optimizer is to lose nothing. `both` lets the two sides meet, which is enough for a prover.
   */
  readonly from?: 'left' | 'both';
}

export type Derivation = { readonly name: string } & (
  | {
      readonly verdict: 'derivable';
      /** From the left-hand side to the right. The chains of several alternatives or clauses follow each other. */
      readonly steps: readonly ExplanationStep[];
    }
  | { readonly verdict: 'independent' }
  | { readonly verdict: 'unknown'; readonly reason: string }
);

export interface Derivations {
  /** Each rule against all the others, in the domain's order. */
  readonly rules: readonly Derivation[];
  /** Rules that can all go at once. Of two that derive each other, the earlier stays. */
  readonly droppable: readonly string[];
}

export async function findDerivableRules<Data>(
  domain: Domain<Data>,
  options: DerivationOptions = {},
): Promise<Derivations> {
  checkDomain(domain);
  const settings = settingsOf(options);
  const untyped = domain as unknown as Domain;
  const all = untyped.rules;
  const fromOthers = (rule: Rule, among: readonly Rule[]): Promise<Derivation> =>
    derive(
      untyped,
      rule,
      among.filter((other) => other !== rule),
      settings,
    );

  const rules: Derivation[] = [];
  for (const rule of all) rules.push(await fromOthers(rule, all));

  // Each rule that goes follows from those that are left, so those that went before it still do.
  let kept = all;
  for (const rule of all.filter((_, at) => rules[at].verdict === 'derivable').reverse()) {
    if (kept === all || (await fromOthers(rule, kept)).verdict === 'derivable')
      kept = kept.filter((other) => other !== rule);
  }
  return { rules, droppable: all.filter((rule) => !kept.includes(rule)).map(({ name }) => name) };
}

/** @internal */
export function settingsOf(options: DerivationOptions): DerivationOptions {
  const { from = 'left', timeLimit = 1, nodeLimit = 10_000 } = options;
  if (from !== 'left' && from !== 'both')
    throw new InputError(`"from" must be "left" or "both", but is "${String(from)}"`);
  return { ...options, from, timeLimit, nodeLimit };
}

/** @internal */
export async function derive(
  domain: Domain,
  rule: Rule,
  among: readonly Rule[],
  options: DerivationOptions,
): Promise<Derivation> {
  const { name, left, right } = rule;
  const unknown = (reason: string): Derivation => ({ name, verdict: 'unknown', reason });
  if (typeof right === 'function') return unknown('its right-hand side is computed');
  if (isConditional(rule)) return unknown('it has a condition');
  if (hasLists(left)) return unknown('it takes any number of operands');

  let steps: ExplanationStep[] = [];
  let doubt: Derivation | undefined;
  for (const variant of variantsOf(left, () => [], 'a rule')) {
    const found = await prove(domain, among, name, specialize(left, variant), right, options);
    options.signal?.throwIfAborted();
    if (found.verdict === 'independent') return found;
    if (found.verdict === 'unknown') doubt ??= found;
    else steps = steps.concat(found.steps);
  }
  return doubt ?? { name, verdict: 'derivable', steps };
}

function prove(
  domain: Domain,
  rules: readonly Rule[],
  name: string,
  left: Pattern,
  right: Pattern,
  options: DerivationOptions,
): Promise<Derivation> {
  const symbols = new Set<string>();
  const symbol = (variable: string): string => {
    symbols.add(symbolFor(variable));
    return symbolFor(variable);
  };
  const named: Substitution = {
    term: (variable) => term(symbol(variable)),
    attribute: symbol,
  };
  const given = instantiate(left, named);
  // A variable that names a part of the left-hand side is that part, which spares the chain a step.
  const wanted = instantiate(right, {
    ...named,
    term: (variable) =>
      given.equalities.find(({ variables }) => variables.includes(variable))?.terms[0] ??
      named.term(variable),
  });
  const goals = right.clauses
    ? wanted.equalities.map(({ terms, variables }) =>
        variables.length === terms.length ? terms : terms.toReversed(),
      )
    : [[given.roots[0], wanted.roots[0]]];

  const heldBack = new Set<string>();
  const symbolic = symbolicDomain(domain, rules, symbols, (rule) => heldBack.add(rule));
  return withEGraph(symbolic, { explain: true }, async (egraph): Promise<Derivation> => {
    for (const root of [...given.roots, ...(options.from === 'both' ? goals.flat() : [])])
      egraph.add(root);
    for (const { terms } of given.equalities)
      for (const other of terms.slice(1)) egraph.union(other, terms[0], 'premise');
    const until = (): boolean => goals.every(([one, other]) => egraph.areEqual(one, other));
    const { stopReason, droppedCandidates } = await egraph.saturate({ ...options, until });

    if (stopReason === 'goal') {
      const steps = goals.flatMap(([one, other]) => [...egraph.explain(one, other)]);
      return { name, verdict: 'derivable', steps };
    }
    const unknown = (reason: string): Derivation => ({ name, verdict: 'unknown', reason });
    if (stopReason !== 'saturated') return unknown(`the search stopped: ${stopReason}`);
    if (heldBack.size > 0)
      return unknown(`it may follow by rules that need real terms: ${[...heldBack].join(', ')}`);
    if (droppedCandidates) return unknown('a rule left out candidates');
    return { name, verdict: 'independent' };
  });
}
