// The engine promises no order of matches, classes or nodes, and the algebra's values must not show one.
import { afterEach, expect, test, vi } from 'vitest';
import { enterEquations } from '../../domains/tensor/algebra/enter.js';
import { findValues } from '../../domains/tensor/algebra/index.js';
import { Networks } from '../../domains/tensor/algebra/networks.js';
import { algebraRules } from '../../domains/tensor/algebra/rules.js';
import { Increments } from '../../domains/tensor/algebra/steps.js';
import { Table } from '../../domains/tensor/algebra/table.js';
import { readOptions, requestFor } from '../../domains/tensor/options.js';
import { EGraph } from '../../src/egraph/egraph.js';
import { Deadline } from '../../src/extract/deadline.js';
import { example } from './ccsd.js';

const options = { grid: [2, 2], expand: true };
const { task } = readOptions(example('ccsd'), options, await requestFor(options));

afterEach(() => vi.restoreAllMocks());

test('a rule forms the same sums in whichever order its matches come', () => {
  const formed = (arrange: (ids: number[]) => number[]) => {
    const checkTime = () => undefined;
    const table = new Table(true, true, checkTime);
    const increments = new Increments(checkTime);
    enterEquations(table, task.equations);
    const scope = { ...task, traffic: 1, latency: 1, thorough: false, checkTime, drop: checkTime };
    const networks = new Networks(task.equations, table, scope);
    const rules = algebraRules(table, increments, networks, scope);
    const gather = rules.find(({ name }) => name === 'gather')!;
    const apply = gather.right as (bindings: object, match: object) => unknown;
    for (const id of arrange(table.tensors.map(({ id }) => id))) apply({ id }, { dropped() {} });
    return increments.all.map(({ sum, addends }) => `${sum.name} ${addends[0].lineage.origin}`);
  };
  expect(formed((ids) => ids.toReversed())).toEqual(formed((ids) => ids));
});

test('the values are the same in whichever order classes and nodes are listed', async () => {
  const values = async () =>
    (await findValues(task.equations, task, new Deadline(Infinity))).graph.values.map(
      ({ name, definitions }) => [
        name,
        definitions.map(({ kernel, accumulator }) => [kernel.id, kernel.origin, accumulator?.id]),
      ],
    );
  const usual = await values();
  const { classes } = EGraph.prototype;
  vi.spyOn(EGraph.prototype, 'classes').mockImplementation(function (this: EGraph) {
    return classes
      .call(this)
      .map((it) => ({ ...it, nodes: it.nodes.toReversed() }))
      .reverse();
  });
  expect(await values()).toEqual(usual);
});
