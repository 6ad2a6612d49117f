// Looks for values on which a rule's two sides differ.
//
// The instances are applications that the engine really made, so conditions and computed right-hand
// sides act as they do in a search.

import { checkDomain, type Domain } from '../domain.js';
import { EggwrightError, InputError, messageOf } from '../errors.js';
import type { Equation } from '../explain/log.js';
import { withEGraph } from '../optimize.js';
import type { SaturateOptions } from '../options.js';
import type { Rule } from '../rule.js';
import type { Term } from '../term.js';
import { checkWhole } from '../whole.js';
import type { Evaluator } from './evaluator.js';
import { randomSequence } from './random.js';
import { Sampler } from './sampler.js';
import { readSpecifications, type Specifications } from './specifications.js';
import { type Counterexample, Trials } from './trials.js';

/** The limits hold for the saturation of each example. The default `nodeLimit` is 10,000. */
export interface SoundnessOptions<Value = unknown> extends SaturateOptions {
  /** The default is the domain's. */
  readonly evaluator?: Evaluator<Value>;
  /** Each is saturated with all the rules, and every application is checked. */
  readonly examples?: Specifications;
  /** The terms that are made up for each rule's left-hand side. The default is 100. */
  readonly samples?: number;
  /** The sets of random values that each instance is run on. The default is 8. */
  readonly trials?: number;
  readonly seed?: number;
}

export type RuleSoundness<Value = unknown> = {
  readonly name: string;
  /** The applications whose two sides had values to compare. */
  readonly instances: number;
} & (
  | { readonly verdict: 'passed' }
  | { readonly verdict: 'unsound'; readonly counterexample: Counterexample<Value> }
  | { readonly verdict: 'unexercised'; readonly reason: string }
);

export interface Soundness<Value = unknown> {
  /** Whether every rule was exercised, and none has a counterexample. */
  readonly passed: boolean;
  /** In the domain's order, and then what its analysis added, such as `fold`. */
  readonly rules: readonly RuleSoundness<Value>[];
}

export async function checkSoundness<Data, Value = unknown>(
  domain: Domain<Data>,
  options: SoundnessOptions<Value> = {},
): Promise<Soundness<Value>> {
  checkDomain(domain);
  const { examples = [], samples = 100, trials = 8, seed = 0, nodeLimit = 10_000 } = options;
  const evaluator = options.evaluator ?? (domain.evaluator as Evaluator<Value> | undefined);
  if (typeof evaluator?.evaluate !== 'function') {
    throw new InputError(
      'a soundness check needs an "evaluator" with a function "evaluate", in the domain or among the options',
    );
  }
  checkWhole('samples', samples, 0);
  checkWhole('trials', trials, 1);

  const untyped = domain as unknown as Domain;
  // Each half of a two-way rule has its own matches and its own verdict.
  const rules = untyped.rules.map((rule) => ({ ...rule, reverses: undefined }));
  const evidence = new Evidence<Value>(rules);
  const weigh = (run: Run, key: string): void =>
    evidence.weigh(run, new Trials(evaluator, `${seed} ${key}`, trials));
  const sampler = new Sampler(untyped, evaluator);

  const whole = untyped.withRules(rules);
  const runs: Run[] = [];
  for (const roots of readSpecifications(domain, examples)) {
    runs.push(await apply(whole, roots, { ...options, nodeLimit }));
    for (const root of roots) sampler.learn(root);
    for (const { after } of runs[runs.length - 1].equations) sampler.learn(after);
  }
  // A made-up term may be ill typed, and the domain's code is then free to throw.
  const asRefusal = (error: unknown): string => {
    options.signal?.throwIfAborted();
    return `the domain refused a sample: ${messageOf(error)}`;
  };
  // Samples are judged first, since their counterexamples are the smaller.
  for (const rule of rules) {
    const alone = untyped.withRules([rule]);
    const random = randomSequence(`${seed} ${rule.name}`);
    for (let count = 0; count < samples && !evidence.refutes(rule.name); count++) {
      const roots = sampler.sample(rule, random, count === 0);
      const once = { iterationLimit: 1, nodeLimit, signal: options.signal };
      const run = roots && (await apply(alone, roots, once).catch(asRefusal));
      if (typeof run === 'object') weigh(run, `${rule.name} ${count}`);
      else evidence.excuse(rule.name, run ?? NO_TERMS);
    }
  }
  runs.forEach((run, position) => weigh(run, `example ${position}`));
  return evidence.verdicts();
}

/** Each counterexample, each rule that was not exercised, and a count. */
export function formatSoundness<Value>({ rules }: Soundness<Value>): string {
  const findings = rules.flatMap((rule) => {
    if (rule.verdict === 'passed') return [];
    return rule.verdict === 'unsound'
      ? `rule "${rule.name}" is unsound:\n${rule.counterexample.text.replace(/^/gm, '  ')}`
      : `rule "${rule.name}" was not exercised: ${rule.reason}`;
  });
  const passed = rules.filter(({ verdict }) => verdict === 'passed');
  const instances = passed.reduce((sum, rule) => sum + rule.instances, 0);
  const count = `${passed.length} of ${rules.length} rules passed, on ${instances} instances.`;
  return [...findings, count].join('\n');
}

const NO_TERMS =
  'there is no term for its variables. Give "examples", or a "sample" in the evaluator';

interface Run {
  readonly equations: readonly Equation[];
  /** What the analysis threw when it was told that two classes are equal. */
  readonly conflict: Error | undefined;
}

async function apply(
  domain: Domain,
  roots: readonly Term[],
  options: SaturateOptions,
): Promise<Run> {
  // An analysis may notice a false equality first. The search must go on, to show which rule made it.
  let conflict: Error | undefined;
  const tolerate = (error: unknown): void => {
    conflict ??= error instanceof Error ? error : new EggwrightError(String(error));
  };
  return withEGraph(domain, { explain: true, tolerate }, async (egraph) => {
    for (const root of roots) egraph.add(root);
    await egraph.saturate(options);
    options.signal?.throwIfAborted();
    return { equations: egraph.applications(), conflict };
  });
}

interface Tally<Value> {
  instances: number;
  applied: boolean;
  counterexample?: Counterexample<Value>;
  excuse?: string;
}

class Evidence<Value> {
  private readonly tallies = new Map<string, Tally<Value>>();
  private conflict: Error | undefined;

  constructor(rules: readonly Rule[]) {
    for (const { name } of rules) this.tally(name);
  }

  weigh({ equations, conflict }: Run, trials: Trials<Value>): void {
    this.conflict ??= conflict;
    for (const equation of equations) {
      // To find that a term equals itself would exercise nothing.
      if (equation.before === equation.after) continue;
      const tally = this.tally(equation.rule);
      if (tally.counterexample) continue;
      const outcome = trials.compare(equation);
      tally.applied = true;
      if (outcome !== 0) tally.instances++;
      if (typeof outcome === 'object') tally.counterexample = outcome;
    }
  }

  refutes(rule: string): boolean {
    return this.tally(rule).counterexample !== undefined;
  }

  excuse(rule: string, cause: string): void {
    this.tally(rule).excuse ??= cause;
  }

  verdicts(): Soundness<Value> {
    const rules = [...this.tallies].map(([name, tally]): RuleSoundness<Value> => {
      const { instances, applied, counterexample, excuse } = tally;
      if (counterexample) return { name, instances, verdict: 'unsound', counterexample };
      if (instances > 0) return { name, instances, verdict: 'passed' };
      const reason = applied
        ? 'the evaluator never gave both of its sides a value'
        : (excuse ?? 'it applied to no sample and in no example');
      return { name, instances, verdict: 'unexercised', reason };
    });
    // A contradiction that no counterexample accounts for must not be lost.
    if (this.conflict && !rules.some(({ verdict }) => verdict === 'unsound')) throw this.conflict;
    return { passed: rules.every(({ verdict }) => verdict === 'passed'), rules };
  }

  private tally(rule: string): Tally<Value> {
    const tally = this.tallies.get(rule) ?? { instances: 0, applied: false };
    this.tallies.set(rule, tally);
    return tally;
  }
}
