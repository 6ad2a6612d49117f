// Arrays that no caller can reach while native code works on them. They need no pin, which the
// garbage collector would count as a second allocation.
const buffers = new WeakSet<ArrayBufferLike>();

export function unshared<Data extends ArrayBufferView>(data: Data): Data {
  buffers.add(data.buffer);
  return data;
}

export const isUnshared = (buffer: ArrayBufferLike): boolean => buffers.has(buffer);
