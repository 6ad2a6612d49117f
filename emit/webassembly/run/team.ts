// The workers of a process. They start when first needed, and keep it alive only during a call.
import { inNode } from '../../host.js';
import { JOB, PAGE_BYTES } from '../layout.js';
import type { Heap } from './heap.js';
import { Member, MODULE_IDS, ring, TEAM } from './member.js';
import { RUNTIME } from './worker-text.js';
import type { Message } from './worker.js';

interface Thread {
  post(message: Message): void;
  /** Its next answer. Nothing, if it has died or could not start. */
  answer(): Promise<string | undefined>;
}

type Spawn = () => Thread;

/** Nothing, in a page that may not share memory with workers. */
export async function spawner(): Promise<Spawn | undefined> {
  if (!inNode()) return globalThis.crossOriginIsolated ? spawnInPage : undefined;
  const { Worker } = await import('node:worker_threads');
  return () => {
    const text = `${RUNTIME}\nserve(require('node:worker_threads').parentPort);`;
    const worker = new Worker(text, { eval: true, execArgv: [] });
    const { hear, answer } = answers();
    worker.on('message', hear).on('error', () => hear());
    worker.unref();
    return {
      post: (message) => worker.postMessage(message),
      answer: () => (worker.ref(), answer().finally(() => worker.unref())),
    };
  };
}

function spawnInPage(): Thread {
  const source = new Blob([`${RUNTIME}\nserve(self);`], { type: 'text/javascript' });
  const worker = new Worker(URL.createObjectURL(source));
  const { hear, answer } = answers();
  worker.onmessage = ({ data }: MessageEvent<string>) => hear(data);
  worker.onerror = () => hear();
  return { post: (message) => worker.postMessage(message), answer };
}

function answers(): Pick<Thread, 'answer'> & { hear(text?: string): void } {
  let listener: ((text?: string) => void) | undefined;
  return {
    hear: (text) => listener?.(text),
    answer: () => new Promise((settle) => (listener = settle)),
  };
}

/** A module, which all threads forget once this object is gone. */
export interface Enrolled {
  readonly id: number;
  readonly module: WebAssembly.Module;
  readonly hasTasks: boolean;
}

export class Team {
  readonly threads: number;
  private readonly self: Member;
  private helpers?: Thread[];
  private leader?: Promise<Thread | undefined>;
  /** For each module, whether the helpers and the leader have it. */
  private readonly known = new Map<number, { helpers?: boolean; leader?: Thread }>();
  private lastId = 0;
  private lastCall: Promise<unknown> = Promise.resolve();
  private readonly collector = new FinalizationRegistry<number>((id) => this.forget(id));

  constructor(
    private readonly heap: Heap,
    threads: number,
    private readonly spawn?: Spawn,
  ) {
    this.threads = spawn ? threads : 1;
    this.self = new Member(heap.memory, inNode());
  }

  enrol(module: WebAssembly.Module, hasTasks: boolean): Enrolled {
    do this.lastId = (this.lastId + 1) % MODULE_IDS;
    while (this.known.has(this.lastId));
    const enrolled = { id: this.lastId, module, hasTasks };
    this.self.learn(enrolled.id, module);
    this.known.set(enrolled.id, {});
    this.collector.register(enrolled, enrolled.id);
    return enrolled;
  }

  run(code: Enrolled, entry: number, job: number): void {
    this.brief(code);
    this.self.lead(code.id, entry, job);
  }

  /** On the leader, where calls take turns. It settles only when no thread uses the job any more. */
  runAside(code: Enrolled, entry: number, job: number, signal: AbortSignal): Promise<void> {
    this.brief(code);
    return new Promise((settle, fail) => {
      let hasBegun = false;
      const abort = (): void => {
        if (hasBegun) Atomics.store(this.heap.views.i32, job / 4 + JOB.stop, 1);
        else fail(signal.reason);
      };
      signal.addEventListener('abort', abort);
      const turn = async (): Promise<void> => {
        const leader = await (this.leader ??= this.startLeader());
        signal.throwIfAborted();
        hasBegun = true;
        if (!leader) return this.run(code, entry, job);
        const { id, module } = code;
        const known = this.known.get(id) ?? {};
        if (known.leader !== leader) leader.post({ id, module });
        known.leader = leader;
        leader.post({ id, entry, job });
        const fault = await leader.answer();
        if (fault === undefined) this.leader = undefined;
        signal.throwIfAborted();
        if (fault !== '') throw new Error(`the call has failed: ${fault ?? 'its thread has died'}`);
      };
      this.lastCall = this.lastCall
        .then(turn)
        .finally(() => signal.removeEventListener('abort', abort))
        .then(settle, fail);
    });
  }

  /** Tells the other threads what they need for a call. */
  private brief({ id, module, hasTasks }: Enrolled): void {
    const { i32, u8 } = this.heap.views;
    Atomics.store(i32, TEAM.pages, u8.length / PAGE_BYTES);
    const known = hasTasks && this.threads > 1 && this.known.get(id);
    if (!known || known.helpers) return;
    known.helpers = true;
    if (!this.helpers) {
      this.helpers = Array.from({ length: this.threads - 1 }).flatMap(() => this.start() ?? []);
      this.mail((slot) => ({ memory: this.heap.memory, slot }));
    }
    this.mail(() => ({ id, module }));
  }

  private mail(message: (slot: number) => Message): void {
    Atomics.add(this.heap.views.i32, TEAM.mail, 1);
    this.helpers?.forEach((helper, n) => helper.post(message(n + 1)));
    ring(this.heap.views.i32);
  }

  /** Nothing, where workers are forbidden. The calling thread then does their work. */
  private start(): Thread | undefined {
    try {
      return this.spawn?.();
    } catch {
      return undefined;
    }
  }

  private async startLeader(): Promise<Thread | undefined> {
    const leader = this.start();
    leader?.post({ memory: this.heap.memory, slot: 0 });
    return (await leader?.answer()) === '' ? leader : undefined;
  }

  private forget(id: number): void {
    const { helpers, leader } = this.known.get(id) ?? {};
    this.known.delete(id);
    this.self.forget(id);
    leader?.post({ id });
    if (helpers) this.mail(() => ({ id }));
  }
}
