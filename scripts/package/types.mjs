// Compiles a user's module against the installed declarations, and checks those too.
import { join } from 'node:path';
import { root } from './project.mjs';

/** Between them, the declarations may lean neither on Node's types nor on a browser's. */
const SETTINGS = {
  nodenext: {
    module: 'nodenext',
    lib: ['es2022'],
    types: ['node'],
    typeRoots: [join(root, 'node_modules/@types')],
  },
  bundler: { module: 'esnext', moduleResolution: 'bundler', lib: ['es2022', 'dom'], types: [] },
};

const USE = `
import { optimize, parseRules } from 'eggwright';
export const cost: number = (await optimize(parseRules(''), 'x')).cost;
// @ts-expect-error Types that had decayed to any would accept this.
await optimize(parseRules(''), 'x', { extractor: 'none' });
`;

/** @param {import('./project.mjs').Project} project */
export async function checkTypes(project) {
  const imports = project.entryPoints.map((name, at) => `export * as entry${at} from '${name}';`);
  project.write('use.ts', imports.join('\n') + USE);
  for (const [name, settings] of Object.entries(SETTINGS)) {
    const strictness = { strict: true, skipLibCheck: false, skipDefaultLibCheck: true };
    const compilerOptions = { ...settings, ...strictness, target: 'es2022', noEmit: true };
    project.write(`${name}.json`, JSON.stringify({ compilerOptions, files: ['use.ts'] }));
    await project.run('node', join(root, 'node_modules/typescript/bin/tsc'), '-p', `${name}.json`);
  }
  return `${imports.length} entry points resolve under ${Object.keys(SETTINGS).join(' and ')}`;
}
