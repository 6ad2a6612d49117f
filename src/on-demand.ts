// Libraries that take over ten milliseconds to load, and that most runs never call. Their callers
// are synchronous, so Node requires them at first use. Bundlers never see this module: `imports` in
// package.json gives them the libraries themselves.

// eslint-disable-next-line @typescript-eslint/no-restricted-imports -- No browser loads this module.
import { createRequire } from 'node:module';
import type * as Decoding from '@exodus/bytes/encoding-lite.js';
import type * as Jsonc from 'jsonc-parser';

const require = createRequire(import.meta.url);
const decoding = (): typeof Decoding => require('@exodus/bytes/encoding-lite.js');
const jsonc = (): typeof Jsonc => require('jsonc-parser');

export const getBOMEncoding: typeof Decoding.getBOMEncoding = (bytes) =>
  decoding().getBOMEncoding(bytes);
export const legacyHookDecode: typeof Decoding.legacyHookDecode = (...given) =>
  decoding().legacyHookDecode(...given);
export const visit: typeof Jsonc.visit = (...given) => jsonc().visit(...given);
