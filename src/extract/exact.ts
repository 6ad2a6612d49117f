import type { Deadline } from './deadline.js';
import type { Extraction } from './graph.js';
import { Program, solveProgram } from './highs.js';
import type { Network } from './network.js';
import { validate, walk, type Solution } from './validate.js';

export async function extractExactly(
  network: Network,
  start: Solution,
  deadline: Deadline,
): Promise<Extraction> {
  const { classCount, nodeCount, firstNode, firstParent, parents, owners, costs } = network;
  const program = new Program();
  for (const cost of costs) program.addColumn(cost);
  program.integerCount = nodeCount;
  const nodesOf = (current: number): number[] =>
    Array.from(
      { length: firstNode[current + 1] - firstNode[current] },
      (_, k) => firstNode[current] + k,
    );
  for (let current = 0; current < classCount; current++) program.addColumn(0);
  const roots = new Set(network.roots);
  for (let current = 0; current < classCount; current++) {
    const used = nodeCount + current;
    const users = [...new Set(parents.subarray(firstParent[current], firstParent[current + 1]))];
    program.addRow(0, nodesOf(current), [used], 0);
    if (roots.has(current)) program.addRow(1, [used], [], 1);
    else program.addRow(-Infinity, [used], users, 0);
    for (const owner of new Set(users.map((node) => owners[node]))) {
      program.addRow(
        -Infinity,
        users.filter((node) => owners[node] === owner),
        [used],
        0,
      );
    }
  }
  let best = start;
  let lowerBound = costs.reduce((sum, cost) => sum + Math.min(cost, 0), 0);
  while (network.roots.length > 0 && (await deadline.proceed())) {
    const warm = new Float64Array(nodeCount + classCount);
    best.choices.forEach((node, current) => {
      if (node >= 0) warm[node] = warm[nodeCount + current] = 1;
    });
    const outcome = await solveProgram(program, warm, deadline);
    if (outcome.lowerBound > lowerBound) lowerBound = outcome.lowerBound;
    if (!outcome.point) break;
    const choices = new Int32Array(classCount).fill(-1);
    for (let node = 0; node < nodeCount; node++) {
      if (outcome.point[node] > 0.5) choices[owners[node]] = node;
    }
    const { cycles } = walk(network, choices);
    for (const cycle of cycles) {
      program.addRow(
        -Infinity,
        cycle.map((member) => choices[member]),
        [],
        cycle.length - 1,
      );
    }
    if (cycles.length > 0) continue;
    const found = validate(network, choices);
    if (found.cost < best.cost) best = found;
    if (outcome.finished && found.cost <= lowerBound + 1e-9 * Math.abs(found.cost))
      lowerBound = best.cost;
    break;
  }
  return { ...best, lowerBound: Math.min(lowerBound, best.cost), optimal: lowerBound >= best.cost };
}
