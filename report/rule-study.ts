// What a tool found out about a rule set, as text and as a page.
import { table } from '../src/columns.js';
import {
  COLOURS,
  escape,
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

export interface Sheet {
  readonly heading: string;
  /** The first names the columns. */
  readonly rows: readonly (readonly string[])[];
  /** The columns of figures. */
  readonly figures: number[];
  readonly remark?: string;
}

export interface Curve {
  readonly name: string;
  readonly points: readonly { readonly seconds: number; readonly cost: number }[];
}

export const studyText = (sheets: readonly Sheet[]): string =>
  sheets
    .map(
      ({ heading, rows, figures, remark }) =>
        `${heading}\n\n${table(rows, figures)}${remark ? `\n${remark}\n` : ''}`,
    )
    .join('\n');

const STYLE = `:root{color-scheme:light dark;font:15px/1.5 system-ui,sans-serif}
body{max-width:60rem;margin:2rem auto;padding:0 1rem}div{overflow-x:auto}svg{max-width:100%;height:auto}
table{border-collapse:collapse}td,th{padding:.2rem .8rem;text-align:left;border-bottom:1px solid #8884}
.figure{text-align:right;font-variant-numeric:tabular-nums}`;

export function studyPage(
  title: string,
  sheets: readonly Sheet[],
  curves: readonly Curve[] = [],
): string {
  const sections = sheets.map(({ heading, rows, figures, remark = '' }) => {
    const lines = rows.map((row, n) => {
      const tag = n === 0 ? 'th' : 'td';
      const cells = row.map(
        (cell, at) =>
          `<${tag}${figures.includes(at) ? ' class="figure"' : ''}>${escape(cell)}</${tag}>`,
      );
      return `<tr>${cells.join('')}</tr>`;
    });
    return `<h2>${escape(heading)}</h2><div><table>${lines.join('\n')}</table></div><p>${escape(remark)}</p>`;
  });
  return [
    '<!doctype html><html lang="en"><meta charset="utf-8">',
    '<meta name="viewport" content="width=device-width, initial-scale=1">',
    `<title>${escape(title)}</title><style>${STYLE}</style><h1>${escape(title)}</h1>`,
    curves.some(({ points }) => points.length > 0) ? costPlot(curves) : '',
    ...sections,
    '</html>\n',
  ].join('\n');
}

function costPlot(given: readonly Curve[]): string {
  const curves = given.map((it) => ({
    ...it,
    points: it.points.flatMap(({ seconds, cost }) =>
      cost < Infinity ? { seconds: Math.max(seconds, 1e-6), cost } : [],
    ),
  }));
  const all = curves.flatMap(({ points }) => points);
  const powers = all.map(({ seconds }) => Math.log10(seconds));
  const first = Math.floor(Math.min(0, ...powers));
  const last = Math.ceil(largest(powers, first + 1));
  const top = largest(all.map(({ cost }) => cost)) || 1;
  const { x, verticals } = timeAxis(first, last);
  const y = (cost: number): number => FRAME.bottom - (cost / top) * (FRAME.bottom - FRAME.top);
  return page(
    { top: 'Cost reached against time', x: 'seconds of saturation', y: 'cost' },
    verticals,
    wholeNumbers(0, 4).map((n) =>
      horizontal(y((n * top) / 4), String(Number(((n * top) / 4).toPrecision(3)))),
    ),
    curves.flatMap(({ name, points }, n) => {
      const places = points.map(({ seconds, cost }) => [x(seconds), y(cost)].map(round));
      return [
        `<polyline points="${places.join(' ')}" fill="none" stroke="${COLOURS[n]}"/>`,
        ...places.map(
          ([cx, cy], at) =>
            `<circle cx="${cx}" cy="${cy}" r="4" fill="${COLOURS[n]}">${tip(`cost ${points[at].cost}`)}</circle>`,
        ),
        legendEntry(n, COLOURS[n], name, ''),
      ];
    }),
  );
}
