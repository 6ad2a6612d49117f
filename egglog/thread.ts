// An instance of egglog in a thread. egglog cannot be stopped from within, but a thread can.

import { messageOf, ToolchainError } from '../src/errors.js';
import type { Answer, Ending, Event, Order } from './messages.js';

/** A worker of Node or of a browser. */
interface Port {
  postMessage(message: unknown): void;
  terminate(): unknown;
  ref?(): void;
  unref?(): void;
}

interface Post {
  readonly json: string;
  /** The size of the instance's memory. */
  readonly bytes?: number;
}

interface Line {
  readonly port: Port;
  hear?(post: Post): void;
}

/** The memory of an instance goes only when it is collected, which an idle thread never does. */
const LARGEST_SPARE_BYTES = 64 * 2 ** 20;
/** Of `setTimeout`, which takes a longer one for none. */
const LONGEST_DELAY = 2 ** 31 - 1;

let compiled: Promise<WebAssembly.Module> | undefined;
/** One idle worker is kept, since starting one takes as long as many small programs. */
let spare: Line | undefined;

export class Thread {
  /** Why it has ended, if it has. */
  ending?: Ending;
  private readonly events: Event[] = [];
  private wake?: () => void;
  private bytes = 0;
  private isBusy = false;

  private constructor(private readonly line: Line) {
    line.hear = ({ json, bytes = 0 }) => {
      const event = JSON.parse(json) as Event;
      this.bytes = bytes;
      if (event.kind === 'full' || event.kind === 'panic') this.stop(event);
      else this.events.push(event);
      this.wake?.();
    };
  }

  static async open(proofs: boolean, megabytes: number): Promise<Thread> {
    const warm = spare;
    spare = undefined;
    compiled ??= compile();
    const [module, line] = await Promise.allSettled([compiled, warm ?? startLine()]);
    const refuse = (error: unknown): never => {
      compiled = undefined;
      throw new ToolchainError(`egglog cannot be loaded: ${messageOf(error)}`);
    };
    if (line.status === 'rejected') return refuse(line.reason);
    const thread = new Thread(line.value);
    if (module.status === 'rejected') {
      thread.close();
      return refuse(module.reason);
    }
    line.value.port.postMessage({ module: module.value, proofs, megabytes });
    return thread;
  }

  /** Gives an order, and lets `follow` read its events. Only meanwhile does a process wait for us. */
  async order<Result>(
    order: Order,
    { seconds, signal }: { seconds: number; signal?: AbortSignal },
    follow: () => Promise<Result>,
  ): Promise<Result> {
    const abort = (): void => this.stop({ kind: 'aborted' });
    let timer = setTimeout(
      // If this thread was kept busy, what the other said in time is still to be heard.
      () => (timer = setTimeout(() => this.stop({ kind: 'late' }))),
      Math.min(1000 * seconds, LONGEST_DELAY),
    );
    signal?.addEventListener('abort', abort);
    this.line.port.ref?.();
    this.isBusy = true;
    this.send(order);
    try {
      return await follow();
    } finally {
      clearTimeout(timer);
      signal?.removeEventListener('abort', abort);
      this.line.port.unref?.();
      // A callback has thrown, and left the program half run.
      if (this.isBusy) abort();
    }
  }

  send(message: Order | Answer): void {
    if (!this.ending) this.line.port.postMessage(JSON.stringify(message));
  }

  async next(): Promise<Event> {
    for (;;) {
      const event = this.events.shift() ?? this.ending;
      if (event?.kind === 'done' || event?.kind === 'serialized') this.isBusy = false;
      if (event) return event;
      await new Promise<void>((wake) => (this.wake = wake));
    }
  }

  close(): void {
    const isReusable = !this.ending && !this.isBusy && this.bytes <= LARGEST_SPARE_BYTES;
    if (!isReusable || spare) return this.stop({ kind: 'aborted' });
    this.ending = { kind: 'aborted' };
    const line = (spare = this.line);
    // An idle worker speaks only when it dies.
    line.hear = () => spare === line && (spare = undefined);
  }

  private stop(ending: Ending): void {
    if (this.ending) return;
    this.ending = ending;
    this.line.hear = undefined;
    void this.line.port.terminate();
    this.wake?.();
  }
}

async function compile(): Promise<WebAssembly.Module> {
  const url = new URL('../wasm/egglog/pkg/egglog_bg.wasm', import.meta.url);
  if (url.protocol !== 'file:') return WebAssembly.compile(await (await fetch(url)).arrayBuffer());
  const { readFile } = await import('node:fs/promises');
  return WebAssembly.compile(await readFile(url));
}

async function startLine(): Promise<Line> {
  const start = globalThis.process?.versions?.node ? startInNode : startInBrowser;
  const line: Line = { port: await start((post) => line.hear?.(post)) };
  return line;
}

const death = (cause: string): Post => ({
  json: JSON.stringify({ kind: 'panic', text: `its thread ended: ${cause}` }),
});

async function startInNode(hear: (post: Post) => void): Promise<Port> {
  const { Worker } = await import('node:worker_threads');
  const worker = new Worker(new URL('./worker.mjs', import.meta.url), {
    // Flags such as --input-type, which a worker would inherit, are errors there.
    execArgv: [],
    resourceLimits: { stackSizeMb: 64 },
  });
  worker.on('message', hear);
  worker.on('error', ({ message }) => hear(death(message)));
  worker.on('exit', (status) => hear(death(`status ${status}`)));
  worker.unref();
  return worker;
}

function startInBrowser(hear: (post: Post) => void): Port {
  // Bundlers recognize a worker by this very expression.
  const worker = new Worker(new URL('./worker.mjs', import.meta.url), { type: 'module' });
  worker.onmessage = ({ data }: MessageEvent<Post>) => hear(data);
  worker.onerror = ({ message = 'its script did not load' }) => hear(death(message));
  return worker;
}
