// The way of every program: read and compile it, plan by extraction, tune if asked, and execute.
import { cpuLoops } from '../../driver/forms/loops.js';
import { checkOptions } from '../../driver/options.js';
import { targetFor } from '../../driver/targets.js';
import { machineFor } from '../../emit/machine.js';
import { targetNamed } from '../../emit/targets/index.js';
import { InputError } from '../../src/errors.js';
import { stepsOf } from './compile.js';
import { execute } from './execute.js';
import { sideOf, sidesOf } from './graph.js';
import { inspectRun } from './inspect.js';
import type { GraphOptions, GraphRun, Job, Order, Outcome } from './job.js';
import { runPlainly } from './operators/plain.js';
import { Unspecialized } from './operators/read.js';
import { planFor, situationOf } from './plan.js';
import { tunePlan } from './tune.js';

const jobOn = (order: Order, { out, into }: Pick<Job, 'out' | 'into'>): Job =>
  order.isReversed ? { ...order, out: into, into: out } : { ...order, out, into };

export async function run(order: Order, options: GraphOptions): Promise<Outcome & GraphRun> {
  const { target, profile, tune = 1, signal } = options;
  checkOptions(options);
  const steps = stepsOf(order.program, options);
  if (steps instanceof Unspecialized) {
    targetFor({ name: 'graphs', form: cpuLoops }, target);
    const emit = (): Promise<never> => Promise.reject(new InputError(steps.message));
    return { ...(await runPlainly(jobOn(order, sidesOf(order.graph)), signal)), emit };
  }
  const loops = await steps.compile(target, options);
  const job = jobOn(order, {
    out: await sideOf(order.graph, 'out', options),
    into: await sideOf(order.graph, 'into', options),
  });
  const cheapest = planFor({
    machine: await machineFor(targetNamed(loops.target), profile),
    traits: steps.reading.traits,
    vertices: job.out.starts.length - 1,
    edges: job.out.neighbors.length,
  });
  const plan = tune > 1 ? await tunePlan(steps, loops, cheapest, job, options) : cheapest;
  const { bands, ...ran } = await execute(loops, plan, job, signal);
  const outcome = { ...ran, emit: steps.emit };
  if (!options.inspect || bands.size === 0) return outcome;
  const kinds = [...bands].map(([band, count]) => ({
    root: 'step' as const,
    situation: situationOf(plan.setting, band),
    steps: count,
    variant: plan.chosen.get(band)?.name ?? '',
  }));
  return { ...outcome, inspection: await inspectRun(kinds) };
}
