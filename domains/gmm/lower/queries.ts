// The passes over the events that are no iteration: scores and labels, and the distances of k-means++.
import {
  assign,
  binary,
  branch,
  compare,
  convert,
  declare,
  element,
  index,
  literal,
  plus,
  select,
  times,
  variable,
} from '../../../emit/loops/build.js';
import type { Entry, Statement } from '../../../emit/loops/program.js';
import {
  asTasks,
  at,
  call,
  type Context,
  each,
  eachEvent,
  inLanes,
  inParallel,
  readable,
  real,
  scratch,
  square,
  subtract,
  sweep,
  writable,
} from './context.js';
import { eachBlock, type Loaded, share, sizesOf, type Steps } from './tasks.js';

/** @param withResponsibilities Whether it fills one more array, with a row for each event. */
export function score(context: Context, steps: Steps, withResponsibilities: boolean): Entry {
  const { type, block } = context;
  const sizes = sizesOf(context);
  const { components, blocks, event_parts: parts } = sizes;
  const [events, parameters] = [readable('events', type), readable('parameters', type)];
  const [roots, own, best, chosen, responsibilities] = ['roots', 'own', 'best', 'chosen']
    .concat('responsibilities')
    .map((name) => writable(name, type));
  const [scores, labels] = [writable('scores', 'f64'), writable('labels', 'i32')];
  const [first, root] = [variable('first_root'), variable('root', type)];
  const body = ({ number, count, x }: Loaded): Statement[] => [
    ...[own, best, chosen].map((array) => scratch(array, block)),
    call(steps.densities, index(0), components, x, parameters, at(roots, first, block, 0)),
    call(steps.normalize, count, components, at(roots, first, block, 0), own),
    ...eachEvent(context, (event) =>
      [best, chosen].map((array) => assign(element(array, event), '=', real(context, 0))),
    ),
    ...sweep(context, 'k', components, (k, event) => {
      const [largest, label] = [element(best, event), element(chosen, event)];
      return [
        declare(root, at(roots, plus(first, k), block, event)),
        assign(label, '=', select([compare(largest, '<', root)], convert(type, k), label)),
        assign(largest, '=', binary('max', root, largest)),
      ];
    }),
    ...inLanes(context, 'event', count, (event) => [
      assign(at(scores, number, block, event), '=', convert('f64', element(own, event))),
      assign(
        at(labels, number, block, event),
        '=',
        convert('i32', convert('index', element(chosen, event))),
      ),
    ]),
    ...(withResponsibilities
      ? inLanes(context, 'event', count, (event) =>
          inLanes(context, 'k', components, (k) => [
            assign(
              at(responsibilities, plus(times(number, block), event), components, k),
              '=',
              square(at(roots, plus(first, k), block, event)),
            ),
          ]),
        )
      : []),
  ];
  return {
    name: withResponsibilities ? 'score_components' : 'score',
    comment: ["Each event's log-likelihood and likeliest component. `roots` is a workspace."],
    parameters: [
      ...[sizes.array, events, parameters, roots, scores, labels],
      ...(withResponsibilities ? [responsibilities] : []),
    ],
    body: [
      ...sizes.read('components', 'event_parts'),
      ...asTasks('part', parts, (part) => [
        declare(first, times(part, components)),
        ...eachBlock(context, { ...steps, sizes, events }, share(blocks, part, parts), body),
      ]),
    ],
  };
}

/** Here the components are points: the centre that was chosen last, and candidates for the next. */
export function approach(context: Context, { load }: Steps): Entry {
  const { type, dimensions, stride, block } = context;
  const sizes = sizesOf(context);
  const { components, blocks, event_parts: parts } = sizes;
  const [events, points] = [readable('events', type), readable('points', type)];
  const [nearest, distances] = [writable('nearest', type), writable('distances', type)];
  const [potentials, sum, d] = [
    writable('potentials', 'f64'),
    variable('sum', 'f64'),
    variable('d', type),
  ];
  const body = ({ number, count, x }: Loaded): Statement[] => [
    scratch(distances, block),
    ...each('k', 0, components, (k) => [
      ...eachEvent(context, (event) => [assign(element(distances, event), '=', real(context, 0))]),
      ...sweep(context, 'j', dimensions, (j, event) => [
        declare(d, subtract(at(x, j, stride, event), at(points, k, dimensions, j))),
        assign(element(distances, event), '+=', square(d)),
      ]),
      declare(sum, literal('f64', 0)),
      ...inLanes(context, 'event', count, (event) => {
        const known = at(nearest, number, block, event);
        return [
          declare(d, binary('min', element(distances, event), known)),
          ...branch([compare(k, '==', 0)], [assign(known, '=', d)]),
          assign(sum, '+=', convert('f64', d)),
        ];
      }),
      assign(at(potentials, k, blocks, number), '=', sum),
    ]),
  ];
  return {
    name: 'approach',
    comment: [
      "Lowers each event's squared distance in `nearest` to that from the first point. For each point",
      'and block, `potentials` gets the sum of those distances if the point were a centre too.',
    ],
    parameters: [sizes.array, events, points, nearest, potentials],
    body: [
      ...sizes.read('components', 'event_parts'),
      ...asTasks('part', parts, (part) =>
        eachBlock(context, { load, sizes, events }, share(blocks, part, parts), body),
      ),
    ],
  };
}

/** Copies the events to where they stay between calls. Only a GPU needs it. */
export function upload(context: Context): Entry {
  const { type, dimensions } = context;
  const sizes = sizesOf(context);
  const [events, resident] = [readable('events', type), writable('resident', type)];
  const count = convert('index', element(sizes.array, 0));
  return {
    name: 'upload',
    comment: ['Copies the events.'],
    parameters: [sizes.array, events, resident],
    body: inParallel('n', times(count, dimensions), (n) => [
      assign(element(resident, n), '=', element(events, n)),
    ]),
  };
}
