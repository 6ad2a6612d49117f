// A comparison of extractors as SVG: quality against time, with a dot for each graph.

import type { Comparison } from '../src/index.js';

const [WIDTH, HEIGHT] = [760, 440];
const FRAME = { left: 76, right: 580, top: 44, bottom: 384 };
/** Okabe and Ito's colours, which stay apart for colour-blind readers. */
const COLOURS = ['#0072b2', '#e69f00', '#009e73', '#d55e00', '#cc79a7', '#56b4e9', '#000000'];
/** Excess cost is on a logarithmic axis that has room for zero: below this it is drawn in proportion. */
const LINEAR_EXCESS = 1e-4;

const escape = (text: string): string =>
  text.replace(/\p{Cc}/gu, ' ').replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`);
const round = (coordinate: number): string => coordinate.toFixed(1);
const decades = (from: number, to: number): number[] =>
  Array.from({ length: to - from + 1 }, (_, step) => from + step);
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

  const verticals = decades(fastest, slowest).map((exponent) => {
    const at = round(x(10 ** exponent));
    return `<path d="M${at} ${FRAME.top}V${FRAME.bottom}" stroke="#ddd"/><text x="${at}" y="${FRAME.bottom + 18}" text-anchor="middle">${decimal(exponent)}</text>`;
  });
  const levels = [
    { excess: 0, text: '0' },
    ...decades(-3, worst).map((exponent) => ({
      excess: 10 ** exponent,
      text: `${decimal(exponent + 2)}%`,
    })),
  ];
  const horizontals = levels.map(({ excess, text }) => {
    const at = round(y(excess));
    return `<path d="M${FRAME.left} ${at}H${FRAME.right}" stroke="#ddd"/><text x="${FRAME.left - 8}" y="${at}" dy="4" text-anchor="end">${text}</text>`;
  });
  const overall = summaries.filter(({ suite }) => suite === undefined);
  const colourOf = (name: string): string =>
    COLOURS[overall.findIndex(({ extractor }) => extractor === name) % COLOURS.length];
  const graphs = dots.map(
    ({ name, extractor, seconds, ratio }) =>
      `<circle cx="${round(x(seconds))}" cy="${round(y(ratio - 1))}" r="3" fill="${colourOf(extractor)}" fill-opacity="0.45"><title>${escape(`${extractor} on ${name}`)}</title></circle>`,
  );
  const means = overall.map(({ extractor, seconds, ratio, proven, graphs: count }, position) => {
    const fill = colourOf(extractor);
    const line = FRAME.top + 8 + 38 * position;
    const mark = Number.isNaN(ratio)
      ? ''
      : `<circle cx="${round(x(seconds))}" cy="${round(y(ratio - 1))}" r="8" fill="${fill}" stroke="#fff" stroke-width="2"/>`;
    const legend = `<circle cx="${FRAME.right + 26}" cy="${line}" r="6" fill="${fill}"/><text x="${FRAME.right + 40}" y="${line + 4}">${escape(extractor)}</text>`;
    return `${mark}${legend}<text x="${FRAME.right + 40}" y="${line + 19}" fill="#666" font-size="11">${proven} of ${count} proven</text>`;
  });
  return [
    `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 ${WIDTH} ${HEIGHT}" width="${WIDTH}" height="${HEIGHT}" font-family="sans-serif" font-size="12" fill="#222">`,
    `<rect width="${WIDTH}" height="${HEIGHT}" fill="#fff"/>`,
    `<text x="${FRAME.left}" y="24" font-size="14">Cost against time. Small dots are graphs, and large ones geometric means.</text>`,
    `<text x="${(FRAME.left + FRAME.right) / 2}" y="${HEIGHT - 14}" text-anchor="middle">Seconds</text>`,
    `<text transform="translate(18 ${(FRAME.top + FRAME.bottom) / 2}) rotate(-90)" text-anchor="middle">Cost above the best known</text>`,
  ]
    .concat(verticals, horizontals, graphs, means, '</svg>\n')
    .join('\n');
}
