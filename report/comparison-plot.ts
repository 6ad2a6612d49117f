// A comparison of extractors as SVG: quality against time, with a dot for each graph.

import type { Comparison } from '../src/index.js';
import {
  COLOURS,
  escape,
  FRAME,
  horizontal,
  legendEntry,
  page,
  round,
  vertical,
  wholeNumbers,
} from './svg.js';

/** Excess cost is on a logarithmic axis that has room for zero: below this it is drawn in proportion. */
const LINEAR_EXCESS = 1e-4;

const decimal = (exponent: number): string => String(Number((10 ** exponent).toPrecision(1)));

export function comparisonPlot({ rows, summaries }: Comparison): string {
  const dots = rows.flatMap(({ ratio, seconds, ...row }) =>
    ratio === undefined ? [] : { ...row, ratio, seconds: Math.max(seconds, 1e-6) },
  );
  const fastest = Math.floor(
    Math.log10(dots.reduce((least, { seconds }) => Math.min(least, seconds), 0.01)),
  );
  const slowest = Math.ceil(
    Math.log10(dots.reduce((most, { seconds }) => Math.max(most, seconds), 0.1)),
  );
  const worst = Math.ceil(
    Math.log10(dots.reduce((most, { ratio }) => Math.max(most, ratio - 1), 0.1)),
  );
  const height = (excess: number): number => Math.asinh(excess / LINEAR_EXCESS);
  const x = (seconds: number): number =>
    FRAME.left +
    ((FRAME.right - FRAME.left) * (Math.log10(seconds) - fastest)) / (slowest - fastest);
  const y = (excess: number): number =>
    FRAME.bottom - 12 - ((FRAME.bottom - 12 - FRAME.top) * height(excess)) / height(10 ** worst);

  const verticals = wholeNumbers(fastest, slowest).map((exponent) =>
    vertical(x(10 ** exponent), decimal(exponent)),
  );
  const levels = [
    { excess: 0, text: '0' },
    ...wholeNumbers(-3, worst).map((exponent) => ({
      excess: 10 ** exponent,
      text: `${decimal(exponent + 2)}%`,
    })),
  ];
  const horizontals = levels.map(({ excess, text }) => horizontal(y(excess), text));
  const overall = summaries.filter(({ suite }) => suite === undefined);
  const colourOf = (name: string): string =>
    COLOURS[overall.findIndex(({ extractor }) => extractor === name) % COLOURS.length];
  const graphs = dots.map(
    ({ name, extractor, seconds, ratio }) =>
      `<circle cx="${round(x(seconds))}" cy="${round(y(ratio - 1))}" r="3" fill="${colourOf(extractor)}" fill-opacity="0.45"><title>${escape(`${extractor} on ${name}`)}</title></circle>`,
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
  return page(titles, verticals.concat(horizontals, graphs, means));
}
