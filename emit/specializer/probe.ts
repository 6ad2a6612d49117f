// Which targets work on this machine. Only a kernel that has been built and run proves it.
import { ToolchainError } from '../../src/errors.js';
import { assign, convert, element, loops, variable } from '../loops/build.js';
import type { ArrayVariable } from '../loops/program.js';
import { LOOP_TARGETS } from '../loops/targets.js';
import { compileKernel } from './compile.js';
import type { Kernel, LoopTarget } from './kernel.js';

export type TargetStatus =
  | { readonly target: LoopTarget; readonly works: true; readonly runtime?: string }
  | { readonly target: LoopTarget; readonly works: false; readonly reason: string };

const LENGTH = 64;

function counting(): Kernel {
  const counts: ArrayVariable = { kind: 'array', name: 'counts', type: 'f32', writable: true };
  const i = variable('i');
  const body = loops(
    [{ counter: i, end: LENGTH, schedule: 'parallel' }],
    [assign(element(counts, i), '=', convert('f32', i))],
  );
  const callee = { name: 'count', comment: [], parameters: [counts], body };
  const call = { kind: 'call', callee, arguments: [element(counts, 0)] } as const;
  const entry = { ...callee, name: 'probe', body: [call] };
  return {
    program: { comment: [], sizes: [], kernels: [callee], entries: [entry] },
    parameters: [{ name: 'counts', type: 'f32', shape: [LENGTH], role: 'output' }],
  };
}

async function probe(target: LoopTarget, signal?: AbortSignal): Promise<TargetStatus> {
  const counts = { shape: [LENGTH], data: new Float32Array(LENGTH) };
  try {
    const kernel = await compileKernel(counting(), target, { signal });
    await kernel.run([counts], { signal });
    if (counts.data.every((count, i) => count === i))
      return { target, works: true, ...(kernel.runtime && { runtime: kernel.runtime }) };
    return { target, works: false, reason: 'a small kernel gave a wrong result' };
  } catch (error) {
    // A page may forbid code that is made at run time.
    if (!(error instanceof ToolchainError || error instanceof EvalError)) throw error;
    return { target, works: false, reason: error.message };
  }
}

/** Builds and runs a small kernel on each target, which takes seconds until they are cached. */
export const probeTargets = ({ signal }: { readonly signal?: AbortSignal } = {}): Promise<
  TargetStatus[]
> => Promise.all(LOOP_TARGETS.map((target) => probe(target, signal)));
