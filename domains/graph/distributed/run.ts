// The way of a program on processes: compile it, find or make the parts, choose a grid, and run the steps.
import { machineFor } from '../../../emit/machine.js';
import type { PartsTarget } from '../../../emit/targets/index.js';
import type { Target } from '../../../emit/targets/target.js';
import { InputError } from '../../../src/errors.js';
import { claimOfAll, dropping } from '../../../src/result/claim.js';
import type { GraphOptions, Order, Outcome } from '../job.js';
import { partCodeOf } from './compile.js';
import { DistributedGraph, heldOf, inParts } from './graph.js';
import { cheapestGrid, inspectPlan, planFor, predictedBytes, type Variant } from './plan.js';
import type { Setting } from './traffic.js';

const sum = (numbers: readonly number[]): number => numbers.reduce((total, it) => total + it, 0);

export async function runInParts(
  order: Order,
  target: Target,
  options: GraphOptions,
): Promise<Outcome> {
  const { tune = 1, grid, direction, frontier, signal } = options;
  if (tune > 1)
    throw new InputError(
      'tune times plans only on one process. To compare them on several, pin grid, direction and frontier',
    );
  const { shape, load } = partCodeOf(order.program);
  const { graph: given, active, stepLimit } = order;
  const outlook = { active: active?.length, stepLimit };
  const placement = given instanceof DistributedGraph ? heldOf(given) : options;
  const operators = await load(target, { ...placement, signal });
  const graph = await inParts(given, options, { shape, outlook });
  const { parts, facts } = heldOf(graph);

  const held: Setting = {
    machine: await machineFor(target, options.profile),
    shape,
    vertices: graph.vertices,
    edges: sum(facts.entries),
    highestDegree: facts.highestDegree,
    processes: graph.processes,
    columns: facts.columns,
    direction,
    form: frontier,
  };
  const setting = { ...held, columns: grid?.[1] ?? (await cheapestGrid(held, outlook)) };
  const plan = planFor(setting);
  const { trace, records, ...outcome } = await parts.run(
    {
      operators,
      columns: setting.columns,
      backwards: order.isReversed ?? false,
      state: order.state,
      parameters: order.parameters,
      active,
      stepLimit,
      workLimit: order.workLimit ?? Infinity,
      window: order.window ?? 0,
      known: plan.chosen,
      choose: (band, sizes) => plan.choose(band, sizes),
    },
    signal,
  );

  const variantOf = ({ band }: { band: number }): Variant => plan.chosen.get(band) as Variant;
  const variants: { variant: string; steps: number }[] = [];
  for (const ran of trace) {
    const [{ name }, last] = [variantOf(ran), variants.at(-1)];
    if (last?.variant === name) last.steps += ran.steps;
    else variants.push({ variant: name, steps: ran.steps });
  }
  const pins = Object.entries({ grid, direction, frontier }).flatMap(([name, pin]) =>
    pin ? `what the option ${name} rules out` : [],
  );
  const inspect = (): ReturnType<typeof inspectPlan> =>
    inspectPlan(
      grid ? undefined : [held, outlook],
      records.map((it) => [variantOf(it), it.steps]),
    );
  return {
    ...outcome,
    target: target.name as PartsTarget,
    variants,
    ...dropping(claimOfAll(records.map(variantOf)), pins),
    traffic: {
      grid: [graph.processes / setting.columns, setting.columns],
      sentBytes: Math.round(sum(records.map((it) => it.steps * it.sentBytes))),
      predictedBytes: Math.round(
        sum(records.map((it) => predictedBytes(setting, variantOf(it), it))),
      ),
    },
    ...(options.inspect && records.length > 0 && { inspection: await inspect() }),
  };
}
