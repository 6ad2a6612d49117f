// The compiled passes over one set of events, with the arrays that they need. All lengths are worked out
// here from checked sizes, which is what keeps native code within its arrays.
import type { CompiledLoops } from '../../driver/forms/loops.js';
import { unshared } from '../../emit/arrays/unshared.js';
import { NEVER, pauser } from '../../emit/host.js';
import { zeros } from '../../emit/arrays/checks.js';
import { placed, zerosFor } from '../../emit/loops/arrays.js';
import { targetNamed } from '../../emit/targets/index.js';
import { type CheckedEvents, checkStorage, overflow } from './input.js';
import { type MomentLayout, momentLayout, parameterLayout, SIZES, slabOf } from './layout.js';
import { ENTRIES } from './lower/index.js';
import { cellsOf, diagonalStep, type Factored, rowOf, whiten } from './mixture.js';
import { type Problem, tasksOf, type Variant } from './variant.js';

type Reals = Float64Array | Float32Array;

export interface Compiled {
  readonly variant: Variant;
  readonly loops: CompiledLoops;
}

export interface Scored {
  readonly logLikelihood: number;
  readonly scores: Float64Array;
  readonly labels: Int32Array;
  readonly responsibilities?: Reals;
}

/** A pass of fewer multiplications takes about a millisecond, and stays on the calling thread. */
const BRIEF = 1e7;
const ADVICE = 'Use fewer events or components';
/** A long run of brief passes, also of many fits, must let timers and aborts through. */
const pause = pauser();

export class Passes {
  readonly variant: Variant;
  readonly layout: MomentLayout;
  readonly blocks: number;
  private readonly loops: CompiledLoops;
  private readonly Reals: Float64ArrayConstructor | Float32ArrayConstructor;
  private readonly parameters: Reals;
  private readonly workspaces = new Map<string, Reals>();
  private resident?: Reals;

  constructor(
    readonly problem: Problem,
    { variant, loops }: Compiled,
    readonly events: CheckedEvents,
    private readonly signal = NEVER,
  ) {
    [this.variant, this.loops] = [variant, loops];
    this.Reals = problem.type === 'f64' ? Float64Array : Float32Array;
    this.layout = momentLayout(problem, variant.moments);
    this.blocks = Math.ceil(problem.events / variant.block);
    this.parameters = this.reals(problem.components * parameterLayout(problem).length);
  }

  /** Zeros of the events' type. */
  reals(length: number, type = this.Reals): Reals {
    return zeros<Reals>(type, length, ADVICE);
  }

  /** The moments of each component about its centre, which hold until the next call. */
  async iterate(
    mixture: Factored,
    centres: Reals,
  ): Promise<{ moments: Reals; logLikelihood: number }> {
    const { components } = this.problem;
    const { block, spread } = this.variant;
    const length = components * this.layout.length;
    const moments = this.workspace('totals', length, Float64Array);
    const likelihoods = new Float64Array(this.blocks);
    await this.run(ENTRIES.iterate, components, spread.events, [
      this.pack(mixture),
      centres,
      this.workspace('roots', slabOf(this.problem, this.variant) * components * block),
      this.workspace('sums', spread.events * length, Float64Array),
      moments,
      likelihoods,
    ]);
    const logLikelihood = sumOf(likelihoods);
    // Only the scores tell which event is at fault.
    if (!Number.isFinite(logLikelihood)) await this.score(mixture);
    return { moments, logLikelihood };
  }

  async score(mixture: Factored, withResponsibilities = false): Promise<Scored> {
    const { events, components } = this.problem;
    const [scores, labels] = [new Float64Array(events), new Int32Array(events)];
    const more = withResponsibilities ? [this.reals(events * components)] : [];
    const entry = withResponsibilities ? ENTRIES.scoreComponents : ENTRIES.score;
    const roots = this.workspace('scoring', this.parts * components * this.variant.block);
    await this.run(entry, components, this.parts, [
      this.pack(mixture),
      roots,
      scores,
      labels,
      ...more,
    ]);
    const logLikelihood = sumOf(scores);
    if (Number.isFinite(logLikelihood))
      return { logLikelihood, scores, labels, ...(more[0] && { responsibilities: more[0] }) };
    const event = scores.findIndex((score) => !Number.isFinite(score));
    const culprit = event < 0 ? 'the events are' : `event ${event} is`;
    throw overflow(this.events, `${culprit} so far from the components that the log-likelihood`);
  }

  /**
   * Lowers the squared distances in `nearest` to those from the first point.
   * @returns For each point and block, the sum of those distances if the point were a centre too.
   */
  async approach(points: Reals, nearest: Reals): Promise<Float64Array> {
    const count = points.length / this.problem.dimensions;
    const potentials = new Float64Array(count * this.blocks);
    await this.run(ENTRIES.approach, count, this.parts, [points, nearest, potentials]);
    return potentials;
  }

  /** Frees at once what a GPU or WebAssembly's memory holds. */
  dispose(): void {
    for (const workspace of this.workspaces.values()) this.loops.release?.(workspace);
    this.workspaces.clear();
    this.resident = undefined;
  }

  /** The other passes have only events to spread. */
  private get parts(): number {
    return Math.min(tasksOf(this.variant.spread), this.blocks);
  }

  private workspace(name: string, length: number, type = this.Reals): Reals {
    const workspace =
      this.workspaces.get(name) ?? zerosFor<Reals>(this.loops, type, length, ADVICE);
    this.workspaces.set(name, workspace);
    return workspace;
  }

  private async run(
    entry: number,
    components: number,
    parts: number,
    arrays: readonly (Reals | Int32Array)[],
  ): Promise<void> {
    const { problem, variant, loops, signal } = this;
    const { events, dimensions, covariance } = problem;
    const values = {
      events,
      components,
      event_parts: parts,
      slab: slabOf(problem, variant),
      component_parts: variant.spread.components,
      cell_parts: variant.spread.cells,
    };
    const sizes = Float64Array.from(SIZES, (name) => values[name]);
    signal.throwIfAborted();
    checkStorage(this.events);
    if (targetNamed(loops.target).traits.device === 'gpu' && !this.resident) {
      this.resident = this.workspace('events', events * dimensions);
      await loops.call(ENTRIES.upload, [sizes, this.events.data, this.resident], signal, false);
    } else if (!this.resident) {
      this.resident = placed(loops, this.events.data);
      if (this.resident !== this.events.data) this.workspaces.set('events', this.resident);
    }
    const isBrief = events * components * (cellsOf(covariance, dimensions) + 30) < BRIEF;
    const all = [unshared(sizes), this.resident, ...arrays.map(unshared)];
    await loops.call(entry, all, signal, isBrief);
    await pause();
  }

  private pack({ weights, means, factors }: Factored): Reals {
    const { parameters, problem } = this;
    const { dimensions, covariance } = problem;
    const layout = parameterLayout(problem);
    const [cells, step] = [cellsOf(covariance, dimensions), diagonalStep(covariance, dimensions)];
    const [rounding, bias] = [new Float64Array(dimensions), new Float64Array(dimensions)];
    weights.forEach((weight, k) => {
      const own = k * layout.length;
      const factor = rowOf(factors, k, cells);
      let constant = Math.log(weight) - (dimensions / 2) * Math.log(2 * Math.PI);
      for (let j = 0; j < dimensions; j++) {
        constant += Math.log(factor[j * step]);
        parameters[own + layout.mean + j] = means[k * dimensions + j];
        rounding[j] = parameters[own + layout.mean + j] - means[k * dimensions + j];
      }
      whiten(factor, rounding, bias);
      parameters[own + layout.constant] = constant;
      // The half in the exponent goes into the factor.
      for (let j = 0; j < dimensions; j++)
        parameters[own + layout.bias + j] = bias[j] * Math.SQRT1_2;
      for (let n = 0; n < cells; n++)
        parameters[own + layout.factor + n] = factor[n] * Math.SQRT1_2;
    });
    return parameters;
  }
}

export function sumOf(values: Reals): number {
  let sum = 0;
  for (let n = 0; n < values.length; n++) sum += values[n];
  return sum;
}
