// Exact rational numbers of bounded size.

/** In lowest terms, with a positive denominator. */
export interface Rational {
  readonly numerator: bigint;
  readonly denominator: bigint;
}

/** Repeated squaring doubles a number's length, so past this one it is not computed. */
const LARGEST = 2n ** 4096n;
const LARGEST_EXPONENT = 1200;

export function rational(numerator: bigint, denominator: bigint): Rational | undefined {
  if (denominator === 0n) return undefined;
  let [divisor, rest] = [numerator, denominator];
  while (rest !== 0n) [divisor, rest] = [rest, divisor % rest];
  if (divisor < 0n !== denominator < 0n) divisor = -divisor;
  const [top, bottom] = [numerator / divisor, denominator / divisor];
  return top < LARGEST && -top < LARGEST && bottom < LARGEST
    ? { numerator: top, denominator: bottom }
    : undefined;
}

/** Reads `12`, `-0.25`, `1e-3` and `2/6`. */
export function parseRational(text: string): Rational | undefined {
  const parts = /^([+-]?)(\d*)(?:\.(\d*))?(?:e([+-]?\d+))?(?:\/(\d+))?$/i.exec(text);
  if (!parts || text.length > 2 * LARGEST_EXPONENT + 100) return undefined;
  const [, sign, whole, fraction = '', exponent = '0', divisor = '1'] = parts;
  const shift = Number(exponent) - fraction.length;
  if (whole + fraction === '' || Math.abs(shift) > LARGEST_EXPONENT) return undefined;
  const scale = 10n ** BigInt(Math.abs(shift));
  const digits = BigInt(sign + whole + fraction);
  return shift < 0
    ? rational(digits, BigInt(divisor) * scale)
    : rational(digits * scale, BigInt(divisor));
}

/** A number for an integer that a double holds, and otherwise a text such as `1/3`. */
export function spellRational({ numerator, denominator }: Rational): number | string {
  if (denominator !== 1n) return `${numerator}/${denominator}`;
  return Number.isSafeInteger(Number(numerator)) ? Number(numerator) : String(numerator);
}
