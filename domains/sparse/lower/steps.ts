// Plain steps of preconditioned conjugate gradients, many to a call. A step is three passes:
//   x += alpha' p,  p = z + beta p       the solution lags by a step, to share this pass
//   q = A p,  p . q
//   r -= alpha q,  r . r                 with Jacobi's r . z, or the first term of Chebyshev's z
// Each further term of a polynomial, and a matrix that gives z, is one more sweep.
import {
  type ArrayView,
  code,
  type LoopKernel,
  type Operand,
  type Value,
} from '../../../emit/loops/index.js';
import { PRECONDITIONERS, type PreconditionerKind } from '../preconditioner.js';
import { inverseTileOf, type SparseVariant, type TileName } from '../variant.js';
import { sweep } from './product.js';
import {
  CHUNK,
  choose,
  forEachPart,
  inLanes,
  inParts,
  part,
  partStarts,
  size,
  startOf,
  totals,
  vectors,
} from './sizes.js';
import { type Tiles, tilesNamed } from './slices.js';

/** The product's slot holds z between two products. The scales are the inverse of the diagonal. */
export const SLOTS = { x: 0, p: 1, r: 2, q: 3, scales: 4, spare: 5 } as const;

/** What lasts between calls, and what a call is to do and has found. */
export const STATE = [
  /** r . r, r . z, and the r . z of the last step, which is 0 before the first. */
  ...(['rho', 'gamma', 'lastGamma'] as const),
  /** The multiple of p that x lacks. */
  'owed',
  /** Not 0 if the host has written r or the product's slot. */
  'isFresh',
  /** It ends once r . r is no more than the goal, or no steps are left, or it meets a fault. */
  ...(['goal', 'left', 'fault'] as const),
  /** p . A p and p . p */
  ...(['curvature', 'squared'] as const),
  /** The middle of Chebyshev's interval, and its half width as a share of that. */
  ...(['middle', 'spread'] as const),
] as const;

export const FAULTS = { preconditioner: 1, matrix: 2 } as const;

const state = code.array('state', 'f64').scalars(STATE, 'f64');
const slot = (number: Operand, name: string): ArrayView => vectors.from(startOf(number)).held(name);
const is = (kind: PreconditionerKind): ReturnType<Value['eq']> =>
  size.preconditioner.eq(PRECONDITIONERS.indexOf(kind));

function total(number: number): Value {
  const sum = code.let('total', 0, 'f64');
  code.for('part', size.parts, (each) => sum.add(totals.at(each, number)));
  return sum;
}

/** Gives the body two sums, which become this part's totals. */
function summing(body: (...sums: ReturnType<typeof code.let>[]) => void): void {
  const sums = ['first', 'second'].map((name) => code.let(name, 0, 'f64'));
  body(...sums);
  sums.forEach((sum, number) => totals.at(part, number).set(sum));
}

/** The rows that this part also sweeps, so that they stay in its core's cache. */
function forRows(body: (row: Value) => void): void {
  const { start, end } = partStarts.span(part);
  inLanes('row', { start: start.times(CHUNK), end: end.times(CHUNK).min(size.length) }, body);
}

/** What a sweep does with s = A u, for the slots u and v. */
const MODES = { product: 0, polynomial: 1, residual: 2 } as const;

type Sweep = (
  mode: number,
  from: Operand,
  to: Operand,
  options?: { tiles?: Tiles; weights?: readonly Operand[] },
) => void;

function sweeper(tile: TileName, own: Tiles, hasLanes: boolean): Sweep {
  const [mode, from, to] = ['mode', 'from', 'to'].map((name) => code.variable(name));
  const weights = ['weight', 'rate', 'kept'].map((name) => code.variable(name, 'f64'));
  const parameters = [part, mode, from, to, ...weights, ...Object.values(own)];
  const kernel = code.kernel('sweep', parameters, () => {
    code.describe('With s = A u: v = s, or a term of the polynomial replaces v, or v -= s.');
    const [u, v, r] = [slot(from, 'u'), slot(to, 'v'), slot(SLOTS.r, 'r')];
    const [scales, [weight, rate, kept]] = [slot(SLOTS.scales, 'scales'), weights];
    summing((first, second) =>
      sweep(tile, own, hasLanes, u, (start, end, sums) => {
        const each = (body: (row: Value) => void) => () => inLanes('row', { start, end }, body);
        choose(mode, [
          each((row) => {
            v.at(row).set(sums.at(row));
            first.add(u.at(row).times(sums.at(row)));
            second.add(u.at(row).times(u.at(row)));
          }),
          each((row) => {
            const change = rate.times(scales.at(row)).times(r.at(row).minus(sums.at(row)));
            const z = code.let(
              'z',
              weight
                .times(u.at(row))
                .plus(change)
                .plus(kept.times(v.at(row))),
            );
            v.at(row).set(z);
            first.add(z.times(r.at(row)));
          }),
          each((row) => {
            const left = code.let('left', v.at(row).minus(sums.at(row)));
            const gap = code.let('gap', left.minus(r.at(row)));
            v.at(row).set(left);
            first.add(left.times(left));
            second.add(gap.times(gap));
          }),
        ]);
      }),
    );
  });
  return (how, u, v, { tiles = own, weights: given = [0, 0, 0] } = {}) =>
    forEachPart((each) => kernel(each, how, u, v, ...given, ...Object.values(tiles)));
}

function directionKernel(): LoopKernel {
  const [from, beta] = [code.variable('from'), code.variable('beta', 'f64')];
  return code.kernel('direction', [part, from, beta], () => {
    code.describe('x += owed p, and p = z + beta p.');
    const [x, p, z] = [slot(SLOTS.x, 'x'), slot(SLOTS.p, 'p'), slot(from, 'z')];
    const scales = slot(SLOTS.scales, 'scales');
    const pass = (zOf: (row: Value) => Value) => () =>
      forRows((row) => {
        const old = code.let('old', p.at(row));
        x.at(row).add(state.owed.times(old));
        p.at(row).set(zOf(row).plus(beta.times(old)));
      });
    code.if(
      is('jacobi'),
      pass((row) => scales.at(row).times(z.at(row))),
      pass((row) => z.at(row)),
    );
  });
}

function updateKernel(): LoopKernel {
  const alpha = code.variable('alpha', 'f64');
  return code.kernel('update', [part, alpha], () => {
    code.describe('r -= alpha q, with r . r and as much of the preconditioner as needs no sweep.');
    const [r, q, scales] = [slot(SLOTS.r, 'r'), slot(SLOTS.q, 'q'), slot(SLOTS.scales, 'scales')];
    const rate = code.let('rate', code.value(1, 'f64').over(state.middle));
    summing((rho, gamma) => {
      const pass = (more?: (row: Value, left: Value) => void) => () =>
        forRows((row) => {
          const left = code.let('left', r.at(row).minus(alpha.times(q.at(row))));
          r.at(row).set(left);
          rho.add(left.times(left));
          more?.(row, left);
        });
      const passes: Record<PreconditionerKind, () => void> = {
        none: pass(),
        jacobi: pass((row, left) => gamma.add(scales.at(row).times(left).times(left))),
        chebyshev: pass((row, left) => q.at(row).set(rate.times(scales.at(row)).times(left))),
        matrix: pass(),
        function: pass(),
      };
      choose(
        size.preconditioner,
        PRECONDITIONERS.map((kind) => passes[kind]),
      );
    });
  });
}

function dotOfResidual(): void {
  code.describe('r . z, for a z that the host has put in place of q.');
  const [r, z] = [slot(SLOTS.r, 'r'), slot(SLOTS.q, 'z')];
  summing((gamma) => forRows((row) => gamma.add(r.at(row).times(z.at(row)))));
}

/**
 * Chebyshev's iteration for A z = r from zero, with B the inverse of the diagonal over `middle`:
 *   z(j+1) = w(j) (z(j) + B (r - A z(j))) + (1 - w(j)) z(j-1).
 * @param z The slot of z(0) = B r. It becomes that of the last.
 */
function polynomial(multiply: Sweep, z: ReturnType<typeof code.let>): void {
  const [one, weight] = [code.value(1, 'f64'), code.let('weight', 2, 'f64')];
  code.for('term', size.degree, (term) => {
    weight.set(one.over(one.minus(state.spread.times(state.spread).times(weight).over(4))));
    const other = code.let('other', code.value(SLOTS.q + SLOTS.spare).minus(z));
    const kept = code.let('kept', code.select(term.eq(0), 0, one.minus(weight)));
    multiply(MODES.polynomial, z, other, { weights: [weight, weight.over(state.middle), kept] });
    z.set(other);
  });
}

export function lowerSteps(
  variant: SparseVariant,
  hasLanes: boolean,
): Record<'steps' | 'residual', () => void> {
  const [own, inverse] = ['', 'inverse_'].map((prefix) => tilesNamed(prefix, variant.values));
  let shared: Sweep | undefined;
  const multiply: Sweep = (...given) => (shared ??= sweeper(variant.tile, own, hasLanes))(...given);

  function steps(): void {
    code.describe('Steps of conjugate gradients, until the state says to end.');
    const inverseTile = inverseTileOf(variant.tile);
    const precondition =
      inverseTile === variant.tile ? multiply : sweeper(inverseTile, inverse, hasLanes);
    const [direction, updatePart] = [directionKernel(), updateKernel()];
    function update(alpha: Operand): void {
      forEachPart((each) => updatePart(each, alpha));
      state.rho.set(total(0));
      state.gamma.set(code.select(is('none'), state.rho, total(1)));
    }
    function demandPositive(value: Value, fault: number): void {
      state.fault.set(code.select([value.gt(0), value.lt(Infinity)], code.value(0, 'f64'), fault));
      code.if(state.fault.ne(0), code.break);
    }

    code.if([state.isFresh.ne(0), size.preconditioner.lt(PRECONDITIONERS.indexOf('matrix'))], () =>
      update(0),
    );
    state.isFresh.set(0);
    code.while([state.left.gt(0), state.rho.gt(state.goal)], () => {
      const isResidual = size.preconditioner.le(PRECONDITIONERS.indexOf('jacobi'));
      const z = code.let('z', code.select(isResidual, SLOTS.r, SLOTS.q));
      code.if(is('chebyshev'), () => {
        polynomial(multiply, z);
        state.gamma.set(total(0));
      });
      code.if(is('matrix'), () => {
        precondition(MODES.product, SLOTS.r, z, { tiles: inverse });
        state.gamma.set(total(0));
      });
      code.if(is('function'), () => {
        inParts('dot', dotOfResidual);
        state.gamma.set(total(0));
      });
      demandPositive(state.gamma, FAULTS.preconditioner);
      const ratio = state.gamma.over(state.lastGamma);
      const beta = code.let('beta', code.select(state.lastGamma.gt(0), ratio, 0));
      forEachPart((each) => direction(each, z, beta));
      multiply(MODES.product, SLOTS.p, SLOTS.q);
      state.curvature.set(total(0));
      state.squared.set(total(1));
      demandPositive(state.curvature, FAULTS.matrix);
      state.lastGamma.set(state.gamma);
      state.owed.set(state.gamma.over(state.curvature));
      update(state.owed);
      state.left.add(-1);
    });
  }

  function residual(): void {
    code.describe('q -= A x. The totals are the squared norms of q, and of q - r.');
    multiply(MODES.residual, SLOTS.x, SLOTS.q);
  }
  return { steps, residual };
}
