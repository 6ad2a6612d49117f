// The way of every program: read and compile it, plan by extraction, tune if asked, and execute.
import { checkOptions } from '../../driver/options.js';
import { machineFor } from '../../emit/machine.js';
import { targetNamed } from '../../emit/targets/index.js';
import { InputError } from '../../src/errors.js';
import { stepsOf } from './compile.js';
import { DistributedGraph } from './distributed/graph.js';
import { isForParts, partsTarget } from './distributed/options.js';
import { execute } from './execute.js';
import { type Graph, sideOf, sidesOf } from './graph.js';
import { inspectRun } from './inspect.js';
import type { GraphOptions, GraphRun, Job, Order, Outcome } from './job.js';
import { runPlainly } from './operators/plain.js';
import { Unspecialized } from './operators/read.js';
import { planFor, situationOf } from './plan.js';
import { tunePlan } from './tune.js';

const jobOn = (order: Order, { out, into }: Pick<Job, 'out' | 'into'>): Job =>
  order.isReversed ? { ...order, out: into, into: out } : { ...order, out, into };

/** Any result gives the source for any target, wherever it has run. */
export const emitOf =
  (program: Order['program']): GraphRun['emit'] =>
  async (target, naming) => {
    const code = isForParts(target)
      ? (await import('./distributed/compile.js')).partCodeOf(program)
      : stepsOf(program, {});
    if (code instanceof Unspecialized) throw new InputError(code.message);
    return code.emit(target, naming);
  };

export async function run(order: Order, options: GraphOptions): Promise<Outcome & GraphRun> {
  const { target, profile, tune = 1, signal } = options;
  checkOptions(options);
  const emit = emitOf(order.program);
  const spread = partsTarget(options, order.graph instanceof DistributedGraph);
  if (spread) {
    const { runInParts } = await import('./distributed/run.js');
    return { ...(await runInParts(order, spread, options)), emit };
  }
  const graph = order.graph as Graph;
  const steps = stepsOf(order.program, options);
  if (steps instanceof Unspecialized)
    return { ...(await runPlainly(jobOn(order, sidesOf(graph)), signal)), emit };
  const loops = await steps.compile(target, options);
  const lacksTranspose = order.sparesTranspose && graph.directed;
  const job = jobOn(order, {
    out: await sideOf(graph, 'out', options),
    into: await sideOf(graph, lacksTranspose ? 'out' : 'into', options),
  });
  const cheapest = planFor({
    machine: await machineFor(targetNamed(loops.target), profile),
    traits: steps.reading.traits,
    vertices: job.out.starts.length - 1,
    edges: job.out.neighbors.length,
    ...(lacksTranspose && { lacksTranspose }),
  });
  const plan = tune > 1 ? await tunePlan(steps, loops, cheapest, job, options) : cheapest;
  const { bands, ...ran } = await execute(loops, plan, job, signal);
  const outcome = { ...ran, emit };
  if (!options.inspect || bands.size === 0) return outcome;
  const kinds = [...bands].map(([band, count]) => ({
    root: 'step' as const,
    situation: situationOf(plan.setting, band),
    steps: count,
    variant: plan.chosen.get(band)?.name ?? '',
  }));
  return { ...outcome, inspection: await inspectRun(kinds) };
}
