// The tensors of one search. A sum is entered once, and later sums that equal it are views of it.
import { factorsOfPower } from '../../../emit/distributed/formula.js';
import { innermost } from '../../../emit/distributed/passes.js';
import type { Digit, Loop } from '../../../emit/distributed/program.js';
import { upTo } from '../distribution.js';
import { type Index, type Input, isPowerOfTwo } from '../equations.js';
import { memo } from '../memo.js';
import { groupOf, type Symmetry } from '../symmetry.js';
import { type Canonical, canonicalKey, literalKey } from './canonical.js';
import {
  type Addend,
  areDivisors,
  distinct,
  dividendFirst,
  type Factor,
  indicesOf,
  isConstant,
  isModerate,
  isView,
  type Lineage,
  loopOf,
  type Mapping,
  neededIndices,
  reframe,
  shapeOf,
  type Tensor,
  withFactors,
} from './forms.js';
import { leastSpelling } from './spelling.js';

/** A sum as `scale` times a tensor, whose mode m is mode `modes[m]` of the sum. */
export interface View {
  readonly tensor: Tensor;
  readonly modes: readonly number[];
  readonly scale: number;
}

export function whole(tensor: Tensor): View {
  return { tensor, modes: upTo(tensor.shape.length), scale: 1 };
}

export const factorOf = (
  { tensor, modes }: View,
  indices: readonly Index[],
  divides = false,
): Factor => ({ tensor, indices: modes.map((mode) => indices[mode]), divides });

/** Whether some factors are divisors that can be multiplied first, as no index is summed among them. */
export const isDivisor = (addend: Addend, group: readonly Factor[]): boolean =>
  areDivisors(group) &&
  group.length < addend.factors.length &&
  neededIndices(addend, group).length === indicesOf(group).length;

export const blockName = ({ name }: Tensor): string => name.replace(/(_block)?$/, '_block');

type Fields = Omit<Tensor, 'id' | 'symmetries'>;

export class Table {
  readonly tensors: Tensor[] = [];
  /** How often the specification mentions each tensor. */
  readonly mentions = new Map<Tensor, number>();
  /** The sums that an antisymmetrizer makes for another, which no user has bracketed. */
  readonly exchanges = new Set<Tensor>();
  private readonly known = new Map<string, Canonical & { readonly tensor: Tensor }>();
  private readonly mappings = new Map<string, Tensor>();

  /**
   * @param hoists Whether anything is computed once for all calls.
   * @param checkTime Throws once the search must end.
   */
  constructor(
    readonly algebra: boolean,
    readonly hoists: boolean,
    private readonly checkTime: () => void,
  ) {}

  input({ name, shape, constant, symmetries }: Input): Tensor {
    return this.add(
      { name, shape, addends: [], role: 'input', constant: constant && this.hoists },
      symmetries,
    );
  }

  /** An output has storage of its own, so it is a copy if its sum is known or constant. */
  output(given: readonly Addend[], name: string): Tensor {
    const addends = this.collect(given);
    const own = { name, shape: shapeOf(addends[0]), role: 'output', constant: false } as const;
    if (!this.find(addends) && !(this.hoists && addends.every(isConstant)))
      return this.enter(addends, own);
    const view = this.view(addends, name, 'written');
    const copy = withFactors(addends[0], [factorOf(view, upTo(own.shape.length))], view.scale);
    return this.add({ ...own, addends: [copy] }, this.keyOf([copy]).symmetries);
  }

  view(given: readonly Addend[], name: string, role: 'written' | 'derived' = 'derived'): View {
    const addends = this.collect(given);
    const found = this.find(addends);
    if (found) return found;
    const shape = shapeOf(addends[0]);
    const constant = this.hoists && addends.every(isConstant);
    const loop = innermost(addends.map(loopOf));
    return whole(this.enter(addends, { name, shape, role, constant, loop }));
  }

  /** A function of some tensors, or an extreme. One that is written twice is one tensor. */
  mapped(mapping: Mapping, name: string): Tensor {
    const { frame, formula, extreme } = mapping;
    const printed = JSON.stringify(formula, (_, it) =>
      typeof it === 'number' ? [1 / it, it].join() : it,
    );
    return memo(this.mappings, `${extreme} ${printed} ${literalKey([frame]).key}`, () => {
      const constant = this.hoists && isConstant(frame);
      const fields = { name, shape: shapeOf(frame), addends: [], constant, loop: loopOf(frame) };
      return this.add({ ...fields, role: 'mapped', mapping }, this.symmetriesOf(mapping));
    });
  }

  /** Those of the operands' product that change no operand, or only the sign of one that an even function takes. */
  private symmetriesOf({ frame, formula }: Mapping): readonly Symmetry[] {
    const { factors } = frame;
    if (distinct(factors.map(({ tensor }) => tensor)).length < factors.length) return [];
    const isEven =
      ('apply' in formula && formula.apply === 'abs') || (factorsOfPower(formula) ?? 1) % 2 === 0;
    const unsigned = factors.map((factor) => ({ ...factor, divides: !isEven }));
    return this.keyOf([{ ...frame, factors: unsigned }]).symmetries.map((it) => ({
      ...it,
      sign: 1,
    }));
  }

  /** Whether the specification forms it for one use alone. */
  isPrivate(tensor: Tensor): boolean {
    return tensor.role === 'written' && this.mentions.get(tensor) === 1;
  }

  /** The tensor that a sum is a view of, if there is one already. */
  find(addends: readonly Addend[]): View | undefined {
    this.checkTime();
    const [first] = addends;
    const movesScalar = first.coefficient === 1 || (this.algebra && isModerate(first));
    if (addends.length === 1 && movesScalar && isView(first)) {
      const [{ tensor, indices }] = first.factors;
      return { tensor, modes: indices, scale: first.coefficient };
    }
    const { key, labels, scale } = this.keyOf(addends);
    const entry = this.known.get(key);
    if (!entry || !(isPowerOfTwo(entry.scale) || isPowerOfTwo(scale / entry.scale)))
      return undefined;
    const modes = entry.labels.map((label) => labels.indexOf(label));
    return { tensor: entry.tensor, modes, scale: scale / entry.scale };
  }

  /** Replaces each group of factors by their product, summed over the indices that only they have. */
  grouped(addend: Addend, groups: readonly (readonly Factor[])[], name: string): Addend {
    let { coefficient } = addend;
    const factors = addend.factors.flatMap((factor) => {
      const group = groups.find((each) => each.includes(factor));
      if (!group) return [factor];
      if (group[0] !== factor) return [];
      const needed = neededIndices(addend, group);
      const free = group.length === addend.factors.length ? needed.sort((a, b) => a - b) : needed;
      // a / b / c = a / (b c)
      const divides = group.length > 1 && isDivisor(addend, group);
      const parts = divides ? group.map((each) => ({ ...each, divides: false })) : group;
      let view = this.view([reframe(addend, free, dividendFirst(parts))], name);
      if (divides && view.scale !== 1) view = whole(this.scaled(view, name, addend.lineage));
      coefficient *= view.scale;
      return [factorOf(view, free, divides)];
    });
    return withFactors(addend, dividendFirst(factors), coefficient);
  }

  /** A view as a tensor of its own, for a scalar that could overflow or be rounded if it moved. */
  scaled(view: View, name: string, lineage: Lineage): Tensor {
    const { tensor, modes, scale: coefficient } = view;
    const shape = modes.map((_, mode) => tensor.shape[modes.indexOf(mode)]);
    const axes = shape.map((extent, mode) => ({ name: `i${mode}`, extent }));
    const factors = [{ tensor, indices: modes, divides: false }];
    const addends = [{ coefficient, factors, order: shape.length, axes, lineage }];
    const { constant, loop } = tensor;
    const { symmetries } = this.keyOf(addends);
    return this.add({ name, shape, addends, role: 'derived', constant, loop }, symmetries);
  }

  /** A tensor that no equal one stands for, made anew in each pass of its loop if it has one. */
  own(
    fields: Pick<Tensor, 'name' | 'shape' | 'loop'> & Partial<Fields>,
    symmetries?: readonly Symmetry[],
  ): Tensor {
    return this.add({ addends: [], role: 'derived', constant: false, ...fields }, symmetries);
  }

  slice(of: Tensor, mode: number, block: number, loop: Loop, digit?: Digit): Tensor {
    const slice = { of, mode, digit };
    return this.own({ name: blockName(of), shape: of.shape.with(mode, block), loop, slice });
  }

  /** Adds up the coefficients of like addends. */
  collect(addends: readonly Addend[]): readonly Addend[] {
    if (!this.algebra || addends.length === 1 || !addends.every(isModerate)) return addends;
    const labels = upTo(addends[0].order);
    const like = new Map<string, { addend: Addend; sign: number }>();
    for (const addend of addends) {
      this.checkTime();
      const { text, sign } = leastSpelling(addend, labels);
      const first = like.get(text);
      if (!first) like.set(text, { addend, sign });
      else {
        const coefficient = first.addend.coefficient + first.sign * sign * addend.coefficient;
        first.addend = { ...first.addend, coefficient };
      }
    }
    return [...like.values()].map(({ addend }) => addend);
  }

  private keyOf(addends: readonly Addend[]): Canonical {
    return this.algebra ? canonicalKey(addends, this.checkTime) : literalKey(addends);
  }

  private enter(addends: readonly Addend[], fields: Omit<Fields, 'addends'>): Tensor {
    const canonical = this.keyOf(addends);
    const tensor = this.add({ ...fields, addends }, canonical.symmetries);
    this.known.set(canonical.key, { ...canonical, tensor });
    return tensor;
  }

  private add(fields: Fields, generators: readonly Symmetry[] = []): Tensor {
    const tensor = { id: this.tensors.length, ...fields, symmetries: groupOf(generators) };
    this.tensors.push(tensor);
    return tensor;
  }
}
