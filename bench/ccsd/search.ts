// The search on CCSD, as in Figure 13 of the DxTer paper: 50 occupied and 500 virtual orbitals on an
// 8x8x8x8 grid. DxTer's figures are recorded in dxter-baseline.json, and not measured in this run.
import { readFileSync } from 'node:fs';
import { optimizeTensors, type TensorOptions, type TensorPlan } from 'eggwright/tensor';
import { geometricMean, type Row, type Table } from '../suite.js';
import { example } from './problem.js';

interface Recorded {
  readonly cost: number;
  readonly cpuSeconds: number;
  readonly implementations: string;
  readonly peakElementsPerProcess: number;
  readonly split: { readonly compute: number };
}

interface Search {
  readonly name: string;
  readonly recorded: Recorded;
  readonly plan: TensorPlan;
  readonly cpuSeconds: number;
}

const { terms } = JSON.parse(
  readFileSync(new URL('../dxter-baseline.json', import.meta.url), 'utf8'),
) as { terms: Record<string, Recorded> };
const FILES: Record<string, string> = { z: 'z-singles', Z: 'Z-doubles' };
const AS_DXTER: TensorOptions = { cost: 'dxter', grid: [8, 8, 8, 8] };
/** DxTer's cap depends on the term. This is just under the tightest. */
const MEMORY_CAP = 98e6;

const total = (numbers: readonly number[]): number => numbers.reduce((a, b) => a + b, 0);

/** User and system time of all threads, since the process began. */
function cpuSecondsSoFar(): number {
  const { user, system } = process.cpuUsage();
  return (user + system) / 1e6;
}

/** DxTer counts contractions, element-wise steps and copies as arithmetic, but no allocation. */
const lessArithmetic = ({ steps }: TensorPlan): number =>
  total(steps.map(({ op, cost }) => (op === 'contract' || op === 'elementwise' ? 0 : cost)));

/** Counts may be too large for a double. */
function magnitude(count: bigint | string): string {
  const digits = String(count);
  return digits.length < 7 ? digits : `${digits[0]}.${digits.slice(1, 3)}e${digits.length - 1}`;
}

async function searchEach(options: TensorOptions): Promise<Search[]> {
  const searches = [];
  for (const [name, recorded] of Object.entries(terms)) {
    const text = example(`terms/${FILES[name] ?? name}`);
    const before = cpuSecondsSoFar();
    const plan = await optimizeTensors(text, { ...AS_DXTER, ...options });
    searches.push({ name, recorded, plan, cpuSeconds: cpuSecondsSoFar() - before });
  }
  return searches;
}

/** A row for each term, their sums and geometric means, and the worst of each ratio. */
function compare(searches: readonly Search[], suffix = ''): Row[] {
  const rows = searches.map(({ name, recorded, plan, cpuSeconds }) => ({
    name: name + suffix,
    seconds: plan.seconds,
    cpuSeconds,
    optimal: plan.optimal,
    cost: plan.cost,
    costRatio: plan.cost / recorded.cost,
    costLessArithmetic: lessArithmetic(plan),
    ratioLessArithmetic: lessArithmetic(plan) / (recorded.cost - recorded.split.compute),
    peakMemory: plan.peakMemory,
    memoryRatio: plan.peakMemory / recorded.peakElementsPerProcess,
  }));
  type Field = Exclude<keyof (typeof rows)[number], 'name' | 'optimal'>;
  const fold = (
    fields: readonly Field[],
    by: (column: number[]) => number,
  ): Record<string, number> =>
    Object.fromEntries(fields.map((field) => [field, by(rows.map((row) => row[field]))]));
  const ratios = ['costRatio', 'ratioLessArithmetic', 'memoryRatio'] as const;
  return [
    ...rows,
    {
      name: `ten terms${suffix}`,
      optimal: rows.every((row) => row.optimal),
      ...fold(['seconds', 'cpuSeconds', 'cost', 'costLessArithmetic'], total),
      ...fold(ratios, geometricMean),
    },
    { name: `worst${suffix}`, ...fold([...ratios, 'peakMemory'], (column) => Math.max(...column)) },
  ];
}

/** Adds the columns of the paper's figure. */
async function withSizes(searches: readonly Search[]): Promise<Row[]> {
  const rows = compare(searches);
  const sizes = await Promise.all(
    searches.map(async ({ recorded, plan }) => ({
      implementations: magnitude(plan.implementations),
      linesOfCode: (await plan.emit('rote'))[0].text.split('\n').length,
      dxterImplementations: magnitude(recorded.implementations),
      dxterCpuSeconds: recorded.cpuSeconds,
    })),
  );
  const added = [...sizes, { dxterCpuSeconds: total(sizes.map((row) => row.dxterCpuSeconds)) }];
  return rows.map((row, n) => ({ ...row, ...added[n] }));
}

async function joint(name: string, options: TensorOptions): Promise<Row> {
  const before = cpuSecondsSoFar();
  const { cost, optimal, seconds, graph } = await optimizeTensors(example('ten-terms'), {
    ...AS_DXTER,
    algebra: false,
    ...options,
  });
  const peakMegabytes = Math.round(process.resourceUsage().maxRSS / 1024);
  return {
    name,
    cost: cost.toFixed(2),
    optimal,
    nodes: graph.costs.length,
    seconds,
    cpuSeconds: cpuSecondsSoFar() - before,
    peakMegabytes,
  };
}

/** @param allCandidates Whether to check the pruning against an e-graph that has every candidate. */
export async function* search(allCandidates: boolean): AsyncIterable<Table> {
  const asWritten = await searchEach({ algebra: false });
  const whole = { name: 'with start-up and imports', cpuSeconds: cpuSecondsSoFar() };
  yield {
    title: "Each term alone, by search without algebra. Ratios are to DxTer's recorded plans.",
    rows: [...(await withSizes(asWritten)), whole],
  };
  yield { title: 'With algebra.', rows: compare(await searchEach({}), ', algebra') };
  yield {
    title: 'With algebra that also multiplies out.',
    rows: compare(await searchEach({ expand: true }), ', expanded'),
  };
  yield {
    title: `The same under DxTer's cap of ${MEMORY_CAP / 1e6} million elements.`,
    rows: compare(await searchEach({ expand: true, memoryLimit: MEMORY_CAP }), ', capped'),
  };

  const together = [
    { name: 'separately', cost: total(asWritten.map(({ plan }) => plan.cost)).toFixed(2) },
    await joint('together', {}),
    await joint('together, by tree cost', { extractor: 'tree' }),
    await joint('together on 2x2', { grid: [2, 2] }),
  ];
  if (allCandidates) {
    const options = { grid: [2, 2], candidates: Infinity, timeLimit: 600 };
    together.push(await joint('together on 2x2, all candidates', options));
  }
  yield {
    title:
      'The ten terms as one problem, without algebra. Memory is the peak of this process so far.',
    rows: together,
  };
}
