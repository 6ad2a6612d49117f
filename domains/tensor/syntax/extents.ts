// Settles extents by unification. There is one unknown for each range, for each mode of each
// tensor, and for each index outside the ranges in each equation. Every use of an index equates two.
import {
  type Checked,
  lineOf,
  type Problem,
  suggest,
  unless,
} from '../../../src/statements/problems.js';
import { entriesByName } from '../../../src/text.js';
import { EXTENT_RULE, isExtent } from './limits.js';
import {
  type Access,
  readsOf,
  type Assignment,
  type Name,
  type Range,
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
  ofIndex(assignment: Assignment, index: string): number;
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

  let problems = [...rangeProblems(specification, ranges), ...shapeProblems(specification, shapes)];
  const unknowns = new Unknowns();
  if (problems.length === 0) {
    const overridden = rangesSetByShapes(uses, shapes);
    for (const range of specification.ranges) {
      const extent = ranges.get(range.name.text) ?? range.extent;
      if (extent !== undefined && !overridden.has(range)) {
        unknowns.set(rangeKey(range), { extent, origin: `range ${range.name.text}` });
      }
    }
    setShapes(unknowns, shapes);
    problems = equateAll(unknowns, uses, shapes);
  }
  if (problems.length === 0) problems = unsettled(unknowns, uses, specification.needed);

  return unless(problems, () => {
    const rangeOf = rangesByIndex(specification);
    const orders = new Map(uses.map(({ access }) => [access.tensor.text, access.indices.length]));
    const extent = (key: string): number => unknowns.get(key)?.extent ?? NaN;
    return {
      ofIndex: (assignment, index) => extent(indexKey(assignment, index, rangeOf.get(index))),
      shapeOf: (tensor) =>
        Array.from({ length: orders.get(tensor) ?? 0 }, (_, mode) => extent(modeKey(tensor, mode))),
    };
  });
}

type Shapes = ReadonlyMap<string, readonly number[]>;

/** One index at one mode of one access. */
interface Use {
  readonly assignment: Assignment;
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
const indexKey = ({ left }: Assignment, index: string, range?: Range): string =>
  range ? rangeKey(range) : `index ${left.tensor.text} ${index}`;

function rangesByIndex({ ranges }: TensorSpecification): Map<string, Range> {
  return new Map(ranges.flatMap((range) => range.indices.map(({ text }) => [text, range])));
}

function usesIn(specification: TensorSpecification): Use[] {
  const rangeOf = rangesByIndex(specification);
  return specification.assignments.flatMap((assignment) =>
    [...readsOf(assignment), assignment.left].flatMap((access) =>
      access.indices.map((index, mode) => {
        const range = rangeOf.get(index.text);
        return {
          assignment,
          access,
          mode,
          index,
          range,
          indexKey: indexKey(assignment, index.text, range),
          modeKey: modeKey(access.tensor.text, mode),
        };
      }),
    ),
  );
}

function rangeProblems(
  { ranges }: TensorSpecification,
  given: ReadonlyMap<string, number>,
): Problem[] {
  const names = ranges.map(({ name }) => name.text);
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

function printShape(shape: readonly number[]): string {
  return `(${shape.join(', ')})`;
}

function setShapes(unknowns: Unknowns, shapes: Shapes): void {
  for (const [name, shape] of shapes) {
    shape.forEach((extent, mode) =>
      unknowns.set(modeKey(name, mode), { extent, origin: `mode ${mode} of the array ${name}` }),
    );
  }
}

/** A shape does not reach a range through another range: that would hide a misplaced index. */
function rangesSetByShapes(uses: readonly Use[], shapes: Shapes): Set<Range | undefined> {
  const reached = new Unknowns();
  setShapes(reached, shapes);
  for (const use of uses) if (!use.range) reached.equate(use.indexKey, use.modeKey);
  return new Set(uses.filter((use) => reached.get(use.modeKey)).map(({ range }) => range));
}

/** Reports at most one clash for each access, as two swapped indices are one mistake. */
function equateAll(unknowns: Unknowns, uses: readonly Use[], shapes: Shapes): Problem[] {
  const firstUses = new Map<string, Use>();
  const clashes = new Map<Access, Problem>();
  for (const use of uses) {
    const first = firstUses.get(use.modeKey) ?? use;
    firstUses.set(use.modeKey, first);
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

function unsettled(
  unknowns: Unknowns,
  uses: readonly Use[],
  needed: ReadonlySet<string>,
): Problem[] {
  const problems = new Map<string, Problem>();
  for (const { assignment, index, range, indexKey } of uses) {
    const root = unknowns.root(indexKey);
    if (!needed.has(assignment.left.tensor.text) || unknowns.get(root) || problems.has(root)) {
      continue;
    }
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
