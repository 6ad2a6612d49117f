// The two ways to install the package, and what publint says of the archive.
import assert from 'node:assert/strict';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { Project, root } from './project.mjs';

/** @param {Project} project */
const archiveOf = ({ folder }) =>
  join(folder, readdirSync(folder).find((name) => name.endsWith('.tgz')) ?? '');

/**
 * Packs dist/, which the caller has built, and installs that.
 * @param {string} folder
 */
export async function installPacked(folder) {
  assert.ok(existsSync(join(root, 'dist')), 'there is no dist/. Run npm run build first.');
  const project = new Project(folder);
  await project.npm('pack', root, '--ignore-scripts');
  await project.npm('install', archiveOf(project));
  return project;
}

/** @param {Project} project */
export async function checkPublint(project) {
  const [{ publint }, { formatMessage }] = [await import('publint'), await import('publint/utils')];
  const tarball = new Uint8Array(readFileSync(archiveOf(project))).buffer;
  const { messages, pkg } = await publint({ pack: { tarball }, strict: true });
  const faults = messages.filter(({ type }) => type !== 'suggestion');
  for (const message of messages) console.error(`${message.type}: ${formatMessage(message, pkg)}`);
  assert.equal(faults.length, 0, 'publint --strict is not clean');
  return `clean, for an archive of ${(tarball.byteLength / 1e6).toFixed(1)} MB`;
}

/**
 * npm clones the last commit, and builds it by the `prepare` script.
 * @param {string} folder
 */
export async function checkGitInstall(folder) {
  const project = new Project(folder);
  await project.npm('install', `git+${pathToFileURL(root)}`);
  project.write('main.js', project.entryPoints.map((name) => `import '${name}';\n`).join(''));
  await project.run('node', 'main.js');
  assert.ok(existsSync(join(project.installed, 'dist/src/index.d.ts')), 'there are no types');
  project.write('product.tensor', 'range size = 400 : i j k\nC[i,j] = A[i,k] * B[k,j]\n');
  await project.eggwright(...'optimize product.tensor --grid 2x2 --target mpi -o a.cpp'.split(' '));
  assert.ok(existsSync(join(folder, 'eggwright_mpi.hpp')), 'the headers were not written');
  return 'every entry point loads, and the command writes code';
}
