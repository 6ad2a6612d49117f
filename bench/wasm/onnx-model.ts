// Writes an ONNX model as protocol buffers. The numbers are those of the fields in onnx.proto.
import type { Matrix } from './workload.js';

export interface Operation {
  readonly op: string;
  readonly domain?: string;
  readonly from: readonly string[];
  readonly to: string;
  readonly integers?: Readonly<Record<string, number>>;
  readonly floats?: Readonly<Record<string, number>>;
}

const varint = (n: number): number[] => (n < 128 ? [n] : [(n & 127) | 128, ...varint(n >>> 7)]);
const whole = (field: number, n: number): number[] => [...varint(8 * field), ...varint(n)];
const text = (field: number, words: string): number[] => nested(field, [...Buffer.from(words)]);
const float = (field: number, x: number): number[] => [
  8 * field + 5,
  ...new Uint8Array(Float32Array.of(x).buffer),
];

function nested(field: number, ...parts: number[][]): number[] {
  const bytes = parts.flat();
  return [...varint(8 * field + 2), ...varint(bytes.length), ...bytes];
}

const nodeOf = ({ op, domain = '', from, to, integers = {}, floats = {} }: Operation): number[] =>
  nested(
    1,
    ...from.map((name) => text(1, name)),
    text(2, to),
    text(4, op),
    text(7, domain),
    ...Object.entries(floats).map(([key, x]) => nested(5, text(1, key), float(2, x), whole(20, 1))),
    ...Object.entries(integers).map(([key, n]) =>
      nested(5, text(1, key), whole(3, n), whole(20, 2)),
    ),
  );

function valueOf(field: number, name: string, { shape, data }: Matrix): number[] {
  const type = whole(1, data instanceof Float32Array ? 1 : 11);
  const extents = nested(2, ...shape.map((extent) => nested(1, whole(1, extent))));
  return nested(field, text(1, name), nested(2, nested(1, type, extents)));
}

/** The inputs are `x0`, `x1`, ..., and the output `y` has the type and shape of the first. */
export function modelOf(operations: readonly Operation[], inputs: readonly Matrix[]): Uint8Array {
  const values = [...inputs.map((it, n) => valueOf(11, `x${n}`, it)), valueOf(12, 'y', inputs[0])];
  return Uint8Array.from([
    ...whole(1, 8),
    ...nested(7, ...operations.map(nodeOf), text(2, 'bench'), ...values),
    ...nested(8, whole(2, 17)),
    ...nested(8, text(1, 'com.microsoft'), whole(2, 1)),
  ]);
}
