// Compiles the C++ of a tensor program once, and runs it on ranks.
import type { Runner, SourceFile } from '../distributed/compiled.js';
import { product } from '../distributed/layout.js';
import type { DistributedProgram } from '../distributed/program.js';
import type { Launching } from '../targets/target.js';
import { blasNeed } from './compiler.js';
import { buildRanks, findRote } from './mpi-toolchain.js';
import { Ranks } from './ranks.js';

const BLAS_PROBE = 'extern "C" void dgemm_();\nint main() { dgemm_(); }\n';
const FLAGS = ['-ftree-vectorize', '-fno-math-errno', '-fno-trapping-math'];

export async function compileRunner(
  { grid, inputs, outputs, constants = [] }: DistributedProgram,
  files: readonly SourceFile[],
  withRote: boolean,
  { signal, ...placement }: Launching,
): Promise<Runner> {
  const { flags = [], ...rote } = withRote ? findRote() : {};
  const needs = [blasNeed('finds no BLAS with', BLAS_PROBE)];
  const linkage = { ...rote, flags: [...FLAGS, ...flags], needs };
  const built = await buildRanks(files, linkage, placement, signal);

  const recurring = inputs.map((input) => !constants.includes(input));
  let ranks: Ranks | undefined;
  let peak: number | undefined;
  return {
    async run(arrays, signal, setUp) {
      signal.throwIfAborted();
      // Ranks that ended between two calls took the constants with them.
      const current = ranks?.alive ? ranks : undefined;
      const sendsConstants = current === undefined || (setUp && constants.length > 0);
      ranks = current ?? new Ranks(built, product(grid));
      const results = outputs.map(({ shape }) => ({
        shape: [...shape],
        data: new Float64Array(product(shape)),
      }));
      const request = {
        numbers: [Number(sendsConstants)],
        inputs: arrays.map(({ data }, n) => (sendsConstants || recurring[n] ? data : undefined)),
        outputs: results.map(({ data }) => data),
        recurring,
      };
      const answer = await ranks.run(request, signal);
      peak = answer ? Number(answer) : undefined;
      return results;
    },
    peakMemory: () => peak,
    dispose: async () => ranks?.stop(),
  };
}
