// Readers of option values, and the options that every searching command shares.
import { type Command, InvalidArgumentError, Option } from 'commander';
import { EXTRACTOR_NAMES } from '../src/extract/extractor.js';
import { cleanText } from '../src/text.js';
import { decimalIf, readCount, readGrid, readPositive, readRanges, sidesOf } from './values.js';

/** The time limit has no default here, since the library's depends on the extractor. */
export function addExtractionOptions(command: Command, defaultSeconds: number): Command {
  const extractor = new Option('--extractor <name>', 'how to choose among the implementations');
  const seconds = `stop with the best so far (default: ${defaultSeconds}, of which local takes 1)`;
  return command
    .optionsGroup('Search:')
    .addOption(extractor.choices(EXTRACTOR_NAMES).default('ilp'))
    .option('--time-limit <seconds>', seconds, positive)
    .addOption(gapOption());
}

export const gapOption = (): Option =>
  new Option(
    '--gap <share>',
    'if no proof comes quickly, stop this close to the optimum',
  ).argParser(share);

export function addSearchOptions(command: Command, defaultSeconds: number): Command {
  return addExtractionOptions(command, defaultSeconds)
    .option('--node-limit <count>', 'stop growing the e-graph at this size', count)
    .option('--iteration-limit <count>', 'stop growing it after this many rounds of rules', count)
    .option('--search-memory <MB>', 'stop growing it at this much memory', positive);
}

export function collect(value: string, earlier: readonly string[] = []): string[] {
  return [...earlier, value];
}

export const splitNames = (list: string): string[] => list.split(',').map((name) => name.trim());

/** Where processes start. The launcher's words are split at spaces, and no shell reads them. */
export const addPlacementOptions = (command: Command): Command =>
  command
    .option('--hosts <name,...>', 'share the processes out among these machines', splitNames)
    .option('--launcher <command>', "what starts them, such as 'srun'", (words: string) =>
      words.trim().split(/\s+/),
    );

export function refuse(advice: string): never {
  throw new InvalidArgumentError(advice);
}

export function parseGrid(value: string): number[] {
  if (
    sidesOf(value)
      .map(decimalIf((side) => side === 0))
      .includes(0)
  )
    refuse('A side of the grid is zero, but each must be at least 1.');
  return readGrid(value) ?? refuse('A grid is whole numbers joined by x, such as 4 or 2x3.');
}

export function parseRanges(value: string, earlier?: object): Record<string, number> {
  const advice = 'Give each range a whole number of at least 1, as in virtual=80,occupied=8.';
  return { ...earlier, ...(readRanges(cleanText(value).split(',')) ?? refuse(advice)) };
}

export function countOrAll(value: string): number {
  if (value === 'all') return Infinity;
  return readCount(value) ?? refuse('It must be a whole number of at least 1, or "all".');
}

export const count = (value: string): number =>
  readCount(value) ?? refuse('It must be a whole number of at least 1.');

export const positive = (value: string): number =>
  readPositive(value) ?? refuse('It must be a number above 0, with no unit.');

const share = (value: string): number =>
  decimalIf((it) => it <= 1)(value) ?? refuse('It must be a number from 0 to 1, such as 0.05.');
