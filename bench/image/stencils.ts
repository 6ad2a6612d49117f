// The kernels of the SEJITS paper, through `specialize`.
import { Grid, specialize } from 'eggwright/image';
import { bilateral, divergence, gaussianTable, laplacian } from '../../examples/image/stencils.js';
import type { Row, Table } from '../suite.js';
import { inTurn, sideOf } from '../turns.js';
import { loadCopy } from './copy.js';
import { maxError, noise, zeros } from './grids.js';
import { race, timeColumns, TUNED_FROM, type Ours } from './race.js';

const CUBE = [258, 258, 258];
const PICTURE = [2048, 2048];
const RADII = [1, 2, 3];
/** Of the distance and of the intensity. halide_bilateral.py has the first too. */
const SIGMAS = { space: 2, range: 30 };

type Doubles = Grid<Float64Array | Float32Array>;
const cube = ({ shape, data }: ReturnType<typeof zeros>): Doubles =>
  new Grid(shape, { data, ghost: 1 });

/** Bandwidth counts each array once, as if no line were read before it is written. */
export async function againstCopy(tunings: readonly number[]): Promise<Table[]> {
  const [u, v, w] = [1, 2, 3].map((seed) => cube(noise('f64', CUBE, seed)));
  const [out, expected, copied] = [0, 0, 0].map(() => cube(zeros('f64', CUBE)));
  const copy = await loadCopy();
  const points = u.data.length;
  const interior = CUBE.reduce((all, side) => all * (side - 2), 1);

  async function measure<Values extends unknown[]>(
    kernel: (...values: Values) => void,
    valuesFor: (output: Doubles) => Values,
    bytes: number,
  ): Promise<Row[]> {
    kernel(...valuesFor(expected));
    const values = valuesFor(out);
    const versions = tunings.map((tune) => specialize(kernel, { target: 'openmp', tune }));
    const errors: number[] = [];
    for (const version of versions) {
      out.data.fill(0);
      await version(...values);
      errors.push(maxError(out, expected));
    }
    const [plain, ...timings] = await inTurn([
      sideOf(() => copy(u.data, copied.data, points)),
      ...versions.map((version) => sideOf(() => version.runSync(...values))),
    ]);
    const copyRate = (16 * points) / plain.seconds / 1e9;
    return timings.map((timing, n) => {
      const rate = (bytes * interior) / timing.seconds / 1e9;
      return {
        name: tunings[n] === TUNED_FROM ? `${kernel.name}, tuned` : kernel.name,
        peer: 'copy',
        ...timeColumns(timing, plain),
        gigabytesPerSecond: rate,
        copyGigabytesPerSecond: copyRate,
        shareOfCopy: rate / copyRate,
        maxError: errors[n],
      };
    });
  }

  const rows = [
    ...(await measure<Parameters<typeof laplacian>>(laplacian, (output) => [u, output, -6, 1], 16)),
    ...(await measure<Parameters<typeof divergence>>(
      divergence,
      (output) => [u, v, w, output, 0.5],
      32,
    )),
  ];
  return [{ title: `Stencils on ${CUBE.join(' x ')}, f64, beside a plain parallel copy`, rows }];
}

export async function bilateralFilter(tunings: readonly number[]): Promise<Table[]> {
  const picture = noise('f32', PICTURE);
  const table = gaussianTable(SIGMAS.range);
  const inputs = { picture, similarity: { shape: [table.length], data: table } };
  const tables: Table[] = [];
  for (const radius of RADII) {
    const name = `bilateral${radius}`;
    const ours: Ours[] = [];
    for (const tune of tunings) {
      const filter = specialize(bilateral, { target: 'openmp', precision: 'f32', tune });
      const output = zeros('f32', PICTURE);
      const [from, to] = [picture, output].map(
        ({ data }) => new Grid(PICTURE, { data, ghost: radius }),
      );
      await filter.prepare(from, to, radius, SIGMAS.space, table);
      const call = (): void => filter.runSync(from, to, radius, SIGMAS.space, table);
      ours.push({ name: tune === TUNED_FROM ? `${name}, tuned` : name, call, output });
    }
    const title = `Bilateral filter of radius ${radius}, ${PICTURE.join(' x ')}, f32`;
    tables.push(...(await race(title, { name, inputs, margin: radius }, ours, ['halide'])));
  }
  return tables;
}
