// The passes over the events that are no iteration: scores and labels, and the distances of k-means++.
import { code, type Entry } from '../../../emit/loops/index.js';
import { type Context, eachEvent, inLanes, square, sweep } from './context.js';
import { asTasks, countBlocks, eachBlock, eventCount, size, sizes, type Steps } from './tasks.js';

const { components, event_parts: parts } = size;

/** @param withResponsibilities Whether it fills one more array, with a row for each event. */
export function score(context: Context, steps: Steps, withResponsibilities: boolean): Entry {
  const { type, block } = context;
  const [events, parameters] = [code.input('events', type), code.input('parameters', type)];
  const roots = code.array('roots', type).rows(block);
  const scores = code.array('scores', 'f64').rows(block);
  const labels = code.array('labels', 'i32').rows(block);
  const responsibilities = code.array('responsibilities', type).rows(components);
  const arrays = [sizes, events, parameters, roots, scores, labels];
  if (withResponsibilities) arrays.push(responsibilities);
  return code.entry(withResponsibilities ? 'score_components' : 'score', arrays, () => {
    code.describe("Each event's log-likelihood and likeliest component. `roots` is a workspace.");
    const blocks = countBlocks(context);
    asTasks('part', parts, (part) => {
      const first = code.let('first_root', part.times(components));
      eachBlock(context, steps, events, code.share(blocks, part, parts), (x, number, count) => {
        const [own, best, chosen] = ['own', 'best', 'chosen'].map((name) =>
          code.scratch(name, type, block),
        );
        steps.densities(0, components, x, parameters, roots.from(first, 0));
        steps.normalize(count, components, roots.from(first, 0), own);
        eachEvent(context, (event) => [best, chosen].forEach((array) => array.at(event).set(0)));
        sweep(context, 'k', components, (k, event) => {
          const [largest, label] = [best.at(event), chosen.at(event)];
          const root = code.let('root', roots.at(first.plus(k), event));
          label.set(code.select(root.gt(largest), k.to(type), label));
          largest.set(root.max(largest));
        });
        inLanes(context, 'event', count, (event) => {
          scores.at(number, event).set(own.at(event));
          labels.at(number, event).set(chosen.at(event).to('index'));
        });
        if (!withResponsibilities) return;
        inLanes(context, 'event', count, (event) => {
          const row = responsibilities.from(number.times(block).plus(event), 0);
          inLanes(context, 'k', components, (k) =>
            row.at(k).set(square(roots.at(first.plus(k), event))),
          );
        });
      });
    });
  });
}

/** Here the components are points: the centre that was chosen last, and candidates for the next. */
export function approach(context: Context, steps: Steps): Entry {
  const { type, dimensions, block } = context;
  const [events, points] = ['events', 'points'].map((it) => code.input(it, type).rows(dimensions));
  const nearest = code.array('nearest', type).rows(block);
  const potentials = code.array('potentials', 'f64');
  return code.entry('approach', [sizes, events, points, nearest, potentials], () => {
    code.describe(
      "Lowers each event's squared distance in `nearest` to that from the first point. For each point",
      'and block, `potentials` gets the sum of those distances if the point were a centre too.',
    );
    const blocks = countBlocks(context);
    asTasks('part', parts, (part) =>
      eachBlock(context, steps, events, code.share(blocks, part, parts), (x, number, count) => {
        const distances = code.scratch('distances', type, block);
        code.for('k', components, (k) => {
          eachEvent(context, (event) => distances.at(event).set(0));
          sweep(context, 'j', dimensions, (j, event) =>
            distances.at(event).add(square(code.let('d', x.at(j, event).minus(points.at(k, j))))),
          );
          const sum = code.let('sum', 0, 'f64');
          inLanes(context, 'event', count, (event) => {
            const d = code.let('d', distances.at(event).min(nearest.at(number, event)));
            code.if(k.eq(0), () => nearest.at(number, event).set(d));
            sum.add(d.to('f64'));
          });
          potentials.rows(blocks).at(k, number).set(sum);
        });
      }),
    );
  });
}

/** Copies the events to where they stay between calls. Only a GPU needs it. */
export function upload({ type, dimensions }: Context): Entry {
  const [events, resident] = [code.input('events', type), code.array('resident', type)];
  return code.entry('upload', [sizes, events, resident], () => {
    code.describe('Copies the events.');
    code.parallel('n', eventCount.times(dimensions), (n) => resident.at(n).set(events.at(n)));
  });
}
