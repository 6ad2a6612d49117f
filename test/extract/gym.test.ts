// Public e-graphs from extraction-gym, judged by their own checker. GYM_DIR names their folder.

import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { describe, expect, test } from 'vitest';
import { extract } from '../../src/extract/index.js';
import { graphOf, type Node } from './graphs.js';

interface Serialized {
  nodes: Record<string, { eclass: string; children?: string[]; cost?: number }>;
  root_eclasses: string[];
}

interface Reference {
  bestDagCost: number;
  lowerBound: number;
  provenOptimal: boolean;
  solverSeconds: number;
}

const folder = process.env.GYM_DIR ?? '';
const read = <T>(name: string) => JSON.parse(readFileSync(join(folder, name), 'utf8')) as T;

function convert({ nodes, root_eclasses }: Serialized) {
  const classIds = [...new Set(Object.values(nodes).map(({ eclass }) => eclass))];
  const numbers = new Map(classIds.map((id, number) => [id, number]));
  const members = classIds.map((): string[] => []);
  for (const [id, { eclass }] of Object.entries(nodes)) members[numbers.get(eclass)!].push(id);
  const toNode = (id: string): Node => [
    nodes[id].cost ?? 1,
    ...(nodes[id].children ?? []).map((child) => numbers.get(nodes[child].eclass)!),
  ];
  const roots = root_eclasses.map((id) => numbers.get(id)!);
  const graph = graphOf(
    members.map((ids) => ids.map(toNode)),
    roots,
  );
  return { graph, classIds, nodeIds: members.flat() };
}

describe.skipIf(folder === '')('extraction-gym (needs GYM_DIR)', () => {
  const references = folder === '' ? {} : read<Record<string, Reference>>('expected.json');

  test('has references', () => expect(Object.keys(references)).not.toHaveLength(0));

  test.each(Object.entries(references))('%s', async (name, reference) => {
    const { dagCost } = (await import(pathToFileURL(join(folder, 'check.mjs')).href)) as {
      dagCost: (egraph: Serialized, choices: Map<string, string>) => number;
    };
    const serialized = read<Serialized>(name);
    const { graph, classIds, nodeIds } = convert(serialized);
    const easy = reference.provenOptimal && reference.solverSeconds < 0.4;
    let previous = Infinity;
    for (const extractor of ['tree', 'greedy', 'ilp'] as const) {
      const result = await extract(graph, { extractor, timeLimit: easy ? 120 : 0.3 });
      const choices = new Map(classIds.map((id, number) => [id, nodeIds[result.choices[number]]]));
      expect(dagCost(serialized, choices)).toBeCloseTo(result.cost, 6);
      expect(result.cost).toBeLessThanOrEqual(previous);
      expect(result.cost).toBeGreaterThanOrEqual(reference.lowerBound - 1e-6);
      expect(result.lowerBound).toBeLessThanOrEqual(reference.bestDagCost + 1e-6);
      if (extractor === 'ilp' && easy) expect(result.optimal).toBe(true);
      previous = result.cost;
    }
  });
});
