// How an inspection names images, loop nests and passes, whose attributes are places in tables.
import { match } from 'ts-pattern';
import type { Labels, NodeOf } from '../../../src/index.js';
import { numbering } from '../../../src/inspect/labels.js';
import type { Node, Output } from '../pipeline.js';
import { localization } from './components.js';
import type { Graph } from './graph.js';
import { formsOf } from './masks.js';
import type { NestPlace, Nests } from './nests.js';

const LONGEST_OPERAND = 24;

export function imageLabels(graphs: readonly Graph[], nests: Nests): Labels {
  const known = new Map<Graph, string[]>();
  const namesOn = (graph: Graph): string[] => {
    const names = known.get(graph);
    // The rules add images, and an e-graph may be inspected between two searches.
    if (names?.length === graph.nodes.length) return names;
    known.set(graph, namesIn(graph));
    return namesOn(graph);
  };
  const round = ({ steps, repeat, pipeline }: Graph): string =>
    pipeline.steps
      ? `${repeat} × ${steps === 1 ? '1 time step' : `${steps} joined time steps`}`
      : 'once';
  const within = (graph: Graph): string => (graphs.length > 1 ? `, in ${round(graph)}` : '');
  const namesOf = (graph: Graph, images: Iterable<number>): string =>
    [...images].map((image) => namesOn(graph)[image]).join(', ');
  const nestText = (place: NestPlace, schedule = ''): string => {
    const { graph, results, inside, rows, stored } = nests.at(place).nest;
    const inner = [...inside.keys()].filter((it) => graph.stages.has(it) && !results.includes(it));
    const part = (verb: string, images: readonly number[]): string =>
      images.length > 0 ? `; ${verb} ${namesOf(graph, images)}` : '';
    const separated = [...inside].filter(([image, form]) => isSeparated(graph, image, form));
    return [
      namesOf(graph, results) + schedule,
      part('keeps rows of', [...rows]),
      part(
        'recomputes',
        inner.filter((image) => !rows.has(image)),
      ),
      part(
        'separates',
        separated.map(([image]) => image),
      ),
      part('loads', [...stored]),
    ].join('');
  };
  const border = (split: boolean): string => (split ? ', border apart' : '');

  function stated({ component, attribute }: NodeOf<typeof localization>): string {
    switch (component) {
      case 'steps':
        return 'the pipeline';
      case 'rounds':
        return attribute.map((at) => round(graphs[at])).join(', then ');
      case 'outputs':
      case 'apart':
        return namesOf(graphs[attribute], graphs[attribute].outputs) + within(graphs[attribute]);
      case 'image':
      case 'input':
        return namesOn(graphs[attribute.graph])[attribute.image];
      case 'form': {
        const [graph, { image, form }] = [graphs[attribute.graph], attribute];
        const { node } = formsOf(graph, image)[form];
        const names = namesOn(graph);
        if (form === 0) return `${names[image]} = ${formula(graph, node, names)}`;
        const changes = [
          isSeparated(graph, image, node) && 'separated',
          node.op !== 'conv' && 'unrolled',
        ];
        return `${names[image]}, ${changes.filter(Boolean).join(' and ')}`;
      }
      case 'region':
        return nestText(attribute.nest, border(attribute.split));
      case 'pass': {
        const { nest, split, tile, jam } = attribute;
        const rows = jam > 1 ? `, ${jam} rows at once` : '';
        return nestText(nest, ` in tiles of ${tile.join('×')}${rows}${border(split)}`);
      }
      default:
        return nestText(attribute);
    }
  }

  return localization.labels({
    unit: 'seconds',
    attribute: stated,
    node: (node) => (node.component === 'steps' ? '' : `${node.component} `) + stated(node),
    class: (node) =>
      node.component === 'image'
        ? stated(node) + within(graphs[node.attribute.graph])
        : (node.component === 'outputs' ? 'the outputs ' : '') + stated(node),
  });
}

/** Whether a form of a convolution reads another one that the written form does not. */
function isSeparated({ nodes }: Graph, image: number, form: Node): boolean {
  if (nodes[image].op !== 'conv') return false;
  const read = new Set(form.operands);
  for (const other of read) {
    if (other === nodes[image].operands[0]) continue;
    if (nodes[other].op === 'conv') return true;
    for (const operand of nodes[other].operands) read.add(operand);
  }
  return false;
}

/** The user's name for each image, or else its formula. Stages that would share one are numbered. */
function namesIn(graph: Graph): string[] {
  const numbered = numbering();
  const names: string[] = [];
  graph.nodes.forEach((node, image) => {
    const output = graph.pipeline.outputs[graph.outputs.indexOf(image)] as Output | undefined;
    const name = output?.name ?? node.name ?? formula(graph, node, names);
    names.push(graph.stages.has(image) ? numbered(name) : name);
  });
  return names;
}

function formula({ pipeline }: Graph, node: Node, names: readonly string[]): string {
  const { inputs, outputs, parameters, tables } = pipeline;
  const operands = node.operands.map((image) => {
    const name = names[image].length > LONGEST_OPERAND ? '…' : names[image];
    return / [-+*/^] /.test(name) ? `(${name})` : name;
  });
  return match(node)
    .with({ op: 'input' }, ({ input }) => inputs[input].name)
    .with({ op: 'parameter' }, ({ parameter }) => parameters[parameter])
    .with({ op: 'previous' }, ({ output }) => `previous ${outputs[output].name}`)
    .with({ op: 'constant' }, ({ value }) => String(Number(value.toPrecision(6))))
    .with({ op: 'position' }, ({ axis }) => `position(${axis})`)
    .with({ op: 'lookup' }, ({ table }) => `${tables[table].name}[${operands[0]}]`)
    .with({ op: 'shift' }, ({ offset }) => `${operands[0]}[${offset.join(',')}]`)
    .with({ op: 'conv' }, ({ mask }) => `conv(${operands[0]}, ${mask.shape.join('×')})`)
    .otherwise(({ op }) =>
      /^\w/.test(op) ? `${op}(${operands.join(', ')})` : operands.join(` ${op} `),
    );
}
