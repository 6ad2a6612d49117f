// Checks that each tensor has storage and values when a step uses it, and is freed in time.
import { allocatesTarget, readTensors, tensorsOf, writtenTensor } from '../layout.js';
import type { PlacedStep, Stretch } from '../lifetimes.js';
import { nestOf } from '../passes.js';
import type { DistributedTensor, Loop, Step } from '../program.js';
import { demand, isNatural } from './demand.js';

/** A tensor is `filling` from its first insertion to the end of that loop. */
type State = 'allocated' | 'filling' | 'written' | 'freed';

export class Lifetimes {
  private readonly states = new Map<DistributedTensor, State>();
  /** For each loop that has begun: the temporaries that had storage then, and all that it has used. */
  private readonly loops = new Map<Loop, Record<'older' | 'used', Set<DistributedTensor>>>();
  /** The loop of the insertions into each tensor that is filling. */
  private readonly fillers = new Map<DistributedTensor, Loop | undefined>();
  /** Known once the set-up has ended. */
  private residents?: Set<DistributedTensor>;

  constructor(
    private readonly inputs: readonly DistributedTensor[],
    private readonly outputs: readonly DistributedTensor[],
    private readonly constants: readonly DistributedTensor[],
  ) {
    for (const input of inputs) this.states.set(input, 'written');
    for (const output of outputs) this.states.set(output, 'allocated');
  }

  enter({ begins, once }: Stretch): void {
    if (once) demand(!this.residents, 'the steps of the set-up must come first');
    else this.residents ??= this.liveTemporaries();
    for (const loop of begins) {
      const { count, order, parent, lanes = 1 } = loop;
      demand(
        isNatural(count) && count > 0,
        `its loop must run a whole number of times, at least once, not ${count}`,
      );
      demand(
        !order || (parent?.count === count && (parent.order ?? order) === order),
        'an ordered loop must lie in one with the same count, and the same order or none',
      );
      demand(
        isNatural(lanes) && lanes > 0 && (lanes === 1 || !parent),
        'only an outermost loop may have lanes, and they are a whole number',
      );
      demand(
        !this.loops.has(loop),
        'the steps of its loop must be consecutive, and all in the set-up or all after it',
      );
      this.loops.set(loop, { older: this.liveTemporaries(), used: new Set() });
    }
  }

  advance({ step, frees }: PlacedStep): void {
    for (const tensor of readTensors(step)) {
      const state = this.states.get(tensor);
      demand(state !== 'freed', `${tensor.name} is read after it is freed`);
      demand(state !== 'filling', `${tensor.name} is read before its loop has made it whole`);
      demand(state === 'written', `${tensor.name} is read before it is written`);
      demand(
        !step.once || !this.inputs.includes(tensor) || this.constants.includes(tensor),
        `the set-up reads ${tensor.name}, which is not a constant`,
      );
    }
    this.write(step, writtenTensor(step));
    for (const loop of nestOf(step.loop))
      for (const tensor of tensorsOf(step)) this.loops.get(loop)?.used.add(tensor);
    for (const tensor of frees) this.free(tensor, tensorsOf(step));
  }

  leave({ ends }: Stretch): void {
    for (const [loop, frees] of ends) {
      const { older, used = [] } = this.loops.get(loop) ?? {};
      for (const tensor of this.liveTemporaries())
        demand(!!older?.has(tensor), `${tensor.name} gets its storage in a pass, but outlives it`);
      for (const [tensor, state] of this.states)
        if (state === 'filling' && this.fillers.get(tensor) === loop)
          this.states.set(tensor, 'written');
      for (const tensor of frees) this.free(tensor, [...used]);
    }
  }

  finish(): void {
    const residents = this.residents ?? this.liveTemporaries();
    for (const tensor of this.liveTemporaries())
      demand(residents.has(tensor), `${tensor.name} is never freed`);
    for (const output of this.outputs)
      demand(this.states.get(output) === 'written', `the output ${output.name} is never written`);
  }

  private write(step: Step, target: DistributedTensor): void {
    const { name } = target;
    demand(!this.inputs.includes(target), `the input ${name} is written`);
    demand(!step.once || this.isTemporary(target), `the set-up writes the output ${name}`);
    demand(!this.residents?.has(target), `${name} is resident, but is written`);
    if (step.op === 'allocate') demand(!this.hasStorage(target), `${name} has storage`);
    else if (!allocatesTarget(step)) demand(this.hasStorage(target), `${name} has no storage`);
    const [outermost] = nestOf(step.loop);
    if (
      outermost?.lanes &&
      (!this.isTemporary(target) || this.loops.get(outermost)?.older.has(target))
    )
      demand(
        step.op === 'insert' && step.loop === outermost,
        `the lanes of its loop would all write ${name}`,
      );
    if (step.op !== 'insert')
      return void this.states.set(target, step.op === 'allocate' ? 'allocated' : 'written');
    demand(
      (step.loop && this.loops.get(step.loop)?.older.has(target)) || !this.isTemporary(target),
      `${name} must have its storage from before the loop`,
    );
    if (this.states.get(target) !== 'allocated') return;
    this.states.set(target, 'filling');
    this.fillers.set(target, step.loop);
  }

  private free(tensor: DistributedTensor, justUsed: readonly DistributedTensor[]): void {
    demand(this.isTemporary(tensor), `${tensor.name} is freed, but is not a temporary`);
    demand(this.hasStorage(tensor), `${tensor.name} is freed, but has no storage`);
    demand(!this.residents?.has(tensor), `${tensor.name} is resident, but is freed`);
    demand(justUsed.includes(tensor), `${tensor.name} is freed later than its last use`);
    this.states.set(tensor, 'freed');
  }

  private liveTemporaries(): Set<DistributedTensor> {
    return new Set(
      [...this.states.keys()].filter((t) => this.hasStorage(t) && this.isTemporary(t)),
    );
  }

  private hasStorage(tensor: DistributedTensor): boolean {
    return (this.states.get(tensor) ?? 'freed') !== 'freed';
  }

  private isTemporary(tensor: DistributedTensor): boolean {
    return !this.inputs.includes(tensor) && !this.outputs.includes(tensor);
  }
}
