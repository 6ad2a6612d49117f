// The checks on what callers hand in. Each names the place and the cause.
import { InputError } from '../../src/errors.js';

export function checkVertex(vertex: unknown, name: string, vertices: number): void {
  if (typeof vertex === 'number' && Number.isInteger(vertex) && vertex >= 0 && vertex < vertices)
    return;
  const range =
    vertices === 0 ? 'the graph has no vertices' : `the vertices are 0 to ${vertices - 1}`;
  throw new InputError(
    `${name} is ${typeof vertex === 'string' ? JSON.stringify(vertex) : String(vertex)}, but ${range}`,
  );
}

/** Gives the length. */
export function checkList(list: ArrayLike<unknown>, name: string, expected?: number): number {
  if (typeof list !== 'object' || list === null || !Number.isInteger(list.length))
    throw new InputError(`${name} must be an array or a typed array`);
  if (expected !== undefined && list.length !== expected)
    throw new InputError(`${name} has ${list.length} elements, but needs ${expected}`);
  return list.length;
}

/** Gives a copy, which no caller can change after the check. */
export function checkVertices(list: ArrayLike<number>, name: string, vertices: number): Int32Array {
  if (list instanceof Int32Array) {
    const whole = new Int32Array(list);
    let outside = 0;
    for (let at = 0; at < whole.length; at++) outside |= whole[at] | (vertices - 1 - whole[at]);
    if (outside >= 0) return whole;
  }
  const copy = new Int32Array(checkList(list, name));
  for (let at = 0; at < copy.length; at++) {
    const vertex = list[at];
    if (!(Number.isInteger(vertex) && vertex >= 0 && vertex < vertices))
      checkVertex(vertex, `${name}[${at}]`, vertices);
    copy[at] = vertex;
  }
  return copy;
}

/** Ascending, and each once. */
export const distinct = (vertices: Int32Array): Int32Array =>
  vertices.toSorted().filter((vertex, at, sorted) => at === 0 || vertex !== sorted[at - 1]);

/** One vertex, or a list of them. */
export function checkSources(sources: number | ArrayLike<number>, vertices: number): Int32Array {
  if (typeof sources === 'object') return distinct(checkVertices(sources, 'sources', vertices));
  checkVertex(sources, 'the source', vertices);
  return Int32Array.of(sources);
}

export function checkFunction(code: unknown, name: string): void {
  if (typeof code !== 'function')
    throw new InputError(
      `${name} must be a function, but is ${code === null ? 'null' : typeof code}`,
    );
}
