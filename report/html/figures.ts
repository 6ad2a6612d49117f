// Numbers as a person reads them, the same in every locale. The page's script uses these too.

const digits = (value: number, count = 3): string => String(Number(value.toPrecision(count)));

export const whole = (value: number): string => Math.round(value).toLocaleString('en-US');

export const counted = (count: number, one: string, many = `${one}s`): string =>
  `${whole(count)} ${count === 1 ? one : many}`;

export function duration(seconds: number): string {
  const size = Math.abs(Number(seconds.toPrecision(3)));
  if (size >= 1000) return `${amount(seconds)} s`;
  if (size === 0 || size >= 1) return `${digits(seconds)} s`;
  if (size >= 1e-3) return `${digits(seconds * 1e3)} ms`;
  return size >= 1e-6 ? `${digits(seconds * 1e6)} µs` : `${digits(seconds * 1e9)} ns`;
}

/** JSON turns what is not finite into null, which also shows as a dash. */
export function amount(value: number, unit?: string): string {
  if (!Number.isFinite(value)) return '–';
  if (unit === 'seconds') return duration(value);
  const size = Math.abs(value);
  if (size >= 1e7 || (size > 0 && size < 1e-3)) return value.toExponential(2).replace('+', '');
  return size >= 1000 ? whole(value) : digits(value, size < 1 ? 3 : 4);
}

/** Then the cost is said once, and no step stands out. */
export const costAlike = (steps: readonly { readonly cost: number }[]): boolean =>
  steps.length > 1 && steps.every(({ cost }) => cost === steps[0].cost);

export function percent(part: number, all: number): string {
  const share = all > 0 ? (100 * part) / all : 0;
  if (share > 0 && share < 0.01) return '<0.01%';
  return `${share >= 10 ? whole(share) : digits(share, 2)}%`;
}
