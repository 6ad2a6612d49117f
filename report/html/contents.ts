// The data that a report carries: what `htmlReport` writes, and the page's script reads.

import type { Proof } from '../../src/explain/proof.js';
import type { InspectedGraph, InspectedSearch } from '../../src/inspect/inspection.js';

export interface Contents {
  readonly title: string;
  readonly answer?: string;
  readonly settings?: string;
  /** Such as "proven cheapest". */
  readonly badges: readonly { readonly text: string; readonly good: boolean }[];
  readonly figures: readonly Fact[];
  /** What a plan says of itself besides, such as its variant. */
  readonly facts: readonly Fact[];
  /** The first is the result. There is always one. */
  readonly stages: readonly Stage[];
  readonly graphs: readonly InspectedGraph[];
  readonly proof?: Proof;
  readonly pareto: readonly ParetoPoint[];
  readonly tasks?: { readonly figures: readonly Fact[]; readonly kinds: readonly TaskKind[] };
  readonly code: readonly { readonly name: string; readonly text: string }[];
}

export type Fact = readonly [name: string, value: string];

/** An implementation, with the search that found it. */
export interface Stage {
  readonly name: string;
  readonly unit?: string;
  /** In `graphs`. */
  readonly graph?: number;
  /** In running order. */
  readonly steps: readonly Step[];
  readonly drawing: Drawing;
  readonly search?: Search;
}

/** Without an inspection there are no patterns, and no rules by iteration. */
export type Search = Pick<InspectedSearch, 'iterations' | 'prunedRules' | 'partitions'> & {
  readonly start?: InspectedSearch['start'];
  readonly rules: readonly (Omit<InspectedSearch['rules'][number], 'left' | 'conditional'> &
    Partial<InspectedSearch['rules'][number]>)[];
};

export interface Step {
  readonly title: string;
  readonly detail: string;
  readonly cost: number;
  /** Earlier steps. */
  readonly inputs: readonly number[];
  /** The class that it implements, or -1. */
  readonly class: number;
  /** Marks an input of a plan, which is drawn but is not one of its steps. */
  readonly given?: boolean;
}

export interface Drawing {
  readonly width: number;
  readonly height: number;
  readonly boxes: readonly Box[];
  /** Whether data flows to the right. The edges' paths then have x and y exchanged. */
  readonly sideways: boolean;
  /** Between boxes. */
  readonly edges: readonly { readonly from: number; readonly to: number; readonly path: string }[];
  /** The steps that have no box, because there are too many. */
  readonly omitted: number;
}

/** `x` and `y` are its centre. The texts are cut to fit. */
export interface Box {
  readonly step: number;
  readonly x: number;
  readonly y: number;
  readonly width: number;
  readonly height: number;
  readonly title: string;
  readonly detail: string;
  readonly cost: string;
}

export interface ParetoPoint {
  readonly cost: number;
  readonly peakMemory: number;
}

export interface TaskKind {
  readonly kind: string;
  readonly count: number;
  readonly flops: number;
  readonly loads: number;
  readonly stores: number;
}
