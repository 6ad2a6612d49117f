// What package.json says of the program. It lies two folders above the built command.
import { readFileSync } from 'node:fs';

export const readManifest = (): Record<'description' | 'version', string> =>
  JSON.parse(readFileSync(new URL('../../package.json', import.meta.url), 'utf8'));
