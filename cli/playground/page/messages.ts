// What the page asks of the worker, and what it hears back.
import type { ExtractorName, Place } from '../../../src/index.js';

export type Kind = 'rules' | 'egg' | 'tensor' | 'image';

/** Those whose code a page can run. */
export const PAGE_TARGETS: readonly string[] = ['wasm', 'js'];

/** The fields of the form, as they were typed. */
export interface Problem {
  readonly kind: Kind;
  readonly source: string;
  readonly term: string;
  readonly grid: string;
  readonly ranges: string;
  readonly extractor: ExtractorName;
  readonly target: string;
  readonly cores: string;
  readonly timeLimit: string;
  readonly nodeLimit: string;
}

export type Field = Exclude<keyof Problem, 'kind'>;

export type Request =
  | { readonly type: 'run'; readonly problem: Problem; readonly picture?: File }
  | { readonly type: 'stop' };

/** The result of a pipeline on a picture. With no pixels, the caption says why it did not run. */
export interface Figure {
  readonly pixels?: ImageData;
  readonly caption: string;
}

export interface Answer {
  readonly type: 'answer';
  /** The cheapest term, or a line about the plan. */
  readonly headline: string;
  readonly remark: string;
  readonly html: string;
  readonly figure?: Figure;
}

export interface Mark extends Place {
  readonly message: string;
}

export interface Failure {
  readonly type: 'failure';
  readonly message: string;
  readonly field?: Field;
  /** Of each error in the message. */
  readonly marks?: readonly Mark[];
  /** The report on what there was up to the error. */
  readonly html?: string;
}

export interface Update {
  readonly type: 'update';
  readonly activity?: string;
  /** The headline so far. */
  readonly best?: string;
  /** What to show if the run is stopped and hands in nothing better. */
  readonly fallback?: Answer;
}

/** The last message about a run. */
export type Outcome = Answer | Failure | { readonly type: 'stopped'; readonly best?: string };

export const UNREACHABLE =
  'the optimizer did not load. Check that the server of this page is still running, and run again.';
