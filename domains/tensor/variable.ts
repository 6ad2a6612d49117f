// Ranges whose extents a host program gives at run time.
//
// The search knows an extent only as a number. So each variable range gets a stand-in near its
// typical extent that is above 1 and unlike every other extent: then nothing is shared or dropped
// by a coincidence, and each mode of the plan tells its range. The same holds for the extents of its
// packed pairs.
import { tensorsOf } from '../../emit/distributed/layout.js';
import { triangles } from '../../emit/distributed/packing.js';
import type { DistributedProgram, VariableProgram } from '../../emit/distributed/program.js';
import { InputError } from '../../src/errors.js';
import { suggest } from '../../src/statements/problems.js';
import { keyOfName } from '../../src/text.js';
import { type Equations, operandsIn } from './equations.js';
import { append } from './memo.js';
import { checkSpecification, type Sizes, type TensorSpecification } from './syntax/index.js';

export type VariableRange = VariableProgram['ranges'][number] & { readonly typical: number };

/** An extent, and those that a packed pair of it may have. */
const withPairs = (extent: number): number[] => [extent, ...triangles(extent)];

/** The equations at the stand-ins. */
export function withStandIns(
  specification: TensorSpecification,
  sizes: Sizes,
  given: readonly string[],
): { equations: Equations; variable: VariableRange[] } {
  const typical = checkSpecification(specification, sizes);
  const rangeOf = spread(specification, typical, rangeNames(specification, given));
  const extents = new Map<string | undefined, number>();
  const taken = new Set([1]);
  for (const { name, extents: own } of typical.equations) {
    own.forEach((extent, index) => {
      const range = rangeOf.get(indexKey(name, index));
      if (range === undefined) withPairs(extent).forEach((it) => taken.add(it));
      else extents.set(range, extent);
    });
  }
  const variable = rangeNames(specification, given).map((name) => {
    const own = extents.get(name);
    if (own === undefined)
      throw new InputError(`the range ${name} cannot be variable, as no output depends on it`);
    let extent = own;
    while (new Set(withPairs(extent).filter((it) => !taken.has(it))).size < 3) extent++;
    withPairs(extent).forEach((it) => taken.add(it));
    return { name, extent, typical: own };
  });
  const standIns = new Map<string | undefined, number>(variable.map((it) => [it.name, it.extent]));
  const shapes = typical.inputs.map(({ name, shape }) => [
    name,
    shape.map((extent, mode) => standIns.get(rangeOf.get(modeKey(name, mode))) ?? extent),
  ]);
  const equations = checkSpecification(specification, {
    shapes: Object.fromEntries(shapes),
    ranges: { ...sizes.ranges, ...Object.fromEntries(standIns) },
  });
  return { equations, variable };
}

/** As the specification spells them, in the order of the header. */
function rangeNames({ ranges }: TensorSpecification, given: readonly string[]): string[] {
  if (!Array.isArray(given) || given.some((name) => typeof name !== 'string'))
    throw new InputError("variable must be a list of the names of ranges, such as ['virtual']");
  const known = ranges.map(({ name }) => name.text);
  const names = given.map((name) => {
    const found = known.find((own) => keyOfName({ [name]: true }, own) !== undefined);
    if (found !== undefined) return found;
    throw new InputError(`there is no range ${name}. ${suggest(name, known, 'ranges')}`);
  });
  return [...new Set(names)].sort();
}

const indexKey = (equation: string, index: number): string => `index ${index} of ${equation}`;
const modeKey = (tensor: string, mode: number): string => `mode ${mode} of ${tensor}`;

/** The variable range of each index and mode that must have its extent. */
function spread(
  { ranges }: TensorSpecification,
  { inputs, equations }: Equations,
  variable: readonly string[],
): Map<string, string> {
  const declared = new Map(
    ranges.flatMap(({ name, indices }) => indices.map(({ text }) => [text, name.text] as const)),
  );
  const [links, written] = [new Map<string, string[]>(), new Map<string, string | undefined>()];
  for (const { name, sum, indexNames } of equations) {
    const link = (tensor: string, indices: readonly number[]): void =>
      indices.forEach((index, mode) => {
        append(links, indexKey(name, index), modeKey(tensor, mode));
        append(links, modeKey(tensor, mode), indexKey(name, index));
      });
    link(name, sum.indices);
    for (const it of operandsIn(sum)) if (it.kind === 'reference') link(it.name, it.indices);
    indexNames.forEach((text, index) => written.set(indexKey(name, index), declared.get(text)));
  }
  for (const { name, symmetries = [] } of inputs) {
    for (const { permutation } of symmetries)
      permutation.forEach((from, mode) => append(links, modeKey(name, mode), modeKey(name, from)));
  }

  const found = new Map<string, string>();
  for (const [key, range] of written)
    if (range !== undefined && variable.includes(range)) found.set(key, range);
  for (const [key, range] of found) {
    for (const next of links.get(key) ?? []) {
      const other = found.get(next) ?? written.get(next) ?? range;
      if (other !== range) {
        throw new InputError(
          `the range ${range} cannot be variable, as ${key.startsWith('mode') ? key : next} also has an index of the range ${other}. Make the two one range`,
        );
      }
      found.set(next, range);
    }
  }
  return found;
}

/** The program at the typical extents, which keeps the one that was found at the stand-ins. */
export function atTypicalExtents(
  found: DistributedProgram,
  variable: readonly VariableRange[],
): DistributedProgram {
  const program = structuredClone(found);
  const typical = new Map(
    variable.flatMap((range) =>
      withPairs(range.extent).map((extent, at) => [extent, withPairs(range.typical)[at]]),
    ),
  );
  const { inputs, outputs, steps } = program;
  const repackings = steps.filter((step) => step.op === 'repack');
  for (const shaped of new Set([...inputs, ...outputs, ...steps.flatMap(tensorsOf), ...repackings]))
    Object.assign(shaped, { shape: shaped.shape.map((extent) => typical.get(extent) ?? extent) });
  const ranges = variable.map(({ name, extent }) => ({ name, extent }));
  return { ...program, variable: { program: found, ranges } };
}
