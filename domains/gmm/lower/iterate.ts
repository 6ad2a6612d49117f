// One iteration's pass over the events, dealt out to tasks. Each part of the events has sums of its own,
// which are added in a fixed order, so the number of threads changes no bit of the result.
import {
  assign,
  convert,
  declare,
  element,
  index,
  type Index,
  least,
  literal,
  minus,
  plus,
  quotient,
  remainder,
  times,
  variable,
} from '../../../emit/loops/build.js';
import type { Element, Entry, Procedure, Statement } from '../../../emit/loops/program.js';
import { momentLayout } from '../layout.js';
import {
  asTasks,
  at,
  call,
  type Context,
  each,
  inLanes,
  inParallel,
  readable,
  scratch,
  writable,
} from './context.js';
import { countIn, eachBlock, share, sizesOf, type Steps } from './tasks.js';

export function iterate(context: Context, steps: Steps, moments: Procedure): Entry {
  const { type, block, fused } = context;
  const sizes = sizesOf(context);
  const { components, blocks, slab, event_parts: parts } = sizes;
  const [events, parameters, centres] = ['events', 'parameters', 'centres'].map((name) =>
    readable(name, type),
  );
  const [roots, scores] = [writable('roots', type), writable('scores', type)];
  const [sums, totals, likelihoods] = ['sums', 'totals', 'likelihoods'].map((name) =>
    writable(name, 'f64'),
  );
  const { length } = momentLayout(context, context.moments);
  const source = { load: steps.load, sizes, events };
  const rootsOf = (place: Index): Element => at(roots, times(place, components), block, 0);
  const sumsOf = (part: Index, k: Index = 0, cell: Index = 0): Element =>
    at(sums, plus(times(part, components), k), length, cell);

  const normalize = (number: Index, count: Index, place: Index): Statement[] => {
    const sum = variable('likelihood', 'f64');
    return [
      scratch(scores, block),
      call(steps.normalize, index(count), components, rootsOf(place), scores),
      declare(sum, literal('f64', 0)),
      ...inLanes(context, 'event', count, (event) => [
        assign(sum, '+=', convert('f64', element(scores, event))),
      ]),
      assign(element(likelihoods, number), '=', sum),
    ];
  };

  const together = (): Statement[] =>
    asTasks('part', parts, (part) =>
      eachBlock(context, source, share(blocks, part, parts), ({ number, count, x }) => [
        call(steps.densities, index(0), components, x, parameters, rootsOf(part)),
        ...normalize(number, count, part),
        call(moments, index(0), components, x, rootsOf(part), centres, sumsOf(part)),
      ]),
    );

  function apart(): Statement[] {
    const { component_parts: groups, cell_parts: cells } = sizes;
    const [start, height, others, part, other, count] = ['start', 'height', 'others']
      .concat('part', 'other', 'count')
      .map((name) => variable(name));
    const eachTask = (body: Parameters<typeof eachBlock>[3]): Statement[] =>
      asTasks('task', times(parts, others), (task) => {
        const own = share(height, part, parts).map((it) => plus(start, it));
        return [
          declare(part, quotient(task, others)),
          declare(other, remainder(task, others)),
          ...eachBlock(context, source, own, body),
        ];
      });
    return [
      declare(others, times(groups, cells)),
      ...each('round', 0, quotient(plus(blocks, minus(slab, 1)), slab), (round) => [
        declare(start, times(round, slab)),
        declare(height, least(slab, minus(blocks, start))),
        // Densities have no cells, so they are cut into that many more groups of components.
        ...eachTask(({ number, x }) => {
          const own = share(components, other, others);
          return [call(steps.densities, ...own, x, parameters, rootsOf(minus(number, start)))];
        }),
        ...inParallel('place', height, (place) => [
          declare(count, countIn(context, sizes, plus(start, place))),
          ...normalize(plus(start, place), count, place),
        ]),
        ...eachTask(({ number, x }) => {
          const own = [...share(components, quotient(other, cells), groups)];
          own.push(remainder(other, cells), cells);
          return [call(moments, ...own, x, rootsOf(minus(number, start)), centres, sumsOf(part))];
        }),
      ]),
    ];
  }

  return {
    name: 'iterate',
    comment: [
      'The moments of each component about its centre, in `totals`, and the log-likelihood of each',
      'block. `roots` and `sums` are workspaces.',
    ],
    parameters: [sizes.array, events, parameters, centres, roots, sums, totals, likelihoods],
    body: [
      ...sizes.read('components', 'event_parts', ...(fused ? [] : STAGED_SIZES)),
      ...inParallel('row', times(parts, components), (row) =>
        inLanes(context, 'cell', length, (cell) => [
          assign(at(sums, row, length, cell), '=', literal('f64', 0)),
        ]),
      ),
      ...(fused ? together() : apart()),
      ...inParallel('k', components, (k) => [
        ...inLanes(context, 'cell', length, (cell) => [
          assign(at(totals, k, length, cell), '=', sumsOf(0, k, cell)),
        ]),
        ...each('part', 1, parts, (part) =>
          inLanes(context, 'cell', length, (cell) => [
            assign(at(totals, k, length, cell), '+=', sumsOf(part, k, cell)),
          ]),
        ),
      ]),
    ],
  };
}

const STAGED_SIZES = ['component_parts', 'cell_parts', 'slab'] as const;
