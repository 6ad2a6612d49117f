// From equations to the values that they may be computed through, with every way to compute each.
import { product } from '../../../emit/distributed/layout.js';
import { defineDomain, EGraph, type SearchReport } from '../../../src/index.js';
import type { Inspector } from '../../../src/inspect/inspector.js';
import type { Equations } from '../equations.js';
import type { ValueGraph } from '../values.js';
import type { Blocking } from './blocking.js';
import { enterEquations } from './enter.js';
import { GraphBuilder } from './graph.js';
import { algebraLabels, TensorNames } from './labels.js';
import { readQuantities } from './options.js';
import { exchangeTariff, prune, type Prices } from './prune.js';
import { Algebra, tensorTerm } from './rules.js';
import { Table } from './table.js';

export interface Expansion extends Prices {
  /** False keeps sums and products as they are written. */
  readonly algebra: boolean;
  /** Whether what depends on constants alone is computed once. */
  readonly hoists: boolean;
  readonly blocking?: Blocking;
  readonly signal?: AbortSignal;
  readonly inspect?: boolean;
}

export interface Expanded {
  readonly graph: ValueGraph;
  readonly report: SearchReport;
  /** Whether some way to compute a value was left out. */
  readonly dropped: boolean;
  readonly names: TensorNames;
  /** @internal With `inspect`. */
  readonly inspector?: Inspector<undefined>;
}

/** About how many multiplications take as long as moving one element. It errs on the high side. */
const TRAFFIC = { inMemory: 40, overNetwork: 200 };

export async function expand(equations: Equations, expansion: Expansion): Promise<Expanded> {
  const { grid, setUp, signal, inspect } = expansion;
  const hoists = expansion.hoists && equations.inputs.some(({ constant }) => constant);
  const table = new Table(expansion.algebra, hoists);
  const boundary = enterEquations(table, equations);
  const { fixed, perElement, perSource } = exchangeTariff(expansion);
  const rate = perElement + perSource;
  const traffic = rate === 0 ? 0 : product(grid) > 1 ? TRAFFIC.overNetwork : TRAFFIC.inMemory;
  const latency = traffic && (traffic * product(grid) * fixed) / rate;
  const algebra = new Algebra(table, { traffic, latency, setUp }, expansion.blocking);
  const names = new TensorNames(table.tensors);
  const egraph = await EGraph.create(
    defineDomain<undefined>({
      name: 'tensor algebra',
      components: Object.fromEntries(
        ['tensor', 'zero', 'plus', 'slice'].map((name) => [name, { interface: true }]),
      ),
      rules: algebra.rules(),
      labels: algebraLabels(names, algebra.increments.all),
    }),
    { inspectLater: inspect },
  );
  try {
    for (const tensor of [...table.tensors]) egraph.add(tensorTerm(tensor));
    // The rules bound their own work, and there is no plan unless they finish.
    const { report } = await egraph.saturate({ signal, timeLimit: Infinity, nodeLimit: Infinity });
    signal?.throwIfAborted();
    const quantities = readQuantities(egraph.classes(), table, algebra.increments.all);
    const kept = prune(quantities, expansion);
    const builder = new GraphBuilder(setUp);
    for (const [quantity, options] of kept) builder.add(quantity, options);
    const graph = builder.graph(boundary);
    const constants = graph.inputs.filter((_, position) => equations.inputs[position].constant);
    const inspector = inspect ? egraph.inspector(boundary.outputs.map(tensorTerm)) : undefined;
    return { graph: { ...graph, constants }, report, dropped: algebra.exhausted, names, inspector };
  } finally {
    egraph.dispose();
  }
}
