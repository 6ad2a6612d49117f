// The rules of the task domain: tile the operations, split the blocks, fuse the tasks. Each range
// multiplies the tilings, so a rule offers only what the prices leave a chance, and says so.
import { usesEvents } from '../../../emit/tasks/inspect.js';
import { type Match, rewrite, type Rule, term, type Term } from '../../../src/index.js';
import { choicesAfter, type Fusion } from './components.js';
import type { Choices, Space } from './space.js';

interface Bindings {
  readonly grain: Choices;
  readonly phase: number;
}

/** A tiling that costs this many times the best so far is not refined, split coarsely or fused. */
const REACH = 1.15;
/** So many tilings are refined further, of those that lie equally far down the ladders. */
const BEAM = 3;
/** So many steps down may bring no gain. */
const PATIENCE = 3;
/** A gain, an idle time or an overhead below this share of the price is not worth more candidates. */
const NOTABLE = 0.02;
const BUSY = ['work', 'overhead', 'movement'] as const;
const SPANS = [4, 16, 64, 256];
const PASSES = [1, 2, 4, 8, 16, 64, 256, 1024];
/** The fusions that each match offers. */
const FUSIONS = 2;

function cheapest<Item>(
  items: readonly Item[],
  count: number,
  price: (it: Item) => number,
): Item[] {
  const priced = items.map((item) => ({ item, price: price(item) }));
  return priced
    .sort((a, b) => a.price - b.price)
    .slice(0, count)
    .map(({ item }) => item);
}

export function rulesFor(space: Space): Rule<Choices>[] {
  const { program, phases, ladders, pins, machine } = space;
  const workers = machine.cores * machine.processes;
  const priceOf = (tiles: readonly number[]): number =>
    space.total(space.apart({ ...space.start, tiles }));
  const rungsOf = (tiles: readonly number[]): number[] =>
    tiles.map((tile, range) => ladders[range].indexOf(tile));
  const depthOf = (tiles: readonly number[]): number => rungsOf(tiles).reduce((a, b) => a + b, 0);

  /** The tilings that have been offered, by their depth. */
  const offered = new Map<number, Map<string, readonly number[]>>();
  let best = priceOf(space.start.tiles);
  let lastGain = { price: best, depth: 0 };
  const isInReach = (tiles: readonly number[]): boolean => priceOf(tiles) <= REACH * best;

  /** What a tiling would cost if no worker were ever idle, which finer tiles may bring about. */
  const busyTime = (tiles: readonly number[]): number =>
    BUSY.reduce((sum, part) => sum + space.total(space.apart({ ...space.start, tiles }), part), 0) /
    workers;

  function finerTilings({ grain: { tiles } }: Bindings, match: Match<Choices>): number[][] {
    const depth = depthOf(tiles);
    const rivals = [...(offered.get(depth)?.values() ?? [tiles])];
    const leads = cheapest(rivals, BEAM, priceOf).some((it) => it.join() === tiles.join());
    const finer = rungsOf(tiles).flatMap((rung, range) => {
      const next = ladders[range][rung + 1];
      return next ? [tiles.map((tile, n) => (n === range ? next : tile))] : [];
    });
    const isGaining = isInReach(tiles) && depth - lastGain.depth < PATIENCE;
    if (!leads || !(isGaining || busyTime(tiles) < (1 - NOTABLE) * best)) {
      if (finer.length > 0) match.dropped('tilings finer than those that gained little');
      return [];
    }
    const level = offered.get(depth + 1) ?? new Map<string, readonly number[]>();
    for (const it of finer) level.set(it.join(), it);
    offered.set(depth + 1, level);
    best = Math.min(best, ...finer.map(priceOf));
    if (best < (1 - NOTABLE) * lastGain.price) lastGain = { price: best, depth: depth + 1 };
    return finer;
  }

  const hasNotableOverhead = (grain: Choices, phase?: number): boolean => {
    const apart = space.apart(grain);
    const overhead =
      phase === undefined ? space.total(apart, 'overhead') : space.price(phase, apart).overhead;
    return isInReach(grain.tiles) && overhead / workers >= NOTABLE * priceOf(grain.tiles);
  };

  /** A larger block orders more tasks, which could close a cycle through an event. */
  const mayShareBlocks = program.order === 'creation' && !usesEvents(program);

  function spansFor({ grain }: Bindings, match: Match<Choices>): (readonly number[])[] {
    const ones = grain.tiles.map(() => 1);
    const canFuse = program.fusible.some((_, loop) => pins.fusion[loop] !== 0);
    if (!mayShareBlocks || program.arrays.every((_, array) => pins.blocks[array])) return [ones];
    match.dropped('other sizes of blocks');
    if (!canFuse || !hasNotableOverhead(grain)) return [ones];
    const larger = grain.tiles.flatMap((tile, range) =>
      SPANS.filter((span) => span * workers <= space.extents[range] / tile).map((span) =>
        ones.map((one, n) => (n === range ? span : one)),
      ),
    );
    return [ones, ...larger];
  }

  function fusionsFor({ grain, phase }: Bindings, match: Match<Choices>): Fusion[] {
    const { fusible } = phases[phase];
    const { passes: longest } = space.surveyOf(grain.tiles)[phase].sample;
    const fused = [...fusible.keys()].filter((loop) => grain.fusion[loop] > 0);
    // Loops are taken in their order, so that a grain has one term. An outer fusion covers inner ones.
    const open = [...fusible].filter(
      ([loop, around]) =>
        pins.fusion[loop] === undefined &&
        fused.every((it) => (it < loop || pins.fusion[it] !== undefined) && !around.includes(it)),
    );
    if (open.length > 0) match.dropped('all but the most promising fusions');
    if (!hasNotableOverhead(grain, phase)) return [];
    const all = open.flatMap(([loop]) => {
      const most = longest.get(loop) ?? 0;
      const counts = [...PASSES.filter((passes) => passes < most), most];
      return most > 0 ? counts.map((passes) => ({ loop, passes })) : [];
    });
    const price = (fusion: Fusion): number =>
      space.price(phase, choicesAfter(grain, 'fused', fusion)).seconds;
    const { seconds } = space.price(phase, grain);
    return cheapest(all, FUSIONS, price).filter((fusion) => price(fusion) < seconds);
  }

  const isUnsplit = ({ grain }: Bindings): boolean => grain.spans === undefined;

  return [
    // An operation on a range is the same operation on each of its tiles, whatever their size.
    rewrite<Choices, Bindings>(
      'tile-operations',
      '(graph ?grain)',
      (bindings, match) =>
        finerTilings(bindings, match).map((tiles) =>
          term('graph', [term('tiled', [term('arrays')], tiles)]),
        ),
      { when: isUnsplit, produces: ['graph', 'tiled', 'arrays'] },
    ),
    // Tasks that touch different tiles need no order, once those lie in different blocks.
    rewrite<Choices, Bindings>(
      'split-blocks',
      '(graph ?grain)',
      (bindings, match) =>
        spansFor(bindings, match).map((spans) =>
          term('graph', [term('split', [match.classes.grain], spans)]),
        ),
      { when: isUnsplit, produces: ['graph', 'split'] },
    ),
    // All phases see the same blocks, and beyond that each may choose for itself.
    rewrite<Choices, Bindings>(
      'run-in-phases',
      '(graph ?grain)',
      (_, { classes }): Term =>
        term(
          'phases',
          phases.map((__, phase) => term('phase', [classes.grain], phase)),
        ),
      { when: (bindings) => !isUnsplit(bindings), produces: ['phases', 'phase'] },
    ),
    // Tasks that are created in a row can run in that order as one: no other task lies between them.
    rewrite<Choices, Bindings>(
      'fuse-tasks',
      '(phase[?phase] ?grain)',
      (bindings, match) =>
        fusionsFor(bindings, match).map((fusion) =>
          term('phase', [term('fused', [match.classes.grain], { ...fusion })], bindings.phase),
        ),
      { produces: ['phase', 'fused'] },
    ),
    rewrite('launch-tasks', '(phase[?phase] ?grain)', '(launch[?phase] ?grain)'),
  ];
}
