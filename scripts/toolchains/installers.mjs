// The ways to install something. Each returns whether it worked, so that another can be tried.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { ask, home, run } from './shell.mjs';

let aptIsFresh = false;

/** @param {...string} packages */
export function apt(...packages) {
  if (!ask(['apt-get', '--version'])) return false;
  const sudo = process.getuid?.() === 0 ? [] : ['sudo'];
  const command = [...sudo, 'env', 'DEBIAN_FRONTEND=noninteractive', 'apt-get', '-qq'];
  aptIsFresh ||= run([...command, 'update']);
  return run([...command, 'install', '-y', '--no-install-recommends', ...packages]);
}

/**
 * @param {string} folder the environment's name under `home`
 * @param {...string} specifications
 */
export function condaForge(folder, ...specifications) {
  if (!ask(['micromamba', '--version'])) return false;
  const prefix = join(home, folder);
  const action = existsSync(join(prefix, 'conda-meta')) ? 'install' : 'create';
  const channel = ['--override-channels', '-c', 'conda-forge'];
  return run(['micromamba', action, '-y', '-q', '-p', prefix, ...channel, ...specifications]);
}

/**
 * Builds one program of a crate. It is left unoptimized, since it runs once and builds far sooner.
 * @param {string} folder
 * @param {string} crate
 * @param {string} version
 * @param {string} program
 */
export function cargo(folder, crate, version, program) {
  const what = [crate, '--version', version, '--bin', program];
  return run(['cargo', 'install', '--quiet', ...what, '--root', join(home, folder)], {
    CARGO_PROFILE_RELEASE_OPT_LEVEL: '0',
    CARGO_PROFILE_RELEASE_LTO: 'off',
  });
}

/**
 * @param {string} folder the virtual environment's name under `home`
 * @param {...string} packages
 */
export function pip(folder, ...packages) {
  const prefix = join(home, folder);
  return (
    run(['python3', '-m', 'venv', '--system-site-packages', prefix]) &&
    run([join(prefix, 'bin/python3'), '-m', 'pip', 'install', '--quiet', ...packages])
  );
}

/**
 * @param {string} folder its name under `home`
 * @param {...string} packages
 */
export function npm(folder, ...packages) {
  const quietly = ['--ignore-scripts', '--no-audit', '--no-fund', '--silent'];
  return run(['npm', 'install', '--prefix', join(home, folder), ...quietly, ...packages]);
}
