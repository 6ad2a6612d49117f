// From what a caller gives to a task on checked operators, on the target that this machine has.
import { checkOptions as checkCommonOptions, fromNow } from '../../driver/options.js';
import { onTarget, requireHost } from '../../driver/targets.js';
import type { SparseMatrix } from '../../emit/arrays/sparse.js';
import { type Machine, machineFor } from '../../emit/machine.js';
import type { CpuTarget } from '../../emit/targets/index.js';
import { InputError } from '../../src/errors.js';
import type { Preconditioning } from './cg/steps.js';
import type { Choices } from './components.js';
import { holdMatrix, NEEDS, surveyMatrix } from './matrix.js';
import { checkOptions, pinnedChoices, type SolverOptions } from './options.js';
import { kindOf, polynomialFor } from './preconditioner.js';
import { SetUp } from './set-up.js';
import { SUBJECT } from './specializer.js';
import { gridOf, isStencil, type Stencil, surveyStencil } from './stencil.js';
import { Structure } from './structure.js';

export interface Task {
  readonly structure: Structure;
  /** How many are wanted. Absent for a solver. */
  readonly powers?: number;
  readonly preconditioning: Preconditioning;
  readonly pinned: Choices;
  readonly machine: Machine;
  /** With the target that runs it, and a time limit that counts from the call. */
  readonly options: SolverOptions;
}

const NEEDS_OF = {
  none: NEEDS.symmetric,
  jacobi: NEEDS.scales,
  chebyshev: NEEDS.bound,
  matrix: NEEDS.symmetric,
  function: NEEDS.symmetric,
};

const INVERSE = 'the preconditioner';

/** Checks what it can at once, and takes hold of the arrays. The rest is checked by `perform`. */
export function taskOn(
  given: SparseMatrix | Stencil,
  { powers, isLent }: { readonly powers?: number; readonly isLent: boolean },
  asked: SolverOptions,
): { rows: number; perform<Result>(work: (task: Task) => Promise<Result>): Promise<Result> } {
  const timed = fromNow(asked);
  const { preconditioner, degree, signal } = timed;
  checkCommonOptions(timed);
  checkOptions(timed);
  const kind = kindOf(timed);
  if (powers !== undefined && kind !== 'none')
    throw new InputError('matrix powers take no preconditioner');
  const held = isStencil(given) ? gridOf(given) : holdMatrix(given, 'the matrix', isLent);
  const other = typeof preconditioner === 'object' && holdMatrix(preconditioner, INVERSE, isLent);
  if (other && other.rows !== held.rows)
    throw new InputError(`${INVERSE} has ${other.rows} rows, but the matrix has ${held.rows}`);
  const needs = powers === undefined ? NEEDS_OF[kind] : NEEDS.finite;

  async function survey(setUp: SetUp): Promise<Task> {
    const operator = await ('taps' in held
      ? surveyStencil(held, needs, setUp)
      : surveyMatrix(held, 'the matrix', needs, setUp));
    const inverse = other ? await surveyMatrix(other, INVERSE, NEEDS.symmetric, setUp) : undefined;
    const structure = new Structure(operator, inverse, setUp, isLent);
    const preconditioning = {
      kind,
      scales: operator.scales,
      polynomial: kind === 'chebyshev' ? polynomialFor(operator.bound ?? 1, degree) : undefined,
      apply: typeof preconditioner === 'function' ? preconditioner : undefined,
    };
    const since = timed.since === undefined ? undefined : timed.since + setUp.waited;
    const options = { ...timed, since, target: setUp.target.name as CpuTarget };
    const machine = await machineFor(setUp.target, timed.profile);
    return {
      structure,
      powers,
      preconditioning,
      pinned: pinnedChoices(timed, structure),
      machine,
      options,
    };
  }

  return {
    rows: held.rows,
    perform: (work) =>
      onTarget(SUBJECT, timed.target, async (target, mayFallBack) => {
        requireHost(target);
        const { cores } = await machineFor(target);
        return work(await survey(new SetUp(target, cores, { signal, mayFallBack })));
      }),
  };
}
