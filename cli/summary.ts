// A plan, for people and for programs.
import type { ImagePlan } from '../domains/image/index.js';
import type { Pipeline } from '../domains/image/pipeline.js';
import type { TensorOptions, TensorPlan } from '../domains/tensor/index.js';
import { counted, whole } from '../report/html/figures.js';
import { table } from '../src/columns.js';

export type Plan = TensorPlan | ImagePlan;
type Step = TensorPlan['steps'][number];
type Model = TensorOptions['cost'];
type Format = (cost: number) => string;

/** A longer plan shows only its costliest steps. */
const MOST_STEPS_SHOWN = 40;
const COSTLIEST_SHOWN = 10;

export function planAsJson(plan: Plan, fields: object): Record<string, unknown> {
  return {
    cost: plan.cost,
    lowerBound: plan.lowerBound,
    optimal: plan.optimal,
    stopReason: plan.stopReason,
    droppedCandidates: plan.droppedCandidates,
    leftOut: plan.leftOut,
    implementations: plan.implementations.toString(),
    implementationsExact: plan.implementationsExact,
    peakMemory: plan.peakMemory,
    seconds: plan.seconds,
    steps: plan.steps,
    ...fields,
    tuned: plan.tuned,
  };
}

export function describeTensorPlan(plan: TensorPlan, model: Model): string {
  const format = formatOf(model);
  const processes = plan.grid.reduce((count, side) => count * side, 1);
  const facts = [
    ['Grid', `${plan.grid.join('x')} (${counted(processes, 'process', 'processes')})`],
    ...describeSearch(plan, format, 'elements on each process'),
  ];
  return `${describeSteps(plan, format)}\n${table(facts, [])}`;
}

export function describeImagePlan(plan: ImagePlan, { shape, precision }: Pipeline): string {
  const format = formatOf('machine');
  const names = (operands: readonly { name: string }[]): string =>
    operands.map(({ name }) => name).join(', ') || 'nothing';
  const passes = plan.steps.map(({ cost, inputs, outputs, tile, jam, rows }, at) => [
    String(at + 1),
    format(cost),
    tile.join('x'),
    String(jam),
    `${names(outputs)} from ${names(inputs)}${rows.length > 0 ? `, keeping rows of ${rows.join(', ')}` : ''}`,
  ]);
  const facts = [
    ['Images', `${shape.join('x')}, computed in ${precision}`],
    ...describeSearch(plan, format, 'elements'),
  ];
  const heading = ['Pass', 'Cost', 'Tile', 'Rows at once', 'Computes'];
  return `${table([heading, ...passes], [0, 1, 3])}\n${table(facts, [])}`;
}

function describeSearch(plan: Plan, format: Format, unitOfMemory: string): string[][] {
  const { stopReason, tuned } = plan;
  const ending = stopReason === 'saturated' ? 'saturated' : `stopped by --${stopReason}`;
  const race =
    tuned && `number ${tuned.winner + 1} of the ${tuned.candidates} cheapest ran fastest`;
  return [
    ['Cost', `${format(plan.cost)} (${describeProof(plan, format)})`],
    ['Peak memory', `${whole(plan.peakMemory)} ${unitOfMemory}`],
    ['Implementations', describeCount(plan.implementations)],
    ['Search', `${plan.seconds.toFixed(2)} s, ${ending}`],
    ...plan.leftOut.map((what, at) => [at === 0 ? 'Left out' : '', what]),
    ...(race ? [['Tuned', race]] : []),
  ];
}

export function describeFront(front: readonly TensorPlan[], model: Model): string {
  const rows = front.map(({ cost, peakMemory }) => [formatOf(model)(cost), whole(peakMemory)]);
  const heading = 'The plans found that no other beats in both (give a peak as --memory-limit):';
  return `\n${heading}\n${table([['Cost', 'Peak memory'], ...rows], [0, 1])}`;
}

function formatOf(model: Model): Format {
  if (model !== 'machine') return whole;
  return (seconds) => {
    const [unit, size] = seconds >= 1 ? ['s', 1] : seconds >= 1e-3 ? ['ms', 1e-3] : ['µs', 1e-6];
    return `${(seconds / size).toFixed(2)} ${unit}`;
  };
}

function describeSteps({ steps, cost }: TensorPlan, format: Format): string {
  const share = (part: number): string => `${(cost > 0 ? (100 * part) / cost : 0).toFixed(1)}%`;
  const rowOf = (step: Step): string[] => {
    const { op, cost, once, loop, equation } = step;
    const when = `${once ? 'once: ' : ''}${loop ? `${loop.passes} times: ` : ''}`;
    return [String(steps.indexOf(step) + 1), format(cost), share(cost), op, when + equation];
  };
  const listing = (shown: readonly Step[]): string =>
    table([['Step', 'Cost', 'Share', 'Operation', 'Equation'], ...shown.map(rowOf)], [0, 1, 2]);
  if (steps.length <= MOST_STEPS_SHOWN) return listing(steps);

  const costliest = steps.toSorted((one, other) => other.cost - one.cost).slice(0, COSTLIEST_SHOWN);
  const totals = [...new Set(steps.map(({ op }) => op))]
    .map((op) => {
      const alike = steps.filter((step) => step.op === op);
      return { op, count: alike.length, total: alike.reduce((sum, step) => sum + step.cost, 0) };
    })
    .sort((one, other) => other.total - one.total)
    .map(({ op, count, total }) => [String(count), format(total), share(total), op]);
  return [
    `The ${COSTLIEST_SHOWN} costliest of ${steps.length} steps (--json lists them all):\n`,
    listing(costliest),
    table([['Steps', 'Cost', 'Share', 'Operation'], ...totals], [0, 1, 2]),
  ].join('\n');
}

function describeProof({ optimal, lowerBound }: Plan, format: Format): string {
  if (optimal) return 'proven cheapest under the rules';
  if (lowerBound === 0) return 'the cheapest found';
  return `the cheapest found; nothing in the e-graph is below ${format(lowerBound)}`;
}

function describeCount(count: bigint): string {
  const digits = count.toString();
  if (digits.length <= 15) return count.toLocaleString('en-US');
  return `about ${digits[0]}.${digits[1]}e${digits.length - 1}`;
}
