// Kernels in real processes that share one cache. library.test.ts has the cache's finer points.
import { execFile } from 'node:child_process';
import * as fs from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { findCilkCompiler } from '../../emit/native/cilk.js';
import { hasCilk, hasOpenmp } from '../toolchains.js';

const BUILT = new URL('../../dist/driver/emit.js', import.meta.url);

const PROGRAM = `import { tune } from ${JSON.stringify(BUILT)};
const [target] = process.argv.slice(2);
const loop = target === 'cilk' ? 'cilk_for' : '_Pragma("omp parallel for") for';
const candidate = {
  parameters: [{ name: 'y', type: 'f64', shape: [4], role: 'output' }],
  [target]: \`void kernel(double* y) { \${loop} (int i = 0; i < 4; i++) y[i] = i * i; }\`,
};
const sample = () => [{ shape: [4], data: new Float64Array(4) }];
const reference = ([y]) => y.data.set([0, 1, 4, 9]);
const { kernel, remembered } = await tune([candidate], { target, sample, reference, seconds: 0 });
const arrays = sample();
await kernel.run(arrays);
console.log(JSON.stringify({ y: [...arrays[0].data], remembered }));
`;

let copy: string;

beforeAll(() => {
  copy = fs.mkdtempSync(join(tmpdir(), 'eggwright-processes-'));
  fs.writeFileSync(join(copy, 'package.json'), '{ "type": "module" }');
  fs.writeFileSync(join(copy, 'main.js'), PROGRAM);
});
afterAll(() => fs.rmSync(copy, { recursive: true }));

/** Its first run kills its caller half-way. The next two wait for each other. Only kernels count. */
const wrapper = (compiler: string): string => `#!/bin/sh
case "$*" in *twin.cpp*) exec ${compiler} "$@";; esac
runs="$(dirname "$0")/runs"
echo >> "$runs"
if [ $(wc -c < "$runs") -eq 1 ]; then echo half | tee library+.so > cilk+.o; kill -9 $PPID; exit; fi
until [ $(wc -c < "$runs") -ge 3 ]; do sleep 0.02; done
exec ${compiler} "$@"
`;

for (const [target, variable, isHere, compiler] of [
  ['openmp', 'CXX', hasOpenmp, () => process.env.CXX || 'g++'],
  ['cilk', 'CILK_CXX', hasCilk, () => findCilkCompiler().join(' ')],
] as const) {
  describe.skipIf(!isHere)(`a tuned kernel on ${target} (needs its compiler)`, () => {
    it('is right after a kill, in a race, from the cache, and after damage', async () => {
      const folder = fs.mkdtempSync(join(copy, target));
      const script = join(folder, compiler().includes('clang') ? 'clang++' : 'g++');
      fs.writeFileSync(script, wrapper(compiler()), { mode: 0o755 });
      const env = {
        ...process.env,
        [variable]: script,
        EGGWRIGHT_CACHE_DIR: folder,
        TMPDIR: folder,
      };
      const start = () =>
        promisify(execFile)(process.execPath, ['main.js', target], { cwd: copy, env });
      const expectRight = async (remembered: boolean): Promise<void> => {
        const { stdout, stderr } = await start();
        expect([JSON.parse(stdout), stderr]).toEqual([{ y: [0, 1, 4, 9], remembered }, '']);
      };
      const compiles = () => fs.statSync(join(folder, 'runs')).size;

      await expect(start()).rejects.toMatchObject({ signal: 'SIGKILL' });
      await Promise.all([expectRight(false), expectRight(false)]);
      await expectRight(true);
      expect(compiles()).toBe(3);

      const cache = join(folder, 'libraries-v1');
      for (const name of fs.readdirSync(cache)) {
        expect(fs.statSync(join(cache, name)).mode & 0o077).toBe(0);
        fs.truncateSync(join(cache, name), 30);
      }
      await expectRight(false);
      expect(compiles()).toBe(4);
    });
  });
}
