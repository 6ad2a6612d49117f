// The report's own plots, as SVG: growth and time by iteration, a Pareto front, and tasks over time.

import {
  bar,
  COLOURS,
  FRAME,
  horizontal,
  largest,
  legendEntry,
  OTHER,
  page,
  palette,
  round,
  tip,
  totalsOf,
  vertical,
  wholeNumbers,
} from '../svg.js';
import { plainly } from '../task-plots.js';
import { kindOf, type Span } from '../task-timeline.js';
import type { ParetoPoint, Search } from './contents.js';
import { amount, counted, duration, whole } from './figures.js';

const [WIDTH, HEIGHT] = [FRAME.right - FRAME.left, FRAME.bottom - FRAME.top];
/** A search with more iterations shows several in one bar. */
const MOST_BARS = 100;

interface Axis {
  readonly place: (value: number) => number;
  readonly grid: string[];
}

/** A linear axis from 0, with round ticks at least `least` apart. */
function axis(side: 'x' | 'y', most: number, label: (value: number) => string, least = 0): Axis {
  const rough = Math.max(most > 0 ? most / 6 : 1, least);
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = power * ([1, 2, 5].find((factor) => factor * power >= rough) ?? 10);
  const ticks = Math.ceil(most / step) || 1;
  const place = (value: number): number => {
    const share = value / (ticks * step);
    return side === 'x' ? FRAME.left + WIDTH * share : FRAME.bottom - HEIGHT * share;
  };
  const line = side === 'x' ? vertical : horizontal;
  const grid = wholeNumbers(0, ticks).map((tick) => line(place(tick * step), label(tick * step)));
  return { place, grid };
}

const dot = (x: number, y: number, colour: string, text: string, radius = 3.5): string =>
  `<circle cx="${round(x)}" cy="${round(y)}" r="${radius}" fill="${colour}">${tip(text)}</circle>`;
const stroke = (path: string, colour: string): string =>
  `<path d="${path}" fill="none" stroke="${colour}" stroke-width="2" stroke-linejoin="round"/>`;

export function growthPlot({ start, iterations }: Search): string {
  const sizes = start ? [start, ...iterations] : iterations;
  const first = start ? 0 : 1;
  const x = axis('x', iterations.length, whole, 1);
  const y = axis('y', largest(sizes.map(({ nodes }) => nodes)), plainly, 1);
  const series = (['nodes', 'classes'] as const).flatMap((kind, at) => {
    const points = sizes.map((size, step) => [x.place(first + step), y.place(size[kind])] as const);
    const dots = (sizes.length > MOST_BARS ? [] : sizes).map((size, step) => {
      const text = `${whole(size[kind])} ${kind} after iteration ${first + step}`;
      return dot(...points[step], COLOURS[at], text);
    });
    const path = `M${points.map((point) => point.map(round).join(' ')).join('L')}`;
    const final = `${whole(sizes.at(-1)?.[kind] ?? 0)} in the end`;
    return [stroke(path, COLOURS[at]), ...dots, legendEntry(at, COLOURS[at], kind, final)];
  });
  return page({ top: 'Growth of the e-graph', x: 'Iteration', y: '' }, x.grid, y.grid, series);
}

export function timePlot({ iterations }: Search): string {
  const work = iterations.flatMap(({ rules }) => rules);
  const { named, colourOf } = palette(totalsOf(work.map(({ name, seconds }) => [name, seconds])));
  const names = [...named];
  names[OTHER] = work.length > 0 ? 'all else' : 'all rules';

  const together = Math.ceil(iterations.length / MOST_BARS);
  const stacks = Array.from({ length: Math.ceil(iterations.length / together) }, () =>
    COLOURS.map(() => 0),
  );
  iterations.forEach(({ seconds, rules }, at) => {
    const stack = stacks[Math.floor(at / together)];
    for (const rule of rules) stack[colourOf(rule.name)] += rule.seconds;
    stack[OTHER] += Math.max(0, seconds - rules.reduce((sum, rule) => sum + rule.seconds, 0));
  });
  const y = axis('y', largest(stacks.map((stack) => stack.reduce((a, b) => a + b))), duration);
  const slot = WIDTH / stacks.length;
  const width = Math.min(0.8 * slot, 64);
  const bars = stacks.flatMap((stack, at) => {
    const centre = FRAME.left + slot * (at + 0.5);
    let below = 0;
    const parts = stack.flatMap((seconds, colour) => {
      const [bottom, top] = [y.place(below), y.place((below += seconds))];
      const text = `${names[colour]}: ${duration(seconds)}`;
      return seconds > 0 ? bar(centre - width / 2, top, width, bottom - top, colour, text) : [];
    });
    const label = `<text x="${round(centre)}" y="${FRAME.bottom + 18}" text-anchor="middle">${at * together + 1}</text>`;
    return at % Math.ceil(stacks.length / 14) === 0 ? [...parts, label] : parts;
  });
  const legend = [...named.keys(), OTHER].map((colour, at) => {
    const seconds = stacks.reduce((sum, stack) => sum + stack[colour], 0);
    return legendEntry(at, COLOURS[colour], names[colour], duration(seconds));
  });
  return page({ top: 'Time by iteration and rule', x: 'Iteration', y: '' }, y.grid, bars, legend);
}

export function paretoPlot(front: readonly ParetoPoint[], cost?: number, unit?: string): string {
  const plans = front.toSorted((a, b) => a.peakMemory - b.peakMemory);
  const x = axis('x', largest(plans.map(({ peakMemory }) => peakMemory)), plainly, 1);
  const y = axis('y', largest(plans.map(({ cost }) => cost)), (value) => amount(value, unit));
  const points = plans.map((plan) => [x.place(plan.peakMemory), y.place(plan.cost)] as const);
  const stairs = points.map(([left, top], at) =>
    at === 0 ? `M${round(left)} ${round(top)}` : `H${round(left)}V${round(top)}`,
  );
  const dots = plans.map((plan, at) => {
    const text = `${amount(plan.cost, unit)} with ${counted(plan.peakMemory, 'element')}`;
    return dot(...points[at], COLOURS[plan.cost === cost ? 1 : 0], text, 5.5);
  });
  const shown = cost !== undefined && plans.some((plan) => plan.cost === cost);
  const legend = [
    legendEntry(0, COLOURS[0], 'Pareto front', counted(plans.length, 'plan')),
    shown ? legendEntry(1, COLOURS[1], 'this plan', amount(cost, unit)) : '',
  ];
  const titles = { top: 'Cost against peak memory', x: 'Elements on each process', y: '' };
  const line = stroke(`${stairs.join('')}H${FRAME.right}`, COLOURS[0]);
  return page(titles, x.grid, y.grid, line, dots, legend);
}

const MOST_LANES = 32;

/** Tasks that are narrower than a pixel join their neighbours, which bounds the size. */
export function timelinePlot(spans: readonly Span[]): string {
  const totals = totalsOf(spans.map(({ name, start, end }) => [kindOf(name), end - start]));
  const workers = new Map<string, Span[]>();
  for (const span of spans) {
    const worker = `${span.process}.${span.worker}`;
    if (!workers.get(worker)?.push(span)) workers.set(worker, [span]);
  }
  const { named, colourOf } = palette(totals);
  const x = axis('x', largest(spans.map(({ end }) => end)), duration);
  const lanes = [...workers.values()]
    .sort(([a], [b]) => a.process - b.process || a.worker - b.worker)
    .slice(0, MOST_LANES);
  const height = HEIGHT / lanes.length;
  const marks = lanes.flatMap((lane, at) => {
    const runs: { left: number; right: number; name: string; count: number }[] = [];
    for (const { name, start, end } of lane.sort((a, b) => a.start - b.start)) {
      const [left, right, last] = [x.place(start), x.place(end), runs.at(-1)];
      if (last && right - last.left < 2) Object.assign(last, { right, count: last.count + 1 });
      else runs.push({ left, right, name, count: 1 });
    }
    const top = FRAME.top + height * at;
    const bars = runs.map(({ left, right, name, count }) => {
      const width = right - left > 3 ? right - left - 0.6 : Math.max(right - left, 0.3);
      const text = count > 1 ? `${name} and ${whole(count - 1)} more` : name;
      return bar(left, top + 0.1 * height, width, 0.8 * height, colourOf(kindOf(name)), text);
    });
    const label = `<text x="${FRAME.left - 8}" y="${round(top + height / 2)}" dy="4" text-anchor="end" font-size="${Math.min(12, Math.floor(height))}">${lane[0].worker}</text>`;
    return [label, ...bars];
  });
  const legend = named.map((kind, at) =>
    legendEntry(at, COLOURS[at], kind, duration(totals.get(kind) ?? 0)),
  );
  if (totals.size > OTHER) legend.push(legendEntry(OTHER, COLOURS[OTHER], 'all else', ''));
  const titles = {
    top: 'Tasks over time, with no overhead and 1 ns for each operation',
    x: 'Time',
    y: workers.size > lanes.length ? `Worker (${lanes.length} of ${workers.size})` : 'Worker',
  };
  return page(titles, x.grid, marks, legend);
}
