// The binary format of a module that imports its memory and has no state of its own.
import { MOST_PAGES } from '../layout.js';
import { type Code, unsigned, VALUE_TYPES, type ValueType } from './instructions.js';

export interface Signature {
  readonly parameters: readonly ValueType[];
  readonly result?: ValueType;
}

export interface Import extends Signature {
  readonly from: string;
  readonly name: string;
}

export interface Definition extends Signature {
  readonly locals: readonly ValueType[];
  readonly code: Code;
  readonly exported?: string;
}

function flatten(code: Code, into: number[] = []): number[] {
  if (typeof code === 'number') into.push(code);
  else for (const part of code) flatten(part, into);
  return into;
}

const list = (items: readonly Code[]): Code => [unsigned(items.length), items];
const sized = (...code: Code[]): Code => list(flatten(code));
const text = (name: string): Code => list([...new TextEncoder().encode(name)]);
const types = (all: readonly ValueType[]): Code => list(all.map((type) => VALUE_TYPES[type]));
const section = (id: number, items: readonly Code[]): Code => [id, sized(list(items))];

/**
 * Functions are numbered through the imports, and then through the definitions.
 * @returns With the positions and bytes, in turn, that make it use relaxed SIMD.
 */
export function assemble(
  imports: readonly Import[],
  definitions: readonly Definition[],
): { bytes: Uint8Array; relaxed: number[] } {
  const numbered = definitions.map((it, n) => ({ ...it, number: unsigned(imports.length + n) }));
  const sharedMemory = [text('host'), text('memory'), 2, 3, 1, unsigned(MOST_PAGES)];
  const all = flatten([
    [0, 0x61, 0x73, 0x6d, 1, 0, 0, 0],
    section(
      1,
      [...imports, ...definitions].map((it) => [
        [0x60, types(it.parameters)],
        types(it.result ? [it.result] : []),
      ]),
    ),
    section(2, [
      sharedMemory,
      ...imports.map(({ from, name }, n) => [text(from), text(name), 0, unsigned(n)]),
    ]),
    section(
      3,
      numbered.map(({ number }) => number),
    ),
    section(
      7,
      numbered.flatMap(({ exported, number }) => (exported ? [[text(exported), 0, number]] : [])),
    ),
    section(
      10,
      definitions.map(({ locals, code }) =>
        sized(list(locals.map((type) => [1, VALUE_TYPES[type]])), code, 0x0b),
      ),
    ),
  ]);
  const relaxed: number[] = [];
  all.forEach((byte, at) => byte > 255 && relaxed.push(at, (byte >> 8) - 1));
  return { bytes: new Uint8Array(all), relaxed };
}
