// Two graphs, one for each order, whose tasks come from a script in their input. So one compile runs
// any number of the random graphs of `random-cases.ts`. All values are whole, and so exact.
import { defineTasks, passes, reads, updates, writes } from 'eggwright/tasks';

export const SCRIPT_SHAPE = [256, 8] as const;
export const MODULUS = 10007;

/** The first column of a row. The next four are two tiles, to read and to write. */
export const OPERATIONS = {
  mix: 0,
  fill: 1,
  total: 2,
  save: 3,
  restore: 4,
  inherit: 5,
  join: 6,
  fibonacci: 7,
  /** The event of its row carries a new block, or the tile to read itself. */
  extract: 8,
  lend: 9,
  /** A `mix` of two slots, or of one and a tile. The event of a slot stands in place of a tile's row. */
  fromSlot: 10,
  toSlot: 11,
  slots: 12,
};

interface Tile {
  readonly [row: number]: { [column: number]: number };
  readonly shape: readonly number[];
  readonly start: readonly number[];
}

/** Tells every element, and its place in the array, from every other. */
function digest(from: Tile): number {
  let sum = 0;
  for (let i = 0; i < from.shape[0]; i++)
    for (let j = 0; j < from.shape[1]; j++)
      sum += from[i][j] * (1 + 3 * (from.start[0] + i) + from.start[1] + j);
  return sum;
}

function stir(to: Tile, value: number, modulus: number): void {
  for (let i = 0; i < to.shape[0]; i++)
    for (let j = 0; j < to.shape[1]; j++) to[i][j] = (3 * to[i][j] + value + i + 2 * j) % modulus;
}

const constants = { ...OPERATIONS, modulus: MODULUS, digest, stir };

/**
 * A tree of phases, each of which owns some tiles. A phase is a row `[operations, next, other, gate
 * of other]`, and then its operations. They all read its gate, so the next phase follows them all. It
 * uses no event, so any blocks and any fusion may be chosen.
 */
export const byCreation = defineTasks({
  name: 'byCreation',
  constants,
  ranges: { m: {}, n: {}, phases: { extent: 16, tile: 1 } },
  arrays: {
    script: { axes: SCRIPT_SHAPE, type: 'i32', role: 'input' },
    a: { axes: ['m', 'n'], role: 'update' },
    gates: { axes: ['phases'] },
  },
  tasks: {
    mix: {
      takes: { from: reads(2), to: updates(2), gate: reads(1) },
      run({ from, to, gate }, { constants: { digest, stir, modulus } }) {
        stir(to, digest(from) + gate[0], modulus);
      },
    },
    fill: {
      takes: { to: writes(2), value: 'integer', gate: reads(1) },
      priority: 1,
      run({ to, value, gate }) {
        for (let i = 0; i < to.shape[0]; i++)
          for (let j = 0; j < to.shape[1]; j++) to[i][j] = value + gate[0] + i * j;
      },
    },
    phase: {
      takes: {
        script: reads(2, 'i32'),
        at: 'integer',
        own: 'integer',
        gate: updates(1),
        inherited: passes(2),
      },
      priority: -1,
      run({ script, at, own, gate, inherited }, { constants: is, arrays, create, block }) {
        const { a, gates } = arrays;
        gate[0] += 1;
        const count = script[at][0];
        const memo = block([2, 1 + (at % 3)]);
        memo[1][0] = at;
        for (let first = 0; first < count; first += 3)
          for (let k = first; k < Math.min(first + 3, count); k++) {
            const row = at + 1 + k;
            const operation = script[row][0];
            const i = script[row][1];
            const j = script[row][2];
            const p = script[row][3];
            const q = script[row][4];
            if (operation === is.mix) create.mix({ from: a.tile(i, j), to: a.tile(p, q), gate });
            if (operation === is.fill) create.fill({ to: a.tile(p, q), value: row, gate });
            if (operation === is.total) create.mix({ from: a, to: memo, gate });
            if (operation === is.save) create.mix({ from: a.tile(i, j), to: memo, gate });
            if (operation === is.restore) create.mix({ from: memo, to: a.tile(p, q), gate });
            if (operation === is.inherit) create.mix({ from: inherited, to: a.tile(p, q), gate });
          }
        const next = script[at][1];
        const other = script[at][2];
        const second = script[at][3];
        if (next > 0)
          create.phase({ script, at: next, own, gate: gates.tile(own), inherited: memo });
        // Only a phase with no operations forks, and it hands on what it has inherited.
        if (other > 0)
          create.phase({ script, at: other, own: second, gate: gates.tile(second), inherited });
      },
    },
  },
  main({ arrays: { script, gates }, create, block }) {
    const inherited = block([1, 1]);
    create.phase({ script: script.tile(), at: 0, own: 0, gate: gates.tile(0), inherited });
  },
});

/**
 * Row 0 holds the number of rows. Each other is a task that waits for the events in its columns 5
 * and 6, and satisfies that of its own row. A tree of creators shares out the rows.
 */
export const byEvents = defineTasks({
  name: 'byEvents',
  order: 'events',
  constants,
  ranges: { m: {}, n: {} },
  arrays: {
    script: { axes: SCRIPT_SHAPE, type: 'i32', role: 'input' },
    a: { axes: ['m', 'n'], role: 'update' },
  },
  events: { done: [SCRIPT_SHAPE[0]] },
  tasks: {
    mix: {
      takes: { from: reads(2), to: updates(2) },
      run({ from, to }, { constants: { digest, stir, modulus } }) {
        stir(to, digest(from), modulus);
      },
    },
    fill: {
      takes: { to: writes(2), value: 'integer' },
      priority: 1,
      run({ to, value }) {
        for (let i = 0; i < to.shape[0]; i++)
          for (let j = 0; j < to.shape[1]; j++) to[i][j] = value + i * j;
      },
    },
    join: {
      takes: { joined: 'event' },
      run({ joined }, { satisfy }) {
        satisfy(joined);
      },
    },
    add: {
      takes: { x: reads(2), y: reads(2), sum: writes(2) },
      run({ x, y, sum }) {
        sum[0][0] = x[0][0] + y[0][0];
      },
    },
    fibonacci: {
      takes: { k: 'integer', sum: writes(2), known: 'event' },
      run({ k, sum, known }, { create, block, event, satisfy }) {
        if (k < 2) {
          sum[0][0] = k;
          satisfy(known);
          return;
        }
        const x = block([1, 1]);
        const y = block([1, 1]);
        const first = event();
        const second = event();
        create.add({ x, y, sum }, { after: [first, second], satisfies: [known] });
        create.fibonacci({ k: k - 1, sum: x, known: first });
        create.fibonacci({ k: k - 2, sum: y, known: second });
      },
    },
    // It hands its debt on so many times. Data decides the size of the block, which may be empty.
    extract: {
      takes: { from: reads(2), hops: 'integer' },
      returns: true,
      run({ from, hops }, { constants: { digest, stir, modulus }, create, block, event }) {
        if (hops > 0) {
          const heir = create.extract({ from, hops: hops - 1 });
          // An output event may have waiters of its own besides.
          if (hops === 2) create.join({ joined: event() }, { after: [heir] });
          return heir;
        }
        const sum = digest(from);
        const made = block([sum % 4, 1 + (sum % 3)]);
        stir(made, sum, modulus);
        return made;
      },
    },
    lend: {
      takes: { tile: passes(2), lent: 'event' },
      run: ({ tile, lent }, { satisfy }) => satisfy(lent, tile),
    },
    share: {
      takes: { script: reads(2, 'i32'), start: 'integer', end: 'integer' },
      run({ script, start, end }, { constants: is, arrays: { a }, events: { done }, create }) {
        const last = Math.min(end, script[0][0]);
        if (last - start > 6) {
          const middle = (start + last) >> 1;
          create.share({ script, start: middle, end: last });
          create.share({ script, start, end: middle });
          return;
        }
        for (let row = start; row < last; row++) {
          const operation = script[row][0];
          const i = script[row][1];
          const j = script[row][2];
          const p = script[row][3];
          const q = script[row][4];
          const x = script[row][5];
          const y = script[row][6];
          if (operation === is.mix)
            create.mix(
              { from: a.tile(i, j), to: a.tile(p, q) },
              { after: [done.at(x), done.at(y)], satisfies: [done.at(row)] },
            );
          if (operation === is.total)
            create.mix(
              { from: a, to: a.tile(p, q) },
              { after: [done.at(x), done.at(y)], satisfies: [done.at(row)] },
            );
          if (operation === is.fill)
            create.fill(
              { to: a.tile(p, q), value: script[row][7] },
              { after: [done.at(x), done.at(y)], satisfies: [done.at(row)] },
            );
          if (operation === is.join)
            create.join({ joined: done.at(row) }, { after: [done.at(x), done.at(y)] });
          if (operation === is.fibonacci)
            create.fibonacci(
              { k: script[row][7], sum: a.tile(p, q), known: done.at(row) },
              { after: [done.at(x), done.at(y)] },
            );
          const ordering = { after: [done.at(x), done.at(y)], satisfies: [done.at(row)] };
          if (operation === is.extract)
            create.extract({ from: a.tile(i, j), hops: script[row][7] % 3 }, ordering);
          if (operation === is.lend)
            create.lend({ tile: a.tile(i, j), lent: done.at(row) }, { after: ordering.after });
          if (operation === is.fromSlot)
            create.mix({ from: done.at(i), to: a.tile(p, q) }, ordering);
          if (operation === is.toSlot) create.mix({ from: a.tile(i, j), to: done.at(p) }, ordering);
          if (operation === is.slots) create.mix({ from: done.at(i), to: done.at(p) }, ordering);
        }
      },
    },
  },
  main({ arrays: { script }, events: { done }, create, satisfy }) {
    satisfy(done.at(0));
    create.share({ script: script.tile(), start: 1, end: 256 });
  },
});
