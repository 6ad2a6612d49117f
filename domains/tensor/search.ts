// One search on one grid: values, candidates, e-graph, implementation, program.
import { product } from '../../emit/distributed/layout.js';
import type { DistributedProgram } from '../../emit/distributed/program.js';
import { Deadline, unlessLate } from '../../src/extract/deadline.js';
import { EGraph } from '../../src/egraph/egraph.js';
import { NoImplementationError } from '../../src/errors.js';
import type { ExtractResult, StopReason } from '../../src/index.js';
import type { Settings } from '../../src/options.js';
import { claimAt, claimOf, dropping } from '../../src/result/claim.js';
import type { Summary } from '../../src/result/summary.js';
import { type Expanded, type Expansion, findValues } from './algebra/index.js';
import { Problem } from './candidates/problem.js';
import { allCandidates, bestCandidates } from './candidates/select.js';
import type { Layout, Node } from './components.js';
import { tensorDomain } from './domain.js';
import type { Equations } from './equations.js';
import type { Searched } from './inspect.js';
import { lower } from './lower.js';
import { holder, readersOf, rivals } from './schedule.js';
import { isInput } from './values.js';

export interface Task extends Expansion {
  readonly equations: Equations;
  /** How many of the best layouts each step keeps. */
  readonly breadth: number;
}

export interface Found extends Summary {
  readonly program: DistributedProgram;
  /** For each addend of the specification, the largest temporary that its kernels touch. */
  readonly appetites: ReadonlyMap<number, number>;
  /** @internal With the option `inspect`. */
  readonly searched?: Searched;
}

/** Lowering takes up to this share of the time that the rules took. */
const LOWERING_SHARE = 0.15;

type Prepared = ReturnType<typeof tensorDomain> & {
  readonly algebra: Expanded;
  readonly problem: Problem;
};

/**
 * @internal All that comes before the e-graph of layouts: the algebra, the candidates and their
 * rules. It throws to `unlessLate` at the deadline.
 */
export async function prepare(
  task: Task,
  settings: Settings,
  deadline: Deadline,
): Promise<Prepared> {
  const { clock, timeLimit, signal } = settings;
  deadline.check();
  const algebra = await findValues(task.equations, task, deadline);
  const problem = new Problem(algebra.graph, task, deadline.check);
  const bounding = new Deadline(timeLimit / 4, signal, clock);
  const pause = async (): Promise<boolean> => {
    const hasTime = await bounding.proceed();
    deadline.check();
    return hasTime;
  };
  const candidates =
    task.breadth === Infinity || product(task.grid) === 1
      ? allCandidates(problem)
      : await bestCandidates(problem, task.breadth, pause);
  return { algebra, problem, ...tensorDomain(problem, candidates, algebra.names) };
}

/**
 * @internal The rules reach the inputs last, so they must finish, or nearly. If a limit comes
 * before that, the result says which.
 * @param settings Their time limit is the share that this search should take.
 * @param deadline When the rules must have ended, whatever the share.
 */
export async function search(
  task: Task,
  settings: Settings,
  deadline: Deadline,
): Promise<Found[] | StopReason> {
  const { clock, timeLimit, signal } = settings;
  const start = clock();
  const prepared = await unlessLate(prepare(task, settings, deadline));
  if (!prepared) return 'time-limit';
  const { algebra, problem, domain, outputs } = prepared;
  const egraph = await EGraph.create(domain, { inspectLater: task.inspect });
  try {
    const roots = outputs.map((root) => egraph.add(root));
    const saturation = await egraph.saturate({ ...settings, timeLimit: deadline.remaining });
    signal?.throwIfAborted();
    const { classes, nodes, iterations, rules } = saturation.report;
    const seconds = clock() - start;
    settings.onProgress?.({ phase: 'extract', iterations, classes, nodes, seconds });
    const extract = (reject?: typeof rivals): Promise<ExtractResult<Layout>> => {
      const left = Math.max(0, start + timeLimit - clock() - LOWERING_SHARE * seconds);
      const limit = Math.min(left, settings.mostExtractionSeconds);
      return egraph.extract(roots, { ...settings, timeLimit: limit, reject });
    };
    // Rivals are rare, and extraction is quicker without a constraint.
    const result = await extract(settings.alternatives > 0 ? rivals : undefined)
      .then((first) => (rivals(first.roots) ? extract(rivals) : first))
      .catch((error: unknown) => {
        if (!(error instanceof NoImplementationError)) throw error;
        signal?.throwIfAborted();
      });
    if (!result)
      return saturation.stopReason === 'saturated' ? 'time-limit' : saturation.stopReason;

    const { inspector: layout } = result;
    const claim = dropping(claimOf(saturation, result.optimal), algebra.dropped);
    const ranked = [result, ...result.alternatives];
    return ranked.map(({ roots: chosen, cost: priced }, rank) => {
      const program = lower(problem, chosen, task.inspect);
      const cost = program.steps.reduce((sum, step) => sum + step.cost, 0);
      const bound = Math.min(cost, Math.max(0, result.lowerBound - (priced - cost)));
      return {
        ...result,
        ...claimAt(claim, rank),
        program,
        cost,
        lowerBound: result.optimal && rank === 0 ? cost : bound,
        report: { ...saturation.report, rules: [...algebra.report.rules, ...rules] },
        seconds: clock() - start,
        appetites: appetitesOf(problem, chosen),
        searched: layout &&
          algebra.inspector && { algebra: algebra.inspector, layout, problem, roots: chosen },
      };
    });
  } finally {
    egraph.dispose();
  }
}

function appetitesOf(problem: Problem, roots: readonly Node[]): Map<number, number> {
  const { kernels, values } = problem.graph;
  const appetites = new Map<number, number>();
  for (const node of readersOf(roots).keys()) {
    const { kernel } = node.attribute;
    if (kernel === undefined) continue;
    const { origin } = kernels[kernel];
    for (const { component, data } of node.children.map(holder)) {
      const value = values[data.value];
      const isCallers =
        component === 'input' || (!isInput(value) && problem.isHome(value, data.state));
      const size = isCallers ? 0 : problem.sizes(value)[data.state];
      appetites.set(origin, Math.max(appetites.get(origin) ?? 0, size));
    }
  }
  return appetites;
}
