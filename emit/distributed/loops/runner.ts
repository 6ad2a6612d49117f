// Runs a lowered program: it owns the workspace, and makes the outputs.
import type { DenseArray, FloatArray } from '../../arrays/dense.js';
import { type Device, DeviceArray } from '../../arrays/device.js';
import type { LoadedLoops } from '../../loops/load.js';
import type { ElementType } from '../../loops/program.js';
import { ARRAY_TYPES } from '../../arrays/checks.js';
import { zerosFor } from '../../loops/arrays.js';
import type { Runner } from '../compiled.js';
import { boundaryElements, simulatedSeconds } from '../demands.js';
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
  const allocate = (shape: readonly number[], device?: Device, given?: Arrays): FloatArray => {
    if (device) return new DeviceArray<FloatArray>(device, type, shape).standIn;
    const advice = 'Use smaller extents, or plan with a memory limit';
    return zerosFor<FloatArray>(loaded, ARRAY_TYPES[type], product(shape), advice, given);
  };
  let workspace: FloatArray | undefined;
  let hasRun = false;
  type Arrays = readonly DenseArray<FloatArray>[];
  const hasSetUp = loops.entries.length > 1;
  const dataOf = ({ data }: DenseArray<FloatArray>): FloatArray => data;
  const argumentsOf = (arrays: Arrays): FloatArray[] => {
    const held = arrays.map(dataOf);
    held.push((workspace ??= allocate([workspaceLength], loaded.device)));
    return held;
  };
  const setUpArguments = (arrays: Arrays): FloatArray[] =>
    argumentsOf(arrays.filter((_, n) => constants.includes(inputs[n])));
  const newResults = (arrays: Arrays, device?: Device): DenseArray<FloatArray>[] =>
    outputs.map(({ shape }) => ({ shape: [...shape], data: allocate(shape, device, arrays) }));
  return {
    async run(arrays, signal, setUp, device) {
      if (setUp && hasSetUp) await loaded.call(1, setUpArguments(arrays), signal, isBriefSetUp);
      const results = newResults(arrays, device);
      await loaded.call(0, argumentsOf([...arrays, ...results]), signal, isBriefCall);
      hasRun = true;
      return results;
    },
    runSync(arrays, setUp, device) {
      if (setUp && hasSetUp) loaded.callSync(1, setUpArguments(arrays));
      const results = newResults(arrays, device);
      loaded.callSync(0, argumentsOf([...arrays, ...results]));
      hasRun = true;
      return results;
    },
    device: loaded.device,
    // A device holds all constants, and a processor reads them where they are.
    keeps: loaded.device
      ? undefined
      : new Set(program.steps.filter(({ once }) => once).flatMap(readTensors)),
    peakMemory: () =>
      hasRun ? boundaryElements(program) + workspaceLength - copiedLength : undefined,
    async dispose() {
      if (workspace) loaded.release?.(workspace);
      workspace = undefined;
    },
  };
}
