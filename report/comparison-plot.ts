// A comparison of extractors as SVG: quality against time, with a dot for each graph.

import type { Comparison } from '../src/index.js';
import {
  COLOURS,
  decimal,
  FRAME,
  horizontal,
  largest,
  legendEntry,
  page,
  round,
  timeAxis,
  tip,
  wholeNumbers,
} from './svg.js';

/** Excess cost is on a logarithmic axis that has room for zero: below this it is drawn in proportion. */
const LINEAR_EXCESS = 1e-4;

export function comparisonPlot({ rows, summaries }: Comparison): string {
  const dots = rows.flatMap(({ ratio, seconds, ...row }) =>
    ratio === undefined ? [] : { ...row, ratio, seconds: Math.max(seconds, 1e-6) },
  );
  const times = dots.map(({ seconds }) => Math.log10(seconds));
  const excesses = dots.map(({ ratio }) => ratio - 1);
  const fastest = Math.floor(times.reduce((a, b) => Math.min(a, b), -2));
  const slowest = Math.ceil(largest(times, -1));
  const worst = Math.ceil(Math.log10(largest(excesses, 0.1)));
  const height = (excess: number): number => Math.asinh(excess / LINEAR_EXCESS);
  const { x, verticals } = timeAxis(fastest, slowest);
  const y = (excess: number): number =>
    FRAME.bottom - 12 - ((FRAME.bottom - 12 - FRAME.top) * height(excess)) / height(10 ** worst);

  const horizontals = wholeNumbers(-3, worst).map((exponent) =>
    horizontal(y(10 ** exponent), `${decimal(exponent + 2)}%`),
  );
  const overall = summaries.filter(({ suite }) => suite === undefined);
  const colourOf = (name: string): string =>
    COLOURS[overall.findIndex(({ extractor }) => extractor === name) % COLOURS.length];
  const graphs = dots.map(
    ({ name, extractor, seconds, ratio }) =>
      `<circle cx="${round(x(seconds))}" cy="${round(y(ratio - 1))}" r="3" fill="${colourOf(extractor)}" fill-opacity="0.45">${tip(`${extractor} on ${name}`)}</circle>`,
  );
  const means = overall.map(({ extractor, seconds, ratio, proven, graphs: count }, position) => {
    const fill = colourOf(extractor);
    const mark = Number.isNaN(ratio)
      ? ''
      : `<circle cx="${round(x(seconds))}" cy="${round(y(ratio - 1))}" r="8" fill="${fill}" stroke="#fff" stroke-width="2"/>`;
    return mark + legendEntry(position, fill, extractor, `${proven} of ${count} proven`);
  });
  const titles = {
    top: 'Cost against time. Small dots are graphs, and large ones geometric means.',
    x: 'Seconds',
    y: 'Cost above the best known',
  };
  return page(titles, verticals, horizontal(y(0), '0'), horizontals, graphs, means);
}
