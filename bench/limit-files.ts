// Array files whose headers say what they are told to, true or not.

const fields = (littleEndian: boolean, ...values: [bytes: 2 | 4 | 8, value: number][]): Buffer =>
  Buffer.concat(
    values.map(([bytes, value]) => {
      const field = Buffer.alloc(8);
      field.writeBigUInt64LE(BigInt(value));
      return littleEndian ? field.subarray(0, bytes) : field.subarray(0, bytes).reverse();
    }),
  );

export function npyHeader(type: string, shape: string): Buffer {
  const text = `{'descr': '${type}', 'fortran_order': False, 'shape': (${shape}), }`.padEnd(118);
  const magic = Buffer.from('\x93NUMPY\x01\x00', 'latin1');
  return Buffer.concat([magic, fields(true, [2, text.length]), Buffer.from(text)]);
}

/** A Zip64 archive of `a.npy`, which states that it has `count` entries. */
// prettier-ignore
export function zipOf(deflated: Uint8Array, size: number, count = 1, checksum = 0): Buffer {
  const name = Buffer.from('a.npy');
  const about = fields(true, [2, 20], [2, 0], [2, 8], [4, 0], [4, checksum], [4, deflated.length], [4, size], [2, name.length], [2, 0]);
  const entry = Buffer.concat([Buffer.from('PK\x03\x04'), about, name, deflated]);
  const directory = Buffer.concat([Buffer.from('PK\x01\x02\x14\0'), about, Buffer.alloc(14), name]);
  return Buffer.concat([
    entry,
    directory,
    Buffer.from('PK\x06\x06'),
    fields(true, [8, 44], [4, 0], [8, 0], [8, count], [8, count], [8, directory.length], [8, entry.length]),
    Buffer.from('PK\x06\x07'),
    fields(true, [4, 0], [8, entry.length + directory.length], [4, 1]),
    Buffer.from('PK\x05\x06'),
    Buffer.alloc(18),
  ]);
}

const REMAINDERS = Array.from({ length: 256 }, (_, remainder) => {
  for (let bit = 0; bit < 8; bit++) remainder = (remainder >>> 1) ^ (remainder & 1 && 0xedb88320);
  return remainder;
});

/** Node has its own only from 20.15 on. */
export const crc32 = (bytes: Uint8Array): number =>
  ~bytes.reduce((sum, byte) => REMAINDERS[(sum ^ byte) & 0xff] ^ (sum >>> 8), -1) >>> 0;

/** `form` is the bit depth, colour type, compression, filtering and interlacing. */
export function pngOf(
  width: number,
  height: number,
  deflated: Uint8Array,
  form: readonly number[] = [8, 0, 0, 0, 0],
  palette?: Uint8Array,
): Buffer {
  const chunk = (type: string, ...parts: Uint8Array[]): Buffer => {
    const body = Buffer.concat([Buffer.from(type), ...parts]);
    const [length, checksum] = [body.length - 4, crc32(body)].map((it) => fields(false, [4, it]));
    return Buffer.concat([length, body, checksum]);
  };
  return Buffer.concat([
    Buffer.from('\x89PNG\r\n\x1a\n', 'latin1'),
    chunk('IHDR', fields(false, [4, width], [4, height]), Uint8Array.from(form)),
    ...(palette ? [chunk('PLTE', palette)] : []),
    chunk('IDAT', Uint8Array.of(0x78, 0x9c), deflated, new Uint8Array(4)),
    chunk('IEND'),
  ]);
}
