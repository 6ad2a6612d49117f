// Plain steps with any preconditioner. The kernel takes many in a call, unless a caller's function
// must run between them.
import { InputError } from '../../../src/errors.js';
import { FAULTS, SLOTS, STATE } from '../lower/steps.js';
import {
  type ChebyshevPolynomial,
  type PreconditionerFunction,
  type PreconditionerKind,
  PRECONDITIONERS,
} from '../preconditioner.js';
import type { Space } from '../space.js';
import { checkLength, checkVector } from '../vector.js';
import { Crew } from './crew.js';
import {
  curvatureFault,
  type Iteration,
  overflow,
  type Progress,
  type RightSide,
} from './iteration.js';

export interface Preconditioning {
  readonly kind: PreconditionerKind;
  /** The inverse of the diagonal, which a solve keeps in its slot. */
  readonly scales?: Float64Array;
  readonly polynomial?: ChebyshevPolynomial;
  readonly apply?: PreconditionerFunction;
}

export const slotsForSteps = ({ scales, polynomial }: Preconditioning): number =>
  1 + (polynomial ? SLOTS.spare : scales ? SLOTS.scales : SLOTS.q);

/** The products of a step. */
export const productsFor = ({ polynomial }: Preconditioning): number =>
  1 + (polynomial?.degree ?? 0);

type State = Record<(typeof STATE)[number], number>;

export class Steps implements Iteration {
  readonly avoidingSteps = 0;
  steps: number;
  private readonly state: State;
  private readonly crew: Crew;
  private readonly numbers = new Float64Array(STATE.length);
  /** The arrays that a caller's function gets, and the one that it gave. */
  private own?: readonly Float64Array[];
  private result?: Float64Array;

  constructor(
    readonly space: Space,
    private readonly side: RightSide,
    private readonly preconditioning: Preconditioning,
    { steps, rho, lastGamma }: Progress,
  ) {
    const { low = 1, high = 1 } = preconditioning.polynomial ?? {};
    this.steps = steps;
    this.crew = new Crew(space.work * productsFor(preconditioning), space.variant.threads);
    this.state = {
      ...{ rho, gamma: 0, lastGamma, owed: 0, isFresh: 1, goal: 0, left: 0, fault: 0 },
      ...{
        curvature: 0,
        squared: 0,
        middle: (low + high) / 2,
        spread: (high - low) / (high + low),
      },
    };
  }

  get rho(): number {
    return this.state.rho;
  }

  /** Brings x up to date. */
  async settle(): Promise<Progress> {
    const { owed, rho, lastGamma } = this.state;
    if (owed !== 0) await this.space.combine([SLOTS.x, [1, SLOTS.x], [owed, SLOTS.p]]);
    this.state.owed = 0;
    return { steps: this.steps, rho, lastGamma };
  }

  async measure(): Promise<{ truth: number; gap: number }> {
    const { space, side } = this;
    await this.settle();
    await space.load(SLOTS.q, side.b, side.weight);
    await space.call('residual');
    space.products++;
    this.state.isFresh = 1;
    const [truth, gap] = [space.total(0), space.total(1)];
    if (!Number.isFinite(truth)) throw overflow();
    return { truth, gap };
  }

  async restartFrom(truth: number): Promise<void> {
    await this.space.combine([SLOTS.r, [1, SLOTS.q]]);
    [this.state.rho, this.state.lastGamma] = [truth, 0];
  }

  async advance(goal: number, most: number): Promise<void> {
    const { space, numbers, preconditioning, state } = this;
    const { kind, apply, polynomial } = preconditioning;
    if (apply) await this.precondition(apply);
    const sizes = { preconditioner: PRECONDITIONERS.indexOf(kind), degree: polynomial?.degree };
    await this.crew.call(apply ? 1 : most, async (left, isAlone) => {
      [state.goal, state.left, space.isAlone] = [goal, left, isAlone];
      STATE.forEach((name, at) => (numbers[at] = state[name]));
      await space.call('steps', sizes, { state: numbers });
      STATE.forEach((name, at) => (state[name] = numbers[at]));
      const taken = left - state.left;
      this.steps += taken;
      space.products += taken * productsFor(preconditioning);
      return taken;
    });

    const { fault, curvature, squared, gamma, rho } = state;
    if (fault === FAULTS.matrix) throw curvatureFault(this.steps + 1, curvature, squared);
    if (!Number.isFinite(rho)) throw overflow();
    if (fault === FAULTS.preconditioner) throw this.preconditionerFault(gamma / rho);
  }

  private preconditionerFault(ratio: number): InputError {
    const step = `step ${this.steps + 1}`;
    if (this.result) checkVector(this.resultName(), this.result, this.space.rows);
    if (!Number.isFinite(ratio))
      return new InputError(`the preconditioner overflowed in ${step}; scale it or the matrix`);
    return new InputError(
      `the preconditioner is not positive definite: ${step} found a residual r with ` +
        `r'z / r'r = ${ratio.toPrecision(3)}`,
    );
  }

  /** It works on the slots themselves where they hold what it expects, and else on copies. */
  private async precondition(apply: PreconditionerFunction): Promise<void> {
    const { space, side } = this;
    const views = side.weight === 1 ? space.viewsOf([SLOTS.r, SLOTS.q]) : undefined;
    const [r, z] = (this.own ??= views ?? [0, 1].map(() => new Float64Array(space.rows)));
    if (!views && !(await space.store(SLOTS.r, r, 1 / side.weight))) throw overflow();
    this.result = (await apply(r, z.fill(0))) ?? z;
    checkLength(this.resultName(), this.result, space.rows);
    if (!views || this.result !== z) await space.load(SLOTS.q, this.result, side.weight);
  }

  private resultName(): string {
    return `the preconditioner's result in step ${this.steps + 1}`;
  }
}
