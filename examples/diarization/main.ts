// node dist/examples/diarization/main.js
// Finds the speakers of a synthetic meeting, without being told how many there are.
import { diarize } from './diarize.js';
import { errorRate, FRAMES_PER_SECOND, syntheticMeeting } from './meeting.js';

const [SPEAKERS, SECONDS] = [5, 600];

const { frames, speakers } = syntheticMeeting(SPEAKERS, SECONDS, 1);
const start = performance.now();
const found = await diarize(frames, { clusters: 16, segment: FRAMES_PER_SECOND });
const seconds = (performance.now() - start) / 1000;

const firstMinutes = (labels: Int32Array): string => {
  const names = [...new Set(labels)];
  const at = (second: number): number => labels[(second + 0.5) * FRAMES_PER_SECOND];
  return Array.from({ length: 90 }, (_, n) => String.fromCharCode(65 + names.indexOf(at(n)))).join(
    '',
  );
};

console.log(`A synthetic meeting (no real speech) of ${SECONDS} s with ${SPEAKERS} speakers.\n`);
console.log(`truth  ${firstMinutes(speakers)}...\nfound  ${firstMinutes(found)}...\n`);
console.log(`Speakers found: ${new Set(found).size}`);
console.log(`Frames with the wrong speaker: ${(100 * errorRate(speakers, found)).toFixed(1)}%`);
console.log(`Time: ${seconds.toFixed(1)} s, or ${Math.round(SECONDS / seconds)} times real time`);
