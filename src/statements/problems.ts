// Within a front end a mistake is a value, so that one pass can report several of them.
import * as Either from 'fp-ts/lib/Either.js';
import { listProblems, type Place, type Problem } from '../errors.js';
import type { Name } from './tokens.js';

export { type Problem, PROBLEMS_SHOWN } from '../errors.js';

export type Checked<Value> = Either.Either<readonly Problem[], Value>;

export function refuse(message: string, place?: Place): Checked<never> {
  return Either.left([{ message, place }]);
}

/** The value, unless there are problems. */
export function unless<Value>(problems: readonly Problem[], value: () => Value): Checked<Value> {
  return problems.length > 0 ? Either.left(problems) : Either.right(value());
}

/** All the values, or all the problems. */
export function gather<Value>(results: readonly Checked<Value>[]): Checked<Value[]> {
  return unless(
    results.filter(Either.isLeft).flatMap(({ left }) => left),
    () => results.filter(Either.isRight).map(({ right }) => right),
  );
}

/** The value; or else throws one error that lists the problems in the order of the text. */
export function orThrow<Value>(result: Checked<Value>): Value {
  if (Either.isRight(result)) return result.right;
  throw listProblems(result.left);
}

/** A cross-reference such as " (line 9)", or nothing for a name that has no place. */
export function lineOf({ place }: Name): string {
  return place ? ` (line ${place.line})` : '';
}

/** A hint at the name that was probably meant: the same but for case, or else the whole choice. */
export function suggest(name: string, known: Iterable<string>, plural: string): string {
  const names = [...known];
  const alike = names.find((other) => other.toLowerCase() === name.toLowerCase());
  if (alike !== undefined) return `Names are case-sensitive: did you mean ${alike}?`;
  if (names.length === 0) return `There are no ${plural}.`;
  return `The ${plural} are ${names.slice(0, 20).join(', ')}${names.length > 20 ? ', ...' : '.'}`;
}
