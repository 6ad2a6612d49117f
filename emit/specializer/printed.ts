// Remembers the C++ of a kernel, since lowering and printing it again would take a fresh process
// longer than all else that a cached kernel needs.
import { type CppSource, cppSource, loadCppSource } from '../loops/targets.js';
import { callable } from './callable.js';
import type { CompiledKernel, Kernel, KernelParameter } from './kernel.js';
import { recall, remember } from './records.js';

/** All that decides a kernel, but for the target and the machine. */
export interface Origin {
  /** JSON for what is lowered. */
  readonly key: unknown;
  /** The folders of the modules that lower it. A change to a file in one forgets the source. */
  readonly folders: readonly URL[];
}

interface Printed {
  readonly parameters: readonly KernelParameter[];
  readonly source: CppSource;
}

const PRINTERS = ['../', '../loops/', './'].map((folder) => new URL(folder, import.meta.url));

/** @param lower Gives a kernel that has been checked. */
export async function compilePrinted(
  { key, folders }: Origin,
  lower: () => Promise<Kernel>,
  target: 'openmp' | 'cilk',
  signal?: AbortSignal,
): Promise<CompiledKernel> {
  const { stampOf } = await import('../native/machine.js');
  const stamp = stampOf([...folders, ...PRINTERS]);
  const name = ['source', key, target, stamp];
  let printed = stamp && ((await recall(name)) as Printed | undefined);
  if (!printed) {
    const { parameters, program } = await lower();
    printed = { parameters, source: cppSource(program, target) };
    if (stamp) await remember(name, printed);
  }
  return callable(printed.parameters, target, await loadCppSource(printed.source, target, signal));
}
