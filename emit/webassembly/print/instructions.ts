// WebAssembly's instructions as bytes, with their operands in front of them.
import { type ArrayType, BYTES, type ElementType, type ScalarType } from '../../loops/program.js';

/** Bytes in any nesting. One of 256 or more stands for two: see `eitherOf`. */
export type Code = number | readonly Code[];

export const VALUE_TYPES = { i32: 0x7f, i64: 0x7e, f32: 0x7d, f64: 0x7c, v128: 0x7b } as const;
export type ValueType = keyof typeof VALUE_TYPES;

export const valueTypeOf = (type: ScalarType): Exclude<ValueType, 'v128'> =>
  type === 'index' ? 'i64' : type === 'u8' ? 'i32' : type;

export const unsigned = (n: number): number[] =>
  n < 128 ? [n] : [(n % 128) + 128, ...unsigned(Math.floor(n / 128))];

function signed(n: number): number[] {
  const rest = Math.floor(n / 128);
  const low = n - 128 * rest;
  return rest === (low < 64 ? 0 : -1) ? [low] : [low + 128, ...signed(rest)];
}

const OPCODES = new Map<string, number[]>();

/** Names in the order of their opcodes. A dash skips one. */
function define(prefix: number[], first: number, family: string, names: string): void {
  for (const [n, name] of names.split(' ').entries())
    OPCODES.set(family + name, prefix.length ? [...prefix, ...unsigned(first + n)] : [first + n]);
}

const [SATURATING, SIMD, ATOMIC] = [[0xfc], [0xfd], [0xfe]];
const REAL = 'abs neg ceil floor trunc nearest sqrt add sub mul div min max';
const WHOLE = 'add sub mul div - rem - and or xor shl shr';
const PACKED = 'abs neg - sqrt add sub mul div min max pmin pmax';
const [ORDER, WHOLE_ORDER] = ['eq ne lt gt le', 'eqz eq ne lt lt_u gt - le'];
define([], 0x00, '', 'unreachable nop');
define([], 0x1b, '', 'select');
define([], 0x28, '', 'i32.load i64.load f32.load f64.load - u8.load');
define([], 0x36, '', 'i32.store i64.store f32.store f64.store u8.store');
define([], 0x45, 'i32.', WHOLE_ORDER);
define([], 0x50, 'i64.', WHOLE_ORDER);
define([], 0x5b, 'f32.', ORDER);
define([], 0x61, 'f64.', ORDER);
define([], 0x6a, 'i32.', WHOLE);
define([], 0x7c, 'i64.', WHOLE);
define([], 0x8b, 'f32.', REAL);
define([], 0x99, 'f64.', REAL);
define([], 0xa7, '', 'i32.from_i64 - - - - i64.from_i32');
define([], 0xb2, 'f32.from_', 'i32 - i64 - f64');
define([], 0xb7, 'f64.from_', 'i32 - i64 - f32');
define([], 0xbc, '', 'f32.bits f64.bits f32.from_bits f64.from_bits');
define(SATURATING, 0, '', 'i32.from_f32 u32.from_f32 i32.from_f64 u32.from_f64 i64.from_f32');
define(SATURATING, 6, '', 'i64.from_f64');
define(ATOMIC, 0x10, '', 'i32.atomic_load i64.atomic_load u8.atomic_load');
define(ATOMIC, 0x48, '', 'i32.cmpxchg i64.cmpxchg u8.cmpxchg');
define(SIMD, 0, '', 'v128.load');
define(SIMD, 9, '', 'f32x4.load_splat f64x2.load_splat v128.store v128.const v128.shuffle');
define(SIMD, 17, '', 'i32x4.splat i64x2.splat f32x4.splat f64x2.splat');
define(SIMD, 27, '', 'i32x4.extract i32x4.replace i64x2.extract i64x2.replace');
define(SIMD, 31, '', 'f32x4.extract f32x4.replace f64x2.extract f64x2.replace');
define(SIMD, 65, 'f32x4.', ORDER);
define(SIMD, 71, 'f64x2.', ORDER);
define(SIMD, 77, 'v128.', 'not and - or xor bitselect any_true - - load32_lane load64_lane');
define(SIMD, 89, 'v128.', 'store16_lane store32_lane store64_lane load32_zero load64_zero');
define(SIMD, 94, '', 'f32x4.from_f64x2 f64x2.from_f32x4');
define(SIMD, 103, 'f32x4.', 'ceil floor trunc');
define(SIMD, 116, 'f64x2.', 'ceil floor - - - - trunc');
define(SIMD, 137, '', 'u16x8.from_u8x16');
define(SIMD, 169, '', 'i32x4.from_u16x8');
define(SIMD, 171, 'i32x4.', 'shl - shr_u add - - sub');
define(SIMD, 203, 'i64x2.', 'shl - shr_u add - - sub');
define(SIMD, 224, 'f32x4.', PACKED);
define(SIMD, 236, 'f64x2.', PACKED);
define(SIMD, 250, '', 'f32x4.from_i32x4 - - - f64x2.from_i32x4');
define(SIMD, 261, '', 'f32x4.relaxed_madd - f64x2.relaxed_madd');

function opcode(name: string): number[] {
  const bytes = OPCODES.get(name);
  if (!bytes) throw new Error(`there is no instruction ${name}`);
  return bytes;
}

export const op = (name: string, ...operands: Code[]): Code => [operands, opcode(name)];

export const get = (local: number): Code => [0x20, unsigned(local)];
export const set = (local: number, value: Code): Code => [value, 0x21, unsigned(local)];
export const call = (callee: number, ...given: Code[]): Code => [given, 0x10, unsigned(callee)];

export const block = (...body: Code[]): Code => [0x02, 0x40, body, 0x0b];
export const loop = (...body: Code[]): Code => [0x03, 0x40, body, 0x0b];
export const branch = (depth: number): Code => [0x0c, unsigned(depth)];
export const branchIf = (depth: number, test: Code): Code => [test, 0x0d, unsigned(depth)];

/** @param type That of the value which both sides give, if they give one. */
export const choose = (test: Code, yes: Code, no: Code = [], type?: ValueType): Code => [
  [test, 0x04, type ? VALUE_TYPES[type] : 0x40],
  [yes, 0x05, no, 0x0b],
];

export const bytesOf = ({ buffer }: ArrayBufferView): number[] => [...new Uint8Array(buffer)];

export const i32 = (value: number): Code => [0x41, signed(value | 0)];

export function constant(type: ScalarType, value: number): Code {
  if (type === 'f32') return [0x43, bytesOf(Float32Array.of(value))];
  if (type === 'f64') return [0x44, bytesOf(Float64Array.of(value))];
  return type === 'index' ? [0x42, signed(value)] : i32(value);
}

/** A pointer, and a number of bytes that the instruction adds to it. */
export interface Address {
  readonly pointer: Code;
  readonly offset: number;
}

/** A load, a store or an atomic operation. Only the last needs to know its alignment. */
export const access = (
  name: string,
  { pointer, offset }: Address,
  operands: Code = [],
  aligned?: ArrayType,
): Code => [op(name, pointer, operands), aligned ? Math.log2(BYTES[aligned]) : 0, unsigned(offset)];

/** The prefixes of the instructions on vectors of a type, and on the bits of its elements. */
export const SHAPES = {
  f32: { real: 'f32x4', bits: 'i32x4', width: 4 },
  f64: { real: 'f64x2', bits: 'i64x2', width: 2 },
} as const;

export const packed = (type: ElementType, name: string, ...operands: Code[]): Code =>
  op(`${SHAPES[type].real}.${name}`, ...operands);

export const filled = (type: ElementType, value: number): Code => [
  op('v128.const'),
  bytesOf(new (type === 'f32' ? Float32Array : Float64Array)(SHAPES[type].width).fill(value)),
];

export const extract = (type: ElementType, vector: Code, lane: number): Code => [
  packed(type, 'extract', vector),
  lane,
];

/** Picks bytes of two vectors, of which the second's are from 16 on. The rest is undefined. */
export const shuffle = (first: Code, second: Code, picks: readonly number[]): Code => [
  op('v128.shuffle', first, second),
  Array.from({ length: 16 }, (_, n) => picks[n % picks.length]),
];

/** Code of one length for a runtime without relaxed SIMD and for one with it. */
const eitherOf = (plain: number[], relaxed: number[]): Code =>
  plain.map((byte, n) => byte + 256 * (relaxed[n] + 1));

/** a b + c on vectors, rounded once where the runtime can do that. */
export function fused(type: ElementType, a: Code, b: Code, c: Code): Code {
  const [mul, add, madd] = ['mul', 'add', 'relaxed_madd'].map((name) =>
    opcode(`${SHAPES[type].real}.${name}`),
  );
  const nothing = mul.flatMap(() => opcode('nop'));
  return [a, b, eitherOf(mul, nothing), c, eitherOf(add, madd)];
}
