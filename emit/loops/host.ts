// What differs between Node and a page: whether there is native code.

export const inNode = (): boolean =>
  typeof process === 'object' && process.versions?.node !== undefined;
