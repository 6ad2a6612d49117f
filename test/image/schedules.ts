// Seeded random schedules: any legal cut of a pipeline into passes, whether or not a search would choose it.
import type { Node, Pipeline } from '../../domains/image/pipeline.js';
import type { Pass, Round, Schedule } from '../../domains/image/schedule.js';
import { randomNumbers } from './random.js';

/** Inlining multiplies the work, so a node is stored once it would take this many reads. */
const MOST_READS = 150;

/** The graph of several time steps in a row. */
export function joined(pipeline: Pipeline, steps: number): Pick<Round, 'nodes' | 'outputs'> {
  const nodes: Node[] = [];
  let outputs: number[] = [];
  for (let step = 0; step < steps; step++) {
    const ids: number[] = [];
    for (const node of pipeline.nodes) {
      const feed = pipeline.steps?.feeds.find(
        ({ input }) => node.op === 'input' && node.input === input,
      );
      const operands = node.operands.map((operand) => ids[operand]);
      ids.push(feed && step > 0 ? outputs[feed.output] : nodes.push({ ...node, operands }) - 1);
    }
    outputs = pipeline.outputs.map(({ node }) => ids[node]);
  }
  return { nodes, outputs };
}

export function randomSchedule(pipeline: Pipeline, seed: number): Schedule {
  const random = randomNumbers(seed);
  const pick = <T>(choices: readonly T[]): T => choices[Math.floor(random() * choices.length)];
  const { shape } = pipeline;

  function randomRound(steps: number, repeat: number): Round {
    const { nodes, outputs } = joined(pipeline, steps);
    const stored = new Set(outputs);
    const [storedShare, rowsShare] = [pick([0, 0, 0.15]), pick([0, 0.3, 0.6])];
    const reads: number[] = [];
    const readsPrevious: boolean[] = [];
    nodes.forEach((node, id) => {
      const taps = node.op === 'conv' ? node.mask.weights.length : 1;
      const count = (): number =>
        taps * node.operands.reduce((sum, at) => sum + (stored.has(at) ? 1 : reads[at]), 0);
      if (count() > MOST_READS)
        node.operands.filter((at) => reads[at] > 1).forEach((at) => stored.add(at));
      reads.push(Math.max(1, count()));
      readsPrevious.push(node.op === 'previous' || node.operands.some((at) => readsPrevious[at]));
      if (node.operands.length > 0 && !readsPrevious[id] && random() < storedShare) stored.add(id);
    });

    const groups: number[][] = [];
    for (const id of [...stored].sort((a, b) => a - b)) {
      if (groups.length > 0 && reads[id] < MOST_READS / 4 && random() < 0.4)
        groups[groups.length - 1].push(id);
      else groups.push([id]);
    }
    const passes = groups.map((results): Pass => {
      const used = new Set(results);
      const sources: number[] = [];
      for (const id of used) {
        if (nodes[id].op === 'input' || (stored.has(id) && !results.includes(id))) sources.push(id);
        else for (const operand of nodes[id].operands) used.add(operand);
      }
      const inside = [...used].filter((id) => !sources.includes(id)).sort((a, b) => a - b);
      const boundaries = new Set(
        inside.flatMap((id) => ('boundary' in nodes[id] ? nodes[id].boundary : [])),
      );
      const mayKeep = (id: number): boolean =>
        boundaries.size <= 1 && nodes[id].operands.length > 0;
      return {
        results,
        sources,
        rows: inside.filter((id) => mayKeep(id) && random() < rowsShare),
        split: random() < 0.75,
        tile: shape.map((extent) => Math.min(extent, pick([1, 3, 8, 17, 33, extent, extent]))),
        jam: shape.length > 1 ? pick([1, 1, 2, 3]) : 1,
      };
    });
    return { repeat, nodes, outputs, passes };
  }

  const count = pipeline.steps?.count ?? 1;
  const steps = Math.min(count, pick([1, 2, 3]));
  const rounds = [randomRound(steps, Math.floor(count / steps))];
  if (count % steps > 0) rounds.push(randomRound(1, count % steps));
  return { pipeline, rounds };
}
