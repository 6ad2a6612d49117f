// Places the boxes of a dataflow graph, with dagre. This happens when the page is made, so that the
// page opens at once and carries no library.

import { Graph, layout } from '@dagrejs/dagre';
import { shorten } from '../svg.js';
import type { Box, Drawing, Step } from './contents.js';
import { amount, costAlike } from './figures.js';

/** Dagre's time grows faster than the boxes, and than the layers that edges cross. */
const [MOST_BOXES, MOST_EDGES, MOST_CROSSED_LAYERS] = [600, 1200, 1500];
const MOST_RANKED_EXACTLY = 300;
/** A leaf with more readers is drawn again beside each, or its edges would span the picture. */
const MOST_READERS = 3;
/** Of a character in the page's fixed-width font, at the sizes of a title and of a detail. */
const [TITLE_WIDTH, DETAIL_WIDTH] = [7.3, 6.7];
const [LONGEST_TITLE, LONGEST_DETAIL, PADDING] = [30, 40, 22];
const WIDEST_ROW = 2400;

type Unplaced = Omit<Box, 'x' | 'y'>;
type Placed = Pick<Box, 'x' | 'y' | 'width' | 'height'>;
type Link = { from: number; to: number };

export function draw(steps: readonly Step[], unit: string | undefined): Drawing {
  const kept = keptSteps(steps);
  const { boxes, links } = connect(steps, kept, unit);
  const omitted = steps.length - kept.size;
  const layers = layersOf(links, boxes.length);
  const breadths = new Float64Array(boxes.length);
  boxes.forEach(({ width }, at) => (breadths[layers[at]] += width));
  // Boxes are wide and low, so a crowded layer is far shorter as a column than as a row.
  const sideways = breadths.some((breadth) => breadth > WIDEST_ROW);
  if (boxes.length === 0) return { width: 0, height: 0, sideways, boxes: [], edges: [], omitted };

  // Everything is laid out from the top down, and turned afterwards.
  const turn = <Size extends { width: number; height: number }>(size: Size): Size =>
    sideways ? { ...size, width: size.height, height: size.width } : { ...size };
  const graph = new Graph();
  const ranker = boxes.length > MOST_RANKED_EXACTLY ? 'tight-tree' : 'network-simplex';
  graph.setGraph({ ranker, nodesep: 18, edgesep: 10, ranksep: sideways ? 64 : 42 });
  boxes.forEach(({ width, height }, at) => graph.setNode(String(at), turn({ width, height })));
  // Where crossings leave it a choice, dagre puts the later edge first. Operands should read in order.
  for (const { from, to } of shortest(links, layers).toReversed())
    graph.setEdge(String(from), String(to), {});
  layout(graph);

  const placed = boxes.map((_, at) => graph.node(String(at)) as Placed);
  const depths = new Map<number, number>();
  for (const { y, height } of placed) depths.set(y, Math.max(depths.get(y) ?? 0, height));
  const edges = links.map(({ from, to }) => {
    const route = graph.edge(String(from), String(to)) as { points: Placed[] } | undefined;
    // Of dagre's points, every other lies in a layer of boxes, where the edge has a lane of its own.
    const lanes = (route?.points ?? []).slice(1, -1).filter((_, at) => at % 2 === 1);
    return { from, to, path: curve(placed[from], lanes, placed[to], depths) };
  });
  const { width, height } = turn(graph.graph() as Placed);
  const turned = boxes.map((box, at): Box => {
    const [x, y] = [Math.round(placed[at].x), Math.round(placed[at].y)];
    return sideways ? { ...box, x: y, y: x } : { ...box, x, y };
  });
  return { width, height, sideways, boxes: turned, edges, omitted };
}

/** An SVG path that runs straight through each layer, bends between them, and ends in an arrowhead. */
function curve(
  from: Placed,
  lanes: readonly Placed[],
  to: Placed,
  depths: ReadonlyMap<number, number>,
): string {
  const lean = ((lanes.at(-1) ?? from).x - to.x) / 3;
  const entry = { ...to, x: to.x + Math.max(-to.width / 3, Math.min(to.width / 3, lean)) };
  const half = (y: number): number => (depths.get(y) ?? 0) / 2;
  const stops = [from, ...lanes, entry];
  const bends = stops.slice(1).map((next, at) => {
    const last = stops[at];
    const [top, bottom] = [last.y + half(last.y), next.y - half(next.y) - (next === entry ? 6 : 0)];
    const middle = (top + bottom) / 2;
    const points = [last.x, middle, next.x, middle, next.x, bottom];
    return `V${Math.round(top)}C${points.map(Math.round).join(' ')}`;
  });
  const start = [from.x, from.y + from.height / 2].map(Math.round).join(' ');
  return `M${start}${bends.join('')}V${Math.round(to.y - to.height / 2 - 1)}m-3.5-5l3.5 5 3.5-5`;
}

/** All of them, or of too many, the heaviest and then those nearest the result. */
function keptSteps(steps: readonly Step[]): Set<number> {
  const order = [...steps.keys()].sort((a, b) => steps[b].cost - steps[a].cost || b - a);
  return new Set(order.slice(0, MOST_BOXES).sort((a, b) => a - b));
}

/** The boxes come in running order, and so do the links by their ends. */
function connect(
  steps: readonly Step[],
  kept: ReadonlySet<number>,
  unit: string | undefined,
): { boxes: Unplaced[]; links: Link[] } {
  const inputsOf = (step: number): number[] =>
    [...new Set(steps[step].inputs)].filter((input) => kept.has(input));
  const readers = new Int32Array(steps.length);
  for (const step of kept) for (const input of inputsOf(step)) readers[input]++;
  const isRepeated = (step: number): boolean =>
    steps[step].inputs.length === 0 && steps[step].cost === 0 && readers[step] > MOST_READERS;

  const boxes: Unplaced[] = [];
  const links: Link[] = [];
  const boxOf = new Map<number, number>();
  const alike = costAlike(steps);
  const priceOf = ({ cost }: Step): string => (alike || cost === 0 ? '' : amount(cost, unit));
  const add = (at: number): number => boxes.push(measure(steps[at], at, priceOf(steps[at]))) - 1;
  for (const step of kept) {
    if (isRepeated(step)) continue;
    const sources = inputsOf(step).map((input) => {
      const known = boxOf.get(input);
      const repeats = isRepeated(input) && boxes.length < MOST_BOXES;
      const box = known === undefined || repeats ? add(input) : known;
      boxOf.set(input, box);
      return box;
    });
    const to = add(step);
    boxOf.set(step, to);
    for (const from of sources) links.push({ from, to });
  }
  return { boxes, links };
}

function measure(step: Step, at: number, cost: string): Unplaced {
  const [title, detail] = [
    shorten(step.title, LONGEST_TITLE),
    shorten(step.detail, LONGEST_DETAIL),
  ];
  const top = TITLE_WIDTH * columns(title) + (cost ? DETAIL_WIDTH * (cost.length + 2) : 0);
  const width = 2 * Math.ceil((Math.max(top, DETAIL_WIDTH * columns(detail)) + PADDING) / 2);
  return { step: at, title, detail, cost, width, height: detail ? 46 : 30 };
}

/** East Asian characters and emoji take two. */
const columns = (text: string): number =>
  text.replace(/[\u2e80-\ud7ff\uff00-\uff60]/g, '  ').length;

/** About what dagre will choose: how far each box is from the furthest result. */
function layersOf(links: readonly Link[], boxes: number): Int32Array {
  const layer = new Int32Array(boxes);
  for (const { from, to } of links.toReversed()) layer[from] = Math.max(layer[from], layer[to] + 1);
  return layer;
}

/** The links that dagre has time to route. The longest others go directly. */
function shortest(links: readonly Link[], layer: Int32Array): Link[] {
  const crossed = ({ from, to }: Link): number => layer[from] - layer[to] - 1;
  let total = 0;
  const routed = new Set(
    links
      .toSorted((a, b) => crossed(a) - crossed(b))
      .slice(0, MOST_EDGES)
      .filter((link) => (total += crossed(link)) <= MOST_CROSSED_LAYERS),
  );
  return links.filter((link) => routed.has(link));
}
