// Places the boxes of a dataflow graph, with dagre. This happens when the page is made, so that the
// page opens at once and carries no library.

import { Graph, layout } from '@dagrejs/dagre';
import { shorten } from '../svg.js';
import type { Box, Drawing, Point, Step } from './contents.js';
import { amount, costAlike } from './figures.js';

/** Dagre's time grows faster than the boxes, and than the layers that edges cross. */
const [MOST_BOXES, MOST_EDGES, MOST_CROSSED_LAYERS] = [600, 1200, 1500];
/** A leaf with more readers is drawn again beside each, or its edges would span the picture. */
const MOST_READERS = 3;
/** Of a character in the page's fixed-width font, at the sizes of a title and of a detail. */
const [TITLE_WIDTH, DETAIL_WIDTH] = [7.3, 6.7];
const [LONGEST_TITLE, LONGEST_DETAIL, PADDING] = [30, 40, 22];

type Unplaced = Omit<Box, 'x' | 'y'>;
type Link = { from: number; to: number };

export function draw(steps: readonly Step[], unit: string | undefined): Drawing {
  const kept = keptSteps(steps);
  const { boxes, links } = connect(steps, kept, unit);
  if (boxes.length === 0) return { width: 0, height: 0, boxes: [], edges: [], omitted: 0 };

  const graph = new Graph();
  graph.setGraph({ nodesep: 18, edgesep: 10, ranksep: 42 });
  boxes.forEach(({ width, height }, at) => graph.setNode(String(at), { width, height }));
  const routed = shortest(links, boxes.length);
  for (const { from, to } of routed) graph.setEdge(String(from), String(to), {});
  layout(graph);

  const placed = boxes.map((box, at): Box => {
    const { x, y } = graph.node(String(at)) as { x: number; y: number };
    return { ...box, x: Math.round(x), y: Math.round(y) };
  });
  const edges = links.map((link) => {
    const [from, to] = [placed[link.from], placed[link.to]];
    const route = graph.edge(String(link.from), String(link.to)) as
      { points: { x: number; y: number }[] } | undefined;
    // Of dagre's points, every other lies in a layer of boxes, where the edge has a lane of its own.
    const lanes = (route?.points ?? [])
      .slice(1, -1)
      .filter((_, at) => at % 2 === 1)
      .map(({ x, y }): Point => [Math.round(x), Math.round(y)]);
    const lean = ((lanes.at(-1)?.[0] ?? from.x) - to.x) / 3;
    const entry = to.x + Math.round(Math.max(-to.width / 3, Math.min(to.width / 3, lean)));
    const points: Point[] = [
      [from.x, from.y + from.height / 2],
      ...lanes,
      [entry, to.y - to.height / 2],
    ];
    return { ...link, points };
  });
  const { width, height } = graph.graph() as { width: number; height: number };
  return { width, height, boxes: placed, edges, omitted: steps.length - kept.size };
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

/** The links that dagre has time to route. The longest others are drawn straight. */
function shortest(links: readonly Link[], boxes: number): Link[] {
  const layer = new Int32Array(boxes);
  for (const { from, to } of links.toReversed()) layer[from] = Math.max(layer[from], layer[to] + 1);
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
