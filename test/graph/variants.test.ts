// The extractor's choices, and that every variant of a step computes the same.
import { describe, expect, it } from 'vitest';
import { type Steps, stepsOf } from '../../domains/graph/compile.js';
import { execute } from '../../domains/graph/execute.js';
import {
  breadthFirstSearch,
  clusteringCoefficients,
  Graph,
  type GraphRun,
  kroneckerEdges,
  multiply,
  shortestPaths,
  type VertexProgram,
} from '../../domains/graph/index.js';
import { sidesOf } from '../../domains/graph/graph.js';
import { Plan, type Variant } from '../../domains/graph/plan.js';
import { jobOf } from '../../domains/graph/vertex-program.js';
import { defaultProfile } from '../../driver/emit.js';
import { requestFor } from '../forms.js';
import {
  FOR_STEPS,
  levelsFrom,
  pathEdges,
  randomEdges,
  randomFrom,
  rowsOf,
  TARGETS,
  THREADS,
} from './graphs.js';

const edges = kroneckerEdges(13);
const [kronecker, root] = [Graph.fromEdges(edges), edges.sources[0]];
const on = (cores: number) => ({ target: THREADS, profile: { ...defaultProfile, cores } }) as const;
const names = ({ variants }: GraphRun): string => variants.map(({ variant }) => variant).join(', ');

describe('the extractor', () => {
  it('switches direction on a graph of low diameter, and not on a path', async () => {
    expect(names(await breadthFirstSearch(kronecker, root, on(1)))).toMatch(
      /^push-receive\[serial\], set-bits pull-receive\[serial\].*list-bits push-receive/,
    );
    expect(names(await breadthFirstSearch(Graph.fromEdges(pathEdges(8192)), 0, on(1)))).toBe(
      'push-receive[serial]',
    );
  });

  it('takes threads only on a machine where they pay', async () => {
    expect(names(await breadthFirstSearch(kronecker, root, on(8)))).toMatch('pull-receive[blocks]');
    const slowForks = {
      target: THREADS,
      profile: { ...defaultProfile, cores: 8, fork: 1e-3 },
    } as const;
    expect(names(await breadthFirstSearch(kronecker, root, slowForks))).not.toMatch(
      /blocks|owners|atomic/,
    );
  });

  it('gives the same search when its steps are priced as too long to block', async () => {
    const slow = await breadthFirstSearch(kronecker, root, {
      profile: { ...defaultProfile, jump: 1e-4 },
    });
    expect(slow.levels).toEqual((await breadthFirstSearch(kronecker, root, on(1))).levels);
  });

  it('pushes a sparse vector, and sweeps for a dense one', async () => {
    const [sparse, dense] = [
      { indices: [root], values: [1] },
      new Float64Array(kronecker.vertices),
    ];
    expect(names(await multiply(kronecker, sparse, 'plus-times', on(1)))).toBe(
      'push[serial] receive[serial]',
    );
    expect(names(await multiply(kronecker, dense, 'plus-times', on(1)))).toBe(
      'sweep-receive[serial]',
    );
  });

  it('offers the tuner plans that give the same results', async () => {
    const small = Graph.fromEdges(randomEdges(300, 2000, 1));
    const tuned = { ...on(2), tune: 3 };
    const paths = await shortestPaths(small, 0, { ...tuned, profile: FOR_STEPS });
    expect(names(paths)).toMatch('push');
    expect(paths.distances).toEqual((await shortestPaths(small, 0, on(2))).distances);
    expect((await clusteringCoefficients(small, tuned)).triangles).toEqual(
      (await clusteringCoefficients(small, on(2))).triangles,
    );
  });
});

/** Takes any implementation in the e-graph, and another each time that the kernel asks. */
class Lottery extends Plan {
  private readonly random = randomFrom(1);
  private readonly known = new Map<string, Variant[]>();

  override async fill(band: number): Promise<void> {
    // Which variants there are depends only on the form of the frontier.
    const form = String(band >> 14);
    const all = this.known.get(form) ?? (await this.variants(band, 20));
    this.known.set(form, all);
    this.set(band, all[this.random(all.length)]);
  }
}

const SEARCH: VertexProgram<'value'> = {
  listens: (vertex) => vertex.value < 0,
  send: (source) => source.id,
  combine: (_, any) => any,
  receive: (vertex, _, { step }) => ((vertex.value = step + 1), true),
};

/** Its sends read no field, so its pulls fuse. */
const TALLY: VertexProgram<'value'> = {
  listens: (vertex) => vertex.value < 40,
  send: (source, target, weight) =>
    weight > 1 ? weight + (source.outDegree % 3) - (target.id & 1) : undefined,
  combine: (a, b) => a + b,
  otherwise: 2,
  receive: (vertex, sum) => (vertex.value += sum) > 0 && vertex.id % 5 > 0,
};

function tally(rows: Map<number, number>[], steps: number): number[] {
  const values = rows.map(() => 0);
  for (let step = 0, active = [...rows.keys()]; step < steps; step++) {
    const sums = new Map<number, number>();
    for (const from of active)
      for (const [to, weight] of rows[from])
        if (weight > 1)
          sums.set(to, (sums.get(to) ?? 0) + weight + (rows[from].size % 3) - (to % 2));
    active = [...new Set([...active, ...sums.keys()])].filter(
      (vertex) =>
        values[vertex] < 40 && (values[vertex] += sums.get(vertex) ?? 2) > 0 && vertex % 5 > 0,
    );
  }
  return values;
}

describe.each(TARGETS)('every variant on $target', ({ target, present }) => {
  it.skipIf(!present)('computes the same, in any order', async () => {
    const sample = randomEdges(1111, 4000, 2);
    const [graph, rows] = [Graph.fromEdges(sample, { directed: true }), rowsOf(sample, true)];
    const { machine } = await requestFor(THREADS, on(3));
    const seen = new Set<string>();
    for (const program of [SEARCH, TALLY]) {
      const expected = program === SEARCH ? levelsFrom(rows, [1]) : tally(rows, 6);
      let plan: Plan | undefined;
      for (let round = 0; round < 60; round++) {
        const value =
          program === SEARCH
            ? Int32Array.from(rows, (_, vertex) => (vertex === 1 ? 0 : -1))
            : new Float64Array(rows.length);
        const job = jobOf(graph, program, {
          state: { value },
          ...(program === SEARCH ? { active: [1] } : { stepLimit: 6 }),
        });
        const compiled = stepsOf(job.program, {}) as Steps;
        plan ??= new Lottery({
          machine,
          traits: compiled.reading.traits,
          vertices: 1111,
          edges: 4000,
        });
        plan.table.fill(0);
        for (const word of names(
          await execute(await compiled.compile(target), plan, { ...job, ...sidesOf(graph) }),
        ).split(/,? /))
          seen.add(word);
        expect(value.join()).toBe(expected.join());
      }
    }
    const spread = (name: string, ...ways: string[]) =>
      ['serial', ...ways].map((way) => `${name}[${way}]`);
    expect(seen).toEqual(
      new Set([
        ...[
          'set-bits',
          'list-bits',
          ...spread('push', 'owners', 'atomic'),
          ...spread('push-receive', 'owners'),
        ],
        ...['pull', 'sweep', 'pull-receive', 'sweep-receive'].flatMap((name) =>
          spread(name, 'blocks'),
        ),
        ...spread('receive', 'owners', 'atomic', 'blocks'),
      ]),
    );
  });
});
