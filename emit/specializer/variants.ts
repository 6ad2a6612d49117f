// The auto-tuner for work that is more than one call of a kernel, such as a step of a solver.
import { checkRace, faultOf, isOutcome, type Outcome, race, type RaceOptions } from './race.js';
import { recall, remember } from './records.js';

export interface PreparedVariant {
  /** Does the same work each time, and may give a promise. */
  call(): unknown;
  /** Why the result of the first call is wrong, if it is. No other call comes between. */
  check(): string | undefined | Promise<string | undefined>;
}

export interface VariantOptions<Variant> extends RaceOptions {
  /**
   * JSON for all that decides the winner besides the machine: the domain, the target, the size of the
   * problem, and the variants themselves unless they are strings or numbers.
   */
  readonly key: unknown;
  /** Is not called if the winner is remembered. A variant that fails to compile is out. */
  prepare(variant: Variant): PreparedVariant | Promise<PreparedVariant>;
}

export interface TunedVariant<Variant> extends Outcome {
  /** The one at the place `winner`. */
  readonly variant: Variant;
  readonly remembered: boolean;
}

export async function tuneVariants<Variant>(
  variants: readonly Variant[],
  options: VariantOptions<Variant>,
): Promise<TunedVariant<Variant>> {
  checkRace(variants.length, options);
  const names = variants.map((it) =>
    typeof it === 'string' || typeof it === 'number' ? it : null,
  );
  const key = ['variants', options.key, names];
  const record = await recall(key);
  const remembered = isOutcome(record, variants.length);
  const prepare = async (variant: Variant): Promise<PreparedVariant> => {
    const prepared = await options.prepare(variant);
    return { call: () => prepared.call(), check: () => prepared.check() };
  };
  const { winner, trials } = remembered
    ? record
    : await race(await Promise.all(variants.map((it) => prepare(it).catch(faultOf))), options);
  if (!remembered) await remember(key, { winner, trials });
  return { winner, variant: variants[winner], trials, remembered };
}
