// For a probe of a target: the tools that served it.
import { realpathSync } from 'node:fs';
import { basename, isAbsolute } from 'node:path';
import { match } from 'ts-pattern';
import { findCilkCompiler } from './cilk.js';
import { runCommand } from './commands.js';
import { findCompiler } from './compiler.js';
import { findNvcc } from './cuda.js';
import { findMpiPrograms } from './mpi-toolchain.js';
import { findStarpu } from './starpu.js';
import { flagsIn } from './toolchain.js';
import { Workspace } from './workspace.js';

export async function toolsOf(
  { target, processes }: { readonly target: string; readonly processes: number },
  { blas, runtime }: { readonly blas: boolean; readonly runtime?: string },
  signal: AbortSignal,
): Promise<Record<string, string>> {
  const workspace = new Workspace();
  const ask: Ask = async ([program, ...words], question) => {
    const outcome = await runCommand(program, [...words, question], workspace, signal);
    return outcome.succeeded ? outcome.output : '';
  };
  const describe = async (command: readonly string[]): Promise<string> => {
    const lines = (await ask(command, '--version')).split('\n');
    const version = lines.find((line) => /\d\.\d/.test(line))?.trim();
    return version ? `${command.join(' ')}: ${version}` : command.join(' ');
  };
  try {
    const mpi = processes > 1 ? findMpiPrograms() : undefined;
    const isOnGpu = target === 'cuda' && runtime !== 'emulation';
    const find = isOnGpu ? findNvcc : target === 'cilk' ? findCilkCompiler : findCompiler;
    const compiler = mpi ? [mpi.compiler] : find();
    // What GCC 7 has compiled, the usual compiler links.
    const linker = target === 'cilk' && runtime !== 'OpenCilk' ? findCompiler() : compiler;
    const library = match(target)
      .with('rote', () => `ROTE in ${process.env.ROTE_DIR}`)
      .with('ocr', () => `OCR in ${process.env.OCR_DIR}`)
      .with('starpu', () => `StarPU ${findStarpu().version}`)
      .otherwise(() => undefined);
    const linked = blas && (target === 'cuda' ? isOnGpu && 'cuBLAS' : await findBlas(linker, ask));
    return {
      compiler: await describe(compiler),
      ...(linked && { blas: linked }),
      ...(mpi && { launcher: await describe(mpi.launcher) }),
      ...(library && { library }),
    };
  } finally {
    workspace.close();
  }
}

type Ask = (command: readonly string[], question: string) => Promise<string>;

/** The file behind the first name that the linker finds, since a plain `libblas` may be any BLAS. */
async function findBlas(linker: readonly string[], ask: Ask): Promise<string | undefined> {
  const chosen = flagsIn('BLAS_LIBS');
  if (chosen.length > 0) return `BLAS_LIBS=${chosen.join(' ')}`;
  const suffix = process.platform === 'darwin' ? 'dylib' : 'so';
  for (const name of ['openblas', 'cblas', 'blas']) {
    const path = (await ask(linker, `-print-file-name=lib${name}.${suffix}`)).trim();
    if (isAbsolute(path) && basename(path).startsWith('lib')) return realpathSync(path);
  }
  return undefined;
}
