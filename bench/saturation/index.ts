// npm run bench -- saturation [PART or WORKLOAD ...] [--rounds=N]
import { InputError } from 'eggwright';
import type { Row, Suite } from '../suite.js';
import { inTurn } from '../turns.js';
import { knowledgeCosts } from './knowledge.js';
import { checkSameGraph, measureIn, ours, probe } from './measurement.js';
import { type Part, rowsOf } from './part.js';
import { againstPeers } from './race.js';
import { sums } from './theories.js';
import { workloads } from './workloads.js';

const TIME_LIMITS = [0.5, 1, 5];
const FRESH_PROCESSES = 11;

const switches: Part = async (chosen, rounds) => ({
  title: 'Seconds to saturation with pruning and incremental matching on and off.',
  rows: await rowsOf(
    chosen.filter(({ iterations }) => iterations === undefined),
    async (workload) => {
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
    },
  ),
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
  knowledge: knowledgeCosts,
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
    const tables = [await part(chosen, rounds)].flat();
    yield* tables.filter(({ rows }) => rows.length > 0);
  }
};
