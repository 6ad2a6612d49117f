// The vocabulary of this domain: the size of a problem, and the ways to run one iteration of EM on it.
//
// Every variant works on *blocks* of events. For each component it finds the events' log-*densities*,
// normalizes them to responsibilities, and adds up weighted *moments*, whose entries are its *cells*.
import type { ElementType } from '../../emit/loops/program.js';

export type Covariance = 'full' | 'diagonal';

/** What compiled code depends on. The numbers of events and components come with each call. */
export interface Model {
  readonly dimensions: number;
  readonly covariance: Covariance;
  readonly type: ElementType;
}

export interface Problem extends Model {
  readonly events: number;
  readonly components: number;
}

/** Into how many parts each axis is cut. Every combination of parts is one task for a thread. */
export interface Spread {
  readonly events: number;
  readonly components: number;
  readonly cells: number;
}

export type Densities =
  /** A lane for each event, with loops over the dimensions. */
  | { readonly kind: 'loops' }
  /** The same without those loops. One sweep over a block takes `rows` rows of the factor. */
  | { readonly kind: 'unrolled'; readonly rows: number }
  /** A matrix product for each panel of `rows` rows of the factor. */
  | { readonly kind: 'gemm'; readonly rows: number };

export type Moments =
  /** A lane for each cell, with a loop over the events. */
  | { readonly kind: 'cells' }
  /** A lane for each event, with a register for each cell of a tile that spans `side` dimensions. */
  | { readonly kind: 'tiles'; readonly side: number; readonly lanes: number }
  /** A matrix product for each panel of `rows` rows of cells. */
  | { readonly kind: 'gemm'; readonly rows: number };

export interface Variant {
  /** The events of one block. */
  readonly block: number;
  /** Whether a block goes through all steps at once. If not, its responsibilities are stored. */
  readonly fused: boolean;
  readonly spread: Spread;
  readonly densities: Densities;
  readonly moments: Moments;
}

/** The part of a variant that needs a compile. */
export type Code = Omit<Variant, 'spread'>;

export const tasksOf = ({ events, components, cells }: Spread): number =>
  events * components * cells;

export const codeOf = ({ block, fused, densities, moments }: Variant): Code => ({
  block,
  fused,
  densities,
  moments,
});

export const roundUp = (count: number, unit: number): number => Math.ceil(count / unit) * unit;
