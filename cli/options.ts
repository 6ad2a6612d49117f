// Readers of option values, and the options that every searching command shares.
import { type Command, InvalidArgumentError, Option } from 'commander';
import { EXTRACTOR_NAMES, type ExtractorName } from '../src/extract/extractor.js';
import { cleanText } from '../src/text.js';

export interface SearchOptions {
  readonly extractor?: ExtractorName;
  readonly gap?: number;
  readonly timeLimit?: number;
  readonly nodeLimit?: number;
  readonly iterationLimit?: number;
  readonly searchMemory?: number;
}

/** The time limit has no default here, since the library's depends on the extractor. */
export function addExtractionOptions(command: Command, defaultSeconds: number): Command {
  const extractor = new Option('--extractor <name>', 'how to choose among the implementations');
  const seconds = `stop with the best so far (default: ${defaultSeconds}, of which local takes 1)`;
  return command
    .optionsGroup('Search:')
    .addOption(extractor.choices(EXTRACTOR_NAMES).default('ilp'))
    .option('--time-limit <seconds>', seconds, positive)
    .option('--gap <share>', 'if no proof comes quickly, stop this close to the optimum', share);
}

export function addSearchOptions(command: Command, defaultSeconds: number): Command {
  return addExtractionOptions(command, defaultSeconds)
    .option('--node-limit <count>', 'stop growing the e-graph at this size', count)
    .option('--iteration-limit <count>', 'stop growing it after this many rounds of rules', count)
    .option('--search-memory <MB>', 'stop growing it at this much memory', positive);
}

export function collect(value: string, earlier: readonly string[] = []): string[] {
  return [...earlier, value];
}

export function parseGrid(value: string): number[] {
  const sides = cleanText(value).split(/[x*]/i).map(decimal);
  if (sides.includes(0)) {
    throw new InvalidArgumentError('A side of the grid is zero, but each must be at least 1.');
  }
  if (sides.every(isCount)) return sides;
  throw new InvalidArgumentError('A grid is whole numbers joined by x, such as 4 or 2x3.');
}

export function parseRanges(
  value: string,
  earlier: Readonly<Record<string, number>> = {},
): Record<string, number> {
  const settings = cleanText(value)
    .split(',')
    .map((setting): [string, number] => {
      const match = /^([^=]+)=(.*)$/.exec(setting);
      if (match && isCount(decimal(match[2]))) return [match[1].trim(), decimal(match[2])];
      throw new InvalidArgumentError(
        'Give each range a whole number of at least 1, as in virtual=80,occupied=8.',
      );
    });
  return Object.fromEntries([...Object.entries(earlier), ...settings]);
}

export function countOrAll(value: string): number {
  if (value === 'all') return Infinity;
  if (isCount(decimal(value))) return decimal(value);
  throw new InvalidArgumentError('It must be a whole number of at least 1, or "all".');
}

export function count(value: string): number {
  if (isCount(decimal(value))) return decimal(value);
  throw new InvalidArgumentError('It must be a whole number of at least 1.');
}

export function positive(value: string): number {
  if (decimal(value) > 0) return decimal(value);
  throw new InvalidArgumentError('It must be a number above 0, with no unit.');
}

function share(value: string): number {
  if (decimal(value) <= 1) return decimal(value);
  throw new InvalidArgumentError('It must be a number from 0 to 1, such as 0.05.');
}

function isCount(value: number): boolean {
  return Number.isSafeInteger(value) && value >= 1;
}

/** Stricter than `Number`, which reads "" as 0 and "0x2" as 2. */
function decimal(text: string): number {
  return /^(\d+\.?\d*|\.\d+)(e[+-]?\d+)?$/i.test(text.trim()) ? Number(text) : NaN;
}
