// The frame of the page: its summary, the tabs, and the side panel.

import type { Contents } from '../html/contents.js';
import { codeView } from './code.js';
import { dataflowView } from './dataflow.js';
import { button, facts, html } from './dom.js';
import { Links } from './links.js';
import { classesView, stepsView } from './lists.js';
import { panelOf } from './panel.js';
import { Trail } from './place.js';
import { Scene, type View } from './scene.js';
import { paretoView, proofView, rulesView, searchView, sheet, tasksView } from './sheets.js';
import { snapshots, snapshotsView } from './snapshots.js';

interface Tab {
  readonly name: string;
  readonly hasPanel: boolean;
  readonly make: () => View;
  view?: View;
}

/** Only those for which there is something to show. */
function tabsOf(scene: Scene, query: HTMLInputElement): Tab[] {
  const { contents, graph, stage } = scene;
  const { steps, search } = stage;
  const { proof } = contents;
  const tab = (name: string, make: () => View, hasPanel = false): Tab => ({ name, make, hasPanel });
  return [
    proof && tab('Proof', () => proofView(proof)),
    steps.length > 0 && tab('Dataflow', () => dataflowView(scene), true),
    steps.length > 0 && tab('Steps', () => stepsView(scene), true),
    steps.length === 0 && !graph && !proof && tab('Plan', () => sheet(panelOf(scene))),
    graph && tab('Classes', () => classesView(new Links(scene, graph), query), true),
    snapshots().length > 0 && tab('E-graph', snapshotsView),
    search && search.iterations.length > 0 && tab('Growth', () => searchView(scene, search)),
    search && search.rules.length > 0 && tab('Rules', () => rulesView(scene, search)),
    contents.pareto.length > 0 && tab('Pareto', () => paretoView(scene)),
    contents.tasks && tab('Tasks', () => tasksView(scene)),
    contents.code.length > 0 && tab('Code', () => codeView(scene)),
  ].flatMap((made) => made || []);
}

export function showReport(contents: Contents): void {
  const trail = new Trail(contents, render);
  const query = html('input', {
    type: 'search',
    placeholder: 'Find a class  /',
    'aria-label': 'Find a class',
  });
  const stages = html(
    'select',
    { 'aria-label': 'Stage of the search' },
    contents.stages.map(({ name }, at) => html('option', {}, at === 0 ? `${name} (result)` : name)),
  );
  const strip = html('div', { role: 'tablist' });
  const stageArea = html('div', { class: 'view', role: 'tabpanel' });
  const panel = html('aside', { 'aria-label': 'Details' });
  const scenes: { scene: Scene; tabs: Tab[]; buttons: HTMLElement[] }[] = [];

  function sceneOf(number: number): (typeof scenes)[number] {
    const scene = new Scene(contents, number, trail);
    const tabs = tabsOf(scene, query);
    const buttons = tabs.map(({ name }) =>
      button({ role: 'tab' }, () => trail.go({ tab: name.toLowerCase() }), name),
    );
    return { scene, tabs, buttons };
  }

  function render(): void {
    const { place } = trail;
    const { scene, tabs, buttons } = (scenes[place.stage] ??= sceneOf(place.stage));
    const tab = tabs.find(({ name }) => name.toLowerCase() === place.tab) ?? tabs[0];
    if (strip.firstChild !== buttons[0]) strip.replaceChildren(...buttons);
    buttons.forEach((each, at) => {
      each.ariaSelected = String(tabs[at] === tab);
      each.tabIndex = tabs[at] === tab ? 0 : -1;
    });
    stages.selectedIndex = place.stage;
    query.hidden = !scene.graph;

    const hadFocus = panel.contains(document.activeElement);
    panel.hidden = !tab.hasPanel;
    panel.replaceChildren(html('div', '', tab.hasPanel && panelOf(scene)));
    panel.scrollTo(0, 0);
    if (hadFocus) panel.querySelector('h2')?.focus({ preventScroll: true });

    const { element, update } = (tab.view ??= tab.make());
    stageArea.ariaLabel = tab.name;
    if (stageArea.firstChild !== element) stageArea.replaceChildren(element);
    update?.(place);
  }

  stages.addEventListener('change', () =>
    trail.go({ stage: stages.selectedIndex, step: undefined, class: undefined, node: undefined }),
  );
  query.addEventListener('input', () =>
    trail.place.tab === 'classes' ? render() : trail.go({ tab: 'classes' }),
  );
  query.addEventListener('keydown', ({ key }) => {
    if (key === 'Enter') stageArea.querySelector<HTMLElement>('tbody .chip')?.click();
  });
  strip.addEventListener('keydown', ({ key }) => {
    if (key !== 'ArrowLeft' && key !== 'ArrowRight') return;
    const { buttons } = scenes[trail.place.stage];
    const at = buttons.findIndex((each) => each.tabIndex === 0) + (key === 'ArrowLeft' ? -1 : 1);
    buttons.at(at % buttons.length)?.click();
    buttons.at(at % buttons.length)?.focus();
  });
  addEventListener('keydown', (event) => {
    if (event.target === query || event.ctrlKey || event.metaKey) return;
    if (event.key === 'Escape') trail.select({});
    if (event.key === 'Backspace') trail.back();
    if (event.key === '/' && !query.hidden) {
      event.preventDefault();
      query.focus();
      query.select();
    }
  });

  const badges = contents.badges.map(({ text, good }) =>
    html('span', good ? 'badge good' : 'badge warning', text),
  );
  document.body.append(
    html(
      'header',
      'summary',
      html(
        'div',
        'name',
        html('h1', { title: contents.title }, contents.title),
        contents.answer &&
          html(
            'div',
            { class: 'answer', tabindex: 0 },
            'Answer: ',
            html('code', '', contents.answer),
          ),
        html('div', 'expression', badges),
        contents.settings && html('div', 'faint', contents.settings),
      ),
      facts('figures', contents.figures),
    ),
    html('nav', '', strip, contents.stages.length > 1 && stages, query),
    html('main', '', stageArea, panel),
  );
  render();
}
