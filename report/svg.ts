// What all plots share: the page with its titles, grid lines, colours, and text that stays text.

const [WIDTH, HEIGHT] = [760, 440];
/** The data lies within it, and a legend to its right. */
export const FRAME = { left: 76, right: 580, top: 44, bottom: 384 };
/** Okabe and Ito's colours, which stay apart for colour-blind readers, with grey for their black. */
export const COLOURS = [
  '#0072b2',
  '#e69f00',
  '#009e73',
  '#d55e00',
  '#cc79a7',
  '#56b4e9',
  '#8c8c8c',
];
/** The colour of all that has none of its own. */
export const OTHER = COLOURS.length - 1;
const DARK =
  '@media (prefers-color-scheme:dark){.eggwright-plot{color:#e4e6ea}.eggwright-plot>.paper{fill:#15181d}}';
const FAINT = 'stroke="currentColor" stroke-opacity="0.16"';

/** XML allows no control characters and no lone surrogates, even as references. */
export const escape = (text: string): string =>
  text
    .replace(/[\p{Cc}\p{Cs}\ufffe\uffff]/gu, ' ')
    .replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`);

export const round = (coordinate: number): string => coordinate.toFixed(1);

export const wholeNumbers = (from: number, to: number): number[] =>
  Array.from({ length: to - from + 1 }, (_, step) => from + step);

/** `Math.max` takes only so many arguments. */
export const largest = (values: readonly number[], atLeast = 0): number =>
  values.reduce((a, b) => Math.max(a, b), atLeast);

export function totalsOf<Key>(amounts: readonly (readonly [Key, number])[]): Map<Key, number> {
  const totals = new Map<Key, number>();
  for (const [key, amount] of amounts) totals.set(key, (totals.get(key) ?? 0) + amount);
  return totals;
}

/** Up to `room` names get a colour each, in their order. Of more, those with the least totals share the last. */
export function palette(
  totals: ReadonlyMap<string, number>,
  room = OTHER,
): { named: string[]; colourOf: (name: string) => number } {
  const ranked = [...totals].sort(([, a], [, b]) => b - a).map(([name]) => name);
  const kept = ranked.length > room ? ranked.slice(0, OTHER) : ranked;
  const named = [...totals.keys()].filter((name) => kept.includes(name));
  return { named, colourOf: (name) => (named.includes(name) ? named.indexOf(name) : OTHER) };
}

/** Cut after so many characters, since SVG does not clip text. */
export function shorten(text: string, most: number): string {
  const characters = [...text];
  return characters.length > most ? `${characters.slice(0, most - 1).join('')}…` : text;
}

export const tip = (text: string): string => `<title>${escape(text)}</title>`;

export const bar = (
  x: number,
  y: number,
  width: number,
  height: number,
  colour: number,
  text: string,
): string =>
  `<rect x="${round(x)}" y="${round(y)}" width="${round(width)}" height="${round(height)}" fill="${COLOURS[colour]}">${tip(text)}</rect>`;

export const vertical = (x: number, label: string): string =>
  `<path d="M${round(x)} ${FRAME.top}V${FRAME.bottom}" ${FAINT}/><text x="${round(x)}" y="${FRAME.bottom + 18}" text-anchor="middle">${escape(label)}</text>`;

export const horizontal = (y: number, label: string): string =>
  `<path d="M${FRAME.left} ${round(y)}H${FRAME.right}" ${FAINT}/><text x="${FRAME.left - 8}" y="${round(y)}" dy="4" text-anchor="end">${escape(label)}</text>`;

export const decimal = (exponent: number): string =>
  String(Number((10 ** exponent).toPrecision(1)));

/** A logarithmic axis between two powers of ten, with a line at each. */
export function timeAxis(
  first: number,
  last: number,
): { x: (seconds: number) => number; verticals: string[] } {
  const x = (seconds: number): number =>
    FRAME.left + ((FRAME.right - FRAME.left) * (Math.log10(seconds) - first)) / (last - first);
  return {
    x,
    verticals: wholeNumbers(first, last).map((exponent) =>
      vertical(x(10 ** exponent), decimal(exponent)),
    ),
  };
}

export function legendEntry(position: number, colour: string, name: string, note: string): string {
  const [x, y] = [FRAME.right + 40, FRAME.top + 8 + 38 * position];
  return `<circle cx="${x - 14}" cy="${y}" r="6" fill="${colour}"/><text x="${x}" y="${y + 4}">${escape(shorten(name, 21))}</text><text x="${x}" y="${y + 19}" fill-opacity="0.7" font-size="11">${escape(note)}</text>`;
}

/** It follows the reader's light or dark theme, and brings its own background. */
export function page(
  titles: { readonly top: string; readonly x: string; readonly y: string },
  ...marks: readonly (string | string[])[]
): string {
  return [
    `<svg xmlns="http://www.w3.org/2000/svg" class="eggwright-plot" viewBox="0 0 ${WIDTH} ${HEIGHT}" width="${WIDTH}" height="${HEIGHT}" font-family="sans-serif" font-size="12" color="#222" fill="currentColor">`,
    `<style>${DARK}</style>`,
    `<rect class="paper" width="${WIDTH}" height="${HEIGHT}" fill="#fff"/>`,
    `<text x="${FRAME.left}" y="24" font-size="14">${escape(titles.top)}</text>`,
    `<text x="${(FRAME.left + FRAME.right) / 2}" y="${HEIGHT - 14}" text-anchor="middle">${escape(titles.x)}</text>`,
    `<text transform="translate(18 ${(FRAME.top + FRAME.bottom) / 2}) rotate(-90)" text-anchor="middle">${escape(titles.y)}</text>`,
    ...marks.flat(),
    '</svg>\n',
  ].join('\n');
}
