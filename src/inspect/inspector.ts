// From a searched e-graph to its inspection. An inspector copies what it needs out of the core and
// does the work only when asked, so a domain pays for the plans that it returns, after its search.

import type { Component } from '../domain.js';
import type { History } from '../egraph/history.js';
import type { Store } from '../egraph/store.js';
import type { ExtractResult } from '../result/choose.js';
import { survey } from '../result/price.js';
import { type Table, tabulate } from '../result/table.js';
import type { Term } from '../term.js';
import { Finder } from './finder.js';
import type {
  InspectedChoice,
  InspectedGraph,
  InspectedSearch,
  Inspection,
  RewriteSide,
} from './inspection.js';
import {
  attributeLabel,
  headLabel,
  type LabelledNode,
  type Labels,
  termLabel,
  Texts,
} from './labels.js';
import { choiceOf, pricedColumns } from './priced.js';
import type { Run, SearchRecord } from './record.js';
import { Rewrites } from './rewrites.js';

export interface InspectOptions<Data> {
  /** The default is the name of the domain. */
  readonly name?: string;
  /** The implementation to show, with what is known of it. */
  readonly choice?: InspectedChoice & { readonly roots: readonly Term[] };
  /** For each step of a plan, the part of the implementation that it comes from. */
  readonly steps?: readonly Term[];
  /** Costs to show in place of those that steered the search. */
  readonly components?: Readonly<Record<string, Component<Data>>>;
  readonly notes?: readonly string[];
  readonly mostRewrites?: number;
}

/** These take about 20 MB of JSON. All of CCSD has an eighth as many. */
const MOST_REWRITES = 250_000;
/** Two sums of the same costs differ by less than this share. */
const ROUNDING = 1e-10;

export class Inspector<Data> {
  private readonly table: Table<Data>;
  private readonly classOfId: Int32Array;
  private readonly ages: Uint32Array;
  private readonly history: History;
  private readonly runs: readonly Run[];
  private readonly search: InspectedSearch | undefined;
  private readonly name: string;
  private readonly labels: Labels<Data>;

  /** @internal The e-graph must be rebuilt. */
  constructor(store: Store<Data>, record: SearchRecord, roots: readonly number[]) {
    const ids = Array.from({ length: store.core.idCount() }, (_, id) => id);
    const table = tabulate(store, ids);
    this.classOfId = table.roots;
    this.table = { ...table, roots: Int32Array.from(roots, (root) => table.roots[root]) };
    this.ages = store.core.firstIds();
    this.history = store.history;
    this.runs = [...record.runs];
    this.search = record.search;
    this.name = store.domain.name ?? 'e-graph';
    this.labels = store.domain.labels ?? {};
  }

  inspect(options: InspectOptions<Data> = {}): Inspection {
    const { table, ages, labels, search } = this;
    const { name = this.name, choice, steps, mostRewrites = MOST_REWRITES } = options;
    const { names, attributes, components } = table.vocabulary;
    const texts = new Texts();
    const finder = new Finder(table, this.classOfId, ages);

    const rewrites = new Rewrites(
      finder,
      texts,
      remembered((attribute, component) =>
        texts.label(attributeLabel(labels, attributes.values[attribute], component)),
      ),
    );
    const isWhole = rewrites.replay(this.runs, mostRewrites);
    const origins = Array.from(ages, (age) => this.history.of(age));

    const parts = new Map<Term, RewriteSide | undefined>();
    for (const root of choice?.roots ?? []) finder.term(root, parts);
    const chosen = new Array<number>(table.data.length).fill(-1);
    for (const part of parts.values()) if (part) chosen[part.class] = part.node ?? -1;

    const shown = components.map((own, number) => options.components?.[names[number]] ?? own);
    const { state, cost } = pricedColumns(table, survey(table, shown), (node) =>
      Boolean(shown[table.components[node]].interface),
    );
    const sum = chosen.reduce((all, node) => (node < 0 ? all : all + cost[node]), 0);
    const surcharge = choice ? choice.cost - sum : 0;
    const hasSurcharge =
      Math.abs(surcharge) >
      ROUNDING * chosen.reduce((all, node) => all + Math.abs(cost[node] ?? 0), 0);
    const { nodeLabels, classLabels } = this.labelled(texts);
    const graph: InspectedGraph = {
      name,
      ...(labels.unit !== undefined && { unit: labels.unit }),
      notes: [
        ...(options.notes ?? []),
        ...(isWhole ? [] : [leftOut(mostRewrites)]),
        ...(hasSurcharge ? [beyondNodes(surcharge)] : []),
      ],
      texts: texts.all,
      classes: { firstNode: Array.from(table.firstNode), label: classLabels, chosen },
      nodes: {
        firstChild: Array.from(table.firstChild),
        children: Array.from(table.children),
        component: Array.from(table.components, (number) => texts.number(names[number])),
        label: nodeLabels,
        state,
        cost,
        rule: origins.map((origin, node) => {
          const rewrite = rewrites.ofNode[node];
          if (rewrite >= 0) return rewrites.columns.rule[rewrite];
          return origin ? texts.number(origin.rule) : -1;
        }),
        iteration: origins.map((origin) => origin?.iteration ?? 0),
        rewrite: rewrites.ofNode,
      },
      rewrites: rewrites.columns,
      roots: Array.from(table.roots),
      ...(choice && { choice: { ...choiceOf(choice), ...(hasSurcharge && { surcharge }) } }),
      ...(search && { search }),
    };
    return {
      graphs: [graph],
      ...(steps && { stepClasses: steps.map((step) => parts.get(step)?.class ?? -1) }),
    };
  }

  private labelled(texts: Texts): { nodeLabels: number[]; classLabels: number[] } {
    const { labels, ages, table } = this;
    const { firstNode, firstChild, children, components, attributes, vocabulary, data } = table;
    const operandsOf = (node: number): number[] =>
      Array.from(children.subarray(firstChild[node], firstChild[node + 1]));
    const described = (node: number, id: number): LabelledNode<Data> => ({
      component: vocabulary.names[components[node]],
      attribute: vocabulary.attributes.values[attributes[node]],
      inputs: operandsOf(node).map((operand) => data[operand]),
      output: data[id],
    });
    const head = remembered((attribute, component) =>
      texts.label(headLabel(labels, vocabulary.attributes.values[attribute], component)),
    );

    const nodeLabels: number[] = [];
    const oldest = data.map((_, id) => {
      let first = firstNode[id];
      for (let node = first; node < firstNode[id + 1]; node++) {
        const own = labels.node?.(described(node, id));
        const component = vocabulary.names[components[node]];
        nodeLabels.push(own === undefined ? head(attributes[node], component) : texts.label(own));
        if (ages[node] < ages[first]) first = node;
      }
      return first;
    });
    // The operands of a class's oldest node have older ones still, so they are named before it.
    const classLabels = new Array<number>(data.length).fill(-1);
    for (const id of [...data.keys()].sort((a, b) => ages[oldest[a]] - ages[oldest[b]])) {
      const node = oldest[id];
      classLabels[id] = texts.label(
        labels.class?.(described(node, id)) ??
          termLabel(
            texts.all[nodeLabels[node]],
            operandsOf(node).map((operand) => texts.all[classLabels[operand]]),
          ),
      );
    }
    return { nodeLabels, classLabels };
  }
}

/**
 * For a search with `inspectLater`, the `inspection` of its best implementation (0) or of one of its
 * alternatives (from 1), such as a tuner's pick. It is for spreading into a plan.
 */
export function inspectionOf<Data>(
  result: ExtractResult<Data>,
  rank: number,
  steps?: readonly Term[],
): { readonly inspection: Inspection } | undefined {
  const { inspector, alternatives, lowerBound } = result;
  // An alternative's own bound is only about those that come after it.
  const choice = rank === 0 ? result : { ...alternatives[rank - 1], lowerBound, optimal: false };
  return inspector && { inspection: inspector.inspect({ choice, steps }) };
}

const leftOut = (most: number): string =>
  `Only the first ${most.toLocaleString('en')} rewrites are kept. A later node has its rule and ` +
  'iteration, but no bindings.';

const beyondNodes = (surcharge: number): string =>
  `The steps of the plan cost ${surcharge.toPrecision(3)} more than its nodes, since each pays in full ` +
  'for a part that the e-graph lets them share. The cost of each alternative includes that amount.';

type ByAttribute = (attribute: number, component: string) => number;

function remembered(make: ByAttribute): ByAttribute {
  const known = new Map<string, Map<number, number>>();
  return (attribute, component) => {
    let texts = known.get(component);
    if (!texts) known.set(component, (texts = new Map<number, number>()));
    let text = texts.get(attribute);
    if (text === undefined) texts.set(attribute, (text = make(attribute, component)));
    return text;
  };
}
