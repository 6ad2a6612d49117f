// The check on a count that a caller hands in.
import { InputError } from './errors.js';

export function checkWhole(name: string, value: unknown, least: number, most = Infinity): number {
  if (Number.isInteger(value) && Number(value) >= least && Number(value) <= most)
    return Number(value);
  const range = most === Infinity ? `${least} up` : `${least} to ${most}`;
  throw new InputError(`${name} must be a whole number from ${range}, but is ${String(value)}`);
}
