// Runs commands with the installed toolchains at the front of the path.
import { spawnSync } from 'node:child_process';
import { existsSync, readdirSync } from 'node:fs';
import { homedir } from 'node:os';
import { delimiter, join, resolve } from 'node:path';

const { EGGWRIGHT_TOOLCHAINS, XDG_CACHE_HOME } = process.env;

/** What is not installed for the whole system goes in a folder of its own under this one. */
export const home = resolve(
  EGGWRIGHT_TOOLCHAINS || join(XDG_CACHE_HOME || join(homedir(), '.cache'), 'eggwright/toolchains'),
);

/** @returns {string} the search path, led by the `bin` of each installed toolchain */
export function searchPath() {
  const folders = existsSync(home) ? readdirSync(home).sort() : [];
  const bins = folders.map((folder) => join(home, folder, 'bin')).filter(existsSync);
  return [...bins, process.env.PATH].join(delimiter);
}

/**
 * Runs a command quietly.
 * @param {string[]} command
 * @param {string} [input]
 * @returns {string | undefined} its standard output, if it succeeded
 */
export function ask([program, ...parameters], input) {
  const env = { ...process.env, PATH: searchPath() };
  const { status, stdout } = spawnSync(program, parameters, { env, input, encoding: 'utf8' });
  return status === 0 ? stdout.trim() : undefined;
}

/**
 * Runs a command with its output on standard error.
 * @param {string[]} command
 * @param {Record<string, string>} [variables] additions to its environment
 * @returns {boolean} whether it succeeded
 */
export function run([program, ...parameters], variables = {}) {
  const env = { ...process.env, PATH: searchPath(), ...variables };
  return spawnSync(program, parameters, { env, stdio: ['ignore', 2, 2] }).status === 0;
}
