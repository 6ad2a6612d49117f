// Every fault of a task graph, in one graph whose input selects the case, so that a target needs one
// compile for all of them.
import { defineTasks, passes, reads, updates, writes } from 'eggwright/tasks';
import type { TaskCase } from './random-cases.js';

export const faulty = defineTasks({
  name: 'faulty',
  ranges: { n: { extent: 8, tile: 2 } },
  arrays: {
    which: { axes: [1], type: 'i32', role: 'input' },
    a: { axes: ['n', 'n'], role: 'output' },
    given: { axes: [2, 2], role: 'input' },
  },
  events: { solved: ['n'] },
  tasks: {
    step: { takes: { k: 'integer' }, run() {} },
    signal: {
      takes: { done: 'event' },
      run({ done }, { satisfy }) {
        satisfy(done);
      },
    },
    put: {
      takes: { to: writes(2), value: 'real' },
      run({ to, value }) {
        to[0][0] = value;
      },
    },
    copy: {
      takes: { from: reads(2), to: updates(2) },
      run({ from, to }) {
        to[1][1] += from[0][0];
      },
    },
    // Its task is no sibling of those of its own creator, so the order of creation leaves it free.
    delegate: {
      takes: { to: passes(2), value: 'real' },
      run({ to, value }, { create }) {
        create.put({ to, value });
      },
    },
    peek: {
      takes: { from: reads(2), k: 'integer', to: writes(2) },
      run({ from, k, to }) {
        to[0][0] = from[0][k];
      },
    },
    factor: {
      takes: { d: updates(2) },
      run({ d }, { blas }) {
        blas.potrf(d);
      },
    },
    complain: {
      takes: { k: 'integer', x: 'real' },
      run({ k, x }, { fail }) {
        fail('step ', k, ' is "off" by ', x);
      },
    },
    multiply: {
      takes: {},
      run(_, { create }) {
        for (let k = 0; k < 64; k++) create.multiply({});
      },
    },
    recur: {
      takes: { k: 'integer' },
      run({ k }, { create }) {
        create.recur({ k: k + 1 });
      },
    },
    produce: {
      takes: { k: 'integer' },
      returns: true,
      run({ k }, { block }) {
        if (k === 1) return block([4]);
        if (k === 2) return block([2, 2], 'f32');
        return k === 0 ? undefined : block([2, 2]);
      },
    },
    // Its task inherits the debt, and with `again` it pays that itself as well.
    bequeath: {
      takes: { done: 'event', again: 'integer' },
      returns: true,
      run({ done, again }, { create, block, satisfy }) {
        if (again) satisfy(done, block([2, 2]));
        return create.produce({ k: 3 * again });
      },
    },
    publish: {
      takes: { done: 'event', late: 'integer' },
      run({ done, late }, { block, satisfy }) {
        const made = block([2, 2]);
        for (let k = 0; k < late; k++) {
          made[0][0] = k;
          if (k === 1) satisfy(done, made);
        }
      },
    },
    forward: { takes: { from: reads(2) }, returns: true, run: ({ from }) => from },
    choose: {
      takes: { which: reads(1, 'i32') },
      run({ which }, { arrays: { a, given }, events: { solved }, create, block, event, satisfy }) {
        const chosen = which[0];
        if (chosen === 0) {
          create.copy({ from: a.tile(0, 0), to: a.tile(1, 1) }, { after: [solved.at(0)] });
          create.put({ to: a.tile(0, 0), value: 5 });
          create.copy({ from: a.tile(0, 0), to: a.tile(1, 1) });
          create.signal({ done: solved.at(0) });
        }
        if (chosen === 1) {
          create.step({ k: 1 }, { after: [solved.at(0)], satisfies: [solved.at(1)] });
          create.step({ k: 2 }, { after: [solved.at(1)], satisfies: [solved.at(0)] });
        }
        if (chosen === 2)
          create.step({ k: 1 }, { after: [solved.at(0)], satisfies: [solved.at(0)] });
        if (chosen === 3) {
          create.step({ k: 0 }, { after: [solved.at(3)] });
          create.put({ to: a.tile(0, 1), value: 1 }, { after: [solved.at(0)] });
          create.put({ to: a.tile(0, 1), value: 2 }, { satisfies: [solved.at(0)] });
        }
        if (chosen === 4) {
          create.step({ k: 1 }, { after: [solved.at(1)] });
          create.step({ k: 2 }, { after: [solved.at(2)], satisfies: [solved.at(1)] });
        }
        if (chosen === 5) {
          const never = event();
          create.step({ k: 3 }, { after: [never] });
        }
        if (chosen === 6) {
          create.step({ k: 1 }, { satisfies: [solved.at(2)] });
          create.step({ k: 2 }, { after: [solved.at(2)], satisfies: [solved.at(2)] });
        }
        if (chosen === 7) {
          const ready = event();
          satisfy(ready);
          create.signal({ done: ready });
        }
        if (chosen === 8) {
          create.put({ to: a.tile(2, 1), value: 1 });
          create.delegate({ to: a.tile(2, 1), value: 2.5 });
        }
        if (chosen === 9) {
          create.copy({ from: a.tile(3, 0), to: a.tile(0, 0) });
          create.delegate({ to: a.tile(3, 0), value: 1 });
        }
        if (chosen === 10) {
          const spare = block([2, 2]);
          create.delegate({ to: spare, value: 1 });
          create.delegate({ to: spare, value: 2 });
        }
        if (chosen === 11) {
          const spare = block([2, 2]);
          create.copy({ from: a, to: spare });
          create.delegate({ to: a.tile(1, 3), value: 1 });
        }
        if (chosen === 12) create.complain({ k: -7, x: 0.25 });
        if (chosen === 13) create.peek({ from: a.tile(0, 0), k: 2, to: a.tile(0, 1) });
        if (chosen === 14) create.put({ to: a.tile(chosen - 5, 0), value: 1 });
        if (chosen === 15) create.step({ k: 0 }, { after: [solved.at(chosen - 6)] });
        if (chosen === 16) {
          create.put({ to: a.tile(1, 1), value: 4 });
          create.factor({ d: a.tile(1, 1) });
          create.copy({ from: a.tile(1, 1), to: a.tile(2, 2) });
        }
        const to = a.tile(0, 0);
        if (chosen >= 17 && chosen <= 19) {
          const result = create.produce({ k: chosen - 17 });
          create.copy({ from: result, to });
        }
        if (chosen === 20) {
          satisfy(solved.at(1));
          create.copy({ from: solved.at(1), to });
        }
        if (chosen === 21) create.copy({ from: solved.at(1), to });
        if (chosen === 22 || chosen === 23) {
          const done = event();
          create.bequeath({ done, again: chosen - 22 }, { satisfies: [done] });
          create.copy({ from: done, to });
        }
        if (chosen === 24 || chosen === 25) {
          const result = create.produce({ k: 3 });
          create.put({ to: result, value: 1 });
          if (chosen === 24) create.put({ to: result, value: 2 });
          else create.copy({ from: result, to });
        }
        if (chosen === 26) create.publish({ done: solved.at(0), late: 3 });
        if (chosen === 27) {
          const spare = block([2, 2]);
          satisfy(solved.at(0), spare);
          create.put({ to: spare, value: 1 });
          create.copy({ from: solved.at(0), to });
        }
        if (chosen === 28 || chosen === 29) {
          const input = create.forward({ from: given });
          if (chosen === 28) create.put({ to: input, value: 1 });
          else create.delegate({ to: input, value: 1 });
        }
        if (chosen === 30) create.forward({ from: a });
        if (chosen === 31) {
          const none = create.forward({ from: block([chosen - 31, 2]) });
          create.copy({ from: none, to });
        }
        if (chosen === -1) create.multiply({});
        if (chosen === -2) create.recur({ k: 0 });
        if (chosen === -3) {
          const spare = block([1]);
          while (spare[0] >= 0) spare[0] += 1;
        }
      },
    },
  },
  main({ arrays: { which }, create }) {
    create.choose({ which: which.tile() });
  },
});

const selecting = (chosen: number): TaskCase => ({
  ranges: { n: 8 },
  grain: { tiles: { n: 2 }, blocks: {}, fusion: {} },
  inputs: {
    which: { shape: [1], data: Int32Array.of(chosen) },
    given: { shape: [2, 2], data: new Float64Array(4) },
  },
});

const escaped = (text: string): string => text.replace(/[.*+?^${}()|[\]\\]/g, '\\$&');

const oneOf = (...messages: string[]): RegExp =>
  new RegExp(`^(${messages.map(escaped).join('|')})$`);

const cycle = (...names: string[]): RegExp =>
  oneOf(
    ...names.map((first, n) => {
      const turned = [...names.slice(n), ...names.slice(0, n), first];
      return `tasks wait for each other in a cycle: ${turned.join(', ')}`;
    }),
  );

const writers = (one: string, other: string, tile: string): RegExp =>
  oneOf(
    `tasks ${one} and ${other} both write ${tile}, and nothing orders them`,
    `tasks ${other} and ${one} both write ${tile}, and nothing orders them`,
  );

const misfit = (event: string, giver: string, given: string): RegExp =>
  oneOf(
    `task copy(${event}, a[0,0]) failed: the event ${event} must carry f64 of rank 2, but ${giver} satisfied it with ${given}`,
  );

/** The graph runs, and its first `copy` reads `a[0,0]` before `put` writes it. */
export const SOUND = {
  ...selecting(0),
  tasks: 6,
  expected: { a: new Float64Array(64).fill(5, 0, 1).fill(5, 27, 28) },
};

const MESSAGES: Readonly<Record<string, RegExp>> = {
  'a cycle of events': cycle('step(1)', 'step(2)'),
  'a task that waits for itself': cycle('step(1)'),
  'a cycle of an event and the order of creation': cycle('put(a[0,1], 1)', 'put(a[0,1], 2)'),
  'an event of a family that nothing satisfies': oneOf(
    'task step(2) waits for the event solved[2], which nothing satisfies',
  ),
  'a made event that nothing satisfies': oneOf(
    'task step(3) waits for the event never, which nothing satisfies',
  ),
  'an event that two tasks satisfy': oneOf(
    'task step(2) satisfies the event solved[2] a second time',
  ),
  'an event that two bodies satisfy': oneOf(
    'task signal(ready) satisfies the event ready a second time',
  ),
  'unordered writers of a tile': writers('put(a[2,1], 1)', 'put(a[2,1], 2.5)', 'a[2,1]'),
  'an unordered writer and reader': oneOf(
    'task put(a[3,0], 1) writes a[3,0] and task copy(a[3,0], a[0,0]) reads it, and nothing orders them',
  ),
  'unordered writers of a made block': writers('put(spare, 1)', 'put(spare, 2)', 'spare'),
  'a writer and a reader of the whole array': oneOf(
    'task put(a[1,3], 1) writes a[1,3] and task copy(a, spare) reads it, and nothing orders them',
  ),
  'a call of fail': oneOf('task complain(-7, 0.25) failed: step -7 is "off" by 0.25'),
  'a subscript outside a tile': /^task peek\(a\[0,0\], 2, a\[0,1\]\) failed: ./,
  'a tile outside its array': oneOf('task choose(which) failed: there is no tile a[9,0]'),
  'an event outside its family': oneOf('task choose(which) failed: there is no event solved[9]'),
  'a matrix that is not positive definite':
    /^task factor\(a\[1,1\]\) failed: .*not positive definite/,
  'a task that returns no block to a slot': misfit('result', 'produce', 'no block'),
  'a block of the wrong rank in a slot': misfit('result', 'produce', 'f64 of rank 1'),
  'a block of the wrong type in a slot': misfit('result', 'produce', 'f32 of rank 2'),
  'a slot whose event was satisfied before, with no block': misfit(
    'solved[1]',
    'choose',
    'no block',
  ),
  'a slot that nothing fills': oneOf(
    'task copy(solved[1], a[0,0]) waits for the event solved[1], which nothing satisfies',
  ),
  'an heir that returns no block': misfit('done', 'produce', 'no block'),
  'a debt that is handed on and also paid': oneOf(
    'task produce(3) satisfies the event done a second time',
  ),
  'two slots that write one block': writers('put(block, 1)', 'put(block, 2)', 'block'),
  'a slot that writes and one that reads': oneOf(
    'task put(block, 1) writes block and task copy(block, a[0,0]) reads it, and nothing orders them',
  ),
  'a store to a block that is handed on': oneOf(
    'task publish(solved[0], 3) failed: it stores to made, which it has handed on to an event',
  ),
  'a writer of a block that is handed on': oneOf(
    'task put(spare, 1) writes spare and task copy(spare, a[0,0]) reads it, and nothing orders them',
  ),
  'an input in a slot that writes': oneOf('task put(input, 1) failed: given may only be read'),
  'an input that a slot passes to a writer': oneOf(
    'task delegate(given, 1) failed: given may only be read',
  ),
  'a whole array in an event': oneOf(
    'task forward(a) failed: an event cannot carry all of the array a',
  ),
  'a subscript of an empty block': oneOf(
    'task copy(none, a[0,0]) failed: the subscript 0 is outside axis 0 of from, whose extent is 0',
  ),
};

/** Each must end in a `TaskError` with that message. */
export const FAULTS = Object.entries(MESSAGES).map(([name, message], n) => ({
  name,
  message,
  ...selecting(n + 1),
}));

/** It takes seconds, and a gigabyte, to reach the limit. */
export const RUNAWAY = {
  ...selecting(-1),
  message: /^task multiply\(\) failed: too many tasks are waiting/,
};

/** These go on until a signal stops them. */
export const ENDLESS = [
  { name: 'an endless chain of tasks', ...selecting(-2) },
  { name: 'an endless loop in a task', ...selecting(-3) },
];
