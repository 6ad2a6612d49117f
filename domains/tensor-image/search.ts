// The search for a mixed specification: stages, one e-graph of them all, one program.
import { NEEDS_LOOPS } from '../../driver/forms/distributed.js';
import type { SearchRequest } from '../../driver/specializer.js';
import { product } from '../../emit/distributed/layout.js';
import { combine, type CombinedData } from '../../src/combine.js';
import { depthFirst } from '../../src/depth-first.js';
import { EGraph } from '../../src/egraph/egraph.js';
import { InputError, NoImplementationError } from '../../src/errors.js';
import { Deadline, unlessLate } from '../../src/extract/deadline.js';
import type { ExtractResult, StopReason } from '../../src/index.js';
import type { Settings } from '../../src/options.js';
import type { Joint } from '../../src/part.js';
import { claimAt, claimOf, claimOfAll, coverageOf } from '../../src/result/claim.js';
import { plainSummary, RULES_SHARE, type Summary, summaryOf } from '../../src/result/summary.js';
import { PHASES } from '../image/search/rules.js';
import { memo } from '../tensor/memo.js';
import { gridOf, readOptions, type TensorOptions } from '../tensor/options.js';
import type { TensorChoice } from '../tensor/plan.js';
import type { TensorSpecification } from '../tensor/syntax/index.js';
import { linkedProgram, type Piece } from './link.js';
import { imagePlanner, type Part, type Planner, tensorPlanner } from './parts.js';
import { bridgesOf, bridging } from './rules.js';
import { type Stage, Stages, type Way } from './stages.js';
import { type Value, Values } from './values.js';

const SHARES = {
  /** Of the time limit. After these, no further stage is readied, and no nest of images grows. */
  stages: 0.15,
  nests: 0.25,
  /** Of the time that the rules took. */
  lowering: 0.15,
};

const { terms } = bridging;

export function checkOptions(options: TensorOptions): void {
  const { cost = 'machine', memoryLimit = Infinity, variable = [], packed = [] } = options;
  const processes = product(gridOf(options));
  if (processes > 1) throw new InputError(`${NEEDS_LOOPS}, but there are ${processes} processes`);
  const obstacle =
    (cost !== 'machine' && `the cost model ${cost}`) ||
    (memoryLimit !== Infinity && 'a memory limit') ||
    (variable.length > 0 && 'variable ranges') ||
    (packed.length > 0 && 'packed inputs');
  if (obstacle) throw new InputError(`equations with a convolution cannot have ${obstacle}`);
}

export async function searchMixed(
  specification: TensorSpecification,
  given: TensorOptions,
  request: SearchRequest,
): Promise<TensorChoice[]> {
  if (request.traits.ranks) throw new InputError(NEEDS_LOOPS);
  const { start: since, signal } = request.deadline;
  const options = { ...given, since, signal, expand: given.expand ?? specification.expands };
  const values = new Values(specification, options);
  const { settings } = readOptions({ inputs: [], equations: [], outputs: [] }, options, request);
  const search = new Search(values, options, settings, request);
  const plain = search.written.map((stage) => search.plannerOf(stage).plain());
  const found = (await unlessLate(search.run())) ?? 'time-limit';
  signal?.throwIfAborted();
  return typeof found === 'string' ? [search.choiceOf(plain, plainSummary(0, found))] : found;
}

class Search {
  /** The stages of the specification as it is written, in running order. */
  readonly written: readonly Stage[];
  private readonly stages: Stages;
  private readonly planners = new Map<Stage, Planner>();
  private isCutShort = false;

  constructor(
    private readonly values: Values,
    private readonly options: TensorOptions,
    private readonly settings: Settings,
    private readonly request: SearchRequest,
  ) {
    this.stages = new Stages(values, !!options.expand);
    const stagesOf = (all: readonly Value[]): Stage[] =>
      all.filter(({ form }) => form).map((value) => this.stages.written(value));
    this.written = depthFirst(stagesOf(values.outputs), ({ sources }) => stagesOf(sources));
  }

  plannerOf(stage: Stage): Planner {
    return memo(this.planners, stage, () =>
      stage.domain === 'tensor'
        ? tensorPlanner(stage, this.options, this.request)
        : imagePlanner(stage, this.request.machine, () => this.isPast(SHARES.nests)),
    );
  }

  /** Throws to `unlessLate` if the time is up before the rules can start. */
  async run(): Promise<TensorChoice[] | StopReason> {
    const { values, settings } = this;
    const { timeLimit, signal, clock, start } = settings;
    const deadline = new Deadline(RULES_SHARE * timeLimit, signal, clock, start);
    const { ways, parts } = await this.ready(deadline);
    const stages = [...parts.keys()];
    const domains = [...parts.values()].map(({ domain }) => domain);
    const domain = combine(...domains, bridgesOf(ways, new Map(stages.map((it, at) => [it, at]))));
    const egraph = await EGraph.create(domain, { inspectLater: this.request.inspect });
    try {
      const valueOf = ({ name }: Value): ReturnType<typeof terms.value> => terms.value(name);
      const roots = values.outputs.map(valueOf);
      for (const input of values.inputs)
        egraph.union(valueOf(input), terms.given(input.name), 'input');
      [...parts].forEach(([{ sources }, part], at) =>
        egraph.union(
          terms.stage(at),
          terms.run(at, ...part.terms, ...sources.map(valueOf)),
          'stage',
        ),
      );
      for (const root of roots) egraph.add(root);
      const schedule = stages.some((it) => it.domain === 'image') ? PHASES : undefined;
      const saturation = await egraph.saturate({
        ...settings,
        schedule,
        timeLimit: deadline.remaining,
      });
      signal?.throwIfAborted();
      const { classes, nodes, iterations, rules } = saturation.report;
      settings.onProgress?.({
        phase: 'extract',
        iterations,
        classes,
        nodes,
        seconds: this.elapsed,
      });

      const chosenParts = (chosen: Joint['roots']): (readonly [Part, Joint])[] =>
        stagesIn(chosen).map(([at, own]) => {
          const part = parts.get(stages[at]) as Part;
          return [
            part,
            { roots: own.slice(0, part.terms.length), members: domain.language.members },
          ];
        });
      const conflict = (chosen: Joint['roots']): Joint['roots'] | undefined =>
        chosenParts(chosen)
          .map(([part, own]) => part.conflict?.(own))
          .find(Boolean);
      const extract = (reject?: typeof conflict): Promise<ExtractResult<CombinedData>> => {
        const left = Math.min(
          Math.max(0, timeLimit - (1 + SHARES.lowering) * this.elapsed),
          settings.mostExtractionSeconds,
        );
        const alternatives = this.request.count - 1;
        return egraph.extract(roots, { ...settings, alternatives, timeLimit: left, reject });
      };
      // Conflicts are rare, and extraction is quicker without a constraint.
      const result = await extract(this.request.count > 1 ? conflict : undefined)
        .then((first) => (conflict(first.roots) ? extract(conflict) : first))
        .catch((error: unknown) => {
          if (!(error instanceof NoImplementationError)) throw error;
        });
      if (!result)
        return saturation.stopReason === 'saturated' ? 'time-limit' : saturation.stopReason;

      const all = [...parts.values()];
      const dropped = [
        'other cuts between tensors and images',
        ...all.flatMap((it) => [...it.dropped]),
      ];
      const claim = claimOfAll([
        claimOf(saturation, result.optimal),
        coverageOf(this.isCutShort ? 'time-limit' : 'saturated', dropped),
      ]);
      const report = { ...saturation.report, rules: [...all.flatMap((it) => it.rules), ...rules] };
      return [result, ...result.alternatives].map(({ roots: chosen }, rank) => {
        const planned = chosenParts(chosen).map(([part, own]) => part.piece(own));
        const pieces = planned.map(({ piece }) => piece);
        const choice = this.choiceOf(pieces, { ...result, ...claimAt(claim, rank), report });
        const inspection = result.inspector?.inspect({
          name: 'tensors and images',
          choice: { ...choice, roots: chosen },
          steps: planned.flatMap((it) => it.nodes),
        });
        return inspection ? { ...choice, inspection } : choice;
      });
    } finally {
      egraph.dispose();
    }
  }

  choiceOf(pieces: readonly Piece[], search: Omit<Summary, 'seconds'>): TensorChoice {
    let loops = 0;
    const steps = pieces.flatMap((piece) => {
      const before = loops;
      return piece.steps.map(({ loop, ...step }) => {
        if (!loop) return step;
        loops = Math.max(loops, before + loop.id);
        const within = loop.within && { within: before + loop.within };
        return { ...step, loop: { ...loop, id: before + loop.id, ...within } };
      });
    });
    const cost = steps.reduce((sum, step) => sum + step.cost, 0);
    const lowerBound = Math.max(
      0,
      Math.min(cost, search.lowerBound - Math.max(0, search.cost - cost)),
    );
    const program = linkedProgram(this.values, pieces);
    return {
      ...summaryOf({ ...search, cost, lowerBound, seconds: this.elapsed }),
      grid: gridOf(this.options),
      steps,
      peakMemory: program.peakElements,
      program,
    };
  }

  /** The written stages come first, so that a lack of time costs only alternatives. */
  private async ready(
    deadline: Deadline,
  ): Promise<{ ways: Map<Value, Way[]>; parts: Map<Stage, Part> }> {
    const [ways, parts] = [new Map<Value, Way[]>(), new Map<Stage, Part>()];
    const waiting = new Set(this.written);
    const ask = (value: Value): void => {
      if (!value.form || ways.has(value)) return;
      deadline.check();
      ways.set(value, this.stages.ways(value));
      for (const { stage } of ways.get(value) ?? []) waiting.add(stage);
    };
    this.values.outputs.forEach(ask);
    // A set visits the members that are added while it is iterated.
    for (const stage of waiting) {
      if (parts.size >= this.written.length && this.isPast(SHARES.stages)) break;
      await deadline.proceed();
      deadline.check();
      parts.set(stage, await this.plannerOf(stage).part(deadline));
      stage.sources.forEach(ask);
    }
    return { ways, parts };
  }

  private get elapsed(): number {
    return this.settings.clock() - this.settings.start;
  }

  /** Whoever hears that it is leaves something out. */
  private isPast(share: number): boolean {
    const isPast = this.elapsed > share * this.settings.timeLimit;
    this.isCutShort ||= isPast;
    return isPast;
  }
}

/** The number and the operands of each chosen stage, in running order. */
function stagesIn(roots: Joint['roots']): (readonly [number, Joint['roots']])[] {
  return depthFirst(roots, (node) => (bridging.is(node) ? node.children : [])).flatMap((node) =>
    bridging.is(node, 'run') ? [[node.attribute, node.children] as const] : [],
  );
}
