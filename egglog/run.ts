// One program's run: gathers what egglog says, and answers what it asks.

import { InputError, messageOf, type Place } from '../src/errors.js';
import type { InspectedGraph } from '../src/inspect/inspection.js';
import type { Files } from './files.js';
import type { Answer, Columns, Ending, Event, Failure, Order, Position } from './messages.js';
import { DEFAULT_SECONDS, type RunOptions } from './options.js';
import { EgglogError, type EgglogExtraction, type EgglogResult } from './result.js';
import { placeOfByte, programText, tableText } from './source.js';
import type { Thread } from './thread.js';

export interface Setting {
  readonly thread: Thread;
  readonly files: Files;
  readonly megabytes: number;
}

type EventOf<Kind> = Extract<Event, { kind: Kind }>;

/** egglog gives details on lines of their own, and repeats them for each overload that it tried. */
function inOneLine(message: string): string {
  const lines = [...new Set(message.trim().split(/[.:]?\s*\n\s*/))];
  return lines.length > 1 ? `${lines[0]}: ${lines.slice(1).join('; ')}` : lines[0];
}

export class Run {
  private readonly outputs: string[] = [];
  private readonly extractions: EgglogExtraction[] = [];
  private readonly graphs: InspectedGraph[] = [];
  private readonly written = new Set<string>();
  /** By their names: the program, and what it has read. */
  private readonly texts = new Map<string, string>();
  private command?: Position;
  /** What is known of the term that egglog is about to print. */
  private claim: Partial<EgglogExtraction> = {};

  /** @param start When the call began, by `performance.now`. */
  constructor(
    private readonly setting: Setting,
    private readonly options: RunOptions,
    private readonly start: number,
  ) {}

  async program(source: string | Uint8Array): Promise<EgglogResult> {
    const { file = '<program>', extractor, inspect } = this.options;
    const text = programText(source, file);
    this.texts.set(file, text);
    const [sharesGraphs, surveys] = [Boolean(extractor ?? inspect), Boolean(inspect)];
    const last = await this.order({ run: { file, text, sharesGraphs, surveys } });
    if (last.kind === 'done' && last.failure) throw this.refusal(last.failure);
    return this.result;
  }

  async serialize(): Promise<string> {
    return ((await this.order('serialize')) as EventOf<'serialized'>).json;
  }

  private order(order: Order): Promise<EventOf<'done' | 'serialized'>> {
    const { signal } = this.options;
    signal?.throwIfAborted();
    return this.setting.thread.order(order, { seconds: this.remaining, signal }, () =>
      this.follow(),
    );
  }

  private async follow(): Promise<EventOf<'done' | 'serialized'>> {
    const { thread } = this.setting;
    for (;;) {
      const event = await thread.next();
      switch (event.kind) {
        case 'done':
        case 'serialized':
          return event;
        case 'command':
          this.command = event.at;
          break;
        case 'output':
          this.print(event.text.replace(/\n$/, ''));
          break;
        case 'warning':
          this.options.onWarning?.(event.text, this.placeOf(this.command));
          break;
        case 'extracted':
          this.extractions.push({ term: event.term, treeCost: event.treeCost, ...this.claim });
          this.claim = {};
          break;
        case 'survey':
          await this.survey(event.graph);
          break;
        case 'read':
          thread.send(await this.read(event));
          break;
        case 'write':
          thread.send(await this.write(event));
          break;
        case 'choose':
          thread.send(await this.choose(event));
          break;
        default:
          this.options.signal?.throwIfAborted();
          throw this.loss(event);
      }
    }
  }

  private print(text: string): void {
    this.outputs.push(text);
    this.options.onOutput?.(text);
  }

  private async read({ path, isProgram }: EventOf<'read'>): Promise<Answer> {
    let source: string | Uint8Array;
    try {
      source = await this.setting.files.read(path);
    } catch (error) {
      return { Err: `cannot read ${path}: ${messageOf(error)}` };
    }
    try {
      const text = (isProgram ? programText : tableText)(source, path);
      this.texts.set(path, text);
      return { Ok: text };
    } catch (error) {
      return { Err: messageOf(error).split('\n', 1)[0] };
    }
  }

  private async write({ path, text, appends }: EventOf<'write'>): Promise<Answer> {
    try {
      await this.setting.files.write(path, text, appends);
      this.written.add(path);
      return { Ok: null };
    } catch (error) {
      return { Err: `cannot write ${path}: ${messageOf(error)}` };
    }
  }

  private async choose({ graph: columns, choices }: EventOf<'choose'>): Promise<Answer> {
    const { choose, graphOf, inspect } = await import('./choose.js');
    const graph = graphOf(columns);
    const chosen = await choose(graph, choices, this.options, this.remaining);
    const { cost, egglogCost, lowerBound, optimal } = chosen;
    this.claim = { cost, egglogCost, lowerBound, optimal };
    if (this.options.inspect) {
      const place = this.placeOf(this.command);
      this.graphs.push(inspect(graph, chosen, `${place?.file}:${place?.line}`));
    }
    return Array.from(chosen.choices);
  }

  private async survey(columns: Columns): Promise<void> {
    const { graphOf, survey } = await import('./choose.js');
    this.graphs.push(survey(graphOf(columns), 'e-graph'));
  }

  private refusal({ reason, message, at }: Failure): Error {
    const place = this.placeOf(at ?? this.command);
    const cause = inOneLine(message);
    return reason === 'program' || reason === 'file'
      ? new InputError(cause, place)
      : new EgglogError(cause, reason, this.result, place);
  }

  private loss(ending: Ending): Error {
    const place = this.placeOf(this.command);
    const where = place ? ' in this command' : '';
    const error = (message: string, reason: EgglogError['stopReason']): Error =>
      new EgglogError(message, reason, this.result, place);
    const wayOut = 'Raise it, or bound the work, as with (run 10)';
    switch (ending.kind) {
      case 'late':
        return error(`the time limit of ${this.limit} s ran out${where}. ${wayOut}`, 'time-limit');
      case 'full':
        return error(
          `the memory limit of ${this.setting.megabytes} MB was reached${where}. ${wayOut}`,
          'search-memory',
        );
      case 'panic':
        return error(`egglog crashed${where}: ${ending.text}`, 'crashed');
      case 'aborted':
        return new InputError('the e-graph was disposed of while it ran a program');
    }
  }

  private placeOf(position?: Position): Place | undefined {
    const text = position && this.texts.get(position.file);
    return position && text !== undefined
      ? placeOfByte(text, position.offset, position.file)
      : undefined;
  }

  private get limit(): number {
    return this.options.timeLimit ?? DEFAULT_SECONDS;
  }

  private get seconds(): number {
    return (performance.now() - this.start) / 1000;
  }

  private get remaining(): number {
    return Math.max(0, this.limit - this.seconds);
  }

  private get result(): EgglogResult {
    const { outputs, extractions, graphs, seconds } = this;
    const inspection = this.options.inspect && { inspection: { graphs } };
    return { outputs, extractions, files: [...this.written], seconds, ...inspection };
  }
}
