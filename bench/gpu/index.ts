// npm run bench -- gpu [CASE...]
import { EggwrightError, InputError } from 'eggwright';
import { largestError, type Row, type Suite } from '../suite.js';
import { type Case, casesFor, SAMPLES } from './cases.js';
import { type Race, runRaces } from './program.js';

/** A time means nothing if the result is further off than rounding explains. */
const TOLERANCES = { f64: 1e-9, f32: 1e-3 };

function rowsOf(own: Case, { bytes, results, seconds }: Race, isEmulated: boolean): Row[] {
  const { name, type, lengths, cublas, isProduct, peerDiffers } = own;
  const last = lengths[lengths.length - 1] - 1;
  const places = Array.from({ length: SAMPLES }, (_, n) => Math.floor((n * last) / (SAMPLES - 1)));
  const known = new Map([...new Set(places)].map((at) => [at, own.expected(at)]));
  const expected = Float64Array.from(places, (at) => known.get(at) ?? NaN);
  const errors = results.map((texts) => largestError(Float64Array.from(texts, Number), expected));
  errors.slice(0, peerDiffers ? 1 : 2).forEach((error, side) => {
    if (error <= TOLERANCES[type]) return;
    throw new EggwrightError(`${['our', "cuBLAS's"][side]} result for ${name} is off by ${error}`);
  });
  const row = (peer: string, peerSeconds: number): Row => ({
    name,
    peer,
    speedup: peerSeconds / seconds[0],
    maxError: errors[0],
    type,
    seconds: seconds[0],
    gigabytesPerSecond: bytes / seconds[0] / 1e9,
    emulated: isEmulated,
  });
  return [
    ...(cublas ? [row('cublas', seconds[1])] : []),
    ...(isProduct ? [] : [row('copy', seconds[seconds.length - 1])]),
  ];
}

export const suite: Suite = async function* (words) {
  const isEmulated = process.env.EGGWRIGHT_CUDA === 'emulate';
  const all = casesFor(isEmulated);
  const names = all.map(({ name }) => name);
  const unknown = words.find((word) => !names.includes(word));
  if (unknown !== undefined)
    throw new InputError(`the gpu suite has no "${unknown}". Choose from: ${names.join(', ')}`);
  const cases = all.filter(({ name }) => words.length === 0 || words.includes(name));
  const races = await runRaces(cases, isEmulated);
  yield {
    title: isEmulated
      ? 'On the emulation, at small sizes. The times say nothing of a GPU'
      : 'Kernels beside cuBLAS, and beside a copy of as many bytes within the device',
    rows: cases.flatMap((own, n) => rowsOf(own, races[n], isEmulated)),
  };
};
