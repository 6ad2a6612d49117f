// How far the algebra may go, and what it leaves out on the way.
import type { Weights } from './ordering.js';

export interface Scope extends Weights {
  /** Whether rewrites may worsen the error bound: multiplying out, and reciprocals for divisions. */
  readonly expands: boolean;
  /** Whether a sum of equal terms may become a coefficient, which holds only for these extents. */
  readonly counts: boolean;
  /** Offers every form, with no estimate to choose among them. Only a small problem can afford that. */
  readonly thorough: boolean;
  /** Whether the cost model sees what it saves to make one pass of several. */
  readonly fuses: boolean;
  drop(what: keyof typeof LEFT_OUT): void;
}

export const LEFT_OUT = {
  orders: 'orders of products that looked dearer',
  late: 'orders of products that the time limit left untried',
  factors: 'common factors that looked not worth taking out',
  brackets: 'brackets that were too long, or looked not worth multiplying out',
  forms: 'forms of sums and products that looked dearer',
  blocks: 'loops over other blocks',
  size: 'forms beyond the limit on their number',
};
