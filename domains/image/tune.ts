// The machine's pick among the schedules that the cost model finds best.
import { ARRAY_TYPES, lengthOf } from '../../emit/specializer/checks.js';
import type { KernelArray, LoopTarget } from '../../emit/specializer/kernel.js';
import { tune } from '../../emit/specializer/tune.js';
import { inputArrays } from './bind.js';
import type { CompileImageOptions } from './compile.js';
import { evaluatePipeline, type ImageInputs } from './evaluate.js';
import { lowerImage } from './lower/index.js';
import { searchPipeline } from './optimize.js';
import type { Picture, Pipeline } from './pipeline.js';
import type { Schedule } from './schedule.js';

/** It is final unless the caller's time limit cut the search short. */
export async function fastestSchedule(
  pipeline: Pipeline,
  options: CompileImageOptions & { readonly tune: number; readonly since?: number },
): Promise<{ schedule: Schedule; isFinal: boolean }> {
  const { plan, schedules } = await searchPipeline(pipeline, options, options.tune);
  const candidates = schedules.map(({ schedule }) => schedule);
  const isFinal = options.timeLimit === undefined || plan.stopReason === 'saturated';
  return { schedule: candidates[await raceSchedules(candidates, options)], isFinal };
}

/** The place of the fastest among schedules of one pipeline. */
export async function raceSchedules(
  candidates: readonly Schedule[],
  options: Pick<CompileImageOptions, 'target' | 'signal'>,
): Promise<number> {
  if (candidates.length === 1) return 0;
  const [{ pipeline }] = candidates;
  const { shape, outputs } = pipeline;
  const inputs = madeUpInputs(pipeline);
  const { winner } = await tune(
    candidates.map((schedule) => (target: LoopTarget) => lowerImage(schedule, target)),
    {
      target: options.target,
      signal: options.signal,
      sample: () => [
        ...inputArrays(pipeline, inputs),
        ...outputs.map(({ type }) => ({ shape, data: new ARRAY_TYPES[type](lengthOf(shape)) })),
      ],
      reference(arrays) {
        const expected = evaluatePipeline(pipeline, inputs);
        for (const [at, { data }] of arrays.slice(-outputs.length).entries())
          data.set(expected[outputs[at].name].data);
      },
    },
  );
  return winner;
}

/** Small whole numbers, which are keys of most tables and which sums do not round. */
function madeUpInputs({ shape, inputs, tables, parameters }: Pipeline): ImageInputs {
  let state = 1;
  const noise = ({ name, type }: Picture, extents: readonly number[]): [string, KernelArray] => {
    const data = new ARRAY_TYPES[type](lengthOf(extents));
    for (let at = 0; at < data.length; at++) {
      state = (Math.imul(state, 1664525) + 1013904223) | 0;
      data[at] = 1 + (state >>> 28);
    }
    return [name, { shape: extents, data }];
  };
  return Object.fromEntries<KernelArray | number>([
    ...inputs.map((input) => noise(input, shape)),
    ...tables.map((table) => noise(table, [table.length])),
    ...parameters.map((name): [string, number] => [name, 0.25]),
  ]);
}
