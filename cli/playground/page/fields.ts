// Reads the short fields of the form, in the notation of the command line's options.
import { InputError } from '../../../src/errors.js';
import { cleanText } from '../../../src/text.js';
import type { Field } from './messages.js';

export class FieldError extends InputError {
  constructor(
    readonly field: Field,
    message: string,
  ) {
    super(message);
  }
}

const isCount = (value: number): boolean => Number.isSafeInteger(value) && value >= 1;

/** Stricter than `Number`, which reads "0x2" as 2. */
const decimal = (text = ''): number =>
  /^(\d+\.?\d*|\.\d+)(e[+-]?\d+)?$/i.test(text.trim()) ? Number(text) : NaN;

export function readGrid(text: string): number[] {
  const sides = (cleanText(text).trim() || '1').split(/[x*]/i).map(decimal);
  if (sides.every(isCount)) return sides;
  throw new FieldError('grid', 'Grid: give whole numbers from 1 up, joined by x, such as 2x3.');
}

export function readRanges(text: string): Record<string, number> {
  const settings = cleanText(text).split(',');
  return Object.fromEntries(
    settings
      .filter((setting) => setting.trim() !== '')
      .map((setting) => {
        const [, name, extent] = /^([^=]+)=(.*)$/.exec(setting) ?? [];
        if (isCount(decimal(extent))) return [name.trim(), decimal(extent)];
        throw new FieldError('ranges', 'Ranges: give each a whole number, as in n=80, m=8.');
      }),
  );
}

export function readSeconds(text: string): number {
  if (decimal(text) > 0) return decimal(text);
  throw new FieldError('timeLimit', 'Seconds: give a number above 0.');
}

export function readNodeLimit(text: string): number {
  if (isCount(decimal(text))) return decimal(text);
  throw new FieldError('nodeLimit', 'Nodes: give a whole number of at least 1, such as 1e5.');
}
