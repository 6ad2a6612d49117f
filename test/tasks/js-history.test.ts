// The search for races, against the full transitive closure, and what it keeps of the past.
import { expect, test } from 'vitest';
import { History } from '../../emit/tasks/js/history.js';
import { Ledger } from '../../emit/tasks/js/ledger.js';
import type { Outline } from '../../emit/tasks/js/outline.js';
import type { Event, Region, Task } from '../../emit/tasks/js/records.js';
import { Random } from '../random.js';

function open(
  order: Outline['order'],
  kinds: readonly Outline['kinds'][number]['takes'][],
  history: History,
  seed?: number,
): Ledger {
  const axes = [{ extent: 1000, tile: 1, tiles: 1000, block: 1, isCut: true }];
  const outline: Outline = {
    order,
    ranges: [],
    arrays: [{ name: 'a', type: 'f64', role: 'workspace', axes }],
    events: [{ name: 'done', counts: [1000] }],
    kinds: [[], ...kinds].map((takes, n) => ({
      name: `kind${n}`,
      priority: 0,
      takes,
      forms: takes.map((it) =>
        it === 'number' || it === 'event' ? null : { rank: 1, type: 'f64' },
      ),
    })),
    fusion: [],
    mayRace: true,
  };
  return new Ledger(outline, undefined, seed, history);
}

test('a race is found exactly where no path joins two tasks, however often it contracts', () => {
  const found = { ordered: 0, races: 0 };
  for (let seed = 0; seed < 24; seed++) {
    const random = new Random(seed);
    const history = new History(false);
    history.isDue = () => random.chance([0, 0.02, 0.5][seed % 3]);
    const ledger = open('events', [['number', 'event']], history, seed);
    const reach = random.pick([3, 10, 60]);
    const uses = Array.from({ length: 12 }, () => [] as { id: number; writes: boolean }[]);
    // By the number that each task is given: those that it was told to follow, and all that it does.
    const waitsFor: number[][] = [[]];
    const follows: bigint[] = [];
    const made: Event[] = [];

    for (let task = ledger.begin(); task; task = ledger.begin()) {
      const id = (task.parts[0].arguments[0] as number | undefined) ?? 0;
      follows[id] = waitsFor[id].reduce((all, other) => all | follows[other], 1n << BigInt(id));
      for (let tries = 0; tries < 4; tries++) {
        const [place, writes] = [random.below(uses.length), random.chance(0.3)];
        const races = uses[place].some(
          (it) => (writes || it.writes) && ((follows[id] >> BigInt(it.id)) & 1n) === 0n,
        );
        const rival = history.access(task, ledger.tile(0, [place]), writes);
        if (races !== (rival !== undefined)) expect.fail(`seed ${seed}, task ${id}`);
        if (!races) uses[place].push({ id, writes });
        found[races ? 'races' : 'ordered']++;
      }
      // It may name the events of the family, and the made one that it holds.
      const held = task.parts[0].arguments[1] as Event | undefined;
      for (let count = 1 + random.below(2); count > 0 && waitsFor.length < 400; count--) {
        const next = waitsFor.length;
        const earlier = Array.from(
          { length: random.chance(0.05) ? 40 : random.below(4) },
          () => next - 1 - random.below(reach),
        ).filter((other) => other > 0 && other % 4 > 0);
        const after = earlier.map((other) => ledger.event(0, [other]));
        if (held && made.includes(held)) {
          earlier.push(made.indexOf(held));
          after.push(held);
        }
        waitsFor.push([id, ...earlier]);
        const own = next % 4 > 0 ? ledger.event(0, [next]) : (made[next] = ledger.makeEvent('own'));
        ledger.create(1, [next, random.chance(0.5) ? own : (held ?? own)], after, [own]);
      }
      ledger.end();
    }
  }
  expect(Math.min(found.ordered, found.races)).toBeGreaterThan(3000);
});

/** The most tasks that were in the history at once. */
function longestHistory(ledger: Ledger, history: History, run: (task: Task) => void): number {
  let longest = 0;
  for (let task = ledger.begin(); task; task = ledger.begin()) {
    run(task);
    ledger.end();
    longest = Math.max(longest, history.length);
  }
  expect(ledger.begun).toBeGreaterThan(50_000);
  return longest;
}

test('generations that read tiles which were written once are forgotten', () => {
  const history = new History(true);
  const [write, work, step] = [1, 2, 3];
  const kinds = [['write'], ['update', 'read', 'read'], ['number', 'read']] as const;
  const ledger = open('creation', kinds, history);
  const tile = (n: number): Region => ledger.tile(0, [n]);
  const longest = longestHistory(ledger, history, ({ parts: [{ kind, arguments: given }] }) => {
    if (kind === 0) for (let n = 0; n <= 200; n++) ledger.create(write, [tile(n)]);
    if (kind === step)
      for (let n = 0; n < 100; n++) ledger.create(work, [tile(n), tile(100 + n), tile(200)]);
    const taken = kind === step ? (given[0] as number) : 0;
    if ((kind === 0 || kind === step) && taken < 500)
      ledger.create(step, [taken + 1, ledger.all(0)]);
  });
  expect(longest).toBeLessThan(15_000);
});

test('chains that never meet are forgotten', () => {
  const history = new History(true);
  const [write, link] = [1, 2];
  const ledger = open('creation', [['write'], ['number', 'update', 'read']], history, 1);
  const shared = ledger.tile(0, [999]);
  const longest = longestHistory(ledger, history, ({ parts: [{ kind, arguments: given }] }) => {
    if (kind === 0) {
      ledger.create(write, [shared]);
      for (let n = 0; n < 200; n++) ledger.create(link, [250, ledger.tile(0, [n]), shared]);
    }
    const left = given[0] as number;
    if (kind === link && left > 0) ledger.create(link, [left - 1, given[1], shared]);
  });
  expect(longest).toBeLessThan(15_000);
});
