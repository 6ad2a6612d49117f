// Infers a small set of proved rules for a theory, one size of term after another, as Ruler does.

import type { Domain } from '../domain.js';
import { InputError } from '../errors.js';
import { withEGraph } from '../optimize.js';
import type { Rule } from '../rule.js';
import { parseRules } from '../rules-file/index.js';
import { assignments, decide } from '../theories/decide.js';
import { type TheoryName, theoryNamed } from '../theories/index.js';
import { checkWhole } from '../whole.js';
import { type Candidate, candidatesOf } from './candidates.js';
import { type Grammar, matchTerms } from './enumerate.js';

const VARIABLES = [...'abcdefgh'];
const LARGEST_SIZE = 8;
/** Each refutation starts a size again, so more samples pay where values are cheap and terms are few. */
const SAMPLES = { many: 4096, few: 128 };
const PROOF_SECONDS = 2;
/** How far rules are run on a candidate. Further gives fewer rules, from which De Morgan is hard to reach. */
const DERIVATION = { iterationLimit: 3, nodeLimit: 100_000, independence: false };
/** The candidates that share one e-graph. */
const BATCH = 200;

export interface InferenceOptions {
  readonly theory: TheoryName;
  /** The default is all of the theory's. */
  readonly operators?: readonly string[];
  /** The default is 3. */
  readonly variables?: number;
  /** The most operators in a term. The default is 2. */
  readonly size?: number;
  /** Seconds for the whole call. The default is 60. */
  readonly timeLimit?: number;
  /** An abort ends the search as the limit does, with the rules so far. */
  readonly signal?: AbortSignal;
  readonly onProgress?: (progress: { size: number; candidates: number; rules: number }) => void;
}

export interface Inference {
  /** Each is proved, and is written as in a `.rules` file. A two-way rule counts once. */
  readonly rules: readonly string[];
  /** The whole `.rules` file. */
  readonly text: string;
  /** Candidates that were neither proved, refuted nor derived. They are left out. */
  readonly unproved: readonly string[];
  readonly stopReason: 'finished' | 'time-limit' | 'aborted';
  readonly seconds: number;
}

interface Search extends Grammar {
  /** The assignments that tell terms apart. Each counterexample joins them. */
  readonly rows: unknown[][];
  readonly unproved: Candidate[];
  kept: Candidate[];
  /** Each kept candidate is read once, though hundreds of e-graphs run it. */
  readonly read: Map<Candidate, readonly Rule[]>;
  readonly language: Domain;
  readonly secondsLeft: () => number;
  readonly isOver: () => boolean;
}

export async function inferRules(options: InferenceOptions): Promise<Inference> {
  const start = performance.now();
  const seconds = (): number => (performance.now() - start) / 1000;
  const { size = 2, timeLimit = 60, signal, onProgress } = options;
  const grammar = grammarOf(options);
  checkWhole('size', size, 1, LARGEST_SIZE);
  if (!(timeLimit > 0)) throw new InputError(`timeLimit must be above 0, but is ${timeLimit}`);
  const samples = grammar.theory.finite && size <= 3 ? SAMPLES.many : SAMPLES.few;
  const search: Search = {
    ...grammar,
    rows: assignments(grammar.theory, grammar.variables.length, samples, samples).rows,
    unproved: [],
    kept: [],
    read: new Map(),
    language: parseRules(''),
    secondsLeft: () => Math.max(timeLimit - seconds(), 0.001),
    isOver: () => !!signal?.aborted || seconds() >= timeLimit,
  };

  for (let level = 1; level <= size && !search.isOver(); level++) {
    const show = (candidates: number): void =>
      onProgress?.({ size: level, candidates, rules: search.kept.length });
    do show(0);
    while ((await learn(search, level, show)) === 'refuted');
    await dropDerived(search);
  }
  const unproved = await underived(search.unproved, search.kept, search);
  const stopReason = !search.isOver() ? 'finished' : signal?.aborted ? 'aborted' : 'time-limit';

  const rules = search.kept.map(({ text }) => text);
  const text = [
    `# Proved in ${options.theory}. Inferred from terms of up to ${size} operators (${grammar.operators.join(' ')}) and ${grammar.variables.length} variables.`,
    ...(stopReason === 'finished' ? [] : ['# The search was cut short, so laws may be missing.']),
    ...rules.map((rule, at) => `${options.theory}-${at + 1}: ${rule}`),
    '',
  ].join('\n');
  return { rules, text, unproved: unproved.map((it) => it.text), stopReason, seconds: seconds() };
}

function grammarOf(options: InferenceOptions): Grammar {
  const theory = theoryNamed(options.theory);
  const all = [...theory.operators.keys()];
  const { operators = all, variables = 3 } = options;
  const foreign = operators.find((name) => !all.includes(name));
  if (foreign !== undefined)
    throw new InputError(`${theory.name} has no operator "${foreign}". It has ${all.join(' ')}`);
  checkWhole('variables', variables, 1, VARIABLES.length);
  return { theory, operators, variables: VARIABLES.slice(0, variables) };
}

/** Keeps the best candidate that the rules do not derive, until none is left or one proves false. */
async function learn(
  search: Search,
  size: number,
  show: (candidates: number) => void,
): Promise<'refuted' | 'done'> {
  const { theory, variables, rows, isOver } = search;
  const all = candidatesOf(matchTerms(search, size, rows, isOver), variables, isOver).filter(
    ({ text }) => !search.unproved.some((other) => other.text === text),
  );
  for (let from = 0; from < all.length && !isOver(); from += BATCH) {
    let open = all.slice(from, from + BATCH);
    while ((open = await underived(open, search.kept, search)).length > 0 && !isOver()) {
      show(open.length + Math.max(0, all.length - from - BATCH));
      const [best] = open.splice(0, 1);
      const statement = { equal: [], different: [], goal: best.sides };
      const decision = await decide(
        statement,
        theory,
        Math.min(PROOF_SECONDS, search.secondsLeft()),
      );
      if (decision.verdict === 'refuted') {
        rows.push(variables.map((name) => theory.read(String(decision.counterexample[name] ?? 0))));
        return 'refuted';
      }
      (decision.verdict === 'proved' ? search.kept : search.unproved).push(best);
      search.read.set(best, parseRules(`rule-${search.read.size}: ${best.text}`).rules);
    }
  }
  return 'done';
}

/** A later rule may make an earlier one needless. */
async function dropDerived(search: Search): Promise<void> {
  for (const rule of search.kept.toReversed()) {
    const others = search.kept.filter((other) => other !== rule);
    if ((await underived([rule], others, search)).length === 0) search.kept = others;
  }
}

/** The candidates whose sides do not meet in an e-graph under the rules. */
async function underived(
  candidates: Candidate[],
  rules: readonly Candidate[],
  { read, language, secondsLeft, isOver }: Search,
): Promise<Candidate[]> {
  if (candidates.length === 0 || isOver()) return candidates;
  const domain = language.withRules(rules.flatMap((rule) => read.get(rule) ?? []));
  return withEGraph(domain, {}, async (egraph) => {
    const classes = candidates.map(({ sides }) => sides.map((side) => egraph.add(side)));
    const meet = ([left, right]: number[]): boolean => egraph.areEqual(left, right);
    await egraph.saturate({
      ...DERIVATION,
      timeLimit: secondsLeft(),
      until: () => classes.every(meet),
    });
    return candidates.filter((_, at) => !meet(classes[at]));
  });
}
