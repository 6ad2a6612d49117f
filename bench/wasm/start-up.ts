// Prints the times of a first small `einsum`, from before the import, and of a warm one.
import { inTurn, once, selfTimed } from '../turns.js';

const a = { shape: [4, 4], data: Float64Array.from({ length: 16 }, (_, n) => n) };

const first = await once(async () => {
  const { einsum } = await import('eggwright/tensor');
  const call = (): Promise<unknown> => einsum('ij,jk->ik', a, a, { target: 'wasm' });
  await call();
  return call;
});

// V8 optimizes the code of a call only after some thousands of them.
for (let n = 0; n < 20_000; n++) await first.result();

// `benchmark` would spend longer between two awaited calls than one of these takes.
const warm = selfTimed(async (calls) => {
  const { seconds } = await once(async () => {
    for (let n = 0; n < calls; n++) await first.result();
  });
  return [seconds / calls];
});
const [{ seconds }] = await inTurn([warm]);

console.log(
  JSON.stringify([
    { name: 'first einsum', milliseconds: 1e3 * first.seconds },
    { name: 'warm einsum', microseconds: 1e6 * seconds },
  ]),
);
