// For each call: find or make its translation, compile what is missing, and run it. Or else run the
// function as it is, and say why.
import { Turns } from '../../../driver/turns.js';
import { warn } from '../../../emit/host.js';
import {
  attempted,
  OutsideSubset,
  type ParsedFunction,
  parseFunction,
  sourceOf,
} from '../../../emit/reader/index.js';
import type { LoopTarget } from '../../../emit/targets/index.js';
import { InputError } from '../../../src/errors.js';
import { type CompileImageOptions, compilePipeline } from '../compile.js';
import type { Pipeline } from '../pipeline.js';
import { Call } from './call.js';
import type { Bound } from './pipelines.js';
import { type Kernel, kernelStages, Runner, type Spares } from './runner.js';
import { translate, type Translation } from './translate.js';

/** Translations are quick to make again, and their kernels are kept. */
const MOST_TRANSLATIONS = 64;

export interface SpecializeOptions extends Pick<
  CompileImageOptions,
  'target' | 'tune' | 'profile'
> {
  /**
   * JavaScript computes in `f64`, even on a `Float32Array`, and that is the default. `f32` is faster
   * and changes results. A call with an `f64` grid ignores it.
   */
  readonly precision?: Pipeline['precision'];
  /** The default is `process.emitWarning`, or in a page `console.warn`. */
  readonly onWarning?: (message: string) => void;
}

/** `plain` is the function itself. */
export type SpecializedTarget = LoopTarget | 'plain';

interface Entry extends Translation {
  readonly signature: readonly unknown[];
  runner?: Runner;
}

const OVERLAP = new OutsideSubset('a call with a written array that overlaps another');

const isResizable = ({ buffer }: ArrayBufferView): boolean =>
  'resizable' in buffer && buffer.resizable === true;

export class Specializer {
  target?: SpecializedTarget;
  private source?: ParsedFunction | OutsideSubset;
  private entries: readonly Entry[] = [];
  private readonly kernels = new Map<string, Kernel>();
  private readonly warned = new Set<string>();
  /** A call takes these away while it runs, so that one that comes between makes its own. */
  private spares: Spares = [];
  /** Calls take effect in the order in which they were made, as plain ones do. */
  private readonly turns = new Turns();

  constructor(
    private readonly plain: (...values: never) => unknown,
    private readonly options: SpecializeOptions,
  ) {}

  prepare(values: readonly unknown[]): Promise<SpecializedTarget> {
    const call = new Call(values);
    return this.turns.take(async () => {
      const entry = this.entryFor(call);
      await this.compile(entry);
      return this.runnerFor(entry, call)?.target ?? 'plain';
    });
  }

  run(self: unknown, values: readonly unknown[]): Promise<unknown> {
    // The result is boxed, or the turn of an async function that awaits itself would never end.
    const turn = this.turns.take(async (): Promise<[unknown]> => {
      let call = new Call(values);
      let entry = this.entryFor(call);
      // A buffer may be transferred while the compiler runs.
      while (this.missing(entry).length > 0) {
        await this.compile(entry);
        entry = this.entryFor((call = new Call(values)));
      }
      const runner = this.runnerFor(entry, call);
      if (!runner || runner.isBrief || call.arrays.some(isResizable))
        return [this.finish(runner, call, self, values)];
      const { spares } = this;
      this.spares = [];
      const result = await runner.run(call, spares);
      this.spares = spares;
      this.target = runner.target;
      return [result];
    });
    return turn.then(([result]) => result);
  }

  runSync(values: readonly unknown[]): unknown {
    const call = new Call(values);
    const entry = this.entryFor(call);
    if (this.missing(entry).length > 0)
      throw new InputError(
        `${this.name} is not compiled for these shapes, types, radii and counts. ` +
          'Await prepare with the same arguments first',
      );
    return this.finish(this.runnerFor(entry, call), call, undefined, values);
  }

  private get name(): string {
    return this.plain.name || 'a function';
  }

  private finish(
    runner: Runner | undefined,
    call: Call,
    self: unknown,
    values: readonly unknown[],
  ): unknown {
    this.target = runner?.target ?? 'plain';
    return runner ? runner.runSync(call, this.spares) : Reflect.apply(this.plain, self, values);
  }

  private entryFor(call: Call): Entry {
    const known = this.entries.find(({ signature, holds }) => call.has(signature) && holds(call));
    if (known) return known;
    const source = (this.source ??= attempted(() => parseFunction(sourceOf(this.plain))));
    const translation: Translation =
      source instanceof OutsideSubset
        ? { holds: () => true, outcome: source }
        : translate(source, call, this.options.precision ?? 'f64');
    const entry = { ...translation, signature: call.signature };
    this.entries = [entry, ...this.entries].slice(0, MOST_TRANSLATIONS);
    return entry;
  }

  private missing({ outcome, runner }: Entry): Bound[] {
    if (runner || outcome instanceof OutsideSubset) return [];
    return kernelStages(outcome).filter(({ key }) => !this.kernels.has(key));
  }

  private async compile(entry: Entry): Promise<void> {
    const { target, tune, profile } = this.options;
    // One at a time, since a tuner needs the cores to itself.
    for (const { key, pipeline } of this.missing(entry)) {
      if (this.kernels.has(key)) continue;
      const compiled = await compilePipeline(pipeline, { target, tune, profile });
      this.kernels.set(key, { pipeline, compiled });
    }
  }

  /** Gives nothing if the function itself is to run. A call that writes no point needs no warning. */
  private runnerFor(entry: Entry, call: Call): Runner | undefined {
    const { outcome } = entry;
    if (outcome instanceof OutsideSubset) return this.warn(outcome);
    if (outcome.phases.length === 0) return undefined;
    entry.runner ??= new Runner(outcome, ({ key }) => this.kernels.get(key) as Kernel);
    return entry.runner.overlaps(call) ? this.warn(OVERLAP) : entry.runner;
  }

  private warn(refusal: OutsideSubset): undefined {
    const { construct, place } = refusal;
    const key = place ? `${place.line}:${place.column}` : construct;
    if (this.warned.has(key)) return;
    this.warned.add(key);
    (this.options.onWarning ?? warn)(refusal.warning(this.name, 'it runs as plain JavaScript'));
  }
}
