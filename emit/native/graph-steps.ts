// One run on the parts of a graph. Only the values that steps read go to the processes, and only those
// of the vertices that have received come back.
import { InputError } from '../../src/errors.js';
import type { BandRecord, PartJob, PartOutcome, StepSizes, StepVariant } from '../graphs/parts.js';
import type { GraphRequest, Launch } from './graph-team.js';

type Ask = (kind: 'start' | 'advance' | 'finish', request: GraphRequest) => Promise<number[]>;
type Values = PartJob['state'][number];

/** As `Session::Record` of eggwright_graph_session.hpp has them. */
const [HEAD, CLASSES] = [9, 32];
const RECORD = HEAD + 2 * CLASSES;

const codeOf = ({ pulls, expandsDense, mirrorsDense, foldsDense }: StepVariant): number =>
  +pulls + 2 * +expandsDense + 4 * +mirrorsDense + 8 * +foldsDense;

const sizesOf = ([frontier, frontierEdges, openEdges, column, row]: number[]): StepSizes => ({
  frontier,
  frontierEdges,
  openEdges,
  stale: { column, row },
});

function recordOf([band, steps, ...sums]: Float64Array): BandRecord {
  const means = sums.map((sum) => sum / steps);
  const [sentBytes, messages, ...classes] = means.slice(5);
  const receivers = classes
    .slice(0, CLASSES)
    .flatMap((count, at) => (count > 0 ? { count, degree: classes[CLASSES + at] / count } : []));
  return { band, steps, ...sizesOf(means), sentBytes, messages, receivers };
}

const like = (values: Values, length: number): Values =>
  values instanceof Float64Array
    ? new Float64Array(length)
    : new (values instanceof Int32Array ? Int32Array : Uint8Array)(length);

function gathered(values: Values, vertices: Int32Array): Values {
  const some = like(values, vertices.length);
  for (let at = 0; at < vertices.length; at++) some[at] = values[vertices[at]];
  return some;
}

function scatter(some: Values, vertices: Int32Array, values: Values): void {
  for (let at = 0; at < vertices.length; at++) values[vertices[at]] = some[at];
}

export async function runOnParts(
  ask: Ask,
  { libraries }: Launch,
  vertices: number,
  job: PartJob,
): Promise<PartOutcome & { peakMemory: number }> {
  const { operators, state, active, stepLimit, workLimit } = job;
  const { library, fields } = operators;
  const checkState = (): void => {
    const lost = state.findIndex(({ length }) => length !== vertices);
    if (lost >= 0)
      throw new InputError(`the array of ${fields[lost].name} was transferred during the run`);
  };
  const teaching = (bands: Iterable<readonly [number, StepVariant]>): number[] => {
    const pairs = [...bands].flatMap(([band, variant]) => [band, codeOf(variant)]);
    return [stepLimit, workLimit, pairs.length / 2, ...pairs];
  };

  checkState();
  const isWhole = fields.map(
    ({ ofSource, ofTarget, ofReceiver, isWritten }) =>
      ofTarget || ofReceiver || (ofSource && (!active || (stepLimit > 1 && !isWritten))),
  );
  const given = state.map((values, at) =>
    isWhole[at] ? values : active && fields[at].ofSource ? gathered(values, active) : undefined,
  );
  const isNew = !libraries.includes(library);
  const place = isNew ? libraries.length : libraries.indexOf(library);
  let answer = await ask('start', {
    numbers: [
      ...[place, job.backwards, !active, ...job.parameters, job.window],
      ...[...isWhole, ...teaching(job.known)],
    ],
    inputs: [isNew ? library : undefined, active, ...given],
  });
  libraries[place] = library;
  while (answer[0] >= 0) {
    const [band, ...sizes] = answer;
    const variant = await job.choose(band, sizesOf(sizes));
    answer = await ask('advance', { numbers: teaching([[band, variant]]) });
  }

  const [, steps, activeCount, changedCount, traceLength, bands] = answer;
  const [trace, records] = [new Float64Array(traceLength), new Float64Array(bands * RECORD)];
  const [left, changed] = [new Int32Array(activeCount), new Int32Array(changedCount)];
  const isEveryone = activeCount === vertices;
  const written = state.map((values, at) => like(values, fields[at].isWritten ? changedCount : 0));
  const [peakMemory] = await ask('finish', {
    numbers: [state.length],
    outputs: [trace, records, isEveryone ? undefined : left, changed, ...written],
  });
  checkState();
  written.forEach((some, at) => some.length > 0 && scatter(some, changed, state[at]));
  for (let vertex = 0; isEveryone && vertex < vertices; vertex++) left[vertex] = vertex;
  return {
    steps,
    active: isEveryone ? left : left.sort(),
    trace: Array.from({ length: traceLength / 2 }, (_, at) => ({
      band: trace[2 * at],
      steps: trace[2 * at + 1],
    })),
    records: Array.from({ length: bands }, (_, at) =>
      recordOf(records.subarray(at * RECORD, (at + 1) * RECORD)),
    ),
    peakMemory,
  };
}
