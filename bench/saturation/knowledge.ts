// What `fold numbers` and the built-in guards cost, each against a plain run to the same e-graph.
import { EggwrightError } from 'eggwright';
import { inTurn } from '../turns.js';
import { checkSameGraph, ours } from './measurement.js';
import { type Part, rowsOf } from './part.js';
import { ring, sums, type Theory } from './theories.js';
import { chain, lawsOf, sumOf, type Workload } from './workloads.js';

interface Case {
  readonly name: string;
  readonly workload: Workload;
  readonly lines: readonly string[];
  /** Follows every rule. It always holds, so every match is tested and none is lost. */
  readonly guard?: string;
  /** Whether each class gains a numeral, which is then all that differs. */
  readonly folds?: boolean;
}

const FOLD = 'fold numbers';
const ADDENDS = 10;

/** A sum modulo ?m gives each match a class that a guard can know without any folding. */
const modular = (text: string, modulus: string): string =>
  text.replaceAll('(+ ', `(add-modulo ${modulus} `);

const modularSums: Theory = {
  name: 'modular',
  laws: sums.laws.map(([name, left, right]) => [name, modular(left, '?m'), modular(right, '?m')]),
};

const modularSum = {
  name: 'modular-sum',
  theories: [modularSums],
  terms: [modular(sumOf(ADDENDS), '7')],
};

/** No two subsets of these have one sum, so folding unites no classes. */
const powersOfTwo = Array.from({ length: ADDENDS }, (_, exponent) => String(2 ** exponent));
const numerals = { name: 'numerals', theories: [sums], terms: [chain('+', powersOfTwo)] };

const idleCases = (workload: Workload): Case[] => [
  { name: 'fold numbers with nothing to fold', workload, lines: [FOLD] },
  { name: 'a guard on an idle rule', workload, lines: ['(/ ?a ?a) => 1 if (nonzero ?a)'] },
];

const BUSY_CASES: readonly Case[] = [
  { name: 'every class folded', workload: numerals, lines: [FOLD], folds: true },
  { name: 'a guard on every rule', workload: modularSum, lines: [], guard: '(nonzero ?m)' },
  {
    name: 'folded and guarded',
    workload: numerals,
    lines: [FOLD],
    guard: '(constant ?a)',
    folds: true,
  },
];

function withRules({ workload, lines, guard }: Omit<Case, 'name'>): ReturnType<typeof ours> {
  const ending = guard ? ` if ${guard}` : '';
  const rules = lawsOf(workload).map(([, left, right]) => `${left} => ${right}${ending}`);
  return ours({ ...workload, rules: [...lines, ...rules].join('\n') });
}

export const knowledgeCosts: Part = async (chosen, rounds) => {
  const arithmetic = chosen.filter(({ theories }) =>
    theories.every((it) => it === sums || it === ring),
  );
  return {
    title: 'Folding and built-in guards in a .rules file, against the same file without them.',
    rows: await rowsOf([...arithmetic.flatMap(idleCases), ...BUSY_CASES], async (it) => {
      const name = `${it.workload.name}, ${it.name}`;
      const runs = [withRules({ workload: it.workload, lines: [] }), withRules(it)];
      const [plain, { seconds, ...graph }] = await inTurn(runs, { rounds });
      if (!it.folds) checkSameGraph(name, plain, graph);
      else if (
        graph.classes !== plain.classes ||
        graph.nodes !== plain.operators['+'] + plain.classes
      )
        throw new EggwrightError(
          `${name} did not end with the plain sums and a numeral in each class`,
        );
      const ratio = seconds / plain.seconds;
      return { name, nodes: graph.nodes, plainSeconds: plain.seconds, seconds, ratio };
    }),
  };
};
