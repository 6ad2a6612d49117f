// Control localization as rules. The forms of an image and its promising nests are functions of the
// pipeline, and each rule adds those that its own step leads to.
import type { Rule, Schedule, Term } from '../../../src/index.js';
import { localization } from './components.js';
import type { Form, Rounds } from './graph.js';
import { bestForms, formsOf } from './masks.js';
import { nestOf, sourcesOf } from './nest.js';
import type { Choice, Nests } from './nests.js';
import { schedulesOf } from './tiles.js';

export const PHASES: Schedule = { phases: ['refine', 'localize', 'schedule'] };

const { rewrite, terms } = localization;

const images = (graph: number, list: readonly number[]): Term[] =>
  list.map((image) => terms.image({ graph, image }));

export function imageRules({ graphs, sequences }: Rounds, nests: Nests): Rule[] {
  function form(graph: number, image: number, form: number): Term {
    const { node } = formsOf(graphs[graph], image)[form];
    const sources = sourcesOf(nestOf(graphs[graph], [[image, node]]));
    return terms.form({ graph, image, form }, ...images(graph, sources));
  }

  const reform = (name: string, step: Form['step']): Rule =>
    rewrite(
      name,
      '(form[?place] ?before...)',
      ({ place: { graph, image, form: from } }) =>
        formsOf(graphs[graph], image).flatMap((it, at) =>
          it.from === from && it.step === step ? form(graph, image, at) : [],
        ),
      { phase: 'refine', produces: ['form', 'image'] },
    );

  /** A rule that settles the highest source of a nest that is still open. */
  const settle = (choice: Choice): Rule =>
    rewrite(
      choice,
      '(nest[?place] ?sources...)',
      ({ place }, { dropped }) =>
        nests
          .after(place, choice, dropped)
          .map((it) => terms.nest(it.place, ...images(place.graph, it.sources))),
      { phase: 'localize', produces: ['nest', 'image'] },
    );

  return [
    // n steps = n / k rounds of k steps in one graph, and the rest one by one.
    rewrite(
      'block-time',
      '(steps ?given...)',
      (_, { lists }) =>
        sequences.map((it) =>
          terms.rounds(it, ...it.map((at) => terms.outputs(at)), ...lists.given),
        ),
      { phase: 'refine', produces: ['rounds', 'outputs'] },
    ),
    rewrite(
      'split-outputs',
      'outputs[?graph]',
      ({ graph }) => terms.apart(graph, ...images(graph, graphs[graph].outputs)),
      { phase: 'refine', produces: ['apart', 'image'] },
    ),
    rewrite(
      'define',
      'image[?place]',
      ({ place, place: { graph, image } }) =>
        graphs[graph].nodes[image].op === 'input' ? terms.input(place) : form(graph, image, 0),
      { phase: 'refine', produces: ['form', 'input', 'image'] },
    ),
    // A convolution is a sum of shifts, one for each weight that is not zero.
    reform('unroll-mask', 'unroll'),
    // conv(x, u v) = conv(conv(x, u), v)
    reform('separate-mask', 'separate'),

    // An image is a loop over its pixels.
    rewrite(
      'loop-over-pixels',
      '(form[?place] ?before...)',
      ({ place: { graph, image, form } }) => {
        const { node } = formsOf(graphs[graph], image)[form];
        const index = bestForms(graphs[graph], image).indexOf(node);
        return index < 0 ? [] : terms.loop({ graph, image, level: 0, index });
      },
      { phase: 'localize', produces: ['loop'] },
    ),
    // Loops side by side over the same pixels are one loop with several results.
    rewrite(
      'merge-outputs',
      'outputs[?graph]',
      ({ graph }, { dropped }) => {
        const { outputs } = graphs[graph];
        if (outputs.length > 2 || outputs.some((it) => bestForms(graphs[graph], it).length > 1))
          dropped('other ways for outputs to share a pass');
        return terms.loop({ graph, level: 0, index: 0 });
      },
      {
        when: ({ graph }) => graphs[graph].outputs.length > 1,
        phase: 'localize',
        produces: ['loop'],
      },
    ),
    // The loop of an operand that is needed at the same pixel and nowhere else moves into its user's.
    rewrite(
      'merge-loops',
      'loop[?place]',
      ({ place }) => terms.nest(place, ...images(place.graph, nests.at(place).sources)),
      { phase: 'localize', produces: ['nest', 'image'] },
    ),
    settle('recompute'),
    settle('keep-rows'),
    settle('store'),

    // Every pixel tests the border, or else the interior has loops of its own.
    rewrite(
      'split-border',
      '(nest[?nest] ?sources...)',
      ({ nest }, { lists: { sources } }) =>
        [true, false].map((split) => terms.region({ nest, split }, ...sources)),
      {
        when: ({ nest }, { dropped }) => nests.isWorthScheduling(nest, dropped),
        phase: 'schedule',
        produces: ['region'],
      },
    ),
    // Cache blocking and register blocking.
    rewrite(
      'block',
      '(region[?region] ?sources...)',
      ({ region: { nest, split } }, { lists: { sources } }) =>
        schedulesOf(nests.at(nest), split, nests.machine).map((it) =>
          terms.pass({ nest, ...it }, ...sources),
        ),
      { phase: 'schedule', produces: ['pass'] },
    ),
  ];
}
