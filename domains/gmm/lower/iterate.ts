// One iteration's pass over the events, dealt out to tasks. Each part of the events has sums of its own,
// which are added in a fixed order, so the number of threads changes no bit of the result.
import { type ArrayView, code, type Entry, type Value } from '../../../emit/loops/index.js';
import { momentLayout } from '../layout.js';
import { type Context, inLanes } from './context.js';
import { asTasks, countBlocks, countIn, eachBlock, size, sizes, type Steps } from './tasks.js';

const { components, slab, event_parts: parts, component_parts: groups, cell_parts: cells } = size;

export function iterate(context: Context, steps: Steps): Entry {
  const { type, block, fused } = context;
  const { length } = momentLayout(context, context.moments);
  const inputs = ['events', 'parameters', 'centres'].map((name) => code.input(name, type));
  const results = ['sums', 'totals', 'likelihoods'].map((it) => code.array(it, 'f64').rows(length));
  const [events, parameters, centres] = inputs;
  const [sums, totals, likelihoods] = results;
  const roots = code.array('roots', type);
  const rootsOf = (place: Value): ArrayView => roots.from(place.times(components).times(block));
  const sumsOf = (part: Value): ArrayView => sums.from(part.times(components), 0);
  const eachCell = (body: (cell: Value) => void): void => inLanes(context, 'cell', length, body);

  function normalize(number: Value, count: Value, place: Value): void {
    const scores = code.scratch('scores', type, block);
    steps.normalize(count, components, rootsOf(place), scores);
    const sum = code.let('likelihood', 0, 'f64');
    inLanes(context, 'event', count, (event) => sum.add(scores.at(event).to('f64')));
    likelihoods.at(number).set(sum);
  }

  const together = (blocks: Value): void =>
    asTasks('part', parts, (part) =>
      eachBlock(context, steps, events, code.share(blocks, part, parts), (x, number, count) => {
        steps.densities(0, components, x, parameters, rootsOf(part));
        normalize(number, count, part);
        steps.moments(0, components, 0, 1, x, rootsOf(part), centres, sumsOf(part));
      }),
    );

  function apart(blocks: Value): void {
    const others = code.let('others', groups.times(cells));
    code.for('round', blocks.plus(slab.minus(1)).over(slab), (round) => {
      const first = code.let('start', round.times(slab));
      const height = code.let('height', slab.min(blocks.minus(first)));
      type Work = (part: Value, other: Value, x: ArrayView, own: ArrayView) => void;
      const eachTask = (work: Work): void =>
        asTasks('task', parts.times(others), (task) => {
          const part = code.let('part', task.over(others));
          const other = code.let('other', task.remainder(others));
          const { start, end } = code.share(height, part, parts);
          const own = { start: first.plus(start), end: first.plus(end) };
          eachBlock(context, steps, events, own, (x, number) =>
            work(part, other, x, rootsOf(number.minus(first))),
          );
        });
      // Densities have no cells, so they are cut into that many more groups of components.
      eachTask((_, other, x, own) => {
        const { start, end } = code.share(components, other, others);
        steps.densities(start, end, x, parameters, own);
      });
      code.parallel('place', height, (place) =>
        normalize(first.plus(place), countIn(context, first.plus(place)), place),
      );
      eachTask((part, other, x, own) => {
        const { start, end } = code.share(components, other.over(cells), groups);
        steps.moments(start, end, other.remainder(cells), cells, x, own, centres, sumsOf(part));
      });
    });
  }

  return code.entry('iterate', [sizes, ...inputs, roots, ...results], () => {
    code.describe(
      'The moments of each component about its centre, in `totals`, and the log-likelihood of each',
      'block. `roots` and `sums` are workspaces.',
    );
    const blocks = countBlocks(context);
    code.parallel('row', parts.times(components), (row) =>
      eachCell((cell) => sums.at(row, cell).set(0)),
    );
    (fused ? together : apart)(blocks);
    code.parallel('k', components, (k) => {
      eachCell((cell) => totals.at(k, cell).set(sums.at(k, cell)));
      code.for('part', { start: 1, end: parts }, (part) =>
        eachCell((cell) => totals.at(k, cell).add(sums.at(part.times(components).plus(k), cell))),
      );
    });
  });
}
