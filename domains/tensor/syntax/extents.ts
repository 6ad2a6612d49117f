// Settles extents by unification. There is one unknown for each range, for each mode of each
// tensor, and for each index in each equation. Every use of an index equates two.
import * as Either from 'fp-ts/lib/Either.js';
import {
  type Checked,
  lineOf,
  type Problem,
  PROBLEMS_SHOWN,
  suggest,
  unless,
} from '../../../src/statements/problems.js';
import { entriesByName } from '../../../src/text.js';
import { upTo } from '../distribution.js';
import { memo } from '../memo.js';
import { EXTENT_RULE, isExtent } from './limits.js';
import {
  type Access,
  indexedIn,
  type Name,
  type Range,
  readsOf,
  type TensorSpecification,
} from './tree.js';

export interface Sizes {
  /** Extents by the name of their range. They override those in the specification. */
  readonly ranges?: Readonly<Record<string, number>>;
  /** Shapes by the name of their input. They override `ranges`. Other names are ignored. */
  readonly shapes?: Readonly<Record<string, readonly number[]>>;
}

/** Answers for the equations and tensors that the outputs need. */
export interface Extents {
  ofIndex(equation: string, index: string): number;
  shapeOf(tensor: string): number[];
}

export function settleExtents(specification: TensorSpecification, sizes: Sizes): Checked<Extents> {
  const rangeNames = specification.ranges.map(({ name }) => name.text);
  const ranges = new Map(entriesByName(sizes.ranges, rangeNames));
  const inputs = new Set(specification.inputs);
  const shapes = new Map(
    entriesByName(sizes.shapes, specification.inputs).filter(([name]) => inputs.has(name)),
  );
  const uses = usesIn(specification);

  const misfits = [...rangeProblems(rangeNames, ranges), ...shapeProblems(specification, shapes)];
  if (misfits.length > 0) return Either.left(misfits);

  // A shape does not reach a range through another range: that would hide a misplaced index.
  const [unknowns, reached] = [new Unknowns(shapes), new Unknowns(shapes)];
  for (const use of uses) if (!use.range) reached.equate(use.indexKey, use.modeKey);
  const overridden = new Set(
    uses.filter((use) => reached.get(use.modeKey)).map((use) => use.range),
  );
  for (const range of specification.ranges) {
    const extent = ranges.get(range.name.text) ?? range.extent;
    if (extent !== undefined && !overridden.has(range))
      unknowns.set(rangeKey(range), { extent, origin: `range ${range.name.text}` });
  }
  for (const use of uses) if (use.range) unknowns.equate(use.indexKey, rangeKey(use.range));
  const clashes = equateAll(unknowns, uses, shapes);
  if (clashes.length === 0) clashes.push(...equateExchanged(unknowns, specification));

  return unless(clashes.length > 0 ? clashes : unsettled(unknowns, uses, specification), () => {
    const orders = new Map(uses.map(({ access }) => [access.tensor.text, access.indices.length]));
    const extent = (key: string): number => unknowns.get(key)?.extent ?? NaN;
    return {
      ofIndex: (equation, index) => extent(indexKey(equation, index)),
      shapeOf: (tensor) => upTo(orders.get(tensor) ?? 0).map((at) => extent(modeKey(tensor, at))),
    };
  });
}

type Shapes = ReadonlyMap<string, readonly number[]>;

/** One index at one mode of one access. */
interface Use {
  readonly equation: string;
  readonly access: Access;
  readonly mode: number;
  readonly index: Name;
  readonly range?: Range;
  readonly indexKey: string;
  readonly modeKey: string;
}

interface Known {
  readonly extent: number;
  readonly origin: string;
}

/** Union-find, where a set may have a value. */
class Unknowns {
  private readonly parents = new Map<string, string>();
  private readonly values = new Map<string, Known>();

  constructor(shapes: Shapes) {
    for (const [name, shape] of shapes) {
      for (const [mode, extent] of shape.entries())
        this.set(modeKey(name, mode), { extent, origin: `mode ${mode} of the array ${name}` });
    }
  }

  root(key: string): string {
    for (let parent; (parent = this.parents.get(key)) !== undefined; key = parent) {
      this.parents.set(key, this.parents.get(parent) ?? parent);
    }
    return key;
  }

  get(key: string): Known | undefined {
    return this.values.get(this.root(key));
  }

  set(key: string, value: Known): void {
    this.values.set(this.root(key), value);
  }

  /** Two sets that both have a value stay apart, so that each remembers its own origin. */
  equate(one: string, other: string): void {
    const [child, parent] = (this.get(one) ? [other, one] : [one, other]).map((key) =>
      this.root(key),
    );
    if (child !== parent && !this.values.has(child)) this.parents.set(child, parent);
  }
}

// No name holds a space, so keys of different kinds cannot collide.
const rangeKey = ({ name }: Range): string => `range ${name.text}`;
const modeKey = (tensor: string, mode: number): string => `mode ${tensor} ${mode}`;
const indexKey = (equation: string, index: string): string => `index ${equation} ${index}`;

function usesIn({ ranges, assignments }: TensorSpecification): Use[] {
  const rangeOf = new Map(
    ranges.flatMap((range) => range.indices.map(({ text }) => [text, range])),
  );
  return assignments.flatMap((assignment) => {
    const equation = assignment.left.tensor.text;
    return [...readsOf(assignment), assignment.left].flatMap((access) =>
      access.indices.map((index, mode) => ({
        equation,
        access,
        mode,
        index,
        range: rangeOf.get(index.text),
        indexKey: indexKey(equation, index.text),
        modeKey: modeKey(access.tensor.text, mode),
      })),
    );
  });
}

function rangeProblems(names: readonly string[], given: ReadonlyMap<string, number>): Problem[] {
  return [...given].flatMap(([name, extent]) => {
    if (!names.includes(name)) {
      return [{ message: `there is no range ${name}. ${suggest(name, names, 'ranges')}` }];
    }
    if (isExtent(extent)) return [];
    return [{ message: `the extent of range ${name} must be ${EXTENT_RULE}, but is ${extent}` }];
  });
}

function shapeProblems({ assignments }: TensorSpecification, shapes: Shapes): Problem[] {
  const unchecked = new Map(shapes);
  return assignments.flatMap(readsOf).flatMap(({ tensor: { text, place }, indices }) => {
    const shape = unchecked.get(text);
    if (!shape) return [];
    unchecked.delete(text);
    const array = `its array has shape ${printShape(shape)}`;
    if (shape.length !== indices.length) {
      return [{ message: `${text} has order ${indices.length} here, but ${array}`, place }];
    }
    if (shape.every(isExtent)) return [];
    return [{ message: `each extent of ${text} must be ${EXTENT_RULE}, but ${array}`, place }];
  });
}

const printShape = (shape: readonly number[]): string => `(${shape.join(', ')})`;

/** Reports at most one clash for each access, as two swapped indices are one mistake. */
function equateAll(unknowns: Unknowns, uses: readonly Use[], shapes: Shapes): Problem[] {
  const firstUses = new Map<string, Use>();
  const clashes = new Map<Access, Problem>();
  for (const use of uses) {
    const first = memo(firstUses, use.modeKey, () => use);
    unknowns.equate(use.indexKey, use.modeKey);
    const [ofIndex, ofMode] = [unknowns.get(use.indexKey), unknowns.get(use.modeKey)];
    if (!ofIndex || !ofMode || ofIndex.extent === ofMode.extent || clashes.has(use.access)) {
      continue;
    }
    const tensor = use.access.tensor.text;
    const shape = shapes.get(tensor);
    const why = shape
      ? `. The array ${tensor} has shape ${printShape(shape)}, and ${use.index.text} takes its extent from ${ofIndex.origin}.`
      : lineOf(first.index);
    clashes.set(use.access, {
      message: `index ${use.index.text} has extent ${ofIndex.extent} here, but mode ${use.mode} of ${tensor} has extent ${ofMode.extent}${why}`,
      place: use.index.place,
    });
  }
  return [...clashes.values()];
}

/** What a symmetry or an antisymmetrizer exchanges has one extent. Each reports at most one clash. */
function equateExchanged(unknowns: Unknowns, specification: TensorSpecification): Problem[] {
  const clashes = new Map<object, Problem>();
  function equate(source: object, keys: string[], what: string, { place }: Name): void {
    unknowns.equate(keys[0], keys[1]);
    const [one, other] = keys.map((key) => unknowns.get(key)?.extent);
    const message = `${what}, but they have the extents ${one} and ${other}`;
    if (one !== other && !clashes.has(source)) clashes.set(source, { message, place });
  }
  for (const [name, symmetries] of specification.symmetries) {
    for (const { permutation, access } of symmetries) {
      permutation.forEach((from, mode) => {
        const what = `this symmetry exchanges the modes ${mode} and ${from} of ${name}`;
        equate(access, [modeKey(name, mode), modeKey(name, from)], what, access.indices[mode]);
      });
    }
  }
  for (const { left, right } of specification.assignments) {
    for (const operand of indexedIn(right)) {
      if (operand.kind !== 'antisymmetrizer') continue;
      const [first, ...others] = operand.indices;
      for (const other of others) {
        const keys = [first, other].map(({ text }) => indexKey(left.tensor.text, text));
        equate(operand, keys, `P exchanges ${first.text} and ${other.text}`, other);
      }
    }
  }
  return [...clashes.values()].slice(0, PROBLEMS_SHOWN + 1);
}

function unsettled(unknowns: Unknowns, uses: Use[], { needed }: TensorSpecification): Problem[] {
  const problems = new Map<string, Problem>();
  for (const { equation, index, range, indexKey } of uses) {
    const root = unknowns.root(indexKey);
    if (!needed.has(equation) || unknowns.get(root) || problems.has(root)) continue;
    const advice = range
      ? `Give one to its range, as in "range ${range.name.text} = 50 : ${index.text}"`
      : `Put it in a range, as in "range size = 50 : ${index.text}"`;
    problems.set(root, {
      message: `index ${index.text} has no extent. ${advice}, or supply an input that has this index.`,
      place: index.place,
    });
  }
  return [...problems.values()];
}
