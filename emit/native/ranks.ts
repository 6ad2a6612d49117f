// The processes of one launch, which stay alive between calls. Arrays reach them through a private
// folder if the first one sees it, or else through the launcher's pipes. See eggwright_channel.hpp.
import { rm } from 'node:fs/promises';
import { ToolchainError } from '../../src/errors.js';
import { transfer } from './array-files.js';
import { launchOf } from './launch.js';
import type { BuiltRanks } from './mpi-toolchain.js';
import { holdOpen } from './watchdog.js';
import { type Started, Workspace } from './workspace.js';

/** A launcher may put a tag before a line. */
const MESSAGE = /eggwright: (done|failed|\d+) ([\w+/]*)\s*$/;
const GRACE_MILLISECONDS = 5000;
const PIPED_BYTES = 2 ** 20;

type Arrays = readonly (ArrayBufferView | undefined)[];

interface ArrayFile {
  readonly slot: number;
  readonly data: ArrayBufferView;
  readonly path: string;
}

export interface Request {
  readonly numbers?: readonly number[];
  /** One that is missing has no bytes. */
  readonly inputs?: Arrays;
  /** They are filled. */
  readonly outputs?: Arrays;
  /** For ranks that keep files mapped: which inputs will come again. The outputs' files then stay too. */
  readonly recurring?: readonly boolean[];
  /** Makes the error for the text of `Caller::fail`. */
  readonly failure?: (text: string) => Error;
}

interface Call {
  readonly request: Request;
  /** The bytes of each output that have come through the pipe. */
  readonly received: number[];
  settle(answer: string | Error): void;
}

const bytesOf = (data: ArrayBufferView, start: number, count: number): Uint8Array =>
  new Uint8Array(data.buffer, data.byteOffset + start, count);

export class Ranks {
  private readonly workspace = new Workspace();
  /** It kills its ranks on SIGTERM. Should it hang, they notice when it is killed. */
  private readonly launcher: Started;
  /** Settles, with the reason, once the launcher has gone. */
  private readonly ended: Promise<Error>;
  private call?: Call;
  /** The first that a rank has sent. */
  private failure?: string;
  private hasRun = false;
  private isRunning = false;
  private isPiped: boolean;
  alive = true;

  /** With no count, the launcher chooses one. */
  constructor(
    private readonly built: BuiltRanks,
    processes: number | undefined,
  ) {
    this.isPiped = built.boot !== undefined;
    const { start, program, ...options } = launchOf(built, processes, this.workspace);
    const [first, ...words] = [...start, ...program];
    const takes = (line: string): boolean => this.take(line);
    this.launcher = this.workspace.start(first, words, { ...options, ending: 'TERM', takes });
    this.ended = this.launcher.ended.then(({ ending, output }) => {
      this.alive = false;
      // Their last results may still be unread.
      if (!this.isRunning) this.workspace.close();
      const what = `${start.join(' ') || 'the program'} ${ending}`;
      const cause = start.length > 0 ? `a process has died or could not start: ${what}` : what;
      const failure = new ToolchainError(`${cause}\n${output}`.trimEnd());
      this.call?.settle(failure);
      return failure;
    });
  }

  /** One call at a time. It gives the text of `Caller::answer`. A failure or an abort ends the ranks. */
  async run(request: Request, signal: AbortSignal): Promise<string> {
    signal.throwIfAborted();
    const { child, end } = this.launcher;
    const { boot, code } = this.built;
    const isFirst = !this.hasRun;
    this.hasRun = this.isRunning = true;
    signal.addEventListener('abort', end);
    if (!isFirst) holdOpen(child, true);
    try {
      if (isFirst && boot) this.isPiped = (await this.ask({ inputs: [code] })) === 'pipes';
      return await this.ask(request);
    } catch (error) {
      const hadEnded = !this.alive;
      end();
      const death = await this.ended;
      signal.throwIfAborted();
      const { failure = (text) => new ToolchainError(text) } = request;
      throw this.failure !== undefined ? failure(this.failure) : hadEnded ? death : error;
    } finally {
      signal.removeEventListener('abort', end);
      this.isRunning = false;
      if (!this.alive) this.workspace.close();
      // Idle ranks must not stop a script from ending.
      holdOpen(child, false);
    }
  }

  /** Lets idle ranks finish. */
  async stop(): Promise<void> {
    this.launcher.child.stdin.end();
    const impatience = setTimeout(this.launcher.end, GRACE_MILLISECONDS);
    await this.ended;
    clearTimeout(impatience);
  }

  private async ask(request: Request): Promise<string> {
    const { numbers = [], inputs = [], outputs = [], recurring } = request;
    const { isPiped } = this;
    const given = isPiped ? [] : this.filesOf(inputs, '.in');
    const taken = isPiped ? [] : this.filesOf(outputs, '.out');
    const sizes = [...inputs, ...outputs].map((data) => data?.byteLength ?? 0);
    for (const { path, data } of given) await transfer('write', path, data);
    if (!this.alive) throw await this.ended;

    const received = outputs.map(() => 0);
    const answered = new Promise<string | Error>((settle) => {
      this.call = { request, received, settle };
    });
    const counts = [numbers.length, inputs.length, outputs.length];
    await this.send(Float64Array.from([...counts, ...numbers, ...sizes]));
    if (isPiped) for (const data of inputs) if (data) await this.send(data);
    const answer = await answered;
    this.call = undefined;
    if (typeof answer !== 'string') throw answer;
    if (isPiped && received.some((count, slot) => count !== sizes[inputs.length + slot]))
      throw new ToolchainError('the launcher has changed or lost lines of the standard output');

    for (const { path, data } of taken) await transfer('read', path, data);
    // Files that are not needed again would fill the page cache, and then the disk.
    const spent = [...given.filter(({ slot }) => !recurring?.[slot]), ...(recurring ? [] : taken)];
    for (const { path } of spent) await rm(path);
    return answer;
  }

  private filesOf(arrays: Arrays, suffix: string): ArrayFile[] {
    return arrays.flatMap((data, slot) =>
      data?.byteLength ? { slot, data, path: this.workspace.path(slot + suffix) } : [],
    );
  }

  /** In copies, since the owner of an array may give its buffer away meanwhile. */
  private async send(data: ArrayBufferView): Promise<void> {
    const size = data.byteLength;
    for (let done = 0; done < size && this.alive; done += PIPED_BYTES) {
      const copy = bytesOf(data, done, Math.min(PIPED_BYTES, size - done)).slice();
      await new Promise((written) => this.launcher.child.stdin.write(copy, written));
    }
  }

  private take(line: string): boolean {
    const [, label, digits] = MESSAGE.exec(line) ?? [];
    if (label === undefined) return false;
    const bytes = Buffer.from(digits, 'base64');
    if (label === 'done') this.call?.settle(bytes.toString());
    else if (label === 'failed') {
      this.failure ??= bytes.toString();
      this.launcher.end();
    } else if (this.call) {
      const { request, received } = this.call;
      const [output, start] = [request.outputs?.[Number(label)], received[Number(label)]];
      received[Number(label)] += bytes.length;
      if (output && start + bytes.length <= output.byteLength)
        bytesOf(output, start, bytes.length).set(bytes);
    }
    return true;
  }
}
