// node dist/examples/diarization/main.js [SECONDS]
// Finds the speakers of a synthetic meeting, without being told how many there are.
// With no C++ compiler the default of ten minutes is slow: try 60.
import { diarize } from './diarize.js';
import { errorRate, FRAMES_PER_SECOND, syntheticMeeting } from './meeting.js';

const SPEAKERS = 5;
const SECONDS = Number(process.argv[2] ?? 600);
if (!Number.isInteger(SECONDS) || SECONDS < 10) {
  console.error('The length of the meeting is a whole number of seconds, at least 10.');
  process.exit(2);
}
console.log(`A synthetic meeting (no real speech) of ${SECONDS} s with ${SPEAKERS} speakers.\n`);

const { frames, speakers } = syntheticMeeting(SPEAKERS, SECONDS, 1);
const clusters = Math.min(16, Math.floor(SECONDS / 4));
const start = performance.now();
const found = await diarize(frames, { clusters, segment: FRAMES_PER_SECOND });
const seconds = (performance.now() - start) / 1000;

const firstMinutes = (labels: Int32Array): string => {
  const names = [...new Set(labels)];
  const at = (second: number): number => labels[(second + 0.5) * FRAMES_PER_SECOND];
  return Array.from({ length: Math.min(90, SECONDS) }, (_, n) =>
    String.fromCharCode(65 + names.indexOf(at(n))),
  ).join('');
};

console.log(`truth  ${firstMinutes(speakers)}...\nfound  ${firstMinutes(found)}...\n`);
console.log(`Speakers found: ${new Set(found).size}`);
console.log(`Frames with the wrong speaker: ${(100 * errorRate(speakers, found)).toFixed(1)}%`);
console.log(`Time: ${seconds.toFixed(1)} s, or ${Math.round(SECONDS / seconds)} times real time`);
