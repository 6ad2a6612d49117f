// The ways to cut a mixed specification into *stages*. A stage is what one domain computes between
// stored arrays: some values, with as many of the values before them as it can take in. Stages that
// give one value are alternatives, and all else about a stage is its domain's choice.
import { depthFirst } from '../../src/depth-first.js';
import { LIMITS } from '../image/syntax/limits.js';
import { memo } from '../tensor/memo.js';
import { moveMask } from './moving.js';
import { pointwiseForm } from './pointwise.js';
import { type Computation, type Form, mixesIndices, type Value, type Values } from './values.js';

export interface Stage {
  readonly domain: 'tensor' | 'image';
  readonly results: readonly Value[];
  /** All that it computes, each after its operands. */
  readonly members: ReadonlyMap<Value, Form>;
  /** What it reads. */
  readonly sources: readonly Value[];
}

export interface Way {
  readonly step: 'define' | 'fuse-into-tensor' | 'fuse-into-image' | 'move-mask';
  readonly stage: Stage;
}

/** The form in which a stage takes a value in, if it does. */
type Intake = (value: Value) => Form | undefined;

/** The search of a pipeline grows with the square of its length. */
const MOST_IMAGES = 32;
/** A longer pipeline is not cut just to give its arithmetic to the tensors: each piece needs a search. */
const MOST_CUT = 8;
/** Each mask of a chain may move through all the others, and through a sum in several copies. */
const MOST_MOVES = 500;

const equationOf: Intake = ({ form }) => (form && 'equation' in form ? form : undefined);
const convolutionOf: Intake = ({ form }) => (form && 'filter' in form ? form : undefined);

export class Stages {
  private readonly outputs: ReadonlySet<Value>;
  /** Outputs that have nothing to do with images stay together, so that they can share their work. */
  private readonly bystanders: readonly Value[];
  private readonly moved = new Map<Value, Computation | undefined>();
  private readonly pointwise = new Map<Value, Form | undefined>();
  private readonly images = new Map<Value, boolean>();
  private readonly plain = new Map<Value, Stage>();

  constructor(
    private readonly values: Values,
    private readonly expands: boolean,
  ) {
    this.outputs = new Set(values.outputs);
    this.bystanders = values.outputs.filter((it) => !it.isFiltered && it.users.size === 0);
    // In this order, no recursion goes deep.
    for (const value of values.written) this.isImage(value);
  }

  /** The stage of the plain plan. Arithmetic on a convolution is the images', and all other the tensors'. */
  written(value: Value): Stage {
    const results = this.bystanders.includes(value) ? this.bystanders : [value];
    return memo(this.plain, results[0], () =>
      this.isImage(value)
        ? this.imageStage(value, (it) => this.isImage(it))
        : this.stage('tensor', results, (it) => (this.isImage(it) ? undefined : equationOf(it))),
    );
  }

  /** All stages that give a value, with the written one first. */
  ways(value: Value): Way[] {
    const [written, isImage] = [this.written(value), this.isImage(value)];
    const ways: Way[] = [
      { step: isImage && equationOf(value) ? 'fuse-into-image' : 'define', stage: written },
    ];
    const offer = (step: Way['step'], stage: Stage): void => {
      if (!ways.some((it) => isSame(it.stage, stage))) ways.push({ step, stage });
    };
    if (!value.isFiltered) return ways;

    if (equationOf(value)) {
      const stage = this.stage('tensor', [value], equationOf);
      const hasProduct = [...stage.members.values()].some(
        (it) => 'equation' in it && mixesIndices(it.equation),
      );
      if (!isImage || hasProduct || written.members.size <= MOST_CUT)
        offer('fuse-into-tensor', stage);
    }
    if (isImage) {
      offer(
        'fuse-into-image',
        this.imageStage(value, () => true),
      );
      // A pipeline that leaves out the convolutions whose masks can move.
      const stays = (it: Value): boolean =>
        this.isImage(it) && !(convolutionOf(it) && this.movedForm(it));
      offer('move-mask', this.imageStage(value, stays));
    }
    const moving: Intake = (it) =>
      equationOf(it) ?? (it === value || this.isWorthMoving(it) ? this.movedForm(it) : undefined);
    const moved = moving(value) && this.stage('tensor', [value], moving);
    if (moved && [...moved.members.keys()].some(convolutionOf)) offer('move-mask', moved);
    return ways;
  }

  private imageStage(value: Value, takes: (operand: Value) => boolean): Stage {
    const isAlone = value.shape.length > LIMITS.dimensions;
    const intake: Intake = (it) =>
      it === value || (!isAlone && takes(it)) ? this.imageForm(it) : undefined;
    return this.stage('image', [value], intake, MOST_IMAGES);
  }

  /** It takes in only what nothing else needs, since that would be computed twice. */
  private stage(
    domain: Stage['domain'],
    results: readonly Value[],
    intake: Intake,
    most = Infinity,
  ): Stage {
    const forms = new Map(results.map((it) => [it, intake(it) as Form]));
    const covered = new Set(results);
    const isPrivate = (it: Value): boolean =>
      !this.outputs.has(it) && [...it.users].every((user) => covered.has(user));
    // A map visits the entries that are added while it is iterated.
    for (const { operands, replaces } of forms.values()) {
      for (const value of replaces) covered.add(value);
      for (const operand of operands) {
        const form =
          !forms.has(operand) && forms.size < most && isPrivate(operand) && intake(operand);
        if (!form) continue;
        forms.set(operand, form);
        covered.add(operand);
      }
    }
    const order = depthFirst(results, (it) => forms.get(it)?.operands ?? []);
    return {
      domain,
      results,
      members: new Map(
        order.filter((it) => forms.has(it)).map((it) => [it, forms.get(it) as Form]),
      ),
      sources: order.filter((it) => !forms.has(it)),
    };
  }

  /** Whether it is a convolution, or arithmetic on one point by point. */
  private isImage(value: Value): boolean {
    return memo(
      this.images,
      value,
      () =>
        !!convolutionOf(value) ||
        (value.isFiltered &&
          !!this.imageForm(value)?.operands.some((it) => it.shape.length > 0 && this.isImage(it))),
    );
  }

  private imageForm(value: Value): Form | undefined {
    const { form, shape } = value;
    if (!form || 'filter' in form) return form;
    if (shape.length === 0 || shape.length > LIMITS.dimensions) return undefined;
    if (!this.pointwise.has(value))
      this.pointwise.set(value, pointwiseForm(this.values, value, form.equation));
    return this.pointwise.get(value);
  }

  /** A mask that has moved onto a product goes on to its factors, unless that product is needed anyway. */
  private isWorthMoving({ form, users }: Value): boolean {
    const operand = form?.operands[0];
    return !!operand && (users.size > 0 || (operand.users.size <= 1 && !this.outputs.has(operand)));
  }

  private movedForm(value: Value): Computation | undefined {
    const { name, form, isFactored } = value;
    if (!form || 'equation' in form) return form;
    if (isFactored && !this.moved.has(value) && this.moved.size < MOST_MOVES) {
      this.moved.set(value, undefined);
      const [operand] = form.operands;
      const source = this.movedForm(operand);
      if (!source) return undefined;
      const replaced = [...new Set([operand, ...form.replaces, ...source.replaces])];
      this.moved.set(
        value,
        moveMask(this.values, name, form.filter, source.equation, replaced, this.expands),
      );
    }
    return this.moved.get(value);
  }
}

const isSame = (a: Stage, b: Stage): boolean =>
  a.domain === b.domain &&
  a.members.size === b.members.size &&
  [...a.members].every(([value, form]) => b.members.get(value) === form);
