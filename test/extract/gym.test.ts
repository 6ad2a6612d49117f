// Public e-graphs from extraction-gym, judged by their own checker. GYM_DIR names their folder.

import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { describe, expect, test } from 'vitest';
import { extract, nameExtraction, readEGraph } from 'eggwright';

interface Reference {
  treeCost: number;
  bestDagCost: number;
  lowerBound: number;
  provenOptimal: boolean;
  solverSeconds: number;
}

const folder = process.env.GYM_DIR ?? '';
const read = <T>(name: string) => JSON.parse(readFileSync(join(folder, name), 'utf8')) as T;

describe.skipIf(folder === '')('extraction-gym (needs GYM_DIR)', () => {
  const references = folder === '' ? {} : read<Record<string, Reference>>('expected.json');

  test('has references', () => expect(Object.keys(references)).not.toHaveLength(0));

  test.each(Object.entries(references))('%s', async (name, reference) => {
    const { dagCost } = (await import(pathToFileURL(join(folder, 'check.mjs')).href)) as {
      dagCost: (egraph: string, choices: Record<string, string>) => number;
    };
    const text = readFileSync(join(folder, name), 'utf8');
    const graph = readEGraph(text);
    const easy = reference.provenOptimal && reference.solverSeconds < 0.4;
    let previous = Infinity;
    for (const extractor of ['tree', 'greedy', 'local', 'ilp'] as const) {
      const result = await extract(graph, {
        extractor,
        timeLimit: extractor === 'ilp' && easy ? 120 : 0.15,
      });
      const { choices, treeCost } = nameExtraction(graph, result);
      expect(dagCost(text, choices)).toBeCloseTo(result.cost, 6);
      if (extractor === 'tree') expect(treeCost).toBeCloseTo(reference.treeCost, 5);
      // Extractions of equal cost may add it up in different orders.
      expect(result.cost).toBeLessThanOrEqual(previous + 1e-12 * Math.abs(previous));
      expect(result.cost).toBeGreaterThanOrEqual(reference.lowerBound - 1e-6);
      expect(result.lowerBound).toBeLessThanOrEqual(reference.bestDagCost + 1e-6);
      if (extractor === 'ilp' && easy) expect(result.optimal).toBe(true);
      if (extractor !== 'local') previous = result.cost;
    }
  });
});
