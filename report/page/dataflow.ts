// The implementation as a graph: a box for each step, the warmer the more it costs.

import type { Box, Drawing } from '../html/contents.js';
import { counted, percent } from '../html/figures.js';
import { button, html, svg } from './dom.js';
import type { Scene, View } from './scene.js';
import { Viewport } from './viewport.js';

export function dataflowView(scene: Scene): View {
  const { drawing } = scene.stage;
  const { boxes, edges, width, height, omitted } = drawing;
  const shapes = boxes.map((box) => shapeOf(scene, box));
  const lines = edges.map(({ path }) => svg('path', { class: 'edge', d: path }));
  const transform = drawing.sideways ? 'matrix(0 1 1 0 0 0)' : undefined;
  const picture = svg('g', {}, svg('g', { transform }, lines), shapes);
  const label = 'Dataflow graph. The arrow keys move between steps, and Enter opens one.';
  const frame = svg('svg', { class: 'canvas', role: 'group', 'aria-label': label }, picture);

  const visible = svg('rect', { class: 'visible' });
  const map = overview(scene, visible);
  const viewport = new Viewport(frame, picture, drawing, (x, y, across, down) => {
    for (const [name, value] of Object.entries({ x, y, width: across, height: down }))
      visible.setAttribute(name, String(value));
    map.classList.toggle('idle', x <= 0 && y <= 0 && x + across >= width && y + down >= height);
  });
  for (const kind of ['pointerdown', 'pointermove'] as const) {
    map.addEventListener(kind, ({ buttons, clientX, clientY }) => {
      const { x, y } = new DOMPoint(clientX, clientY).matrixTransform(
        map.getScreenCTM()?.inverse(),
      );
      if (buttons === 1) viewport.centre([x, y]);
    });
  }

  // One box at a time is in the order of the Tab key.
  const first = scene.alike ? scene.order.at(-1) : scene.heaviest[0];
  let current = Math.max(
    0,
    boxes.findIndex(({ step }) => step === first),
  );
  const makeCurrent = (box: number): void => {
    shapes[current].setAttribute('tabindex', '-1');
    shapes[(current = box)].setAttribute('tabindex', '0');
  };
  makeCurrent(current);
  shapes.forEach((shape, at) => {
    shape.addEventListener('click', () => {
      if (viewport.dragged) return;
      makeCurrent(at);
      scene.openStep(boxes[at].step);
    });
  });
  frame.addEventListener('keydown', (event) => {
    const next = neighbour(drawing, current, event.key);
    if (event.key === 'Enter' || event.key === ' ') scene.openStep(boxes[current].step);
    else if (next === undefined) return;
    event.preventDefault();
    makeCurrent(next ?? current);
    shapes[current].focus({ preventScroll: true });
    viewport.reveal(boxes[current]);
  });

  const tool = (name: string, text: string, act: () => void): HTMLElement =>
    button({ title: name, 'aria-label': name }, act, text);
  const element = html(
    'div',
    'dataflow',
    frame,
    html(
      'div',
      'tools',
      tool('Zoom in', '+', () => viewport.zoom(1.4)),
      tool('Zoom out', '−', () => viewport.zoom(1 / 1.4)),
      tool('Fit the whole graph', 'Fit', () => viewport.fit()),
    ),
    html(
      'div',
      'legend',
      scene.alike
        ? `Each step costs ${scene.cost(scene.most)}`
        : ['Cost 0', html('span', 'ramp'), scene.cost(scene.most)],
      omitted > 0 && html('span', '', `${counted(omitted, 'lighter step')} not drawn. See Steps.`),
    ),
    map,
  );

  // The frame has no size until it is shown, which in a hidden iframe may be much later.
  new ResizeObserver(() => {
    if (frame.clientWidth === 0) return;
    const isFirst = !picture.hasAttribute('transform');
    viewport.adjust();
    if (isFirst && boxes[current].step === scene.trail.place.step) viewport.reveal(boxes[current]);
  }).observe(element);

  return {
    element,
    update({ step }) {
      const isSelected = (box: number): boolean => boxes[box].step === step;
      shapes.forEach((shape, at) => shape.classList.toggle('selected', isSelected(at)));
      edges.forEach(({ from, to }, at) =>
        lines[at].classList.toggle('selected', isSelected(from) || isSelected(to)),
      );
      const box = isSelected(current) ? current : boxes.findIndex((_, at) => isSelected(at));
      if (box < 0) return;
      makeCurrent(box);
      if (picture.hasAttribute('transform')) viewport.reveal(boxes[box]);
    },
  };
}

function heated<Shape extends SVGElement>(scene: Scene, step: number, shape: Shape): Shape {
  const { cost } = scene.stage.steps[step];
  const heat = cost > 0 && !scene.alike ? (cost / scene.most) ** 0.6 : 0;
  shape.style.setProperty('--heat', heat.toFixed(3));
  return shape;
}

function shapeOf(
  scene: Scene,
  { step, x, y, width, height, title, detail, cost }: Box,
): SVGGElement {
  const whole = scene.stage.steps[step];
  const price = `${scene.cost(whole.cost)} (${percent(whole.cost, scene.total)})`;
  const isLeaf = whole.inputs.length === 0 && !detail;
  const shape = svg(
    'g',
    {
      class: isLeaf ? 'step leaf' : 'step',
      transform: `translate(${x - width / 2} ${y - height / 2})`,
      role: 'button',
      tabindex: -1,
    },
    svg('title', {}, [whole.title, whole.detail, price].filter(Boolean).join('\n')),
    svg('rect', { width, height, rx: isLeaf ? 15 : 6 }),
    svg('text', { class: 'title', x: 11, y: 19.5 }, title),
    cost && svg('text', { class: 'cost', x: width - 11, y: 19.5 }, cost),
    detail && svg('text', { class: 'detail', x: 11, y: 36 }, detail),
  );
  return heated(scene, step, shape);
}

function overview(scene: Scene, visible: SVGElement): SVGSVGElement {
  const { boxes, width, height } = scene.stage.drawing;
  const marks = boxes.map(({ step, x, y, width, height }) =>
    heated(scene, step, svg('rect', { x: x - width / 2, y: y - height / 2, width, height })),
  );
  const attributes = { class: 'overview', viewBox: `0 0 ${width} ${height}`, 'aria-hidden': true };
  const map = svg('svg', attributes, marks, visible);
  map.style.aspectRatio = String(Math.max(1, Math.min(3, width / height)));
  return map;
}

/** Keys along the flow follow edges, and those across it stay in a layer. Others give nothing. */
function neighbour(
  { boxes, edges, sideways }: Drawing,
  box: number,
  key: string,
): number | undefined {
  const { x, y } = boxes[box];
  const offset = (at: number): number[] => [boxes[at].x - x, boxes[at].y - y];
  const beside = (side: number): number[] =>
    [...boxes.keys()].filter((at) => {
      const [across, along] = sideways ? offset(at).reverse() : offset(at);
      return along === 0 && side * across > 0;
    });
  const keys = sideways ? ['Left', 'Right', 'Up', 'Down'] : ['Up', 'Down', 'Left', 'Right'];
  const candidates: number[] | undefined = [
    edges.filter(({ to }) => to === box).map(({ from }) => from),
    edges.filter(({ from }) => from === box).map(({ to }) => to),
    beside(-1),
    beside(1),
  ][keys.findIndex((name) => key === `Arrow${name}`)];
  const distance = (at: number): number => Math.hypot(...offset(at));
  return candidates && (candidates.sort((a, b) => distance(a) - distance(b))[0] ?? box);
}
