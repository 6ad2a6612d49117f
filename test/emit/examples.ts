// Small programs with known answers, and names that are hard on a printer.
import type { DistributedProgram } from '../../emit/distributed/program.js';
import { assemble, tensor } from './random-programs.js';

/** C = A B on a grid of 2, summed in parts and reduce-scattered. */
export function matrixProduct(m: number, k: number, n: number): DistributedProgram {
  const [a, b, c] = [
    tensor('A', [m, k], [[], [0]]),
    tensor('B', [k, n], [[0], []]),
    tensor('C', [m, n], [[], [0]]),
  ];
  const partial = tensor('partial', [m, n, 2], [[], [], [0]]);
  return assemble(
    [2],
    [a, b],
    [c],
    [
      { op: 'allocate', target: partial },
      {
        op: 'contract',
        coefficient: 1,
        left: { tensor: a, indices: [0, 1] },
        right: { tensor: b, indices: [1, 2] },
        target: { tensor: partial, indices: [0, 2] },
        accumulate: false,
      },
      { op: 'reduceScatter', source: partial, target: c, accumulate: false },
    ],
  );
}

/** Every collective, on a grid of 2x2 and with pieces that take several uneven rounds. */
export function longMessages(): DistributedProgram {
  const shape = [75, 83, 91];
  const x = tensor('x', shape, [[0], [1], []]);
  const parts = tensor('parts', [...shape, 2], [[0], [], [], [1]]);
  const gathered = tensor('gathered', shape, [[0], [], []], [2, 0, 1]);
  const exchanged = tensor('exchanged', shape, [[0], [], [1]], [1, 2, 0]);
  const swapped = tensor('swapped', shape, [[1], [], [0]], [1, 2, 0]);
  const returned = tensor('returned', shape, [[0], [], [1]]);
  const [sum, total] = ['sum', 'total'].map((name) => tensor(name, shape, [[0], [], []]));
  const scattered = tensor('scattered', shape, [[0], [1], []]);
  return assemble(
    [2, 2],
    [x, parts],
    [returned, sum, total, scattered],
    [
      { op: 'allGather', source: x, target: gathered },
      { op: 'allToAll', source: x, target: exchanged },
      { op: 'permutation', source: exchanged, target: swapped },
      { op: 'permutation', source: swapped, target: returned },
      { op: 'allReduce', source: parts, target: sum, accumulate: false },
      { op: 'allReduce', source: parts, target: gathered, accumulate: true },
      { op: 'transpose', source: gathered, target: total },
      { op: 'reduceScatter', source: parts, target: scattered, accumulate: false },
    ],
  );
}

const AWKWARD_NAMES = [
  ...'storage pass prepared_plan'.split(' '),
  ...'int main MPI_Init errno I grid τ tau T t __proto__ constructor ew rote std x0'.split(' '),
  ...'int_ NULL EOF assert BASE linux M_PI 张量 a/b ../up -o 1st _ __ tensors plan'.split(' '),
  ...['two words', 'quote"', 'back\\', 'line\nbreak', '*/', '??/', '$(false)', '%s', '\u202e', ''],
];

/** Renames the first tensors, and puts their names at the end of the equations. */
export function withAwkwardNames(original: DistributedProgram): DistributedProgram {
  const program = structuredClone(original);
  const tensors = new Set([
    ...program.inputs.slice(0, 14),
    ...program.outputs.slice(0, 14),
    ...program.steps.flatMap(({ frees }) => frees),
  ]);
  [...tensors]
    .slice(0, AWKWARD_NAMES.length)
    .forEach((renamed, n) => Object.assign(renamed, { name: AWKWARD_NAMES[n] }));
  const steps = program.steps.map((step, n) => ({
    ...step,
    equation: `${step.equation} ${AWKWARD_NAMES[n % AWKWARD_NAMES.length]}`,
  }));
  return { ...program, steps };
}
