// What a report can be made of. Results and plans of all domains fit by their shape, so that
// report/ needs to know none of them.

import type { Implementation, Proof } from '../../src/index.js';
import type { InspectedGraph } from '../../src/inspect/inspection.js';
import type { Summary } from '../../src/result/summary.js';
import type { Plotted } from '../task-plots.js';
import type { Span } from '../task-timeline.js';
import type { ParetoPoint, TaskKind } from './contents.js';

/** Any result or plan. The report shows the fields that it has. */
export interface ReportSubject extends Partial<Omit<Summary, 'graph' | 'implementations'>> {
  readonly implementations?: bigint | number;
  readonly peakMemory?: number;
  readonly assumptions?: readonly string[];
  readonly proof?: Proof;
  /** What the `proof` shows, if that is false. */
  readonly contradiction?: string;
  readonly roots?: readonly Implementation[];
  readonly steps?: readonly SubjectStep[];
  readonly grid?: readonly number[];
  readonly variant?: object;
  readonly grain?: object;
  readonly target?: string;
  /** Of a run on a graph. */
  readonly variants?: readonly { readonly variant: string; readonly steps: number }[];
}

export interface SubjectStep {
  readonly cost: number;
  readonly op?: string;
  readonly name?: string;
  readonly equation?: string;
  readonly tasks?: number;
  readonly inputs?: readonly Operand[];
  readonly output?: Operand;
  readonly outputs?: readonly Operand[];
}

interface Operand {
  readonly name: string;
}

export interface HtmlReportOptions {
  readonly title?: string;
  /** A line under the title, for the settings of the search. */
  readonly settings?: string;
  /** @internal A small e-graph as it was given, and after each iteration. */
  readonly snapshots?: readonly InspectedGraph[];
  /** Source files, as `plan.emit` gives them. */
  readonly code?: readonly { readonly name: string; readonly text: string }[];
  /** The plans that trade cost for peak memory, as `paretoTensors` gives them. */
  readonly pareto?: readonly ParetoPoint[];
  /** Of a task graph, as `plan.estimate` or `plan.count` gives it. */
  readonly characterization?: Characterized;
}

/** What the report needs of a `Characterization` of `eggwright/tasks`. */
export interface Characterized extends Plotted {
  readonly kinds: readonly TaskKind[];
  readonly work: number;
  readonly criticalPath: { readonly length: number };
  readonly parallelism: number;
  readonly workers: number;
  readonly spans: readonly Span[];
}
