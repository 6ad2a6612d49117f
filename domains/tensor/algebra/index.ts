// From equations to the values that they may be computed through, with every way to compute each.
import { product } from '../../../emit/distributed/layout.js';
import type { Deadline } from '../../../src/extract/deadline.js';
import { defineDomain } from '../../../src/domain.js';
import { EGraph } from '../../../src/egraph/egraph.js';
import type { SearchReport } from '../../../src/index.js';
import type { Inspector } from '../../../src/inspect/inspector.js';
import { type Equations, operandsIn } from '../equations.js';
import { withPacking } from '../packing/index.js';
import type { ValueGraph } from '../values.js';
import type { VariableRange } from '../variable.js';
import type { Blocking } from './blocks/cones.js';
import { algebra } from './components.js';
import { enterEquations } from './enter.js';
import { GraphBuilder } from './graph.js';
import { algebraLabels, TensorNames } from './labels.js';
import { Networks } from './networks.js';
import { readQuantities } from './options.js';
import { exchangeTariff, type Prices, prune } from './prune.js';
import { algebraRules } from './rules.js';
import { LEFT_OUT, type Scope } from './scope.js';
import { Increments } from './steps.js';
import { Table } from './table.js';

export interface Expansion extends Prices {
  /** False keeps sums and products as they are written. */
  readonly algebra: boolean;
  /** Whether rewrites may worsen the error bound. */
  readonly expands: boolean;
  /** Whether what depends on constants alone is computed once. */
  readonly hoists: boolean;
  /** The ranges that may get other extents once the plan is made. */
  readonly variable?: readonly VariableRange[];
  readonly blocking?: Blocking;
  /** Networks are sliced until no intermediate has more elements. */
  readonly largest?: number;
  readonly inspect?: boolean;
}

export interface Expanded {
  readonly graph: ValueGraph;
  readonly report: SearchReport;
  readonly dropped: ReadonlySet<string>;
  readonly names: TensorNames;
  /** @internal With `inspect`. */
  readonly inspector?: Inspector<undefined>;
}

/** About how many multiplications take as long as moving one element. It errs on the high side. */
const TRAFFIC = { inMemory: 40, overNetwork: 200 };

/** A search is thorough if the specification has at most so many factors, and gives so many nodes. */
const THOROUGH = { factors: 12, nodes: 1500 };

/** Throws to `unlessLate` at the deadline. */
export async function findValues(
  equations: Equations,
  expansion: Expansion,
  deadline: Deadline,
): Promise<Expanded> {
  // Where layouts or local orders are chosen by an estimate, all forms would still prove nothing.
  const { grid, model, blocking } = expansion;
  const sums = equations.equations.some(({ sum, extents }) => extents.length > sum.indices.length);
  const canProve = product(grid) === 1 && !blocking && !(model.products && sums);
  const factors = equations.equations
    .flatMap(({ sum }) => [...operandsIn(sum)])
    .filter(({ kind }) => kind === 'reference').length;
  const thorough = canProve && factors <= THOROUGH.factors;
  for (let isThorough = thorough; ; isThorough = false) {
    const found = await saturated(equations, expansion, deadline, isThorough);
    if (found) return found;
  }
}

/** Nothing, if a thorough search grows too large. */
async function saturated(
  equations: Equations,
  expansion: Expansion,
  deadline: Deadline,
  thorough: boolean,
): Promise<Expanded | undefined> {
  const { check: checkTime, signal } = deadline;
  const { grid, setUp, expands, inspect } = expansion;
  const hoists = expansion.hoists && equations.inputs.some(({ constant }) => constant);
  const table = new Table(expansion.algebra, hoists, checkTime);
  const boundary = enterEquations(table, equations);
  const { fixed, perElement, perSource } = exchangeTariff(expansion);
  const rate = perElement + perSource;
  const traffic = rate === 0 ? 0 : product(grid) > 1 ? TRAFFIC.overNetwork : TRAFFIC.inMemory;
  const latency = traffic && (traffic * product(grid) * fixed) / rate;
  const dropped = new Set<string>();
  const drop: Scope['drop'] = (what) => void dropped.add(LEFT_OUT[what]);
  const counts = !expansion.variable;
  const fuses = product(grid) === 1 && expansion.model.products !== undefined;
  const scope = { traffic, latency, setUp, expands, counts, thorough, fuses, checkTime, drop };
  const networks = new Networks(equations, table, scope, expansion.largest);
  await networks.prepare(deadline);
  const increments = new Increments(checkTime);
  const names = new TensorNames(table.tensors);
  const egraph = await EGraph.create(
    defineDomain<undefined>({
      name: 'tensor algebra',
      components: algebra.priced(),
      rules: algebraRules(table, increments, networks, scope, expansion.blocking),
      labels: algebraLabels(names, increments.all),
    }),
    { inspectLater: inspect },
  );
  try {
    for (const { id } of table.tensors) egraph.add(algebra.terms.tensor(id));
    // The rules bound their own work and watch the time, as their e-graph is of use only if they finish.
    const limits = { timeLimit: Infinity, nodeLimit: thorough ? THOROUGH.nodes : Infinity };
    const { report, stopReason, leftOut } = await egraph.saturate({ ...limits, signal });
    checkTime();
    if (stopReason === 'node-limit') return undefined;
    for (const what of leftOut) dropped.add(what);
    const quantities = readQuantities(egraph.classes(), table, increments.all);
    const kept = prune(quantities, expansion, scope);
    const builder = new GraphBuilder(setUp);
    for (const [quantity, options] of kept) {
      checkTime();
      builder.add(quantity, options);
    }
    const graph = builder.graph(boundary);
    const constants = graph.inputs.filter((_, position) => equations.inputs[position].constant);
    const roots = boundary.outputs.map(({ id }) => algebra.terms.tensor(id));
    const inspector = inspect ? egraph.inspector(roots) : undefined;
    const packed = withPacking({ ...graph, constants }, equations, expansion, dropped, checkTime);
    return { graph: packed, report, dropped, names, inspector };
  } finally {
    egraph.dispose();
  }
}
