// npm run bench -- gmm [usual|large] [CASE...]
//
// Each side's time is that of a whole fit from one start: its checks, the iterations, and the labels.
import { setTimeout as sleep } from 'node:timers/promises';
import { InputError } from 'eggwright';
import { fitMixture, type Mixture, type MixtureFit, type MixtureVariant } from 'eggwright/gmm';
import { confineTo } from '../machine.js';
import { peakMemory } from '../memory.js';
import { type PythonPeer, startPython } from '../peer-process.js';
import type { Row, Suite } from '../suite.js';
import { summarize } from '../turns.js';
import { type Case, CASES, dataOf, DIMENSIONS } from './cases.js';

const CORES = 2;
/** The sides take turns until the peer has run this long. */
const PEER_SECONDS = 1.5;
/** Idle threads spin for a while after their work, at the other side's cost. */
const SETTLING_MILLISECONDS = 150;

export const suite: Suite = async function* (words) {
  const [parts, names] = (['part', 'name'] as const).map((field) => [
    ...new Set<string>(CASES.map((it) => it[field])),
  ]);
  const unknown = words.find((word) => !parts.includes(word) && !names.includes(word));
  if (unknown !== undefined) {
    const known = [...parts, ...names].join(', ');
    throw new InputError(`the gmm suite has no "${unknown}". Choose from: ${known}`);
  }
  const chosen = (all: string[]): string[] =>
    all.some((word) => words.includes(word)) ? all.filter((word) => words.includes(word)) : all;
  confineTo(CORES);
  const peer = startPython('bench/gmm/run_scikit_learn.py', 'scikit-learn');
  try {
    for (const part of chosen(parts)) {
      const cases = CASES.filter((it) => it.part === part && chosen(names).includes(it.name));
      const rows: Row[] = [];
      for (const one of cases) rows.push(await race(one, peer));
      if (rows.length > 0)
        yield { title: `EM on ${cases[0].events} events in ${DIMENSIONS} dimensions`, rows };
    }
  } finally {
    await peer?.dispose();
  }
};

async function race(one: Case, peer: PythonPeer | undefined): Promise<Row> {
  const { part, name, covariance, type, components, iterations } = one;
  const { events, start } = dataOf(one);
  const fit = (): Promise<MixtureFit> =>
    fitMixture(events, { start, iterationLimit: iterations, tolerance: 0, target: 'openmp' });
  const times = { ours: [] as number[], theirs: [] as number[] };
  async function ourTurn(): Promise<void> {
    await sleep(SETTLING_MILLISECONDS);
    const before = performance.now();
    await fit();
    times.ours.push((performance.now() - before) / 1000);
  }

  // The first fit searches and compiles.
  await fit();
  const ours = await peakMemory(fit);
  await ourTurn();
  const row = { name: `${name}${part === 'large' ? '-large' : ''}`, iterations };
  const own = {
    peakMiB: ours.peakMiB,
    addedMiB: ours.addedMiB,
    variant: nameOf(ours.result.variant),
  };
  if (!peer) return { ...row, seconds: times.ours[0], ...own };

  peer.send('events', events.data);
  peer.send('means', start.means);
  await peer.ask('load', covariance, type, components, DIMENSIONS, iterations);
  const theirs = await peakMemory(async () => {
    while (times.theirs.reduce((a, b) => a + b, 0) < PEER_SECONDS) {
      await sleep(SETTLING_MILLISECONDS);
      times.theirs.push(await peer.ask<number>('fit'));
      await ourTurn();
    }
  }, peer.pid);
  await ourTurn();
  const [seconds, peerSeconds] = [times.ours, times.theirs].map((it) => summarize(it).seconds);
  return {
    ...row,
    peer: 'scikit-learn',
    speedup: peerSeconds / seconds,
    maxError: errorOf(ours.result, await peer.ask('result')),
    ...{ seconds, peerSeconds, peerPeakMiB: theirs.peakMiB, peerAddedMiB: theirs.addedMiB },
    ...own,
  };
}

/** Over all parameters, and the mean log-likelihood in the last iteration. */
function errorOf(
  { mixture, history, scores }: MixtureFit,
  theirs: Mixture<number[]> & { readonly bound: number },
): number {
  return (['weights', 'means', 'covariances'] as const)
    .flatMap((field) => Array.from(mixture[field], (value, n) => value - theirs[field][n]))
    .concat(history[history.length - 1] / scores.length - theirs.bound)
    .reduce((most, error) => Math.max(most, Math.abs(error)), 0);
}

const nameOf = ({ block, fused, spread, densities, moments }: MixtureVariant): string =>
  `${densities.kind}+${moments.kind}, ${fused ? 'fused' : 'apart'}, blocks of ${block}, ` +
  `${spread.events}x${spread.components}x${spread.cells} tasks`;
