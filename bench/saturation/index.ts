// npm run bench -- saturation [PART or WORKLOAD ...] [--rounds=N]
import { InputError } from 'eggwright';
import { geometricMean, type Row, type Suite, type Table } from '../suite.js';
import { inTurn } from '../turns.js';
import { checkSameGraph, type Measurement, measureIn, probe } from './measurement.js';
import { findPeers } from './peers.js';
import type { Request } from './probes/saturate.js';
import { sums } from './theories.js';
import { type Workload, workloads } from './workloads.js';

const TIME_LIMITS = [0.5, 1, 5];
const FRESH_PROCESSES = 11;

type Part = (chosen: readonly Workload[], rounds: number) => Table | Promise<Table>;

const ours = (request: Request) => (): Measurement =>
  measureIn(probe('saturate'), JSON.stringify(request));

const whole = (number: number | undefined): number | undefined => number && Math.round(number);

async function rowsOf(
  chosen: readonly Workload[],
  measure: (workload: Workload) => Promise<Row | Row[]>,
): Promise<Row[]> {
  const rows = [];
  for (const workload of chosen) rows.push(await measure(workload));
  return rows.flat();
}

const againstPeers: Part = async (chosen, rounds) => {
  const peers = findPeers();
  const rows = await rowsOf(chosen, async (workload) => {
    const runs = [ours(workload), ...peers.map((peer) => () => peer.measure(workload))];
    const [own, ...theirs] = await inTurn(runs, { rounds });
    const { classes, nodes, iterations, seconds } = own;
    const { name } = workload;
    const row = { name, classes, nodes, iterations, seconds, megabytes: whole(own.megabytes) };
    if (peers.length === 0) return [row];
    return theirs.map((other, position) => {
      const peer = peers[position].name;
      checkSameGraph(`${name}: ${peer}`, own, other);
      return {
        ...row,
        peer,
        peerSeconds: other.seconds,
        peerMegabytes: whole(other.megabytes),
        speedup: other.seconds / seconds,
      };
    });
  });
  const mean = (name: string, among: readonly Workload[]): Row[] =>
    (among.length === 0 ? [] : peers).map(({ name: peer }) => {
      const found = rows.filter(
        (row) => row.peer === peer && among.some((w) => w.name === row.name),
      );
      return { name, peer, speedup: geometricMean(found.map(({ speedup = NaN }) => speedup)) };
    });
  const mixed = chosen.filter(({ theories }) => theories.length > 1);
  return {
    title:
      'Saturation beside the peers, to e-graphs of equal size. Memory is the peak of a process.',
    rows: [...rows, ...mean('geometric mean', chosen), ...mean('geometric mean, mixed', mixed)],
  };
};

const switches: Part = async (chosen, rounds) => ({
  title: 'Seconds with pruning and incremental matching on and off.',
  rows: await rowsOf(chosen, async (workload) => {
    const settings = {
      bothOn: {},
      pruningOff: { pruning: false },
      incrementalOff: { incremental: false },
      bothOff: { pruning: false, incremental: false },
    };
    const runs = Object.values(settings).map((options) => ours({ ...workload, ...options }));
    const taken = await inTurn(runs, { rounds });
    const columns = Object.keys(settings).map((setting, position) => {
      checkSameGraph(`${workload.name}: ${setting}`, taken[0], taken[position]);
      return [setting, taken[position].seconds] as const;
    });
    return { name: workload.name, ...Object.fromEntries(columns) };
  }),
});

const computedRules: Part = async (chosen, rounds) => ({
  title: 'Rules with computed right-hand sides against the same rules as patterns.',
  rows: await rowsOf(
    chosen.filter(({ theories }) => theories.every((theory) => theory === sums)),
    async (workload) => {
      const runs = [ours(workload), ours({ ...workload, computed: true })];
      const [pattern, computed] = await inTurn(runs, { rounds });
      checkSameGraph(`${workload.name}: the computed rules`, pattern, computed);
      return {
        name: `${workload.name}, computed`,
        patternSeconds: pattern.seconds,
        computedSeconds: computed.seconds,
        ratio: computed.seconds / pattern.seconds,
      };
    },
  ),
});

const firstAnswer: Part = async () => {
  const run = (): { seconds: number; importSeconds: number } => measureIn(probe('first-answer'));
  const [{ seconds, importSeconds }] = await inTurn([run], { rounds: FRESH_PROCESSES });
  return {
    title: `The median of ${FRESH_PROCESSES} fresh processes.`,
    rows: [{ name: 'import to first answer', seconds, importSeconds }],
  };
};

const timeLimits: Part = () => ({
  title: 'A rule set that never ends, through optimize with the default extractor.',
  rows: TIME_LIMITS.map((limit) => {
    const taken = measureIn<{ seconds: number }>(probe('endless'), String(limit));
    return { name: `time limit of ${limit} s`, ...taken, ratio: taken.seconds / limit };
  }),
});

const manyCalls: Part = () => ({
  title: 'Memory over many calls of optimize in one process.',
  rows: measureIn<Row[]>(probe('many-calls', '--expose-gc')),
});

const PARTS: Readonly<Record<string, Part>> = {
  peers: againstPeers,
  switches,
  computed: computedRules,
  start: firstAnswer,
  limits: timeLimits,
  memory: manyCalls,
};

export const suite: Suite = async function* (parameters) {
  const names = [...Object.keys(PARTS), ...workloads.map(({ name }) => name)];
  let rounds = 1;
  for (const word of parameters) {
    const count = /^--rounds=([1-9]\d*)$/.exec(word)?.[1];
    if (count) rounds = Number(count);
    else if (!names.includes(word))
      throw new InputError(`"${word}" is not --rounds=N, nor one of: ${names.join(', ')}`);
  }
  const select = <Item>(items: readonly Item[], name: (item: Item) => string): readonly Item[] => {
    const named = items.filter((item) => parameters.includes(name(item)));
    return named.length > 0 ? named : items;
  };
  const chosen = select(workloads, ({ name }) => name);
  for (const [, part] of select(Object.entries(PARTS), ([name]) => name)) {
    const table = await part(chosen, rounds);
    if (table.rows.length > 0) yield table;
  }
};
