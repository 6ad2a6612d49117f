// The rules of EM. Each changes one decision, and the variants are all that they give together.
import type { Rule, Term } from '../../src/index.js';
import { em } from './components.js';
import type { CostModel, Setting } from './cost.js';
import { triangle } from './layout.js';
import { type Densities, type Moments, type Spread, tasksOf } from './variant.js';

const BLOCKS = { cpu: [16, 32, 64, 128, 256], gpu: [128, 256, 8192] };
const PANELS = [32, 128];
/** Beyond this many products, unrolled code leaves the instruction cache and compiles slowly. */
const MOST_UNROLLED = 1200;
/** Up to this many tasks for each worker even out the load. */
const TASKS_EACH = 8;

const { rewrite, terms } = em;

const steps = (setting: Setting): Term =>
  terms.steps(setting, terms.densities(setting), terms.moments(setting));

const densities = (setting: Setting, way: Densities): Term =>
  terms[`densities-${way.kind}`]({ setting, way });

const moments = (setting: Setting, way: Moments): Term =>
  terms[`moments-${way.kind}`]({ setting, way });

const distinct = (numbers: readonly number[]): number[] => [...new Set(numbers)];

export function rulesOf(costs: CostModel): Rule[] {
  const { problem, machine, lanes, registers } = costs;
  const { dimensions, components, covariance } = problem;
  const isFull = covariance === 'full';
  const cells = isFull ? triangle(dimensions + 1) : 2 * dimensions;
  const produces = ['steps', 'densities', 'moments'] as const;

  /** Cuts an axis that is still whole: in two, or so that each worker gets one task or several. */
  const spreadOver = (axis: keyof Spread, extent: (setting: Setting) => number): Rule =>
    rewrite(
      `spread-${axis}`,
      '(steps[?setting] ?densities ?moments)',
      ({ setting }) => {
        const tasks = tasksOf(setting.spread);
        const filling = [1, TASKS_EACH].map((each) => Math.floor((each * machine.cores) / tasks));
        return distinct([2, ...filling].map((parts) => Math.min(parts, extent(setting))))
          .filter((parts) => parts > 1 && parts * tasks <= TASKS_EACH * machine.cores)
          .map((parts) => steps({ ...setting, spread: { ...setting.spread, [axis]: parts } }));
      },
      {
        when: ({ setting }) => machine.cores > 1 && !setting.fused && setting.spread[axis] === 1,
        produces,
      },
    );

  // An expanded square, x² - 2 x m + m², would let a diagonal model use products too, but it cancels.
  const hasTriangle = (): boolean => isFull;
  const panels = (side: number): number[] => distinct(PANELS.map((rows) => Math.min(rows, side)));

  return [
    // A sum over all events is a sum over blocks of them.
    rewrite(
      'block-events',
      'iteration',
      () =>
        BLOCKS[machine.device].map((block) =>
          steps({ block, fused: false, spread: { events: 1, components: 1, cells: 1 } }),
        ),
      { produces },
    ),

    // Events add to the same sums, so each part gets a copy. Components and cells share nothing.
    spreadOver('events', (setting) => costs.blocksOf(setting)),
    spreadOver('components', () => components),
    spreadOver('cells', () => Math.ceil(cells / 32)),

    // A task that has all components of its events can normalize them itself, and need store nothing.
    rewrite(
      'fuse-steps',
      '(steps[?setting] ?densities ?moments)',
      ({ setting }) => steps({ ...setting, fused: true }),
      { when: ({ setting: { spread } }) => tasksOf(spread) === spread.events, produces },
    ),

    // log p(x) = c - Σᵢ (Σⱼ Wᵢⱼ (xⱼ - mⱼ))²
    rewrite(
      'densities-by-loops',
      'densities[?setting]',
      ({ setting }) => densities(setting, { kind: 'loops' }),
      { produces: ['densities-loops'] },
    ),

    // With its loops written out, a sweep keeps some rows in registers and centres once for all.
    rewrite(
      'unroll-rows',
      'densities-loops[?step]',
      ({ step: { setting } }) => {
        const most = isFull ? registers - 3 : Math.floor(registers / 3);
        const even = (rows: number): number => Math.ceil(dimensions / Math.ceil(dimensions / rows));
        return distinct([most, most >> 1].map(even)).map((rows) =>
          densities(setting, { kind: 'unrolled', rows }),
        );
      },
      { when: () => !isFull || cells <= MOST_UNROLLED, produces: ['densities-unrolled'] },
    ),

    // Over a block the inner sums are the product W (X - m).
    rewrite(
      'densities-by-gemm',
      'densities[?setting]',
      ({ setting }) => panels(dimensions).map((rows) => densities(setting, { kind: 'gemm', rows })),
      { when: hasTriangle, produces: ['densities-gemm'] },
    ),

    // Sᵢⱼ = Σₑ rₑ yₑᵢ yₑⱼ
    rewrite(
      'moments-by-cells',
      'moments[?setting]',
      ({ setting }) => moments(setting, { kind: 'cells' }),
      { produces: ['moments-cells'] },
    ),

    // With the events in the lanes, a tile of cells shares its loads. A GPU has no room for the
    // sums of all its lanes.
    rewrite(
      'tile-cells',
      'moments-cells[?step]',
      ({ step: { setting } }) =>
        (isFull ? [2, 3, 4, 5] : [2, 4, 8]).map((side) =>
          moments(setting, { kind: 'tiles', side, lanes }),
        ),
      { when: () => machine.device === 'cpu', produces: ['moments-tiles'] },
    ),

    // Over a block S = (√r Y)ᵀ (√r Y).
    rewrite(
      'moments-by-gemm',
      'moments[?setting]',
      ({ setting }) =>
        panels(dimensions + 1).map((rows) => moments(setting, { kind: 'gemm', rows })),
      { when: hasTriangle, produces: ['moments-gemm'] },
    ),
  ];
}
