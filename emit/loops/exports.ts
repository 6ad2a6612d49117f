// What the JavaScript modules that need nothing else have in common.
import { ARRAY_TYPES, lengthOf } from '../arrays/checks.js';
import type { KernelParameter } from '../kernel.js';
import { jsLiteral } from '../text.js';

/** The lines of a function that gives the elements of a caller's array, once that is fit. */
export const CHECK = [
  'function $check(array, name, type, shape, length) {',
  '  const strides = array?.stride ?? array?.strides;',
  '  if (strides && array.shape.reduceRight((step, side, n) => (side > 1 && strides[n] !== step ? NaN : step * side), 1) !== length)',
  '    throw new TypeError(`the array ${name} is a view that is not in C order`);',
  '  const isBytes = type.BYTES_PER_ELEMENT === 1 && array?.data instanceof globalThis.Uint8ClampedArray;',
  '  const hasType = isBytes || array?.data instanceof type;',
  '  if (hasType && array.data.length === length && `${array.shape}` === shape) return array.data;',
  '  throw new TypeError(`the array ${name} must be { shape: [${shape}], data: ${type.name} }`);',
  '}',
  '',
];

type Described = Omit<KernelParameter, 'role'>;

const classOf = (type: Described['type']): string => `globalThis.${ARRAY_TYPES[type].name}`;

export const printChecked = (array: string, { name, type, shape }: Described): string =>
  `$check(${array}, ${jsLiteral(name)}, ${classOf(type)}, "${shape.join()}", ${lengthOf(shape)})`;

export const printZeros = ({ type, shape }: Omit<Described, 'name'>): string =>
  `new ${classOf(type)}(${lengthOf(shape)})`;

/** In TypeScript. */
export const printType = ({ type, shape }: Omit<Described, 'name'>): string =>
  `{ shape: readonly number[] /* [${shape.join(', ')}] */; data: ${ARRAY_TYPES[type].name}` +
  `${type === 'u8' ? ' | Uint8ClampedArray' : ''} }`;
