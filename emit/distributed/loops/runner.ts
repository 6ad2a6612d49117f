// Runs a lowered program: it owns the workspace, and makes the outputs.
import type { DenseArray, FloatArray } from '../../arrays/dense.js';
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
  const allocate = (length: number, given?: Arrays): FloatArray => {
    const advice = 'Use smaller extents, or plan with a memory limit';
    return zerosFor<FloatArray>(loaded, ARRAY_TYPES[type], length, advice, given);
  };
  let workspace: FloatArray | undefined;
  let peak: number | undefined;
  type Arrays = readonly DenseArray<FloatArray>[];
  const hasSetUp = loops.entries.length > 1;
  const dataOf = ({ data }: DenseArray<FloatArray>): FloatArray => data;
  const argumentsOf = (arrays: Arrays): FloatArray[] => {
    const held = arrays.map(dataOf);
    held.push((workspace ??= allocate(workspaceLength)));
    return held;
  };
  const setUpArguments = (arrays: Arrays): FloatArray[] =>
    argumentsOf(arrays.filter((_, n) => constants.includes(inputs[n])));
  const newResults = (arrays: Arrays): DenseArray<FloatArray>[] =>
    outputs.map(({ shape }) => ({ shape: [...shape], data: allocate(product(shape), arrays) }));
  const peakOf = (held: readonly FloatArray[]): number =>
    held.reduce((sum, { length }) => sum + length, 0) - copiedLength;
  return {
    async run(arrays, signal, setUp) {
      if (setUp && hasSetUp) await loaded.call(1, setUpArguments(arrays), signal, isBriefSetUp);
      const results = newResults(arrays);
      const held = argumentsOf([...arrays, ...results]);
      await loaded.call(0, held, signal, isBriefCall);
      peak = peakOf(held);
      return results;
    },
    runSync(arrays, setUp) {
      if (setUp && hasSetUp) loaded.callSync(1, setUpArguments(arrays));
      const results = newResults(arrays);
      const held = argumentsOf([...arrays, ...results]);
      loaded.callSync(0, held);
      peak = peakOf(held);
      return results;
    },
    // A device holds all constants, and a processor reads them where they are.
    keeps:
      loaded.release && !loaded.allocate
        ? undefined
        : new Set(program.steps.filter(({ once }) => once).flatMap(readTensors)),
    peakMemory: () => peak,
    async dispose() {
      if (workspace) loaded.release?.(workspace);
      workspace = undefined;
    },
  };
}
