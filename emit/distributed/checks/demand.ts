// How a check refuses. `validateProgram` adds the place.

export class Violation extends Error {}

export function demand(condition: boolean, cause: string): void {
  if (!condition) throw new Violation(cause);
}

export const show = (value: unknown): string => JSON.stringify(value);
export const isNatural = (value: number): boolean => Number.isSafeInteger(value) && value >= 0;
