// Rules keep no search state: a domain gives the same e-graph again, and with its rules in reverse.
import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { defineDomain, type Domain, EGraph, optimize, type Term } from 'eggwright';
import { defaultProfile as profile } from 'eggwright/emit';
import { imageDomain } from '../../domains/image/search/domain.js';
import { PHASES } from '../../domains/image/search/rules.js';
import { bindImage, parseImage } from '../../domains/image/syntax/index.js';
import { pinsOf } from '../../domains/tasks/grain.js';
import { choicesIn, grains } from '../../domains/tasks/search/components.js';
import { rulesFor } from '../../domains/tasks/search/rules.js';
import { Space } from '../../domains/tasks/search/space.js';
import { algebra } from '../../domains/tensor/algebra/components.js';
import { enterEquations } from '../../domains/tensor/algebra/enter.js';
import { Networks } from '../../domains/tensor/algebra/networks.js';
import { algebraRules } from '../../domains/tensor/algebra/rules.js';
import { Increments } from '../../domains/tensor/algebra/steps.js';
import { Table } from '../../domains/tensor/algebra/table.js';
import { readOptions } from '../../domains/tensor/options.js';
import { radar } from '../../examples/tasks/radar.js';
import { requestFor } from '../forms.js';

const example = (path: string) =>
  readFileSync(new URL(`../../examples/${path}`, import.meta.url), 'utf8');
const machineOf = async () => (await requestFor('openmp', { profile })).machine;

async function image() {
  const pipeline = bindImage(parseImage(example('image/sobel.image')), {
    shapes: { a: [512, 512] },
  });
  const { domain, root } = imageDomain(pipeline, await machineOf());
  return { domain, roots: [root] };
}

async function tasks() {
  const machine = { ...(await machineOf()), cores: 8, processes: 1 };
  const space = new Space(radar, [160, 160, 128], pinsOf(radar), machine);
  const { graph, tiled, arrays } = grains.terms;
  const domain = defineDomain({
    components: grains.priced(space),
    analysis: choicesIn(space),
    rules: rulesFor(space),
  });
  return { domain, roots: [graph(tiled(space.start.tiles, arrays()))] };
}

async function tensorAlgebra() {
  const text = `range n = 10 : i j k l
    y[i] = A[i,j] * B[j,k] * x[k] + A[i,j] * z[j] / 3
    C[i,l] = D[i,l] + A[i,j] * B[j,k] * D[k,l]
    s = ${Array.from({ length: 24 }, (_, n) => `E${n}[${['i,j', 'j,k', 'k,l', 'l,i'][n % 4]}]`).join(' * ')}`;
  const { task } = readOptions(text, {}, await requestFor({}));
  const checkTime = () => {};
  const table = new Table(true, false, checkTime);
  enterEquations(table, task.equations);
  const weights = { traffic: 40, latency: 0, setUp: 1, checkTime };
  const scope = { ...weights, expands: true, thorough: false, drop() {} };
  const networks = new Networks(task.equations, table, scope);
  const rules = algebraRules(table, new Increments(checkTime), networks, scope);
  const roots = table.tensors.map(({ id }) => algebra.terms.tensor(id));
  return { domain: defineDomain({ components: algebra.priced(), rules }), roots };
}

async function searched(domain: Domain, roots: Term[], schedule?: typeof PHASES) {
  const egraph = await EGraph.create(domain);
  for (const root of roots) egraph.add(root);
  const { report, stopReason, leftOut } = await egraph.saturate({ schedule, timeLimit: Infinity });
  egraph.dispose();
  expect(stopReason).toBe('saturated');
  return { classes: report.classes, nodes: report.nodes, leftOut: leftOut.toSorted() };
}

describe.each([{ make: image, schedule: PHASES }, { make: tasks }, { make: tensorAlgebra }])(
  '$make.name',
  ({ make, schedule }) => {
    test('gives the same e-graph twice, and with its rules in reverse', async () => {
      const [{ domain, roots }, fresh] = [await make(), await make()];
      const first = await searched(domain, roots, schedule);
      expect(first.leftOut).not.toEqual([]);
      expect(await searched(domain, roots, schedule)).toEqual(first);
      const reversed = fresh.domain.withRules(fresh.domain.rules.toReversed());
      expect(await searched(reversed, fresh.roots, schedule)).toEqual(first);
    });
  },
);

test('an image needs no phases to reach the same nests', async () => {
  const [one, other] = [await image(), await image()];
  expect(await searched(one.domain, one.roots)).toEqual(
    await searched(other.domain, other.roots, PHASES),
  );
});

test.each([image, tasks])('a second search finds the same implementation (%#)', async (make) => {
  const { domain, roots } = await make();
  const cheapest = async () =>
    (await optimize(domain, roots, { timeLimit: Infinity })).implementation;
  expect(await cheapest()).toEqual(await cheapest());
});
