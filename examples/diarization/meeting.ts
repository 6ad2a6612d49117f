// A SYNTHETIC meeting. No audio is involved: each frame is drawn from a made-up model of a voice, and
// stands for the 19 cepstral coefficients of 10 ms of speech. Real voices are harder to tell apart.
import type { Events } from 'eggwright/gmm';

export const FRAMES_PER_SECOND = 100;
const DIMENSIONS = 19;
const SOUNDS = 12;
const TURN_SECONDS = { least: 4, most: 14 };

export interface Meeting {
  readonly frames: Events;
  /** Who speaks in each frame. */
  readonly speakers: Int32Array;
}

/** All speakers make the same sounds. A voice shifts all of them, and colours each a little. */
export function syntheticMeeting(speakerCount: number, seconds: number, seed: number): Meeting {
  let state = seed;
  const uniform = (): number => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return (state + 0.5) / 2 ** 32;
  };
  const normal = (): number =>
    Math.sqrt(-2 * Math.log(uniform())) * Math.cos(2 * Math.PI * uniform());
  const below = (count: number): number => Math.floor(uniform() * count);
  const vector = (size: number): number[] =>
    Array.from({ length: DIMENSIONS }, () => size * normal());

  const sounds = Array.from({ length: SOUNDS }, () => vector(0.6));
  const voices = Array.from({ length: speakerCount }, () => {
    const shift = vector(0.6);
    return sounds.map((sound) => vector(0.4).map((colour, j) => sound[j] + shift[j] + colour));
  });

  const count = seconds * FRAMES_PER_SECOND;
  const [data, speakers] = [new Float32Array(count * DIMENSIONS), new Int32Array(count)];
  for (let frame = 0, turn = 0, speaker = 0; frame < count; turn++) {
    // Everyone is introduced, and then they speak in any order.
    speaker = turn < speakerCount ? turn : (speaker + 1 + below(speakerCount - 1)) % speakerCount;
    const { least, most } = TURN_SECONDS;
    const end = Math.min(count, frame + (least + uniform() * (most - least)) * FRAMES_PER_SECOND);
    for (; frame < end; frame++) {
      speakers[frame] = speaker;
      voices[speaker][below(SOUNDS)].forEach((mean, j) => {
        data[frame * DIMENSIONS + j] = mean + normal();
      });
    }
  }
  return { frames: { shape: [count, DIMENSIONS], data }, speakers };
}

/** The share of frames with the wrong speaker, once the largest overlaps have paired the names up. */
export function errorRate(truth: Int32Array, found: Int32Array): number {
  const overlaps = new Map<string, { speaker: number; cluster: number; frames: number }>();
  truth.forEach((speaker, frame) => {
    const key = `${speaker} ${found[frame]}`;
    const overlap = overlaps.get(key) ?? { speaker, cluster: found[frame], frames: 0 };
    overlap.frames++;
    overlaps.set(key, overlap);
  });
  const [speakers, clusters] = [new Set<number>(), new Set<number>()];
  let right = 0;
  for (const it of [...overlaps.values()].sort((a, b) => b.frames - a.frames)) {
    if (speakers.has(it.speaker) || clusters.has(it.cluster)) continue;
    speakers.add(it.speaker);
    clusters.add(it.cluster);
    right += it.frames;
  }
  return 1 - right / truth.length;
}
