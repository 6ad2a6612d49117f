// The e-graph as a user holds it.

import { type Subsumption, subsumptionBits } from '../analysis/subsumption.js';
import { type Lease, leaseCore } from '../core/load.js';
import { checkDomain, defineDomain, type Domain } from '../domain.js';
import { InputError } from '../errors.js';
import { Conflict } from '../explain/contradiction.js';
import type { Equation, ProofLog } from '../explain/log.js';
import type { ExplanationStep } from '../explain/steps.js';
import { toGraphviz } from '../export/graphviz.js';
import { serialize, type SerializedEGraph } from '../export/serialize.js';
import type { Inspection } from '../inspect/inspection.js';
import { Inspector } from '../inspect/inspector.js';
import { SearchRecord } from '../inspect/record.js';
import { type Assumption, assumptionsOf } from '../knowledge/assumptions.js';
import {
  type ChoiceOptions,
  type InspectOption,
  type OptimizeOptions,
  type SaturateOptions,
  type Settings,
  withDefaults,
  SATURATION_SHARE,
} from '../options.js';
import { renamed } from '../part.js';
import { type Choice, choose, type ExtractResult } from '../result/choose.js';
import { type Claim, claimOf } from '../result/claim.js';
import { tabulate } from '../result/table.js';
import type { StopReason } from '../saturate/budget.js';
import { Runner } from '../saturate/runner.js';
import { saturate, type Saturation } from '../saturate/saturate.js';
import { bindNumerals, checkLeft } from '../syntax/binding.js';
import type { Term } from '../term.js';
import { needsKnowledge } from './analyses.js';
import { type EClass, readClasses } from './classes.js';
import { Guard } from './guard.js';
import { type Change, replay } from './replay.js';
import { search, type SearchMatch } from './search.js';
import { Store } from './store.js';

/** What tracing the assumptions may take after the time limit. */
const GRACE_SECONDS = 0.2;

/** A term, its text, or the id of a class. */
export type TermOrClass = Term | string | number;

export interface EGraphOptions extends InspectOption {
  /** Keeps what explanations need, which must be asked for from the start. */
  readonly explain?: boolean;
  /** What you vouch for, as after `assume` in a `.rules` file: `(nonzero x)`, `(distinct x y)`, `x = 2`. */
  readonly assume?: string | readonly string[];
  /** @internal Hears what an analysis throws when it merges, and lets the search go on. */
  readonly tolerate?: (error: unknown) => void;
  /** @internal As `inspect`, but a result gets an `inspector`, which has not done the work yet. */
  readonly inspectLater?: boolean;
}

export interface OptimizeResult<Data = unknown> extends ExtractResult<Data>, Saturation, Claim {
  readonly seconds: number;
  /** With the option `explain`: the rewrites from a term of the specification to its implementation. */
  explain(root?: number): Iterable<ExplanationStep>;
}

/** Whatever reads the e-graph rebuilds it first, so `rebuild` is needed only to choose the moment. */
export class EGraph<Data = unknown> {
  private readonly store: Store<Data>;
  private readonly runners: readonly Runner<Data>[];
  private readonly guard: Guard<Data>;
  private stopReason: StopReason | undefined;
  /** What was added and united, so that a contradiction can be found again with its proof. */
  private readonly given: Change[] | undefined;

  private constructor(
    readonly domain: Domain<Data>,
    lease: Lease,
    private readonly options: EGraphOptions,
    private readonly assumed: readonly Assumption[],
  ) {
    const record = options.inspect || options.inspectLater ? new SearchRecord() : undefined;
    const { explain = false, tolerate } = options;
    this.store = new Store(domain, lease.core, { explain, assumptions: assumed, record, tolerate });
    this.guard = new Guard(this.store, lease);
    this.runners = domain.rules.map((rule) => new Runner(this.store, rule));
    const mayConflict = domain.analysis?.merge || needsKnowledge(domain, assumed);
    this.given = mayConflict && !this.store.proofs ? [] : undefined;
    for (const assumption of assumed) this.guard.changing((store) => store.assume(assumption));
  }

  /** With no domain, there are no rules, and every name is a primitive that costs 1. */
  static async create<Data = undefined>(
    domain: Domain<Data> = defineDomain<Data>({ rules: [], otherComponents: { cost: () => 1 } }),
    options: EGraphOptions = {},
  ): Promise<EGraph<Data>> {
    checkDomain(domain);
    const assumed = assumptionsOf(domain, options.assume);
    const lease = await leaseCore(!!options.explain || assumed.length > 0);
    return new EGraph(domain, lease, { ...options }, assumed);
  }

  get size(): { readonly classes: number; readonly nodes: number } {
    return this.guard.reading((store) => store.size());
  }

  /** Returns the id of the term's class. */
  add(term: Term | string): number {
    const given = this.term(term);
    return this.store.core.find(this.enter([given])[0]);
  }

  /** Says that two things are equal, and returns whether that is news. Explanations give the `reason`. */
  union(one: TermOrClass, other: TermOrClass, reason = 'union'): boolean {
    const equation = { rule: reason, before: this.term(one), after: this.term(other) };
    this.given?.push(equation);
    return this.guard.changing((store) => store.unite(equation));
  }

  /** Retires the node at the top of a term from matching, from extraction, or by default from both. */
  subsume(term: Term | string, from: Subsumption = true): void {
    const change = { term: this.term(term), from };
    const bits = subsumptionBits(from, 'subsume');
    this.guard.changing((store) => store.subsume(change.term, bits));
    this.given?.push(change);
  }

  /** Restores congruence after unions, and brings the analysis up to date. */
  rebuild(): void {
    this.guard.reading(() => undefined);
  }

  /** @internal Brings egg's e-graph up to date, as the first reading of the whole would. */
  updateRecord(): void {
    this.guard.reading(({ core }) => core.updateRecord());
  }

  /** The present id of a term's class, or of a class that has been united with others. */
  lookup(term: TermOrClass): number | undefined {
    const wanted = this.term(term);
    return this.guard.reading((store) => store.finder(wanted)());
  }

  areEqual(one: TermOrClass, other: TermOrClass): boolean {
    const id = this.lookup(one);
    return id !== undefined && id === this.lookup(other);
  }

  /** A leaf that stands for a class in a term. */
  leaf(id: number): Term {
    return this.term(id);
  }

  data(term: TermOrClass): Data {
    return this.store.data(this.classOf(term));
  }

  classes(): EClass<Data>[] {
    return this.guard.reading(readClasses);
  }

  search(pattern: string, { limit = Infinity }: { readonly limit?: number } = {}): SearchMatch[] {
    const parsed = this.domain.readPattern({ text: pattern }, 'the pattern');
    checkLeft(parsed, 'the pattern');
    if (this.guard.state === 'saturating')
      throw new InputError('an e-graph cannot be searched while it saturates');
    return this.guard.reading((store) => search(store, bindNumerals(parsed), limit));
  }

  /** Applies the domain's rules. It may be called again, and then goes on from where it stopped. */
  async saturate(options: SaturateOptions = {}): Promise<Saturation> {
    return this.grow(withDefaults(options), () => false);
  }

  async extract(
    roots: TermOrClass | readonly TermOrClass[],
    options: ChoiceOptions<Data> = {},
  ): Promise<ExtractResult<Data>> {
    const settings = withDefaults(options);
    const terms = listOf(roots).map((root) => this.term(root));
    const ids = terms.map((root) => this.classOf(root));
    const { result, inspected } = await this.choose(terms, ids, settings, options);
    return { ...result, ...inspected() };
  }

  /** Adds a specification, saturates, and extracts its cheapest implementation, within one time limit. */
  async optimize(
    specification: string | Term | readonly (string | Term)[],
    options: OptimizeOptions<Data> = {},
  ): Promise<OptimizeResult<Data>> {
    const settings = withDefaults(options);
    const { clock, start, goal, timeLimit, onProgress } = settings;
    const terms = listOf(specification).map((term) => this.term(term, 'the specification'));
    const roots = this.enter(terms);
    const findGoal =
      goal === undefined ? undefined : this.store.finder(this.term(goal, 'the goal'));
    const reachedGoal = (): boolean => findGoal?.() === this.store.core.find(roots[0]);

    const saturation = await this.grow(
      { ...settings, timeLimit: SATURATION_SHARE * timeLimit, extractedWithin: timeLimit },
      reachedGoal,
    );
    const { classes, nodes, iterations } = saturation.report;
    onProgress?.({ phase: 'extract', iterations, classes, nodes, seconds: clock() - start });
    const proofs = this.guard.asItIs((store) => store.proofs?.update(store.core.originals()));
    const { result, inspected } = await this.choose(terms, roots, settings, options);
    return {
      ...result,
      ...saturation,
      ...claimOf(saturation, result.optimal),
      alternatives: result.alternatives.map((it) => ({
        ...it,
        optimal: claimOf(saturation, it.optimal).optimal,
      })),
      seconds: clock() - start,
      explain: explainer(proofs, terms, result.roots),
      ...inspected(),
    };
  }

  /** @internal A quick choice from a copy, which `until` may ask for while saturation goes on. */
  async glimpse(root: TermOrClass): Promise<Choice<Data>> {
    const id = this.classOf(root);
    const table = this.guard.reading((store) => tabulate(store, [id]));
    return choose(table, withDefaults({ extractor: 'greedy' }), this.domain.rules, undefined);
  }

  /** The e-graph as it is, with nothing chosen. It needs the option `inspect`. */
  inspect(roots: TermOrClass | readonly TermOrClass[] = []): Inspection {
    return this.inspector([roots].flat()).inspect();
  }

  /** @internal */
  inspector(roots: readonly TermOrClass[]): Inspector<Data> {
    const { record } = this.store;
    if (!record)
      throw new InputError('an inspection needs the option "inspect: true" from the start');
    const ids = roots.map((root) => this.classOf(root));
    return this.guard.reading((store) => new Inspector(store, record, ids));
  }

  /** The rewrites from one term to another. They are made as they are read, since there can be very many. */
  explain(from: TermOrClass, to: TermOrClass): Iterable<ExplanationStep> {
    return this.proofs().explain(this.term(from), this.term(to));
  }

  /** The assumptions that the equality of two terms rests on. */
  assumptions(one: TermOrClass, other: TermOrClass): string[] {
    if (!this.areEqual(one, other)) throw new InputError('the two terms are not known to be equal');
    return this.restingOn([this.term(one)], [this.term(other)]);
  }

  /** The applications of rules that the e-graph's equalities rest on. It needs the option `explain`. */
  applications(): readonly Equation[] {
    return this.proofs().applications();
  }

  /** For `JSON.stringify`. Interfaces too are marked as subsumed. */
  serialize(roots: TermOrClass | readonly TermOrClass[] = []): SerializedEGraph {
    return serialize(
      this.domain,
      this.classes(),
      [roots].flat().map((root) => this.classOf(root)),
    );
  }

  toGraphviz(): string {
    return toGraphviz(this.classes());
  }

  /** Frees the e-graph now, and not when it is collected as garbage. */
  dispose(): void {
    this.guard.dispose();
  }

  private async grow(settings: Settings, reachedGoal: () => boolean): Promise<Saturation> {
    this.guard.changing(() => undefined);
    this.guard.state = 'saturating';
    try {
      const saturation = await saturate(
        this.store,
        this.runners,
        settings,
        () => reachedGoal() || !!settings.until?.(),
      );
      // A limit may have cut the analysis short. To finish it unasked could take for ever.
      this.guard.state = 'settled';
      this.stopReason = saturation.stopReason;
      return saturation;
    } catch (error) {
      this.guard.state = 'failed';
      const found =
        error instanceof Conflict && this.given
          ? await replay(await EGraph.create(this.domain, { explain: true }), this.given, settings)
          : undefined;
      throw found ?? this.guard.translate(error);
    }
  }

  /** @internal */
  enter(terms: Term[]): number[] {
    const ids = this.guard.changing((store) => store.add(terms));
    this.given?.push(terms);
    return ids;
  }

  /** The inspection is made apart, so that its time is not counted as that of the search. */
  private async choose(
    terms: readonly Term[],
    ids: readonly number[],
    settings: Settings,
    { reject }: ChoiceOptions<Data>,
  ): Promise<{
    result: ExtractResult<Data>;
    inspected(): Partial<ExtractResult<Data>> | undefined;
  }> {
    const inspector = this.store.record && this.inspector(ids);
    const table = this.guard.reading((store) => tabulate(store, ids));
    const choice = await choose(table, { ...settings, reject }, this.domain.rules, this.stopReason);
    const assumptions = this.restingOn(terms, choice.roots, settings);
    const { members } = this.domain.language;
    return {
      result: { ...choice, assumptions, ...(members && { members }) },
      inspected: () =>
        inspector &&
        (this.options.inspect ? { inspection: inspector.inspect({ choice }) } : { inspector }),
    };
  }

  /** The assumptions by which each term equals its counterpart. If it gets late first, all. */
  private restingOn(terms: readonly Term[], others: readonly Term[], limit?: Settings): string[] {
    if (this.assumed.length === 0) return [];
    const used = this.proofs().assumptions(
      terms.map((term, at) => [term, others[at]]),
      limit && (() => limit.clock() > limit.start + limit.timeLimit + GRACE_SECONDS),
    );
    return this.assumed.map(({ text }) => text).filter((text) => used?.has(text) ?? true);
  }

  private proofs(): ProofLog {
    return needed(this.guard.reading((store) => store.proofs?.update(store.core.originals())));
  }

  private term(source: TermOrClass, context = 'the term'): Term {
    if (typeof source === 'string') return this.domain.read({ text: source }, context);
    const { members } = this.domain.language;
    if (typeof source !== 'number') return members ? renamed(source, members) : source;
    if (
      Number.isInteger(source) &&
      source >= 0 &&
      source < this.guard.asItIs(({ core }) => core.idCount())
    )
      return this.store.leaf(source);
    throw new InputError(`this e-graph has no class ${source}`);
  }

  private classOf(term: TermOrClass): number {
    const id = this.lookup(term);
    if (id === undefined) throw new InputError('the term is not in the e-graph. Add it first');
    return id;
  }
}

function listOf<Item>(items: Item | readonly Item[]): Item[] {
  const list = [items].flat() as Item[];
  if (list.length === 0) throw new InputError('the specification has no terms');
  return list;
}

function needed(proofs: ProofLog | undefined): ProofLog {
  if (!proofs) throw new InputError('explanations need the option "explain: true" from the start');
  return proofs;
}

/** Made apart from the e-graph, so that a result does not keep it alive. */
function explainer(
  proofs: ProofLog | undefined,
  terms: readonly Term[],
  implementations: readonly Term[],
): OptimizeResult['explain'] {
  return (root = 0) => {
    if (!(root in terms)) throw new InputError(`the specification has no term ${root}`);
    return needed(proofs).explain(terms[root], implementations[root]);
  };
}
