// Synthetic-aperture radar: an image of the ground by time-domain back-projection.
//
// An antenna flies past a square scene and records the echo of each pulse, compressed in range. Each
// pixel takes from each echo the value at its own distance, undoes the phase of that distance, and
// adds it up. Where a reflector stands the pulses agree, and elsewhere they cancel.
import type { DenseArray } from 'eggwright/emit';
import { defineTasks, reads, updates } from 'eggwright/tasks';

/** In metres. The middle sample of an echo lies at the distance of the scene's centre. */
export const RADAR = { wavelength: 0.03, resolution: 1, samples: 256, spacing: 0.25, scene: 40 };

export const radar = defineTasks({
  name: 'radar',
  constants: RADAR,
  ranges: { rows: {}, columns: {}, pulses: {} },
  arrays: {
    // A last axis of 2 holds the parts of a complex number.
    echoes: { axes: ['pulses', RADAR.samples, 2], role: 'input' },
    antenna: { axes: ['pulses', 3], role: 'input' },
    image: { axes: ['rows', 'columns', 2], role: 'output' },
  },
  tasks: {
    project: {
      takes: { image: updates(3), echoes: reads(3), antenna: reads(2) },
      run({ image, echoes, antenna }, { constants, ranges: { rows, columns } }) {
        const { wavelength, samples, spacing, scene } = constants;
        for (let pulse = 0; pulse < antenna.length; pulse++) {
          const [x, y, z] = [antenna[pulse][0], antenna[pulse][1], antenna[pulse][2]];
          const toCentre = Math.sqrt(x * x + y * y + z * z);
          for (let i = 0; i < image.shape[0]; i++) {
            const dy = ((image.start[0] + i) / rows.extent - 0.5) * scene - y;
            for (let j = 0; j < image.shape[1]; j++) {
              const dx = ((image.start[1] + j) / columns.extent - 0.5) * scene - x;
              const distance = Math.sqrt(dx * dx + dy * dy + z * z) - toCentre;

              // An echo is longer than the scene's diagonal, so both samples exist.
              const place = distance / spacing + samples / 2;
              const sample = Math.floor(place);
              const weight = place - sample;
              const between = (part: number): number =>
                (1 - weight) * echoes[pulse][sample][part] +
                weight * echoes[pulse][sample + 1][part];
              const [real, imaginary] = [between(0), between(1)];

              const phase = ((4 * Math.PI) / wavelength) * distance;
              const [cosine, sine] = [Math.cos(phase), Math.sin(phase)];
              image[i][j][0] += real * cosine - imaginary * sine;
              image[i][j][1] += real * sine + imaginary * cosine;
            }
          }
        }
      },
    },
  },
  main({ ranges: { rows, columns, pulses }, arrays: { image, echoes, antenna }, create }) {
    for (let i = 0; i < rows.tiles; i++)
      for (let j = 0; j < columns.tiles; j++)
        for (let p = 0; p < pulses.tiles; p++)
          create.project({
            image: image.tile(i, j),
            echoes: echoes.tile(p),
            antenna: antenna.tile(p),
          });
  },
});

/** A point on the ground, in metres from the scene's centre. Rows go along y. */
export interface Reflector {
  readonly x: number;
  readonly y: number;
  readonly strength: number;
}

export const REFLECTORS: readonly Reflector[] = [
  { x: 0, y: 0, strength: 1 },
  { x: -10, y: 5, strength: 0.8 },
  { x: 15, y: -10, strength: 0.6 },
];

type Sizes = Record<'rows' | 'columns' | 'pulses', number>;

/** Simulates a flight along y. With fewer than 40 pulses, ghosts of the reflectors enter the scene. */
export function radarProblem(
  ranges: Sizes,
  reflectors = REFLECTORS,
): { ranges: Sizes; inputs: Record<'echoes' | 'antenna', DenseArray> } {
  const { pulses } = ranges;
  const { wavelength, resolution, samples, spacing } = RADAR;
  const [aside, height] = [-1000, 500];
  // So long a flight resolves as finely along the track as the pulse does across it.
  const aperture = (Math.hypot(aside, height) * wavelength) / (2 * resolution);
  const antenna = new Float64Array(pulses * 3);
  const echoes = new Float64Array(pulses * samples * 2);
  for (let pulse = 0; pulse < pulses; pulse++) {
    const along = (pulse + 0.5) / pulses - 0.5;
    // The aircraft sways by many wavelengths, which back-projection takes in its stride.
    const [x, y, z] = [aside + Math.sin(9 * along), aperture * along, height + Math.cos(7 * along)];
    antenna.set([x, y, z], 3 * pulse);
    for (const reflector of reflectors) {
      const distance = Math.hypot(reflector.x - x, reflector.y - y, z) - Math.hypot(x, y, z);
      const phase = (-4 * Math.PI * distance) / wavelength;
      for (let sample = 0; sample < samples; sample++) {
        // A chirp, once compressed, is a sinc around the reflector's distance.
        const off = (Math.PI * ((sample - samples / 2) * spacing - distance)) / resolution;
        const amplitude = reflector.strength * (off === 0 ? 1 : Math.sin(off) / off);
        echoes[2 * (pulse * samples + sample)] += amplitude * Math.cos(phase);
        echoes[2 * (pulse * samples + sample) + 1] += amplitude * Math.sin(phase);
      }
    }
  }
  return {
    ranges,
    inputs: {
      echoes: { shape: [pulses, samples, 2], data: echoes },
      antenna: { shape: [pulses, 3], data: antenna },
    },
  };
}
