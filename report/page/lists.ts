// The steps of an implementation and the classes of its e-graph, as tables.

import { counted, percent, whole } from '../html/figures.js';
import { html, meter, note } from './dom.js';
import type { Links } from './links.js';
import type { Scene, View } from './scene.js';
import { figure, markRow, table } from './table.js';

export function stepsView(scene: Scene): View {
  const rows = scene.order.map((step, at) => ({ ...scene.stage.steps[step], step, at }));
  const costOf = ({ cost }: (typeof rows)[number]): number => cost;
  const steps = table(
    rows,
    [
      { name: '#', value: ({ at }) => at + 1 },
      {
        name: 'Step',
        look: 'code',
        value: ({ title }) => title,
        show: ({ step }) => scene.stepLink(step),
      },
      { name: 'Computes', look: 'code wide', value: ({ detail }) => detail },
      figure('Cost', costOf, (cost) => scene.cost(cost)),
      figure('Share', costOf, (cost) => [percent(cost, scene.total), meter(cost, scene.most)]),
    ],
    { sortedBy: '#', onRow: ({ step }) => scene.openStep(step), keyOf: ({ step }) => step },
  );
  return { element: html('div', 'sheet flush', steps), update: ({ step }) => markRow(steps, step) };
}

export function classesView(links: Links, query: HTMLInputElement): View {
  const element = html('div', 'sheet flush');
  const { classes, choice } = links.graph;
  const sizeOf = (id: number): number => classes.firstNode[id + 1] - classes.firstNode[id];
  const chosen = (id: number): string =>
    classes.chosen[id] < 0 ? '' : links.nodeLabel(classes.chosen[id]);
  let shown: string | undefined;
  const search = (): void => {
    const found = findClasses(links, (shown = query.value));
    const matches = table(
      found,
      [
        { name: '#', value: (id) => id },
        {
          name: 'Value',
          look: 'code wide',
          value: (id) => links.classLabel(id),
          show: (id) => links.toClass(id, 160),
        },
        choice !== undefined && { name: 'Chosen node', look: 'code', value: chosen },
        figure('Nodes', sizeOf),
      ],
      { onRow: (id) => links.scene.openClass(id), keyOf: (id) => id },
    );
    const count = `${whole(found.length)} of ${counted(classes.label.length, 'class', 'classes')}`;
    element.replaceChildren(note(`${count}. Search by value, node, rule or #number.`), matches);
  };
  return {
    element,
    update(place) {
      if (shown !== query.value) search();
      markRow(element, place.class);
    },
  };
}

/** Those with every word in their label, or in a node's label or rule. The used ones come first. */
function findClasses({ graph: { classes, nodes, texts } }: Links, query: string): number[] {
  let found = [...classes.label.keys()];
  for (const word of query.toLowerCase().split(/\s+/).filter(Boolean)) {
    const holds = texts.map((text) => text.toLowerCase().includes(word));
    const number = /^#\d+$/.test(word) ? Number(word.slice(1)) : undefined;
    found = found.filter((id) => {
      if (number !== undefined) return id === number;
      for (let node = classes.firstNode[id]; node < classes.firstNode[id + 1]; node++)
        if (holds[nodes.label[node]] || holds[nodes.rule[node]]) return true;
      return holds[classes.label[id]];
    });
  }
  const isUsed = (id: number): boolean => classes.chosen[id] >= 0;
  return found.filter(isUsed).concat(found.filter((id) => !isUsed(id)));
}
