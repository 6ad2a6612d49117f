// The front end: text or TypeScript -> specification -> pipeline of one shape.
import * as Either from 'fp-ts/lib/Either.js';
import { pipe } from 'fp-ts/lib/function.js';
import { orThrow } from '../../../src/statements/problems.js';
import { tokenize } from '../../../src/statements/tokens.js';
import { cleanText, textOf } from '../../../src/text.js';
import { LIMITS } from './limits.js';
import { parseStatements } from './parse.js';
import { resolve } from './resolve.js';
import type { ImageSpecification } from './specification.js';

export { bindImage, type ImageSizes } from './bind.js';
export { defineImage, type ImageDefinition, type ImageSources } from './builder.js';
export type {
  ImageCondition,
  ImageExpression,
  ImageNeighborhood,
  ImageOperand,
} from './expression.js';
export type { ImageSpecification };

/**
 * Reads the `.image` format, from text or bytes. `file` is the name that errors give for the text.
 * @throws InputError that lists the mistakes, each with its place.
 */
export function parseImage(
  source: string | Uint8Array,
  { file }: { file?: string } = {},
): ImageSpecification {
  const text = textOf(source, file ?? 'the specification', LIMITS.characters);
  return pipe(
    parseStatements(tokenize(cleanText(text), file)),
    Either.flatMap((statements) => resolve(statements, file)),
    orThrow,
  );
}
