// The rules of the task domain: tile the operations, split the blocks, fuse the tasks. Each range
// multiplies the tilings, so a rule offers only what the prices leave a chance, and says so.
import { usesEvents } from '../../../emit/tasks/inspect.js';
import type { Match, Rule } from '../../../src/index.js';
import { type Fusion, grains, withFusion } from './components.js';
import type { Choices, Space } from './space.js';
import { NOTABLE, Tilings } from './tilings.js';

const { rewrite, terms } = grains;

const SPANS = [4, 16, 64, 256];
const PASSES = [1, 2, 4, 8, 16, 64, 256, 1024];
/** The fusions that each match offers. */
const FUSIONS = 2;

export function rulesFor(space: Space): Rule<Choices>[] {
  const { program, phases, pins, machine } = space;
  const workers = machine.cores * machine.processes;
  const tilings = new Tilings(space);

  const isNotable = (overhead: number, { tiles }: Choices): boolean =>
    tilings.isInReach(tiles) && overhead / workers >= NOTABLE * tilings.priceOf(tiles);

  /** A larger block orders more tasks, which could close a cycle through an event. */
  const mayShareBlocks = program.order === 'creation' && !usesEvents(program);

  function spansFor(grain: Choices, dropped: Match['dropped']): (readonly number[])[] {
    const ones = grain.tiles.map(() => 1);
    const canFuse = program.fusible.some((_, loop) => pins.fusion[loop] !== 0);
    if (!mayShareBlocks || program.arrays.every((_, array) => pins.blocks[array])) return [ones];
    dropped('other sizes of blocks');
    if (!canFuse || !isNotable(space.total(space.apart(grain), 'overhead'), grain)) return [ones];
    const larger = grain.tiles.flatMap((tile, range) =>
      SPANS.filter((span) => span * workers <= space.extents[range] / tile).map((span) =>
        ones.with(range, span),
      ),
    );
    return [ones, ...larger];
  }

  function fusionsFor(grain: Choices, phase: number, dropped: Match['dropped']): Fusion[] {
    const { fusible } = phases[phase];
    const { passes: longest } = space.surveyOf(grain.tiles)[phase].sample;
    const fused = [...fusible.keys()].filter((loop) => grain.fusion[loop] > 0);
    // Loops are taken in their order, so that a grain has one term. An outer fusion covers inner ones.
    const open = [...fusible].filter(
      ([loop, around]) =>
        pins.fusion[loop] === undefined &&
        fused.every((it) => (it < loop || pins.fusion[it] !== undefined) && !around.includes(it)),
    );
    if (open.length > 0) dropped('all but the most promising fusions');
    if (!isNotable(space.price(phase, space.apart(grain)).overhead, grain)) return [];
    const all = open.flatMap(([loop]) => {
      const most = longest.get(loop) ?? 0;
      const counts = [...PASSES.filter((passes) => passes < most), most];
      return most > 0 ? counts.map((passes) => ({ loop, passes })) : [];
    });
    const price = (fusion: Fusion): number => space.price(phase, withFusion(grain, fusion)).seconds;
    const { seconds } = space.price(phase, grain);
    const gaining = all.filter((fusion) => price(fusion) < seconds);
    return gaining.sort((a, b) => price(a) - price(b)).slice(0, FUSIONS);
  }

  return [
    // An operation on a range is the same operation on each of its tiles, whatever their size.
    rewrite(
      'tile-operations',
      '(graph (tiled[?tiles] ?arrays))',
      ({ tiles }, { classes: { arrays }, dropped }) => {
        const finer = tilings.finer(tiles);
        if (finer.length === 0 || tilings.isWorthRefining(tiles))
          return finer.map((it) => terms.graph(terms.tiled(it, arrays)));
        return void dropped('tilings finer than those that gained little');
      },
      { produces: ['graph', 'tiled'] },
    ),
    // Tasks that touch different tiles need no order, once those lie in different blocks.
    rewrite(
      'split-blocks',
      '(graph (?and ?grain (tiled[?tiles] arrays)))',
      ({ grain }, { classes, dropped }) =>
        spansFor(grain, dropped).map((spans) => terms.graph(terms.split(spans, classes.grain))),
      { produces: ['graph', 'split'] },
    ),
    // All phases see the same blocks, and beyond that each may choose for itself.
    rewrite(
      'run-in-phases',
      '(graph (?and ?grain (split[?spans] ?tiled)))',
      (_, { classes }) =>
        terms.phases(...phases.map((_, phase) => terms.phase(phase, classes.grain))),
      { produces: ['phases', 'phase'] },
    ),
    // Tasks that are created in a row can run in that order as one: no other task lies between them.
    rewrite(
      'fuse-tasks',
      '(phase[?phase] ?grain)',
      ({ phase, grain }, { classes, dropped }) =>
        fusionsFor(grain, phase, dropped).map((it) =>
          terms.phase(phase, terms.fused(it, classes.grain)),
        ),
      { produces: ['phase', 'fused'] },
    ),
    rewrite('launch-tasks', '(phase[?phase] ?grain)', '(launch[?phase] ?grain)'),
  ];
}
