import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { awaited, inTurn, selfTimed, sideOf } from '../../bench/turns.js';

function spin(seconds: number): void {
  for (const end = performance.now() + 1000 * seconds; performance.now() < end;);
}

test('sides take turns, and each gets its median and its best', async () => {
  const order: string[] = [];
  const side = (name: string, times: number[]) => () => {
    order.push(name);
    return { seconds: times.shift()!, left: times.length };
  };
  const timings = await inTurn([side('a', [3, 1, 2]), side('b', [5, 9, 4])], { rounds: 3 });
  expect(order.join('')).toBe('ababab');
  expect(timings).toEqual([
    { seconds: 2, bestSeconds: 1, left: 0 },
    { seconds: 5, bestSeconds: 4, left: 2 },
  ]);
});

test.each([
  ['plain', (call: () => void) => sideOf(call)],
  ['awaited', (call: () => void) => awaited(() => sleep(0).then(call))],
])('a short %s call is repeated, and its turn gives the time of one', async (_, make) => {
  let calls = 0;
  const start = performance.now();
  const { seconds } = await make(() => (calls++, spin(0.002)))();
  expect(seconds).toBeGreaterThanOrEqual(0.002);
  expect(seconds).toBeLessThan((performance.now() - start) / 2000);
  expect(calls).toBeGreaterThan(2);
});

test('a peer’s first call counts only if it is long', async () => {
  const peer = (first: number) =>
    selfTimed(async (calls) => (calls === 1 ? [first] : new Array(calls).fill(2 ** -7)));
  expect([await peer(0.02)(), await peer(3)()]).toEqual([{ seconds: 2 ** -7 }, { seconds: 3 }]);
});

test('every call is prepared, outside the timing', async () => {
  const order: string[] = [];
  const call = async () => (order.push('call'), spin(0.02));
  const { seconds } = await awaited(call, () => (order.push('prepare'), spin(0.4)))();
  expect(order.join()).toMatch(/^(prepare,call,?)+$/);
  expect(seconds).toBeLessThan(0.4);
});

test('a call that fails is not timed', async () => {
  const fail = (): never => {
    throw new Error('broken');
  };
  await expect(sideOf(fail)()).rejects.toThrow('broken');
  await expect(awaited(async () => fail())()).rejects.toThrow('broken');
});
