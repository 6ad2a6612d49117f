// What the page asks of the worker, and what it hears back.
import type { ExtractorName, Place } from '../../../src/index.js';

export type Kind = 'rules' | 'tensor' | 'image';

/** The fields of the form, as they were typed. */
export interface Problem {
  readonly kind: Kind;
  readonly source: string;
  readonly term: string;
  readonly grid: string;
  readonly ranges: string;
  readonly extractor: ExtractorName;
  readonly target: string;
  readonly timeLimit: string;
  readonly nodeLimit: string;
}

export type Field = Exclude<keyof Problem, 'kind'>;

export type Request =
  { readonly type: 'run'; readonly problem: Problem } | { readonly type: 'stop' };

export interface Answer {
  readonly type: 'answer';
  /** The cheapest term, or a line about the plan. */
  readonly headline: string;
  readonly remark: string;
  readonly html: string;
}

export interface Failure {
  readonly type: 'failure';
  readonly message: string;
  readonly field?: Field;
  readonly place?: Place;
}

export type Update = { readonly type: 'update'; readonly activity: string };

/** The last message about a run. */
export type Outcome = Answer | Failure | { readonly type: 'stopped' };
