// One search on one grid: values, candidates, e-graph, implementation, program.
import { product } from '../../emit/distributed/layout.js';
import type { DistributedProgram } from '../../emit/distributed/program.js';
import { Deadline } from '../../src/extract/deadline.js';
import { EGraph, type OptimizeResult } from '../../src/index.js';
import type { Settings } from '../../src/options.js';
import { expand, type Expansion } from './algebra/index.js';
import { Problem, type Setting } from './candidates/problem.js';
import { allCandidates, bestCandidates } from './candidates/select.js';
import { attributeOf, type Node } from './components.js';
import { tensorDomain } from './domain.js';
import type { Equations } from './equations.js';
import type { Searched } from './inspect.js';
import { lower } from './lower.js';
import { holder, readersOf, rivals } from './schedule.js';
import { isInput } from './values.js';

export interface Task extends Setting, Omit<Expansion, 'signal'> {
  readonly equations: Equations;
  /** How many of the best layouts each step keeps. */
  readonly breadth: number;
}

export type Summary = Omit<
  OptimizeResult,
  'implementation' | 'roots' | 'explain' | 'alternatives' | 'inspector'
>;

export interface Found extends Summary {
  readonly program: DistributedProgram;
  /** For each addend of the specification, the largest temporary that its kernels touch. */
  readonly appetites: ReadonlyMap<number, number>;
  /** @internal With the option `inspect`. */
  readonly searched?: Searched;
}

/** The rules reach the inputs last, so there is no plan at all unless they finish, or nearly. */
const LEAST_RULE_SECONDS = 20;

type Prepared = ReturnType<typeof tensorDomain> & {
  readonly algebra: Awaited<ReturnType<typeof expand>>;
  readonly problem: Problem;
};

/** @internal All that comes before the e-graph of layouts: the algebra, the candidates and their rules. */
export async function prepare(task: Task, settings: Settings): Promise<Prepared> {
  const { clock, timeLimit, signal } = settings;
  const algebra = await expand(task.equations, { ...task, signal });
  const problem = new Problem(algebra.graph, task);
  const bounding = new Deadline(timeLimit / 4, signal, clock);
  const pause = async (): Promise<boolean> => {
    const hasTime = await bounding.proceed();
    signal?.throwIfAborted();
    return hasTime;
  };
  const candidates =
    task.breadth === Infinity || product(task.grid) === 1
      ? allCandidates(problem)
      : await bestCandidates(problem, task.breadth, pause);
  return { algebra, problem, ...tensorDomain(problem, candidates, algebra.names) };
}

/** @internal */
export async function search(task: Task, settings: Settings): Promise<Found> {
  const { clock, timeLimit, signal } = settings;
  const start = clock();
  const left = (): number => Math.max(0, start + timeLimit - clock());
  const { algebra, problem, domain, outputs } = await prepare(task, settings);
  const egraph = await EGraph.create(domain, { inspectLater: task.inspect });
  try {
    const roots = outputs.map((root) => egraph.add(root));
    const saturation = await egraph.saturate({
      ...settings,
      timeLimit: Math.max(LEAST_RULE_SECONDS, left()),
    });
    signal?.throwIfAborted();
    const { classes, nodes, iterations, rules } = saturation.report;
    const seconds = clock() - start;
    settings.onProgress?.({ phase: 'extract', iterations, classes, nodes, seconds });
    const limits = { ...settings, timeLimit: Math.min(left(), settings.mostExtractionSeconds) };
    let result = await egraph.extract(roots, limits);
    // This is rare, and extraction is quicker without a constraint.
    if (rivals(result.roots)) result = await egraph.extract(roots, { ...limits, reject: rivals });

    const program = lower(problem, result.roots, task.inspect);
    const { inspector: layout, roots: chosen } = result;
    const cost = program.steps.reduce((sum, step) => sum + step.cost, 0);
    const bound = Math.min(cost, Math.max(0, result.lowerBound - (result.cost - cost)));
    return {
      ...{ ...result, ...saturation, program, cost },
      lowerBound: result.optimal ? cost : bound,
      droppedCandidates: saturation.droppedCandidates || algebra.dropped,
      report: { ...saturation.report, rules: [...algebra.report.rules, ...rules] },
      seconds: clock() - start,
      appetites: appetitesOf(problem, chosen),
      searched: layout &&
        algebra.inspector && { algebra: algebra.inspector, layout, problem, roots: chosen },
    };
  } finally {
    egraph.dispose();
  }
}

function appetitesOf(problem: Problem, roots: readonly Node[]): Map<number, number> {
  const { kernels, values } = problem.graph;
  const appetites = new Map<number, number>();
  for (const node of readersOf(roots).keys()) {
    const { kernel } = attributeOf(node.attribute);
    if (kernel === undefined) continue;
    const { origin } = kernels[kernel];
    for (const { component, data } of node.children.map(holder)) {
      const value = values[data.value];
      const isCallers =
        component === 'input' || (!isInput(value) && problem.isHome(value, data.state));
      const size = isCallers ? 0 : problem.sizes(value.shape)[data.state];
      appetites.set(origin, Math.max(appetites.get(origin) ?? 0, size));
    }
  }
  return appetites;
}
