// The tabs with no side panel: a proof, the search, its rules, the Pareto front and a task graph.

import type { Proof } from '../../src/explain/proof.js';
import type { Search } from '../html/contents.js';
import { amount, counted, duration, percent, whole } from '../html/figures.js';
import { button, facts, html, list, meter, note, section, type Child } from './dom.js';
import type { Scene, View } from './scene.js';
import { figure, table, type Column } from './table.js';

type RuleWork = Search['iterations'][number]['rules'][number];

export const sheet = (...children: Child[]): View => ({ element: html('div', 'sheet', children) });

/** They were drawn when the page was made. */
function plots(name: string): HTMLElement {
  const template = document.querySelector<HTMLTemplateElement>(`#plots-${name}`);
  const pictures = Array.from(template?.content.children ?? []);
  return html(
    'div',
    'plots',
    pictures.map((picture) => html('figure', '', picture.cloneNode(true))),
  );
}

function timeOf<Row extends { readonly seconds: number }>(rows: readonly Row[]): Column<Row> {
  const most = rows.reduce((longest, { seconds }) => Math.max(longest, seconds), 0);
  const show = (seconds: number): Child => [duration(seconds), meter(seconds, most)];
  return figure('Time', ({ seconds }) => seconds, show);
}

const workOf = <Row extends RuleWork>(rules: readonly Row[]): Column<Row>[] => [
  figure('Matches', ({ matches }) => matches),
  figure('New nodes', ({ nodes }) => nodes),
  figure('Unions', ({ unions }) => unions),
  timeOf(rules),
];

export function proofView({ from, steps }: Proof): View {
  const cards = steps.map(({ rule, direction, term }) => [
    direction === 'forward' ? rule : `${rule}, backward`,
    `= ${term}`,
  ]);
  const card = ([title, term]: string[]): HTMLElement =>
    html('div', 'card', html('h4', '', title), html('code', 'term', term));
  return sheet(section('Proof', list('cards', [['Start', from], ...cards], card, 100)));
}

export function searchView(scene: Scene, { iterations }: Search): View {
  const rows = iterations.map((iteration, at) => ({ ...iteration, number: at + 1 }));
  type Row = (typeof rows)[number];
  const details = html('div', { 'aria-live': 'polite' });
  const open = ({ number, rules }: Row): void => {
    const columns: Column<RuleWork>[] = [
      { name: 'Rule', look: 'code wide', value: ({ name }) => name },
      ...workOf(rules),
    ];
    details.replaceChildren(
      section(`Rules in iteration ${number}`, table(rules, columns, { sortedBy: 'Time' })),
    );
  };
  const byRule = rows.some(({ rules }) => rules.length > 0);
  if (byRule) open(rows.reduce((a, b) => (b.seconds > a.seconds ? b : a)));
  const columns: (Column<Row> | false)[] = [
    {
      name: 'Iteration',
      value: ({ number }) => number,
      show: (row) =>
        byRule ? button('link', () => open(row), String(row.number)) : String(row.number),
    },
    rows.some(({ phase }) => phase) && { name: 'Phase', value: ({ phase }) => phase ?? '' },
    figure('Classes', ({ classes }) => classes),
    figure('Nodes', ({ nodes }) => nodes),
    timeOf(rows),
  ];
  const all = table(rows, columns, { sortedBy: 'Iteration', onRow: byRule ? open : undefined });
  return sheet(
    plots(`search-${scene.number}`),
    html('div', 'columns', section('Iterations', all), byRule && details),
  );
}

export function rulesView({ graph }: Scene, { rules, prunedRules, partitions }: Search): View {
  const pruned = new Set(prunedRules);
  const live = rules.filter(({ name }) => !pruned.has(name));
  const used = new Map<string | undefined, number>();
  for (const node of graph?.classes.chosen ?? []) {
    const rule = graph?.texts[graph.nodes.rule[node]];
    used.set(rule, (used.get(rule) ?? 0) + 1);
  }
  type Rule = Search['rules'][number];
  const columns: Column<Rule>[] = [
    {
      name: 'Rule',
      look: 'code wide',
      value: ({ name }) => name,
      show: ({ name, left, right = 'computed', conditional }) => [
        html('b', '', name),
        left && html('div', 'detail', `${left} ⇒ ${right}${conditional ? ', on a condition' : ''}`),
      ],
    },
    ...(graph ? [figure<Rule>('Chosen nodes', ({ name }) => used.get(name) ?? 0)] : []),
    ...workOf(live),
  ];
  const names = (all: readonly string[]): HTMLElement =>
    html(
      'div',
      'expression',
      all.map((name) => html('code', 'chip', name)),
    );
  const partition = ({ components, rules, slept }: Search['partitions'][number]): Child =>
    facts('card pairs', [
      ['Components', names(components)],
      ['Rules', names(rules)],
      ['Slept', counted(slept, 'iteration')],
    ]);
  return sheet(
    section(`Rules (${whole(live.length)})`, table(live, columns, { sortedBy: 'Time' })),
    partitions.length > 0 &&
      section(
        `Partitions (${whole(partitions.length)})`,
        note('No rule spans two partitions, so one in which nothing changed sleeps.'),
        list('cards', partitions, partition, 10),
      ),
    section(
      `Pruned rules (${whole(pruned.size)})`,
      pruned.size > 0
        ? [
            note('They need a component that this specification can never lead to.'),
            names(prunedRules),
          ]
        : note('None was ruled out before the search.'),
    ),
  );
}

export function paretoView({ contents: { pareto, stages } }: Scene): View {
  const least = pareto.reduce((cheapest, { cost }) => Math.min(cheapest, cost), Infinity);
  const inUnit = (cost: number): string => amount(cost, stages[0].unit);
  const aboveLeast = (cost: number): string => percent(cost - least, least);
  const plans = table(pareto, [
    figure('Peak elements', ({ peakMemory }) => peakMemory),
    figure('Cost', ({ cost }) => cost, inUnit),
    figure('Above the cheapest', ({ cost }) => cost, aboveLeast),
  ]);
  return sheet(html('div', 'columns', plots('pareto'), plans));
}

export function tasksView({ contents: { tasks } }: Scene): View {
  const kinds = table(tasks?.kinds ?? [], [
    { name: 'Kind', look: 'code wide', value: ({ kind }) => kind },
    figure('Tasks', ({ count }) => count),
    figure('Flops', ({ flops }) => flops, amount),
    figure('Loads', ({ loads }) => loads, amount),
    figure('Stores', ({ stores }) => stores, amount),
  ]);
  return sheet(
    facts('figures', tasks?.figures ?? []),
    plots('tasks'),
    section('Kinds of task', kinds),
  );
}
