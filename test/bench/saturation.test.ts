import { EGraph } from 'eggwright';
import { expect, onTestFinished, test } from 'vitest';
import { censusOf } from '../../bench/saturation/census.js';
import { domainOf } from '../../bench/saturation/domain.js';
import { checkSameGraph } from '../../bench/saturation/measurement.js';
import { type Workload, workloads } from '../../bench/saturation/workloads.js';

const census = (nodes: string) => censusOf(nodes.replaceAll(' ', '\t').split(','));

test('e-graphs are the same under other ids, but not with other operands', () => {
  const own = census('0 x,1 0,2 - 0 1,2 f 2');
  checkSameGraph('renumbered', own, census('4 f 4,9 -0,4 - 7 9,7 x'));
  expect(() => checkSameGraph('swapped', own, census('0 x,1 0,2 - 1 0,2 f 2'))).toThrow('swapped');
  expect(() => checkSameGraph('moved', own, census('0 x,1 0,2 - 0 1,1 f 2'))).toThrow('moved');
});

async function run(name: string): Promise<Workload & { egraph: EGraph }> {
  const [workload] = workloads.filter((it) => it.name === name);
  const egraph = await EGraph.create(domainOf(workload.theories[0]));
  onTestFinished(() => egraph.dispose());
  for (const term of workload.terms) egraph.add(term);
  await egraph.saturate({ iterationLimit: workload.iterations, timeLimit: Infinity });
  return { ...workload, egraph };
}

test.each([
  ['micro-small', 1576],
  ['math-small', 1016],
  ['lambda-small', 1550],
])('%s ends with the %i nodes that egg and egglog end with', async (name, nodes) => {
  expect((await run(name)).egraph.size.nodes).toBe(nodes);
});

test('the laws of lambda rename a binder that would capture', async () => {
  const { egraph } = await run('lambda-small');
  const twice = (name: string): string =>
    `(lambda ${name} (+ (+ (var ${name}) (+ (var x) 1)) (+ (var x) 1)))`;
  const source =
    '(apply (lambda f (lambda x (apply (var f) (apply (var f) (var x))))) (lambda y (+ (var y) (+ (var x) 1))))';
  expect(egraph.areEqual(source, twice('(prime x)'))).toBe(true);
  expect(egraph.areEqual(source, twice('x'))).toBe(false);
});
