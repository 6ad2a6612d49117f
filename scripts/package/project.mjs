// A user's project: an empty folder, on a machine that has no Rust and no compiler.
import { execFile } from 'node:child_process';
import { mkdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';

export const root = fileURLToPath(new URL('../..', import.meta.url));

const withoutRust = (process.env.PATH ?? '')
  .split(delimiter)
  .filter((folder) => !/cargo|rust|eggwright[/\\]toolchains/.test(folder))
  .join(delimiter);

/**
 * @param {string[]} words
 * @param {{ cwd: string, env: NodeJS.ProcessEnv }} options
 * @returns {Promise<string>} what it printed
 */
export async function execute([command, ...parameters], options) {
  try {
    return (await promisify(execFile)(command, parameters, { ...options, maxBuffer: 1e8 })).stdout;
  } catch (error) {
    throw new Error(`${error.message}${error.stdout?.slice(-4000) ?? ''}`, { cause: error });
  }
}

export class Project {
  /** @param {string} folder */
  constructor(folder) {
    this.folder = folder;
    this.installed = join(folder, 'node_modules/eggwright');
    mkdirSync(join(folder, 'bin'), { recursive: true });
    symlinkSync(process.execPath, join(folder, 'bin/node'));
    this.write('package.json', '{ "type": "module" }');
  }

  /** The names by which the installed package can be imported. */
  get entryPoints() {
    const { name, exports } = JSON.parse(
      readFileSync(join(this.installed, 'package.json'), 'utf8'),
    );
    const paths = Object.keys(exports).filter((path) => !path.endsWith('.json'));
    return paths.map((path) => name + path.slice(1));
  }

  /**
   * @param {string} name
   * @param {string} text
   */
  write(name, text) {
    writeFileSync(join(this.folder, name), text);
  }

  /** @param {...string} parameters */
  npm(...parameters) {
    const quiet = { npm_config_audit: 'false', npm_config_prefer_offline: 'true' };
    const env = { ...process.env, ...quiet, PATH: withoutRust };
    return execute(['npm', ...parameters], { cwd: this.folder, env });
  }

  /**
   * Runs a command with nothing on the path but Node, and with an empty cache of its own.
   * @param {...string} words
   */
  run(...words) {
    const env = { PATH: join(this.folder, 'bin'), EGGWRIGHT_CACHE_DIR: join(this.folder, 'cache') };
    return execute(words, { cwd: this.folder, env });
  }

  /** @param {...string} parameters */
  eggwright(...parameters) {
    return this.run(join(this.folder, 'node_modules/.bin/eggwright'), ...parameters);
  }
}
