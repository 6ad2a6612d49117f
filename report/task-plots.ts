// The four plots by which the Open Community Runtime's paper describes a task graph, as SVG.
import { counted } from './html/figures.js';
import {
  bar,
  COLOURS,
  FRAME,
  horizontal,
  legendEntry,
  page,
  palette,
  round,
  shorten,
  totalsOf,
  vertical,
  wholeNumbers,
} from './svg.js';

/** `to` is a power of two, and `from` half of it, or 0 if `to` is 1. */
interface Bin {
  readonly group: string;
  readonly from: number;
  readonly to: number;
  readonly count: number;
}

/** What the plots need of a `Characterization` of `eggwright/tasks`. */
export interface Plotted {
  readonly name: string;
  readonly source: string;
  readonly guessed: boolean;
  readonly plots: {
    readonly taskLengths: readonly Bin[];
    readonly blockSizes: readonly Bin[];
    readonly blockUse: readonly Bin[];
    readonly accessShares: readonly { readonly bytes: number; readonly share: number }[];
  };
}

type Unit = (amount: number) => string;

const withPrefixes =
  (base: number, prefixes: readonly string[]): Unit =>
  (amount) => {
    let power = 0;
    while (power < prefixes.length - 1 && amount >= base ** (power + 1)) power++;
    return `${Number((amount / base ** power).toPrecision(3))}${prefixes[power]}`;
  };
export const plainly = withPrefixes(1000, ['', 'k', 'M', 'G', 'T', 'P']);
const inBytes = withPrefixes(1024, [' B', ' KiB', ' MiB', ' GiB', ' TiB', ' PiB']);

const MOST_LABELS = 8;
/** So many hold two powers of ten. */
const LEAST_OCTAVES = 7;

/** An SVG text for each of the characterization's `plots`. */
export function taskPlots(plotted: Plotted): Record<keyof Plotted['plots'], string> {
  const { name, source, guessed, plots } = plotted;
  const origin = `${source}${guessed ? ', with guesses' : ''}`;
  const plot = (subject: string, x: string, y: string, marks: string[]): string =>
    page({ top: `${shorten(name, 32)}: ${subject} (${origin})`, x, y }, marks);
  const blocks = (bins: readonly Bin[]): string[] => histogram(bins, 'block', inBytes);
  const tasks = histogram(plots.taskLengths, 'task', plainly);
  return {
    taskLengths: plot('task lengths', 'Flops, loads and stores of a task', 'Tasks', tasks),
    blockSizes: plot('block sizes', 'Size of a block', 'Blocks', blocks(plots.blockSizes)),
    blockUse: plot('block use', 'Bytes accessed in a block', 'Blocks', blocks(plots.blockUse)),
    accessShares: plot(
      'accesses by block size',
      'Size of a block',
      'Share of accessed bytes in blocks up to this size',
      staircase(plots.accessShares),
    ),
  };
}

/** A logarithmic axis that takes in these amounts. Zero has a place of its own, left of a gap. */
function logarithmic(
  amounts: readonly number[],
  unit: Unit,
): { x: (amount: number) => number; octave: number; grid: string[] } {
  const exponents = amounts.filter((amount) => amount > 0).map(Math.log2);
  const least = Math.floor(exponents.reduce((a, b) => Math.min(a, b), exponents[0] ?? 0));
  const most = Math.ceil(exponents.reduce((a, b) => Math.max(a, b), least));
  const first = Math.max(least - (Math.max(LEAST_OCTAVES - (most - least), 0) >> 1), 0);
  const last = Math.max(most, first + LEAST_OCTAVES);
  const gap = amounts.includes(0) ? 2 : 0;
  const octave = (FRAME.right - FRAME.left) / (last - first + gap);
  const x = (amount: number): number =>
    FRAME.left + (amount > 0 ? octave * (Math.log2(amount) - first + gap) : 0);

  const base = unit === inBytes ? 2 : 10;
  const powers = wholeNumbers(
    Math.ceil(first / Math.log2(base)),
    Math.floor(last / Math.log2(base)),
  );
  const every = Math.ceil(powers.length / MOST_LABELS);
  const labelled = powers.filter((power) => power % every === 0).map((power) => base ** power);
  const grid = labelled.map((amount) => vertical(x(amount), unit(amount)));
  return { x, octave, grid: gap > 0 ? [vertical(x(0), '0'), ...grid] : grid };
}

/** The most numerous groups keep their names and their order, and the rest become one. */
function largestGroups(bins: readonly Bin[]): { name: string; counts: Map<number, number> }[] {
  const totals = totalsOf(bins.map(({ group, count }) => [group, count]));
  const { named, colourOf } = palette(totals, COLOURS.length);
  const others = totals.size - named.length;
  return (others > 0 ? [...named, `${others} others`] : named).map((name, colour) => {
    const own = bins.filter(({ group }) => colourOf(group) === colour);
    return { name, counts: totalsOf(own.map(({ from, count }) => [from, count])) };
  });
}

/** Bars stand side by side in their bin, since a stack on a logarithmic axis would mislead. */
function histogram(bins: readonly Bin[], noun: string, unit: Unit): string[] {
  const groups = largestGroups(bins);
  const { x, octave, grid } = logarithmic(
    bins.flatMap(({ from, to }) => (from > 0 ? [from, to] : 0)),
    unit,
  );
  const highest = Math.max(10, ...groups.flatMap(({ counts }) => [...counts.values()]));
  const top = Math.ceil(Math.log10(highest));
  // The axis starts below 1, so that a single task has a bar.
  const y = (count: number): number =>
    FRAME.bottom - ((FRAME.bottom - FRAME.top) * Math.log10(2 * count)) / (top + Math.log10(2));

  const marks = groups.flatMap((group, position) => {
    const bars = [...group.counts].map(([from, count]) => {
      const sharing = groups.filter(({ counts }) => counts.has(from));
      const [left, width] = [x(from) + 1, (octave - 2) / sharing.length];
      const span = from === 0 ? unit(0) : `${unit(from)} to ${unit(2 * from)}`;
      const text = `${group.name}: ${counted(count, noun)}, ${span}`;
      const start = left + width * sharing.indexOf(group);
      return bar(start, y(count), width, FRAME.bottom - y(count), position, text);
    });
    const total = [...group.counts.values()].reduce((sum, count) => sum + count);
    return [...bars, legendEntry(position, COLOURS[position], group.name, counted(total, noun))];
  });
  const levels = wholeNumbers(0, top).map((power) =>
    horizontal(y(10 ** power), plainly(10 ** power)),
  );
  return [...grid, horizontal(FRAME.bottom, ''), ...levels, ...marks];
}

function staircase(shares: Plotted['plots']['accessShares']): string[] {
  // The margins leave room for the level stretches at 0 and at 100%.
  const ends = shares.flatMap(({ bytes }) => [bytes / 1.4, bytes * 1.4]);
  const { x, grid } = logarithmic(ends, inBytes);
  const y = (share: number): number => FRAME.bottom - (FRAME.bottom - FRAME.top) * share;
  const levels = wholeNumbers(0, 4).map((quarters) =>
    horizontal(y(quarters / 4), `${25 * quarters}%`),
  );
  const steps = shares.map(({ bytes, share }) => `H${round(x(bytes))}V${round(y(share))}`);
  const line = `M${FRAME.left} ${FRAME.bottom}${steps.join('')}H${FRAME.right}`;
  const milestones = new Set(
    [0.5, 0.9, 1].flatMap((least) => shares.find(({ share }) => share >= least) ?? []),
  );
  const notes = [...milestones].map(({ bytes, share }, position) => {
    const name = `${Math.floor(100 * share)}% of accesses`;
    return legendEntry(position, 'none', name, `in blocks up to ${inBytes(bytes)}`);
  });
  return [
    ...grid,
    ...levels,
    `<path d="${line}V${FRAME.bottom}Z" fill="${COLOURS[0]}" fill-opacity="0.18"/>`,
    `<path d="${line}" fill="none" stroke="${COLOURS[0]}" stroke-width="2.5" stroke-linejoin="round"/>`,
    ...notes,
  ];
}
