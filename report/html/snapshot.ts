// A small e-graph as SVG: a box for each class, with a line of text for each of its nodes.

import { type Edge, Graph, layout } from '@dagrejs/dagre';
import type { InspectedGraph } from '../../src/inspect/inspection.js';
import { operandsOf } from '../../src/inspect/read.js';
import { COLOURS, escape, round, shorten, wholeNumbers } from '../svg.js';

const [LETTER, LINE, PADDING, LONGEST] = [7.3, 17, 9, 40];

type Point = { x: number; y: number };

/** The nodes that `iteration` added stand out. */
export function drawSnapshot(egraph: InspectedGraph, iteration: number): string {
  const { classes, nodes, texts } = egraph;
  const graph = new Graph();
  graph.setGraph({ nodesep: 20, ranksep: 36, marginx: 16, marginy: 16 });
  const contents = classes.label.map((_, id) => {
    const members = wholeNumbers(classes.firstNode[id], classes.firstNode[id + 1] - 1);
    const lines = members.map((node) => {
      const operands = operandsOf(egraph, node);
      for (const operand of operands)
        if (operand !== id) graph.setEdge(String(id), String(operand), {});
      const text = [texts[nodes.label[node]], ...operands.map((it) => `#${it}`)].join(' ');
      return {
        text: shorten(text, LONGEST),
        isNew: iteration > 0 && nodes.iteration[node] === iteration,
      };
    });
    const width = LETTER * Math.max(3, ...lines.map(({ text }) => text.length)) + 2 * PADDING;
    const height = LINE * (lines.length + 1) + PADDING;
    graph.setNode(String(id), { width, height });
    return { lines, width, height };
  });
  layout(graph);

  // Dagre's width leaves out the edges that pass beside all boxes.
  const routes: Point[][] = graph
    .edges()
    .map((edge: Edge) => (graph.edge(edge) as { points: Point[] }).points);
  const edges = routes.map((points) => {
    const { x, y } = points[points.length - 1];
    const path = points.map((point) => `${round(point.x)},${round(point.y)}`).join(' ');
    return `<polyline points="${path}" fill="none" stroke="currentColor"/><circle cx="${round(x)}" cy="${round(y)}" r="3"/>`;
  });
  const boxes = contents.map(({ lines, width, height }, id) => {
    const { x, y } = graph.node(String(id)) as Point;
    const rows = lines.map(
      ({ text, isNew }, at) =>
        `<text x="${PADDING}" y="${LINE * (at + 2)}"${isNew ? ` fill="${COLOURS[3]}" font-weight="bold"` : ''}>${escape(text)}</text>`,
    );
    return (
      `<g transform="translate(${round(x - width / 2)} ${round(y - height / 2)})">` +
      `<rect width="${round(width)}" height="${height}" rx="6" fill-opacity="0.05" stroke="currentColor" stroke-opacity="0.5"/>` +
      `<text x="${PADDING}" y="${LINE}" opacity="0.6">#${id}</text>${rows.join('')}</g>`
    );
  });
  const { width: boxed, height } = graph.graph() as { width: number; height: number };
  const width = Math.max(boxed, ...routes.flat().map(({ x }) => x + PADDING));
  return (
    `<svg role="img" aria-label="The e-graph after iteration ${iteration}" width="${round(width)}" height="${round(height)}" fill="currentColor" font-family="monospace" font-size="12">` +
    `<g opacity="0.5">${edges.join('')}</g>${boxes.join('')}</svg>`
  );
}
