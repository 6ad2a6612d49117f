// The front end: text or TypeScript -> statements -> specification -> equations with extents.
import * as Either from 'fp-ts/lib/Either.js';
import { pipe } from 'fp-ts/lib/function.js';
import { InputError } from '../../../src/errors.js';
import { gather, orThrow } from '../../../src/statements/problems.js';
import { tokenize } from '../../../src/statements/tokens.js';
import { cleanText, textOf } from '../../../src/text.js';
import type { Equations } from '../equations.js';
import { settleExtents, type Sizes } from './extents.js';
import { LIMITS } from './limits.js';
import { parseStatements } from './parse.js';
import { resolve } from './resolve.js';
import { type Convolved, scopeIndices } from './scopes.js';
import type { TensorSpecification } from './tree.js';

export { antisymmetrizer, defineTensors, literal, tensor } from './builder.js';
export type {
  IndexedTensor,
  Tensor,
  TensorDefinition,
  TensorEquation,
  TensorExpression,
} from './builder.js';
export type { Sizes, TensorSpecification };

/**
 * Reads the `.tensor` format, from text or bytes. `file` is the name that errors give for the text.
 * @throws InputError that lists the mistakes, each with its place.
 */
export function parseTensors(
  source: string | Uint8Array,
  { file }: { file?: string } = {},
): TensorSpecification {
  const text = textOf(source, file ?? 'the specification', LIMITS.characters);
  return pipe(
    parseStatements(tokenize(cleanText(text), file)),
    Either.flatMap((statements) => resolve(statements, { file, line: 1, column: 1 })),
    orThrow,
  );
}

const refuseConvolution: Convolved = ({ tensor }) => {
  throw new InputError(
    `the convolution of ${tensor.text} needs optimizeTensors, or the commands without --pareto`,
    tensor.place,
  );
};

/** Settles every extent and summation, and drops what the outputs do not depend on. */
export function checkSpecification(
  specification: TensorSpecification,
  sizes: Sizes = {},
  convolved: Convolved = refuseConvolution,
): Equations {
  const { assignments, constants, inputs, needed, outputs, symmetries } = specification;
  const taken = new Set([...inputs, ...assignments.map(({ left }) => left.tensor.text)]);
  const scoped = orThrow(
    gather(
      assignments.map((it) =>
        scopeIndices(it, taken, needed.has(it.left.tensor.text) ? convolved : undefined),
      ),
    ),
  );
  const { shapeOf, ofIndex } = orThrow(settleExtents(specification, sizes));
  return {
    inputs: inputs.map((name) => ({
      name,
      shape: shapeOf(name),
      constant: constants.has(name),
      ...(symmetries.has(name) && {
        symmetries: symmetries.get(name)?.map(({ permutation, sign }) => ({ permutation, sign })),
      }),
    })),
    equations: scoped
      .filter(({ name }) => needed.has(name))
      .flatMap(({ name, sum, terms, indexNames }) => {
        const extents = indexNames.map((index) => ofIndex(name, index));
        return [...terms, { name, sum }].map((it) => ({ ...it, indexNames, extents }));
      }),
    outputs,
  };
}
