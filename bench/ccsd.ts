// The search on CCSD, as in Figure 13 of the DxTer paper: 50 occupied and 500 virtual orbitals on an
// 8x8x8x8 grid. DxTer's figures are recorded in dxter-baseline.json, and not measured in this run.
import { readFileSync } from 'node:fs';
import { optimizeTensors, type TensorOptions, type TensorPlan } from 'eggwright/tensor';
import { geometricMean, type Row, type Suite } from './suite.js';

interface Recorded {
  readonly cost: number;
  readonly cpuSeconds: number;
  readonly implementations: string;
  readonly split: { readonly compute: number };
}

const read = (path: string): string => readFileSync(new URL(path, import.meta.url), 'utf8');
const { terms } = JSON.parse(read('dxter-baseline.json')) as { terms: Record<string, Recorded> };
const FILES: Record<string, string> = { z: 'z-singles', Z: 'Z-doubles' };
const AS_DXTER: TensorOptions = { cost: 'dxter', algebra: false, grid: [8, 8, 8, 8] };

async function measure(file: string, options: TensorOptions = {}): Promise<[TensorPlan, number]> {
  const text = read(`../examples/ccsd/${file}.tensor`);
  const before = process.cpuUsage();
  const plan = await optimizeTensors(text, { ...AS_DXTER, ...options });
  const { user, system } = process.cpuUsage(before);
  return [plan, (user + system) / 1e6];
}

const total = (numbers: readonly number[]): number => numbers.reduce((a, b) => a + b, 0);

const overhead = ({ steps }: TensorPlan): number =>
  total(steps.map(({ op, cost }) => (op === 'contract' || op === 'elementwise' ? 0 : cost)));

/** Counts may be too large for a double. */
function magnitude(count: bigint | string): string {
  const digits = String(count);
  return digits.length < 7 ? digits : `${digits[0]}.${digits.slice(1, 3)}e${digits.length - 1}`;
}

async function joint(name: string, options: TensorOptions): Promise<Row> {
  const [{ cost, optimal, seconds, graph }] = await measure('ten-terms', options);
  const peakMegabytes = Math.round(process.resourceUsage().maxRSS / 1024);
  return {
    name,
    cost: cost.toFixed(2),
    optimal,
    nodes: graph.costs.length,
    seconds,
    peakMegabytes,
  };
}

/** With `--all-candidates`, also checks the pruning against an e-graph that has every candidate. */
export const suite: Suite = async function* (parameters) {
  const rows = [];
  for (const [name, recorded] of Object.entries(terms)) {
    const [plan, cpuSeconds] = await measure(`terms/${FILES[name] ?? name}`);
    const [source] = await plan.emit('rote');
    rows.push({
      name,
      implementations: magnitude(plan.implementations),
      linesOfCode: source.text.split('\n').length,
      cpuSeconds,
      optimal: plan.optimal,
      cost: plan.cost,
      costRatio: plan.cost / recorded.cost,
      ratioLessArithmetic: overhead(plan) / (recorded.cost - recorded.split.compute),
      dxterImplementations: magnitude(recorded.implementations),
      dxterCpuSeconds: recorded.cpuSeconds,
    });
  }
  const summary = {
    name: 'ten terms',
    cpuSeconds: total(rows.map((row) => row.cpuSeconds)),
    optimal: rows.every((row) => row.optimal),
    cost: total(rows.map((row) => row.cost)),
    costRatio: geometricMean(rows.map((row) => row.costRatio)),
    ratioLessArithmetic: geometricMean(rows.map((row) => row.ratioLessArithmetic)),
    dxterCpuSeconds: total(rows.map((row) => row.dxterCpuSeconds)),
  };
  yield {
    title: "Each term alone. Ratios are to DxTer's recorded plans.",
    rows: [...rows, summary],
  };

  const together = [
    { name: 'separately', cost: summary.cost.toFixed(2) },
    await joint('together', {}),
    await joint('together, by tree cost', { extractor: 'tree' }),
    await joint('together on 2x2', { grid: [2, 2] }),
  ];
  if (parameters.includes('--all-candidates')) {
    together.push(
      await joint('together on 2x2, all candidates', {
        grid: [2, 2],
        candidates: Infinity,
        timeLimit: 600,
      }),
    );
  }
  yield {
    title: 'The ten terms as one problem. Memory is the peak of this process so far.',
    rows: together,
  };
};
