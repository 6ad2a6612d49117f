// Node's heavier modules, on first use. An `import` loads one at once, with all of its lazy parts,
// which would double the time that a cached library takes to be ready.
import { createRequire } from 'node:module';

interface Builtins {
  'node:child_process': typeof import('node:child_process');
  'node:crypto': typeof import('node:crypto');
  'node:inspector': typeof import('node:inspector');
  'node:v8': typeof import('node:v8');
}

export const builtin: <Name extends keyof Builtins>(name: Name) => Builtins[Name] = createRequire(
  import.meta.url,
);
