// What each thread does. One leads a call. At a parallel loop it offers pieces of the passes, and
// takes them itself until none is left, so a helper that is late or missing delays nothing.
import { JOB, PAGE_BYTES } from '../layout.js';

/** The words at the start of the memory. Those that threads fight over have a cache line each. */
export const TEAM = {
  /** Whether a loop is on offer. Any other runs on the thread that meets it. */
  lock: 16,
  /** The module of the loop, and in the lowest bits the pieces that are left. */
  ticket: 32,
  done: 48,
  /** Grows whenever helpers should look up. */
  bell: 64,
  /** The messages that each helper has been sent. */
  mail: 65,
  pages: 66,
  ...{ failed: 80, job: 81, frame: 82, task: 83, pieces: 84 },
  /** A double. */
  passes: 86,
} as const;

const PIECE_BITS = 12;
const MOST_PIECES = 2 ** PIECE_BITS - 1;
export const MODULE_IDS = 2 ** (31 - PIECE_BITS);
/** Pieces for each thread. Several even out a late start, and let the runtime optimize a task early. */
const PIECES = { even: 4, uneven: 16 };
/** The looks that a thread takes before it sleeps: about as long as waking it would take. */
const SPINS = 20_000;

type Exports = Record<string, (...given: number[]) => void>;

export class Member {
  private readonly modules = new Map<number, Exports>();
  private words: Int32Array;
  private readonly doubles: Float64Array;

  /** @param maySleep The main thread of a page may not. */
  constructor(
    private readonly memory: WebAssembly.Memory,
    private readonly maySleep: boolean,
  ) {
    this.words = new Int32Array(memory.buffer);
    this.doubles = new Float64Array(memory.buffer);
  }

  learn(id: number, module: WebAssembly.Module): void {
    const host = {
      memory: this.memory,
      remainder: (a: number, b: number): number => a % b,
      fork: this.fork.bind(this, id),
    };
    const imports = { host, Math: Math as unknown as WebAssembly.ModuleImports };
    this.modules.set(id, new WebAssembly.Instance(module, imports).exports as Exports);
  }

  forget(id: number): void {
    this.modules.delete(id);
  }

  /** Throws if the job is stopped. */
  lead(id: number, entry: number, job: number): void {
    this.catchUp();
    this.modules.get(id)?.[`entry${entry}`](job, this.words[job / 4 + JOB.stacks]);
  }

  /** Works on the loops of others, until there is mail beyond the messages that it has read. */
  help(slot: number, read: number): void {
    for (let idle = 0; ; idle++) {
      const bell = Atomics.load(this.words, TEAM.bell);
      if (Atomics.load(this.words, TEAM.mail) !== read) return;
      if (this.takePieces(slot)) idle = 0;
      else if (idle > SPINS) Atomics.wait(this.words, TEAM.bell, bell);
    }
  }

  /** Another thread may have grown the memory. */
  private catchUp(): void {
    if (4 * this.words.length >= PAGE_BYTES * Atomics.load(this.words, TEAM.pages)) return;
    this.memory.grow(0);
    this.words = new Int32Array(this.memory.buffer);
  }

  private fork(
    id: number,
    job: number,
    stack: number,
    frame: number,
    task: number,
    passes: number,
    isUneven: number,
  ): void {
    const { words } = this;
    const threads = words[(job >>> 2) + JOB.threads];
    const most = threads * (isUneven ? PIECES.uneven : PIECES.even);
    const pieces = Math.min(passes, most, MOST_PIECES);
    if (threads === 1 || pieces < 2 || Atomics.compareExchange(words, TEAM.lock, 0, 1) !== 0) {
      for (let piece = 0; piece < pieces; piece++)
        this.runPiece(id, task, job, stack, frame, passes, piece, pieces);
      return;
    }
    words[TEAM.done] = words[TEAM.failed] = 0;
    words[TEAM.job] = job;
    words[TEAM.frame] = frame;
    words[TEAM.task] = task;
    words[TEAM.pieces] = pieces;
    this.doubles[TEAM.passes / 2] = passes;
    Atomics.store(words, TEAM.ticket, (id << PIECE_BITS) | pieces);
    ring(words);
    this.takePieces(0, stack);
    for (let idle = 0, done; (done = Atomics.load(words, TEAM.done)) < pieces; idle++)
      if (idle > SPINS && this.maySleep) Atomics.wait(words, TEAM.done, done);
    const failed = words[TEAM.failed];
    Atomics.store(words, TEAM.lock, 0);
    if (failed) throw new WebAssembly.RuntimeError('a pass of a parallel loop has trapped');
  }

  /** The loop cannot end while a piece is held, so only then is its description read. */
  private takePieces(slot: number, ownStack?: number): boolean {
    for (let tookAny = false; ;) {
      const ticket = Atomics.load(this.words, TEAM.ticket);
      const [id, left] = [ticket >> PIECE_BITS, ticket & MOST_PIECES];
      if (left === 0 || !this.modules.has(id)) return tookAny;
      if (Atomics.compareExchange(this.words, TEAM.ticket, ticket, ticket - 1) !== ticket) continue;
      tookAny = true;
      this.catchUp();
      const { words } = this;
      const [job, frame, pieces] = [words[TEAM.job], words[TEAM.frame], words[TEAM.pieces]];
      const at = job >>> 2;
      const stack = ownStack ?? words[at + JOB.stacks] + slot * words[at + JOB.stackBytes];
      const passes = this.doubles[TEAM.passes / 2];
      try {
        this.runPiece(id, words[TEAM.task], job, stack, frame, passes, pieces - left, pieces);
      } catch {
        words[TEAM.failed] = 1;
      }
      if (Atomics.add(words, TEAM.done, 1) === pieces - 1) Atomics.notify(words, TEAM.done);
    }
  }

  private runPiece(
    id: number,
    task: number,
    job: number,
    stack: number,
    frame: number,
    passes: number,
    piece: number,
    pieces: number,
  ): void {
    if (Atomics.load(this.words, (job >>> 2) + JOB.stop)) throw new Error('the call was stopped');
    const first = Math.floor((passes * piece) / pieces);
    const end = Math.floor((passes * (piece + 1)) / pieces);
    this.modules.get(id)?.[`task${task}`](job, stack, frame, first, end);
  }
}

export function ring(words: Int32Array): void {
  Atomics.add(words, TEAM.bell, 1);
  Atomics.notify(words, TEAM.bell);
}
