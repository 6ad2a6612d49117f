// How the tuner runs and checks a schedule: on made-up images, against the plain evaluator.
import { kernelReferee, madeUp } from '../../driver/forms/referee.js';
import type { Referee } from '../../driver/specializer.js';
import { ARRAY_TYPES, lengthOf } from '../../emit/arrays/checks.js';
import type { CompiledKernel, KernelArray } from '../../emit/kernel.js';
import { inputArrays } from './bind.js';
import { evaluatePipeline } from './evaluate.js';
import type { Pipeline } from './pipeline.js';

export function refereeFor(
  pipeline: Pipeline,
  rivals: unknown,
  signal?: AbortSignal,
): Referee<unknown, CompiledKernel> {
  let enter: ReturnType<typeof kernelReferee> | undefined;
  return {
    key: [pipeline, rivals],
    enter: (_, kernel) => (enter ??= onMadeUpImages(pipeline, signal))(kernel),
  };
}

function onMadeUpImages(
  pipeline: Pipeline,
  signal?: AbortSignal,
): ReturnType<typeof kernelReferee> {
  const { shape, outputs, tables, parameters } = pipeline;
  const inputs = Object.fromEntries<KernelArray | number>([
    ...pipeline.inputs.map(({ name, type }, n) => [name, madeUp({ type, shape }, n)] as const),
    ...tables.map(
      ({ name, type, length }, n) => [name, madeUp({ type, shape: [length] }, ~n)] as const,
    ),
    ...parameters.map((name) => [name, 0.25] as const),
  ]);
  return kernelReferee({
    signal,
    sample: [
      ...inputArrays(pipeline, inputs),
      ...outputs.map(({ type }) => ({ shape, data: new ARRAY_TYPES[type](lengthOf(shape)) })),
    ],
    reference(arrays) {
      const expected = evaluatePipeline(pipeline, inputs);
      for (const [at, { data }] of arrays.slice(-outputs.length).entries())
        data.set(expected[outputs[at].name].data);
    },
  });
}
