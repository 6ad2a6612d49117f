// Readers of the values that options and the playground's fields hold. They give nothing for a wrong one.
import { cleanText } from '../src/text.js';

export type Reader<Value> = (text: string) => Value | undefined;

/** Stricter than `Number`, which reads "" as 0 and "0x2" as 2. */
export const decimalIf =
  (suits: (value: number) => boolean): Reader<number> =>
  (text) =>
    /^(\d+\.?\d*|\.\d+)(e[+-]?\d+)?$/i.test(text.trim()) && suits(Number(text))
      ? Number(text)
      : undefined;

export const readCount = decimalIf((value) => Number.isSafeInteger(value) && value >= 1);
export const readPositive = decimalIf((value) => value > 0);

export const sidesOf = (grid: string): string[] => cleanText(grid).split(/[x*]/i);

export function readGrid(text: string): number[] | undefined {
  const sides = sidesOf(text).map(readCount);
  return sides.every((side) => side !== undefined) ? sides : undefined;
}

/** Each setting is `name=extent`. */
export function readRanges(settings: readonly string[]): Record<string, number> | undefined {
  const ranges = new Map<string, number>();
  for (const setting of settings) {
    const [, name, text = ''] = /^([^=]+)=(.*)$/.exec(setting) ?? [];
    const extent = readCount(text);
    if (extent === undefined) return undefined;
    ranges.set(name.trim(), extent);
  }
  return Object.fromEntries(ranges);
}
