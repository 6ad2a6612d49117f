// The side panel: whatever is selected, or else where the cost goes.

import { counted, percent } from '../html/figures.js';
import { classDetails, nodeDetails } from './alternatives.js';
import { derivation } from './derivation.js';
import { button, facts, html, meter, note, rowsOf, section, type Child } from './dom.js';
import { Links } from './links.js';
import type { Scene } from './scene.js';

export function panelOf(scene: Scene): Child {
  const { graph, trail, stage } = scene;
  const { step, class: id, node } = trail.place;
  if (graph && id !== undefined) {
    const links = new Links(scene, graph);
    if (node !== undefined) {
      const kind = ['Node of ', button('link', () => scene.openClass(id), `class #${id}`)];
      return [
        heading(scene, kind, links.nodeLabel(node)),
        nodeDetails(links, id, node),
        derivation(links, node),
      ];
    }
    return [
      heading(scene, `Class #${id}`, links.classLabel(id)),
      step !== undefined && stepDetails(scene, step),
      classDetails(links, id),
    ];
  }
  if (step === undefined) return [overview(scene), !graph && howToInspect()];

  const { given, title, inputs } = stage.steps[step];
  const readers = [...stage.steps.keys()].filter((at) => stage.steps[at].inputs.includes(step));
  return [
    heading(scene, given ? 'Input' : 'Step', title),
    !given && stepDetails(scene, step),
    rowsOf('Reads', inputs, (at) => stepRow(scene, at), 12),
    rowsOf('Read by', readers, (at) => stepRow(scene, at), 12),
    graph ? !given && note('No single class of the e-graph stands for this step.') : howToInspect(),
  ];
}

const heading = ({ trail }: Scene, kind: Child, title: string): HTMLElement =>
  html(
    'header',
    '',
    html('span', 'kind', kind),
    trail.canGoBack && button('quiet', () => trail.back(), '← Back'),
    button({ class: 'quiet', 'aria-label': 'Close' }, () => trail.select({}), '×'),
    html('h2', { tabindex: -1 }, title),
  );

function stepDetails(scene: Scene, step: number): Child {
  const { title, detail, cost, class: id } = scene.stage.steps[step];
  const isRepeat = detail === scene.graph?.texts[scene.graph.classes.label[id]];
  return facts('pairs', [
    ['Step', html('code', '', html('b', '', title), !isRepeat && ` ${detail}`)],
    ['Cost', `${scene.cost(cost)}, ${percent(cost, scene.total)} of the whole`],
  ]);
}

function stepRow(scene: Scene, step: number): Child {
  const { detail, cost } = scene.stage.steps[step];
  return [
    html('div', 'line', scene.stepLink(step), html('span', 'figure', scene.cost(cost))),
    detail && html('div', 'detail', detail),
    !scene.alike && meter(cost, scene.most),
  ];
}

function overview(scene: Scene): Child {
  const { contents, graph, stage, heaviest, total } = scene;
  const paid = heaviest.filter((step) => stage.steps[step].cost > 0);
  const title = `${counted(heaviest.length, 'step')}, costing ${scene.cost(total)}`;
  const row = (step: number): Child => stepRow(scene, step);
  const notes = graph?.notes.map((text) => note(text)) ?? [];
  return [
    heaviest.length === 0 &&
      graph &&
      html('p', 'hint', 'Nothing was chosen from this e-graph. Select a class to see its nodes.'),
    heaviest.length > 0 && [
      html(
        'header',
        '',
        html('span', 'kind', stage.name),
        html('h2', { class: 'plain', tabindex: -1 }, title),
      ),
      graph && note('Select a step to see what else could take its place.'),
    ],
    scene.number === 0 && contents.facts.length > 0 && facts('pairs', contents.facts),
    scene.alike
      ? rowsOf('Steps, from the result back', paid.reverse(), row, 8)
      : rowsOf('Heaviest steps', paid, row, 8),
    notes.length > 0 && section('Notes', notes),
  ];
}

const howToInspect = (): HTMLElement =>
  html(
    'p',
    'hint',
    'To see alternatives and rewrites, add ',
    html('code', '', 'inspect: true'),
    ' to the options of the search, and make the report again.',
  );
