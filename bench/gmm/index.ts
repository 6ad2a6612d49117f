// npm run bench -- gmm [usual|large] [CASE...]
//
// Each side's time is that of a whole fit from one start: its checks, the iterations, and the labels.
// `speedupWithSetUp` takes our first fit, which also searches and compiles.
import { InputError } from 'eggwright';
import { fitMixture, type Mixture, type MixtureFit, type MixtureVariant } from 'eggwright/gmm';
import { confineTo, useEmptyCache } from '../machine.js';
import { peakMemory } from '../memory.js';
import { type PythonPeer, startPython } from '../peer-process.js';
import type { Row, Suite } from '../suite.js';
import { awaited, inTurn, once, selfTimed } from '../turns.js';
import { type Case, CASES, dataOf, DIMENSIONS } from './cases.js';

const CORES = 2;
/** Few, since the peer takes seconds for a fit. */
const ROUNDS = { usual: 3, large: 1 };
const SETTLING_SECONDS = 0.15;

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
  useEmptyCache();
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
  const turns = { rounds: ROUNDS[part], settling: SETTLING_SECONDS };

  const { seconds: firstSeconds } = await once(fit);
  const ours = await peakMemory(fit);
  const row = { name: `${name}${part === 'large' ? '-large' : ''}`, iterations };
  const own = {
    firstSeconds,
    peakMiB: ours.peakMiB,
    addedMiB: ours.addedMiB,
    variant: nameOf(ours.result.variant),
  };
  if (!peer) return { ...row, seconds: (await inTurn([awaited(fit)], turns))[0].seconds, ...own };

  peer.send('events', events.data);
  peer.send('means', start.means);
  await peer.ask('load', covariance, type, components, DIMENSIONS, iterations);
  const sides = [awaited(fit), selfTimed((calls) => peer.ask('fit', calls))];
  const theirs = await peakMemory(() => inTurn(sides, turns), peer.pid);
  const [seconds, peerSeconds] = theirs.result.map((timing) => timing.seconds);
  return {
    ...row,
    peer: 'scikit-learn',
    speedup: peerSeconds / seconds,
    speedupWithSetUp: peerSeconds / firstSeconds,
    maxError: errorOf(ours.result, await peer.ask('result')),
    seconds,
    peerSeconds,
    peerPeakMiB: theirs.peakMiB,
    peerAddedMiB: theirs.addedMiB,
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
