// What a target is: its traits, its view of the machine, and a back end for each program form that it takes.
import type { Runner, SourceFile } from '../distributed/compiled.js';
import type { DistributedProgram } from '../distributed/program.js';
import type { GraphBackend } from '../graphs/parts.js';
import type { LoadedLoops } from '../loops/load.js';
import type { LoopProgram } from '../loops/program.js';
import type { Machine } from '../machine.js';
import type { KernelParameter, SourceKernel } from '../kernel.js';
import type { Placement } from '../placement.js';
import type { Layout } from '../tasks/layout.js';
import type { TaskProgram } from '../tasks/program.js';
import type { TaskRunner } from '../tasks/runner.js';

/** All that a domain knows of a target, besides its machine. */
export interface Traits {
  readonly device: Machine['device'];
  /** Whether a compiler builds it, which needs Node. Such code has vectors, threads and a BLAS. */
  readonly native: boolean;
  /** Whether it can start several processes. */
  readonly ranks: boolean;
  /** Whether its parallel loops run on a processor's threads. By default, if it is native and for a CPU. */
  readonly threads?: boolean;
}

export const NATIVE = { device: 'cpu', native: true, ranks: false } as const;

/** For each entry, what each of its arrays is. A writable one that has no role is an `update`. */
export type Roles = readonly (readonly KernelParameter['role'][])[];

/** What makes the entries of a program callable from C. */
export interface HostCode {
  readonly headers: readonly SourceFile[];
  /** Ends a source in C++, given the full names of its entries. */
  footer(entries: readonly string[]): string;
}

export function withHostCode(
  [main, ...headers]: readonly SourceFile[],
  entries: readonly string[],
  host?: HostCode,
): SourceFile[] {
  const text = main.text + (host?.footer(entries) ?? '');
  return [{ ...main, text }, ...headers, ...(host?.headers ?? [])];
}

/** What makes printed code callable. Each back end takes the parts for its language. */
export interface Wrapping {
  /** Ends a module in JavaScript, given the names of its generators. */
  footer(entries: readonly string[]): string;
  /** The declarations of what that footer exports. */
  readonly types?: string;
  readonly roles?: Roles;
  host?(): Promise<HostCode>;
}

export interface LoopBackend<Prepared = unknown> {
  /** Whether its entries may be given the extents of tensors, in the host's memory. */
  readonly takesExtents?: boolean;
  /**
   * The main source, and then the headers that must lie beside it.
   */
  print(program: LoopProgram, title: string, wrapping: Wrapping): Promise<SourceFile[]>;
  /** All that `load` needs, as JSON, so that a later process can do without lowering and printing. */
  prepare(program: LoopProgram, roles?: Roles): Promise<Prepared>;
  load(prepared: Prepared, signal?: AbortSignal): Promise<LoadedLoops>;
  /** What else decides what `load` gives, so that code is not taken for that of another setting. */
  setting?(): string | undefined;
  /** Loads a kernel that its author wrote in this target's language. */
  loadSource?(kernel: SourceKernel, signal?: AbortSignal): Promise<LoadedLoops>;
}

export interface Launching extends Placement {
  readonly signal?: AbortSignal;
}

/** For doubles on a grid. On one process, a target with `loops` needs none. */
export interface DistributedBackend {
  print(program: DistributedProgram, title: string): Promise<SourceFile[]>;
  /** Throws if no machine could run it. It comes before the checks on this one. */
  check?(program: DistributedProgram): Promise<void>;
  load(program: DistributedProgram, launching: Launching): Promise<Runner>;
}

export interface TaskCode {
  readonly program: TaskProgram;
  readonly layout: Layout;
  readonly processes: number;
}

export interface TaskBackend {
  print(code: TaskCode, title: string): Promise<SourceFile[]>;
  load(code: Omit<TaskCode, 'layout'>, launching: Launching): Promise<TaskRunner>;
}

export interface Installation {
  readonly debian?: readonly string[];
  readonly condaForge?: readonly string[];
  readonly homebrew?: readonly string[];
  readonly variable: string;
}

/**
 * Every call loads this record, so a back end imports its printers when they are first used. A `load`
 * throws a `MissingToolchainError` if this machine lacks a part, and only that lets a call fall back.
 */
export interface Target {
  readonly name: string;
  readonly traits: Traits;
  /** @internal A call that names no target takes the first usual one that can run its program. */
  readonly isUsual?: boolean;
  /** @internal Where it differs from native code on the host. */
  readonly machine?: Partial<Machine>;
  /** @internal All packages that it needs on so many processes, and the variable that finds it. */
  install?(processes: number): Installation;
  /** @internal */
  readonly loops?: LoopBackend;
  /** @internal */
  readonly distributed?: DistributedBackend;
  /** @internal */
  readonly tasks?: TaskBackend;
  /** @internal */
  readonly graphs?: GraphBackend;
}

/** A target whose type has its name, its forms and its device. */
export interface Typed<Name extends string, Kind> extends Target {
  readonly name: Name;
  /** Only the type checker has it. */
  readonly is?: (kind: Kind) => void;
}

export const defineTarget = <const Own extends Target>(
  target: Own,
): Typed<
  Own['name'],
  (keyof Own & ('loops' | 'distributed' | 'tasks' | 'graphs')) | Own['traits']['device']
> => target;
