// The disk cache of compiled libraries and of records. It needs no lock: an entry is one file, which
// appears by a rename and is named `KEY-DIGEST.KIND` after its own bytes, so that any damage shows.
import * as fs from 'node:fs';
import { homedir } from 'node:os';
import { dirname, isAbsolute, join, resolve } from 'node:path';
import { warnOnce } from '../host.js';
import { builtin } from './builtins.js';
import { unlessGone } from './installed.js';

/** All releases share it, and its limit: a key holds all that decides its entry. */
const FOLDER = 'libraries-v1';
const DEFAULT_MEGABYTES = 256;
/** A small entry counts as this large, which bounds the listing that each look-up reads. */
const LEAST_BYTES = 2 ** 16;
/** A partial file of this age has lost its writer. */
const ABANDONED_MILLISECONDS = 600_000;

const [STICKY, GROUP_WRITES, OTHERS_WRITE, NOT_OWNER] = [0o1000, 0o020, 0o002, 0o077];

export const digest = (content: string | Uint8Array): string =>
  builtin('node:crypto').createHash('sha256').update(content).digest('hex').slice(0, 32);

function cacheHome(): string {
  const { EGGWRIGHT_CACHE_DIR, XDG_CACHE_HOME = '' } = process.env;
  if (EGGWRIGHT_CACHE_DIR) return resolve(EGGWRIGHT_CACHE_DIR);
  return join(isAbsolute(XDG_CACHE_HOME) ? XDG_CACHE_HOME : join(homedir(), '.cache'), 'eggwright');
}

function limitInBytes(): number {
  const megabytes = Number(process.env.EGGWRIGHT_CACHE_MB || NaN);
  return (megabytes >= 0 ? megabytes : DEFAULT_MEGABYTES) * 2 ** 20;
}

/** Whoever can write to the folder, or replace it through a parent, can run code as this user. */
function checkPrivate(folder: string): void {
  const [user, group] = [process.geteuid?.(), process.getegid?.()];
  // Windows has neither these owners nor these modes. There a home folder is private by its access list.
  if (user === undefined) return;
  const own = fs.statSync(folder);
  if (own.uid !== user) throw new Error(`${folder} belongs to another user`);
  if (own.mode & NOT_OWNER) throw new Error(`${folder} is open to other users`);
  for (let child = folder; dirname(child) !== child; child = dirname(child)) {
    const { uid, gid, mode } = fs.statSync(dirname(child));
    const shared = mode & OTHERS_WRITE || (mode & GROUP_WRITES && gid !== group);
    if ((uid !== user && uid !== 0) || (shared && !(mode & STICKY)))
      throw new Error(`other users may write to ${dirname(child)}`);
  }
}

type Kind = 'so' | 'json';

class Cache {
  readonly folder: string;

  /** Throws if the folder cannot be made, or is not private. */
  constructor() {
    const folder = join(cacheHome(), FOLDER);
    fs.mkdirSync(folder, { recursive: true, mode: 0o700 });
    this.folder = fs.realpathSync(folder);
    checkPrivate(this.folder);
  }

  /** An intact entry. Damaged ones are removed. */
  find(key: string, kind: Kind): { path: string; bytes: Buffer } | undefined {
    for (const path of this.pathsOf(key)) {
      const bytes = unlessGone(() => fs.readFileSync(path));
      if (bytes && path === this.pathFor(key, kind, bytes)) {
        unlessGone(() => fs.utimesSync(path, new Date(), new Date()));
        return { path, bytes };
      }
      this.remove(path);
    }
    return undefined;
  }

  /** The entry is gone again if it alone exceeds the limit. */
  store(key: string, kind: Kind, bytes: Uint8Array): void {
    const partial = join(this.folder, `${builtin('node:crypto').randomUUID()}.partial`);
    try {
      fs.writeFileSync(partial, bytes, { mode: 0o700, flag: 'wx' });
      fs.renameSync(partial, this.pathFor(key, kind, bytes));
    } finally {
      this.remove(partial);
    }
    this.trim();
  }

  pathsOf(key: string): string[] {
    const names = unlessGone(() => fs.readdirSync(this.folder)) ?? [];
    return names
      .filter((name) => name.startsWith(`${key}-`))
      .map((name) => join(this.folder, name));
  }

  remove(path: string): void {
    unlessGone(() => fs.rmSync(path, { recursive: true }));
  }

  entries(): { path: string; size: number; used: number }[] {
    return fs.readdirSync(this.folder).flatMap((name) => {
      const path = join(this.folder, name);
      const status = unlessGone(() => fs.lstatSync(path));
      return status ? [{ path, size: status.size, used: status.mtimeMs }] : [];
    });
  }

  private pathFor(key: string, kind: Kind, bytes: Uint8Array): string {
    return join(this.folder, `${key}-${digest(bytes)}.${kind}`);
  }

  /** Keeps the entries that were used last. */
  private trim(): void {
    let room = limitInBytes();
    for (const { path, size, used } of this.entries().sort((a, b) => b.used - a.used)) {
      if (path.endsWith('.partial')) {
        if (Date.now() - used > ABANDONED_MILLISECONDS) this.remove(path);
      } else if ((room -= Math.max(size, LEAST_BYTES)) < 0) this.remove(path);
    }
  }
}

const ADVICE = 'Set EGGWRIGHT_CACHE_DIR to a folder of your own';

/** Where the cache is, and either how much it holds or why it cannot be used. */
export function examineCache(): { folder: string; bytes?: number; reason?: string } {
  try {
    const cache = new Cache();
    fs.accessSync(cache.folder, fs.constants.W_OK);
    return { folder: cacheHome(), bytes: cache.entries().reduce((sum, { size }) => sum + size, 0) };
  } catch (error) {
    return { folder: cacheHome(), reason: `${(error as Error).message}. ${ADVICE}` };
  }
}

/** A cache that cannot be used costs time and one warning, never the result. */
export function withCache<Result>(action: (cache: Cache) => Result): Result | undefined {
  try {
    return action(new Cache());
  } catch (error) {
    const { code, message } = error as NodeJS.ErrnoException;
    warnOnce(`compiled code is not cached: ${message}. ${ADVICE}`, code);
    return undefined;
  }
}

/** A private folder beside the entries, which does not count against their limit. */
export const cacheSubfolder = (name: string): string | undefined =>
  withCache((cache) => {
    const folder = join(dirname(cache.folder), name);
    fs.mkdirSync(folder, { recursive: true, mode: 0o700 });
    return folder;
  });
