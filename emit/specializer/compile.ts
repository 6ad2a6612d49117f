// From a kernel to a callable, on the target that was named or on the fastest that works here.
import { InputError } from '../../src/errors.js';
import type { Roles } from '../loops/cuda/load.js';
import { inNode } from '../loops/host.js';
import type { LoadedLoops } from '../loops/load.js';
import type { LoopProgram } from '../loops/program.js';
import { checkTarget, loadLoops } from '../loops/targets.js';
import { validateLoops } from '../loops/validate.js';
import { callable } from './callable.js';
import { checkParameters } from './checks.js';
import type { CompiledKernel, Kernel, LoopTarget, SourceKernel } from './kernel.js';
import { compilePrinted, type Origin } from './printed.js';
import { loadSource } from './source.js';

/** A function lets a domain lower its kernel anew for each target that is tried. */
export type AnyKernel = SourceKernel | Kernel | ((target: LoopTarget) => Kernel | Promise<Kernel>);

interface CompileOptions {
  readonly signal?: AbortSignal;
  /** @internal Lets a later process do without lowering. */
  readonly origin?: Origin;
}

const warned = new Set<string>();

/**
 * With no target it takes `openmp`, or else `js` with one warning. A named target never falls back,
 * and neither does a fault in the source.
 */
export function compileKernel(
  kernel: SourceKernel,
  target?: LoopTarget,
  options?: CompileOptions,
): Promise<CompiledKernel>;
/** @internal */
export function compileKernel(
  // eslint-disable-next-line @typescript-eslint/unified-signatures -- the loop form is not public
  kernel: AnyKernel,
  target?: LoopTarget,
  options?: CompileOptions,
): Promise<CompiledKernel>;
export async function compileKernel(
  kernel: AnyKernel,
  target?: LoopTarget,
  options: CompileOptions = {},
): Promise<CompiledKernel> {
  options.signal?.throwIfAborted();
  if (typeof kernel !== 'function' && (typeof kernel !== 'object' || kernel === null))
    throw new InputError('a kernel must be an object with parameters, and a source for a target');
  if (target !== undefined) return compileFor(kernel, target, options);
  const offers = (wanted: 'js' | 'openmp' | 'cilk'): boolean =>
    typeof kernel === 'function' || 'program' in kernel || kernel[wanted] !== undefined;
  const native = (['openmp', 'cilk'] as const).find(offers);
  if (!native || !inNode()) return compileFor(kernel, 'js', options);
  if (!offers('js')) return compileFor(kernel, native, options);
  return orJavaScript(native, (chosen) => compileFor(kernel, chosen, options));
}

export type CompiledLoops = LoadedLoops & { readonly target: LoopTarget };

/**
 * For a program with several entries, or with arrays of any length. It falls back as `compileKernel`
 * does, but nothing checks its calls: the caller answers for every type, length and stored index.
 */
export async function compileLoops(
  program: LoopProgram | ((target: LoopTarget) => LoopProgram | Promise<LoopProgram>),
  target?: LoopTarget,
  { signal, roles }: { readonly signal?: AbortSignal; readonly roles?: Roles } = {},
): Promise<CompiledLoops> {
  signal?.throwIfAborted();
  const compile = async (chosen: LoopTarget): Promise<CompiledLoops> => {
    checkTarget(chosen);
    const lowered = typeof program === 'function' ? await program(chosen) : program;
    validateLoops(lowered);
    return { ...(await loadLoops(lowered, chosen, signal, roles)), target: chosen };
  };
  if (target !== undefined) return compile(target);
  return inNode() ? orJavaScript('openmp', compile) : compile('js');
}

/** Falls back to `js`, with one warning, if the toolchain is missing. */
export async function orJavaScript<Native extends string, Compiled>(
  native: Native,
  compile: (target: Native | 'js') => Promise<Compiled>,
): Promise<Compiled> {
  try {
    return await compile(native);
  } catch (error) {
    const { MissingToolchainError } = await import('../native/toolchain.js');
    if (!(error instanceof MissingToolchainError)) throw error;
    const cause = error.message.split('\n')[0].replace(/, or use the js target|. It said:$/g, '');
    if (!warned.has(cause))
      process.emitWarning(
        `kernels run as JavaScript, which is slower: ${cause}`,
        'EggwrightWarning',
      );
    warned.add(cause);
    return compile('js');
  }
}

export const kernelFor = async (
  kernel: AnyKernel,
  target: LoopTarget,
): Promise<Kernel | SourceKernel> => (typeof kernel === 'function' ? kernel(target) : kernel);

async function compileFor(
  given: AnyKernel,
  target: LoopTarget,
  { signal, origin }: CompileOptions,
): Promise<CompiledKernel> {
  checkTarget(target);
  if (typeof given !== 'function' && !('program' in given)) {
    const parameters = checkParameters(given.parameters);
    return callable(parameters, target, await loadSource(given, target, signal));
  }
  const lower = async (): Promise<Kernel> =>
    checked(typeof given === 'function' ? await given(target) : given);
  if (origin && inNode() && (target === 'openmp' || target === 'cilk'))
    return compilePrinted(origin, lower, target, signal);
  const { program, parameters } = await lower();
  const roles = [parameters.map(({ role }) => role)];
  return callable(parameters, target, await loadLoops(program, target, signal, roles));
}

/** The checks of a call protect the code only if they describe it. */
function checked({ program, parameters: given }: Kernel): Kernel {
  const parameters = checkParameters(given);
  const arrays = program.entries[0]?.parameters;
  const agrees = ({ type, role }: Kernel['parameters'][number], n: number): boolean =>
    arrays[n].type === type && !(role === 'input' && arrays[n].writable);
  if (arrays?.length !== parameters.length || !parameters.every(agrees))
    throw new InputError('the parameters of the kernel differ from those of its entry');
  return { program, parameters };
}
