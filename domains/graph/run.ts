// The way of every program: read and compile it, plan by extraction, tune if asked, and execute.
import { checkOptions } from './checks.js';
import { compileSteps } from './compile.js';
import { machineFor } from './cost.js';
import { execute } from './execute.js';
import { inspectRun } from './inspect.js';
import type { GraphOptions, GraphTarget, Job, Outcome } from './job.js';
import { runPlainly } from './operators/plain.js';
import { planFor, situationOf } from './plan.js';
import { tunePlan } from './tune.js';

export async function run(job: Job, options: GraphOptions): Promise<Outcome> {
  checkOptions(options);
  const compiled = await compileSteps(job.program, options);
  if (!compiled) return runPlainly(job, options.signal);
  const cheapest = planFor({
    machine: await machineFor({ ...options, target: compiled.loops.target as GraphTarget }),
    traits: compiled.reading.traits,
    vertices: job.out.starts.length - 1,
    edges: job.out.neighbors.length,
  });
  const plan =
    (options.tune ?? 1) > 1 ? await tunePlan(compiled, cheapest, job, options) : cheapest;
  const { bands, ...outcome } = await execute(compiled, plan, job, options.signal);
  if (!options.inspect || bands.size === 0) return outcome;
  const kinds = [...bands].map(([band, steps]) => ({
    ...({ root: 'step', situation: situationOf(plan.setting, band), steps } as const),
    variant: plan.chosen.get(band)?.name ?? '',
  }));
  return { ...outcome, inspection: await inspectRun(kinds) };
}
