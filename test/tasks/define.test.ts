// What `defineTasks` makes of creations and BLAS calls, and what it refuses.
import { describe, expect, it } from 'vitest';
import { defineTasks } from '../../domains/tasks/define.js';
import {
  type Block,
  passes,
  reads,
  type TasksDefinition,
  updates,
  writes,
} from '../../domains/tasks/definition.js';
import type { TaskGraph } from '../../domains/tasks/graph.js';
import { loadJavaScriptTasks } from '../../emit/tasks/js/index.js';
import { InputError } from '../../src/errors.js';
import { evaluated } from './read-oracle.js';

const CONTEXT =
  '{ ranges: { n }, arrays: { a, given, counts }, events: { done }, create, blas, block, event, satisfy, constants }';

function graphOf(main: string, work = '', changes: object = {}): TaskGraph {
  const definition = {
    ranges: { n: 4 },
    arrays: {
      a: { axes: ['n', 'n'], role: 'update' },
      given: { axes: ['n', 'n'], role: 'input' },
      counts: { axes: ['n'], type: 'i32' },
    },
    events: { done: ['n'] },
    constants: { broken: evaluated('(x) => {\n  return x in x;\n}') },
    tasks: {
      mark: {
        takes: { tile: updates(2), by: 'integer' },
        run: evaluated('({ tile, by }) => { tile[0][0] = 10 * tile[0][0] + by; }'),
      },
      work: {
        takes: { from: reads(2), to: updates(2), fresh: writes(2), held: passes(2) },
        run: evaluated(`({ from, to, fresh, held }, ${CONTEXT}) => {\n${work}\n}`),
      },
    },
    main: evaluated(`(${CONTEXT}) => {\n${main}\n}`),
    ...changes,
  };
  return defineTasks(definition as TasksDefinition);
}

const work = (from: string, to: string, held = to): string =>
  `create.work({ from: ${from}, to: ${to}, fresh: a.tile(1, 0), held: ${held} });`;

async function run({ program }: TaskGraph, tile = 2, a = new Float64Array(16)): Promise<number[]> {
  const layout = {
    extents: [4],
    tiles: [tile],
    blocks: [[1, 1], [1, 1], [1]],
    fusion: program.fusible.map(() => 0),
  };
  await loadJavaScriptTasks(program).run({
    layout,
    arrays: [a, new Float64Array(16), new Int32Array(4)],
    workers: 1,
  });
  return [...a];
}

describe('defineTasks', () => {
  it('types the arguments of a task from what it takes, and the constants', () => {
    const { program, ranges, typical } = defineTasks({
      ranges: { n: { leastTile: 8 } },
      arrays: { a: { axes: ['n', { tilesOf: 'n' }], typical: 3 } },
      constants: { scale: 2, twice: (x: number) => 2 * x },
      tasks: {
        fill: {
          takes: { tile: writes(2), by: 'real' },
          run({ tile, by }, { constants }) {
            const typed: Block<2> = tile;
            typed[0][0] = constants.twice(by) * constants.scale;
          },
        },
      },
      main: ({ arrays, create }) => create.fill({ tile: arrays.a.tile(0, 0), by: 1 }),
    });
    expect(program.kinds.map(({ name }) => name)).toEqual(['main', 'fill']);
    expect([ranges, typical]).toEqual([[{ leastTile: 8 }], [3]]);
  });

  it('creates tasks in order, under conditions, on tiles that data chooses', async () => {
    const graph = graphOf(`for (let i = n.tiles; i > 0; i--) {
      const tile = i % 2 ? a.tile(0, 0) : a.tile(1, 1);
      i !== 3 && create.mark({ ...{ tile }, by: i });
    }
    for (const by of [7, 8]) create.mark({ tile: a.tile(0, 0), by });`);
    const a = await run(graph, 1);
    expect([a[0], a[5]]).toEqual([178, 42]);
  });

  it('orders tasks by lists of events that data chooses', async () => {
    const main = `for (let i = 0; i < n.tiles; i++)
      create.mark({ tile: a.tile(0, 0), by: i + 1 }, { after: i + 1 < n.tiles ? [done.at(i + 1)] : [], satisfies: [done.at(i)] });`;
    expect((await run(graphOf(main, '', { order: 'events' }), 1))[0]).toBe(4321);
  });

  it('names the loops whose tasks may be fused, however short they are', () => {
    const mark = 'create.mark({ tile: a.tile(0, 0), by: i }';
    const main = `for (let i = 0; i < 2; i++) for (let j = 1; j >= 0; j--) ${mark});
      for (let i = 0; i < n.tiles; i++) ${mark}, { satisfies: [done.at(i)] });
      for (let i = 0; i < n.tiles; i++) ${work('a.tile(0, 0)', 'a.tile(1, 1)')}
      for (let i = 0; i < n.tiles; i++) ${mark});`;
    const inner = `for (let i = 0; i < 9; i++) to[0][0]++; for (let i = 0; i < 9; i++) ${mark});`;
    expect(graphOf(main, inner).program.fusible).toEqual([
      'main.i',
      'main.j',
      'main.i#2',
      'work.i',
    ]);
    expect(graphOf(main, inner, { order: 'events' }).program.fusible).toEqual([]);
  });

  it('counts the row of a bad pivot in the whole array', async () => {
    const a = new Float64Array(16).map((_, at) => (at === 10 ? 1 : 0));
    await expect(
      run(graphOf(work('a.tile(0, 0)', 'a.tile(1, 1)'), 'blas.potrf(to);'), 2, a),
    ).rejects.toThrow('the matrix is not positive definite: the pivot of row 3 is not positive');
  });

  it.each([
    [
      work('a.tile(0, 0)', 'a.tile(1, 1)'),
      3,
      'the shapes do not fit blas.syrk: from is 3 by 3, to is 1 by 1',
    ],
    [
      work('a.tile(1, 1)', 'a.tile(1, n.tiles - 1)'),
      2,
      'work needs different tiles as from and to',
    ],
    [work('a.tile(0, 0)', 'a.tile(1, n.tiles / 4)'), 2, 'a.tile takes whole numbers, not 0.5'],
    [
      'create.mark({ tile: a.tile(0, 0), by: n.tiles * 2 ** 30 })',
      2,
      'must be a whole number of 32 bits, not 2147483648',
    ],
  ])('guards %s', async (main, tile, message) => {
    await expect(run(graphOf(main, 'blas.syrk(from, to);'), tile)).rejects.toThrow(message);
  });

  it.each([
    ['from[0][0] = 1;', 'task work:2:1: it stores to from, which it takes with reads()'],
    [
      'to[0][0] = fresh[0][0];',
      'task work:2:12: it loads from fresh, which it takes with writes()',
    ],
    ['fresh[0][0] += 1;', 'it loads from fresh'],
    ['to[0][0] = held[0][0];', 'it loads from held, which it takes with passes()'],
    ['to[0] = 1;', 'to has rank 2, so a store needs as many subscripts'],
    ['to[0][0] = from[0][0][0];', 'there are more subscripts than axes'],
    ['to[0][0] = from[0] + 1;', 'cannot compile the operator + on a row of the block from'],
    ['to[0][0] = a[0][0];', 'the array a can only be given to a task'],
    ['to[0][0] = outer;', 'the variable outer from outside the function; give it in `constants`'],
    ['to[0][0] = constants.missing;', 'there is no constant missing, only broken'],
    ['constants.broken(1);', 'constants.broken:2:10: in task work: cannot compile the operator in'],
    ['to[0][0] = Math.random();', 'cannot compile Math.random'],
    ['throw 1;', 'cannot compile a throw statement; call fail()'],
    ['const f = (i) => (i > 0 ? f(i - 1) : 0); f(n.tiles);', 'calls nested over 32 deep'],
    [
      'let x; for (let i = 0; i < n.tiles; i++) x = i; to[0][0] = x;',
      'the variable x, which has no value on some path',
    ],
    [
      'let p = from; for (let i = 0; i < n.tiles; i++) { to[0][0] = p[0][0]; p = to; }',
      'the variable p, which holds the block from on only some',
    ],
    ['const list = [0]; list[0] = 1;', 'cannot compile a change to an array'],
    ['new Float64Array(n.tile);', 'as the length of a local array'],
    ['new Float64Array(1e6);', 'local arrays may have 16384 elements in all'],
    ['blas.gemm(from, to, to);', 'blas.gemm cannot write to, which is also one of its inputs'],
    ['blas.gemm(from, from, fresh);', 'it loads from fresh'],
    ['blas.potrf(from);', 'it stores to from'],
    ["blas.potrf(block([2, 2], 'i32'));", 'blas.potrf takes f64 or f32 blocks of rank 2'],
    [
      'blas.syrk(from, to, { transposeA: true });',
      'blas.syrk has no option transposeA, only alpha, beta',
    ],
    [
      'create.mark({ tile: held, by: 0 });',
      'the argument tile of mark is written, but held may be a tile of the input given',
    ],
  ])('refuses the task %s', (body, message) => {
    const define = (): unknown =>
      graphOf(work('a.tile(0, 0)', 'a.tile(1, 1)', 'given.tile(0, 0)'), body);
    expect(define).toThrow(InputError);
    expect(define).toThrow(message);
  });

  it.each([
    ['create.other();', 'main:2:1: there is no task other, only mark, work'],
    ['create.mark({ tile: a.tile(0, 0) });', 'the task mark needs the argument by'],
    [
      'create.mark({ tile: a.tile(0, 0), by: 1, to: 2 });',
      'the task mark has no argument to, only tile, by',
    ],
    ['create.mark({ tile: a.tile(0), by: 1 });', 'a.tile takes 2 indices, not 1'],
    ['create.mark({ tile: a.tile(0, 0), by: 0.5 });', 'must be a whole number of 32 bits, not 0.5'],
    [
      'create.mark({ tile: counts.tile(0), by: 1 });',
      'must have rank 2, but a tile of the array counts has rank 1',
    ],
    [
      "create.mark({ tile: block([1, 1], 'f32'), by: 1 });",
      'must hold f64, but the block block holds f32',
    ],
    ['create.mark({ tile: given.tile(0, 0), by: 1 });', 'is written, but given is an input'],
    ['create.mark({ tile: a, by: 1 });', 'only reads() takes all of the array a'],
    [
      'create.mark({ tile: a.tile(0, 0), by: 1 }, { after: [1] });',
      'each of after must be an event, not a number',
    ],
    ['satisfy(done);', 'must be an event, not the family of events done'],
    ['satisfy(done.at(0), 1);', 'an event carries a tile or a block, not a number'],
    ['satisfy(done.at(0), a);', 'an event carries a tile or a block, not the array a'],
    [
      'create.mark({ tile: create.mark({ tile: a.tile(0, 0), by: 1 }), by: 2 });',
      'needs the argument tile; create gives an event only with `returns`',
    ],
  ])('refuses the creation %s', (main, message) => {
    expect(() => graphOf(main)).toThrow(message);
  });

  const cyclic: Record<string, unknown> = {};
  cyclic.self = cyclic;
  it.each([
    [{ range: {} }, 'the definition has no field range'],
    [{ order: 'any' }, 'order must be one of creation, events, not "any"'],
    [{ ranges: { n: 0 } }, 'ranges.n must be a whole number from 1 to 2147483647, not 0'],
    [{ ranges: { n: { leastTile: 8, mostTile: 4 } } }, 'ranges.n allows no tile'],
    [
      { arrays: { b: { axes: ['m'] } } },
      'arrays.b.axes[0] must be an extent or a range (n), not "m"',
    ],
    [
      { arrays: { b: { axes: ['n', 'n', 'n', 'n'] } } },
      'arrays.b may have at most 3 axes that are ranges',
    ],
    [{ arrays: { b: { axes: [] } } }, 'arrays.b.axes must be a list of 1 to 4 axes'],
    [{ arrays: {} }, 'there is no array a'],
    [{ tasks: { main: {} } }, 'no task may be called "main"'],
    [
      { tasks: { t: { takes: { x: 'float' } } } },
      "tasks.t.takes.x must be 'integer', 'real', 'event', or a block",
    ],
    [{ tasks: { t: { takes: {} } } }, 'tasks.t.run must be a function, not undefined'],
    [{ main: Math.max }, 'in main: cannot compile a function whose text cannot be read'],
    [
      { constants: { when: new Date(0) } },
      'constants.when must be a number, truth, text, function, list or plain object',
    ],
    [{ constants: cyclic }, 'constants may nest at most 16 deep'],
  ])('refuses the definition %#', (changes, message) => {
    expect(() => graphOf('', '', changes)).toThrow(message);
  });
});
