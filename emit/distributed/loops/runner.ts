// Runs a lowered program: it owns the workspace, and makes the outputs.
import type { FloatArray } from '../../arrays/dense.js';
import type { LoadedLoops } from '../../loops/load.js';
import type { ElementType } from '../../loops/program.js';
import { ARRAY_TYPES } from '../../arrays/checks.js';
import { zerosFor } from '../../loops/arrays.js';
import type { Runner } from '../compiled.js';
import { simulatedSeconds } from '../demands.js';
import { product, readTensors } from '../layout.js';
import type { DistributedProgram } from '../program.js';
import type { Lowered } from './lower.js';

/** What the simulator does in this time, compiled code does in about a millisecond. */
const BRIEF_SIMULATED_SECONDS = 0.02;

export function loopRunner(
  program: DistributedProgram,
  { loops, workspaceLength, copiedLength = 0 }: Lowered,
  loaded: LoadedLoops,
  type: ElementType,
): Runner<FloatArray> {
  const { inputs, outputs, constants = [] } = program;
  const [isBriefCall, isBriefSetUp] = [false, true].map((inSetUp) => {
    const steps = program.steps.filter(({ once = false }) => once === inSetUp);
    return simulatedSeconds({ ...program, steps }) < BRIEF_SIMULATED_SECONDS;
  });
  const allocate = (length: number, given?: readonly FloatArray[]): FloatArray => {
    const advice = 'Use smaller extents, or plan with a memory limit';
    return zerosFor<FloatArray>(loaded, ARRAY_TYPES[type], length, advice, given);
  };
  let workspace: FloatArray | undefined;
  let peak: number | undefined;
  return {
    async run(arrays, signal, setUp) {
      workspace ??= allocate(workspaceLength);
      const given = arrays.map(({ data }) => data);
      if (setUp && loops.entries.length > 1) {
        const fixed = given.filter((_, n) => constants.includes(inputs[n]));
        await loaded.call(1, [...fixed, workspace], signal, isBriefSetUp);
      }
      const results = outputs.map(({ shape }) => ({
        shape: [...shape],
        data: allocate(product(shape), given),
      }));
      const held = [...given, ...results.map(({ data }) => data), workspace];
      await loaded.call(0, held, signal, isBriefCall);
      peak = held.reduce((sum, { length }) => sum + length, 0) - copiedLength;
      return results;
    },
    // A device holds all constants, and a processor reads them where they are.
    keeps: loaded.release && !loaded.allocate
      ? undefined
      : new Set(program.steps.filter(({ once }) => once).flatMap(readTensors)),
    peakMemory: () => peak,
    async dispose() {
      if (workspace) loaded.release?.(workspace);
      workspace = undefined;
    },
  };
}
