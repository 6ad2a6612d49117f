// From terms to a pipeline, and to the arrays and scalars of a call that it is to be given.
import { toText } from '../../../driver/cache.js';
import type { Box, Node, Operation, Picture, Pipeline } from '../pipeline.js';
import type { Formulas } from './formulas.js';
import type { Storage } from './symbols.js';
import { below, byId, type Term, type Terms } from './terms.js';

export interface Vocabulary {
  readonly terms: Formulas;
  readonly storages: readonly Storage[];
  readonly numberNames: readonly string[];
  /** Whether all scalars, constants too, are parameters, so that steps that differ in them share code. */
  readonly liftsScalars: boolean;
  /** Sees the key of each pipeline as it is made, and may refuse. */
  readonly watch: (key: string) => void;
}

export interface Store {
  readonly array: number;
  /** The array itself, or its spare. */
  readonly target: number;
  readonly depth: number;
  readonly value: Term;
}

export interface Bound {
  readonly kind: 'kernel';
  /** Equal for pipelines that differ only in names and in the order of their nodes. */
  readonly key: string;
  readonly pipeline: Pipeline;
  /** What is passed for each member of the pipeline's lists of the same name. */
  readonly inputs: readonly number[];
  readonly tables: readonly number[];
  readonly parameters: readonly Term[];
  readonly outputs: readonly number[];
}

/** Drops a last rounding that the store repeats. Kernels store bytes clamped, never wrapped. */
function unrounded(terms: Terms, value: Term, { rounding }: Storage): Term {
  const isChoice = ({ head }: Term): boolean => head.op === 'select' || head.op === 'within';
  const made = new Map<Term, Term>();
  for (const term of below([value], (term) => !isChoice(term)).sort(byId)) {
    const { head, operands } = term;
    if (head.op === 'round' && head.rounding === rounding && rounding !== 'wrapped')
      made.set(term, operands[0]);
    else if (isChoice(term)) {
      const sides = operands.slice(-2).map((side) => made.get(side) ?? side);
      made.set(term, terms.make(head, ...operands.slice(0, -2), ...sides));
    }
  }
  return made.get(value) ?? value;
}

/**
 * @param sourceOf Where the values of an array are.
 * @param steps If given, each store feeds the array that it is for.
 */
export function buildPipeline(
  { terms, storages, numberNames, liftsScalars, watch }: Vocabulary,
  shape: readonly number[],
  stores: readonly Store[],
  sourceOf: (array: number) => number,
  steps?: number,
): Bound {
  const roots = terms.rewrite(
    stores.map(({ array, value }) => unrounded(terms, value, storages[array])),
    ({ head, varies }, [operand]) =>
      head.op === 'round' && varies ? terms.expand(operand, head.rounding) : undefined,
  );
  const isParameter = ({ head, varies }: Term): boolean =>
    !varies && (liftsScalars || ['argument', 'host', 'round'].includes(head.op));
  const used = below(roots, isParameter);
  const outputOf = (array: number): number =>
    stores.findIndex(({ target }) => target === sourceOf(array));
  const arraysOf = (op: 'load' | 'lookup'): number[] =>
    used.flatMap((term) => (term.head.op === op && !isParameter(term) ? [term.head.array] : []));
  const fed = steps === undefined ? [] : stores.map(({ array }) => array);
  const inputs = [...new Set([...fed, ...arraysOf('load').filter((array) => outputOf(array) < 0)])];
  const tables = [...new Set(arraysOf('lookup'))];
  const parameters = used.filter(isParameter);
  const boxOf = (depth: number): Box => ({
    before: shape.map(() => depth),
    after: shape.map(() => depth),
  });

  function operation(term: Term): Operation {
    const { head } = term;
    if (isParameter(term)) return { op: 'parameter', parameter: parameters.indexOf(term) };
    switch (head.op) {
      case 'load':
        return outputOf(head.array) < 0
          ? { op: 'input', input: inputs.indexOf(head.array) }
          : { op: 'previous', output: outputOf(head.array) };
      case 'lookup':
        return { op: 'lookup', table: tables.indexOf(head.array) };
      case 'shift':
        // No value from beyond a face is ever used, so any boundary would do.
        return { ...head, boundary: 'clamp' };
      case 'within':
        return { op: 'within', box: boxOf(head.depth) };
      case 'argument':
      case 'host':
      case 'round':
        throw new Error(`${head.op} has no node`);
      default:
        return head;
    }
  }
  const operations = new Map(used.map((term) => [term, operation(term)]));

  function assemble(order: readonly Term[], nameOf: (name: string) => string): Pipeline {
    const places = new Map(order.map((term, at) => [term, at]));
    const placeOf = (term: Term): number => places.get(term) as number;
    const picture = (array: number): Picture => ({
      name: nameOf(storages[array].name),
      type: storages[array].type,
    });
    return {
      shape,
      precision: terms.precision,
      inputs: inputs.map(picture),
      parameters: parameters.map(({ head }) =>
        nameOf(head.op === 'argument' ? numberNames[head.number] : 'scalar'),
      ),
      tables: tables.map((array) => ({ ...picture(array), length: storages[array].length })),
      nodes: order.map((term): Node => ({
        ...(operations.get(term) as Operation),
        operands: isParameter(term) ? [] : term.operands.map(placeOf),
      })),
      outputs: stores.map(({ array, depth }, at) => ({
        ...picture(array),
        node: placeOf(roots[at]),
        ...(depth > 0 && { box: boxOf(depth) }),
      })),
      ...(steps !== undefined && {
        steps: { count: steps, feeds: fed.map((_, at) => ({ output: at, input: at })) },
      }),
    };
  }

  const taken = new Set(['__proto__']);
  function unique(wanted: string): string {
    let name = wanted;
    for (let count = 2; taken.has(name); count++) name = `${wanted}${count}`;
    taken.add(name);
    return name;
  }
  const key = toText(assemble(used, () => ''));
  watch(key);
  return {
    kind: 'kernel',
    key,
    // The order of the function's own text keeps few values alive at once.
    pipeline: assemble(used.toSorted(byId), unique),
    inputs: inputs.map(sourceOf),
    tables,
    parameters,
    outputs: stores.map(({ target }) => target),
  };
}
