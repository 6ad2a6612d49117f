// The program form for a graph that lies in parts: kernels that do the arithmetic of a step on one
// process, and the columns of values that a runtime moves between them. See eggwright_graph_operators.hpp.
import type { LoopProgram } from '../loops/program.js';

export type ColumnType = 'f64' | 'i32' | 'u8';

/** One value for each vertex. */
export interface Column {
  readonly name: string;
  readonly type: ColumnType;
  /** Whether `send` reads it of either end of an edge. */
  readonly ofSource: boolean;
  readonly ofTarget: boolean;
  /** Whether a step reads it of the vertex that receives, and whether it can change it. */
  readonly ofReceiver: boolean;
  readonly isWritten: boolean;
}

/** The first columns, which the runtime keeps. The fields of the state follow. */
export const FACTS = {
  id: 'i32',
  outDegree: 'i32',
  inDegree: 'i32',
  listens: 'u8',
  priority: 'f64',
} as const;

export const FIRST_FIELD = Object.keys(FACTS).length;

export const KERNELS = ['push', 'pull', 'merge', 'supply', 'receive', 'assess'] as const;

export interface PartProgram {
  /** Its entries are the `KERNELS`. */
  readonly loops: LoopProgram;
  readonly columns: readonly Column[];
  readonly parameters: readonly string[];
  readonly messageType: 'f64' | 'i32';
  readonly hasListens: boolean;
  readonly hasPriority: boolean;
}

/** The room for one process's vertices, in whole words of a bitmap. */
export const shareOf = (vertices: number, processes: number): number =>
  32 * (Math.floor(vertices / processes / 32) + 1);
