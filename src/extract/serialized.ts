// Reads egraph-serialize JSON, as egg, egglog and extraction-gym write it, and names what is chosen.

import { InputError } from '../errors.js';
import type { SerializedEGraph } from '../export/serialize.js';
import { parseJson } from '../json.js';
import { isComponentName, NUMERAL } from '../syntax/pattern.js';
import { term, type Term } from '../term.js';
import { composed, textOf } from '../text.js';
import type { Extraction, PricedGraph } from './graph.js';
import { groupBy } from './network.js';
import { walk } from './validate.js';

/** A priced graph with the ids that its file gave it. It has no nodes that are subsumed or cost `null`. */
export interface NamedGraph extends PricedGraph {
  readonly classIds: readonly string[];
  readonly nodeIds: readonly string[];
  readonly ops: readonly string[];
}

export interface ReadOptions {
  /** The name that errors give for the text. */
  readonly file?: string;
  /** Ids of classes, or the names that egglog's `let` gave them, in place of the file's `root_eclasses`. */
  readonly roots?: readonly string[];
}

const MOST_CHARACTERS = 250_000_000;

type Fields = Readonly<Record<string, unknown>>;

const isObject = (value: unknown): value is Fields =>
  typeof value === 'object' && value !== null && !Array.isArray(value);
const isId = (value: unknown): value is string | number =>
  typeof value === 'string' || typeof value === 'number';
const show = (value: unknown): string =>
  typeof value === 'number' ? String(value) : (JSON.stringify(value) ?? 'nothing').slice(0, 200);

/** The class of each name. egglog lists those of one class with commas. */
const namesIn = (classData: unknown): Map<string, string> =>
  new Map(
    Object.entries(isObject(classData) ? classData : {}).flatMap(([id, data]) =>
      isObject(data) && typeof data.let === 'string'
        ? data.let.split(',').map((name) => [name.trim(), id] as const)
        : [],
    ),
  );

/** From the text of a file, its bytes, or the object that they spell. */
export function readEGraph(
  source: string | Uint8Array | SerializedEGraph,
  { file, roots }: ReadOptions = {},
): NamedGraph {
  const json =
    typeof source === 'string' || ArrayBuffer.isView(source)
      ? parseJson(textOf(source, file ?? 'the e-graph', MOST_CHARACTERS), file)
      : undefined;
  /** `keys` lead to the member that is at fault. */
  const refuse = (cause: string, ...keys: string[]): InputError => {
    const place = json?.placesOf(...keys).at(-1) ?? json?.placesOf()[0];
    return new InputError(place || file === undefined ? cause : `${file}: ${cause}`, place);
  };
  const refuseNode = (id: string, cause: string, ...keys: string[]): InputError =>
    refuse(`node ${show(id)} ${cause}`, 'nodes', id, ...keys);
  const content: unknown = json ? json.value : source;
  if (!isObject(content) || !isObject(content.nodes))
    throw refuse('expected an object with "nodes", which maps ids to nodes', 'nodes');

  const classes = new Map<string, number>();
  const classOfNode = new Map<string, number>();
  const kept: { id: string; fields: Fields; owner: number }[] = [];
  for (const [id, fields] of Object.entries(content.nodes)) {
    if (!isObject(fields) || !isId(fields.eclass)) throw refuseNode(id, 'has no "eclass"');
    const owner = classes.get(String(fields.eclass)) ?? classes.size;
    classes.set(String(fields.eclass), owner);
    // A child names a node but stands for its class, so it may name one that is subsumed.
    classOfNode.set(id, owner);
    // JSON spells an infinite cost as null. egglog gives it to what stands in for nodes that it left out.
    if (fields.subsumed !== true && fields.cost !== null) kept.push({ id, fields, owner });
  }

  const { first: firstNode, members } = groupBy(
    Int32Array.from(kept, ({ owner }) => owner),
    classes.size,
  );
  const nodes = Array.from(members, (position) => kept[position]);
  const costs = new Float64Array(nodes.length);
  const firstChild = new Int32Array(nodes.length + 1);
  const children: number[] = [];
  nodes.forEach(({ id, fields: { cost = 1, children: operands = [] } }, node) => {
    if (typeof cost !== 'number' || !Number.isFinite(cost))
      throw refuseNode(id, `costs ${show(cost)}, which is no finite number`, 'cost');
    if (!Array.isArray(operands))
      throw refuse(`the "children" of node ${show(id)} are not a list`, 'nodes', id, 'children');
    for (const operand of operands) {
      const child = isId(operand) ? classOfNode.get(String(operand)) : undefined;
      if (child === undefined)
        throw refuseNode(id, `has the child ${show(operand)}, which names no node`, 'children');
      children.push(child);
    }
    costs[node] = cost;
    firstChild[node + 1] = children.length;
  });

  const rootKeys = roots ? [] : ['root_eclasses'];
  const rootIds: unknown = roots ?? content.root_eclasses ?? [];
  const named = namesIn(content.class_data);
  const choice = named.size > 0 ? `. The file has ${[...named.keys()].slice(0, 8).join(', ')}` : '';
  const advice = `Name the class to extract with --root, or the option "roots"${choice}`;
  if (!Array.isArray(rootIds)) throw refuse('"root_eclasses" is not a list', ...rootKeys);
  if (rootIds.length === 0) throw refuse(`the e-graph has no roots. ${advice}`, ...rootKeys);
  const rootClasses = Int32Array.from(rootIds, (id: unknown) => {
    const owned = roots && (named.get(String(id)) ?? named.get(`$${String(id)}`));
    const root = isId(id)
      ? (classes.get(String(id)) ?? (owned ? classes.get(owned) : undefined))
      : undefined;
    if (root !== undefined) return root;
    // An id that was typed may have its accents in another form than the file's.
    const typed = roots && composed(String(id));
    const alike = typed && [...classes].find(([other]) => composed(other) === typed);
    if (alike) return alike[1];
    const owner = classOfNode.get(String(id));
    const hint =
      owner === undefined
        ? advice
        : `It is a node of the class ${show([...classes.keys()][owner])}`;
    throw refuse(`the root ${show(id)} names no class. ${hint}`, ...rootKeys);
  });
  return {
    firstNode,
    firstChild,
    children: Int32Array.from(children),
    costs,
    roots: rootClasses,
    classIds: [...classes.keys()],
    nodeIds: nodes.map(({ id }) => id),
    ops: nodes.map(({ id, fields: { op } }) => (isId(op) ? String(op) : id)),
  };
}

export interface NamedExtraction {
  /** For each class that the roots need, by id, the id of its node. */
  readonly choices: Readonly<Record<string, string>>;
  /** One for each root. They share subterms, and an operator that is no plain name is in quotes. */
  readonly terms: readonly Term[];
  /** The cost if each use of a subterm is paid for, summed over the roots. */
  readonly treeCost: number;
}

export function nameExtraction(
  graph: NamedGraph,
  { choices }: Pick<Extraction, 'choices'>,
): NamedExtraction {
  const { classIds, nodeIds, ops, firstChild, children, costs, roots } = graph;
  const { order } = walk(graph, choices);
  const terms = new Array<Term>(classIds.length);
  const treeCosts = new Float64Array(classIds.length);
  for (const used of order) {
    const node = choices[used];
    const operands = Array.from(children.subarray(firstChild[node], firstChild[node + 1]));
    const isPlain =
      (isComponentName(ops[node]) || NUMERAL.test(ops[node])) && !/\p{Cc}/u.test(ops[node]);
    terms[used] = term(
      isPlain ? ops[node] : JSON.stringify(ops[node]),
      operands.map((child) => terms[child]),
    );
    treeCosts[used] = operands.reduce((sum, child) => sum + treeCosts[child], costs[node]);
  }
  return {
    choices: Object.fromEntries(order.map((used) => [classIds[used], nodeIds[choices[used]]])),
    terms: Array.from(roots, (root) => terms[root]),
    treeCost: roots.reduce((sum, root) => sum + treeCosts[root], 0),
  };
}
