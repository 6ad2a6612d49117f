// Problems to start from. The longer ones are the files in examples/.
import { TARGETS } from '../../../emit/targets/index.js';
import type { Target } from '../../../emit/targets/target.js';
import ccsd from '../../../examples/ccsd/ccsd.tensor?raw';
import termW from '../../../examples/ccsd/terms/W.tensor?raw';
import sharing from '../../../examples/egglog/sharing.egg?raw';
import harris from '../../../examples/image/harris.image?raw';
import sobel from '../../../examples/image/sobel.image?raw';
import algebra from '../../../examples/rules/algebra.rules?raw';
import logic from '../../../examples/rules/logic.rules?raw';
import type { Kind, Problem } from './messages.js';

const SHIFTS = `# The cheapest term that the rules can reach wins.
# Make << cost 9, or take a rule away, and run again.

cost + 3
cost * 5
cost / 20
cost << 1

shift:       (* ?a 2) => (<< ?a 1)
add:         (* ?a 2) => (+ ?a ?a)
reassociate: (/ (* ?a ?b) ?c) => (* ?a (/ ?b ?c))
cancel:      (/ ?a ?a) => 1 if (nonzero ?a)
times-one:   (* ?a 1) => ?a

fold numbers
`;

const CHAIN = `# The search picks the order of the products, the
# layouts on the grid, and the collectives between.
range large = 4000 : i j k
range small = 200  : l

D[i,l] = A[i,j] * B[j,k] * C[k,l]
`;

export const example = (kind: Kind, source: string, settings?: Partial<Problem>): Problem => ({
  kind,
  source,
  term: '',
  grid: '',
  ranges: kind === 'image' ? 'rows=1080, columns=1920' : '',
  extractor: 'ilp',
  target: { rules: 'js', egg: 'js', tensor: 'mpi', image: 'openmp' }[kind],
  cores: '',
  timeLimit: '10',
  nodeLimit: '5000',
  ...settings,
});

const DERIVATIVE = { term: '(d x (+ (pow x 3) (* y (sin x))))', nodeLimit: '1000' };
const WHOLE_CCSD = { grid: '2x2', ranges: 'virtual=80, occupied=8', timeLimit: '60' };

export const FIRST_PIPELINE = 'Sobel edges';

export const EXAMPLES: ReadonlyMap<string, Problem> = new Map([
  ['Strength reduction', example('rules', SHIFTS, { term: '(/ (* (* x 2) 3) 3)' })],
  ['A derivative', example('rules', algebra, DERIVATIVE)],
  ['Propositional logic', example('rules', logic, { term: '(not (or (not p) (and q (not p))))' })],
  ['Shared products', example('egg', sharing)],
  ['A chain of matrices', example('tensor', CHAIN, { grid: '4x4' })],
  ['One term of CCSD', example('tensor', termW, { grid: '2x2x2x2', target: 'rote' })],
  ['All of CCSD', example('tensor', ccsd, WHOLE_CCSD)],
  [FIRST_PIPELINE, example('image', sobel)],
  ['Harris corners', example('image', harris)],
]);

const namesOf = (takes: (target: Target) => unknown): string[] =>
  TARGETS.filter(takes).map(({ name }) => name);

export const KINDS: Readonly<Record<Kind, { group: string; targets: readonly string[] }>> = {
  rules: { group: 'Rules and a term', targets: ['js'] },
  egg: { group: 'Programs of egglog', targets: ['js'] },
  tensor: { group: 'Tensor equations', targets: namesOf((it) => it.loops ?? it.distributed) },
  image: { group: 'Image pipelines', targets: namesOf((it) => it.loops) },
};
