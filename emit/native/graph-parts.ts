// One graph on the processes of a team: the requests of eggwright_graph_server.hpp, from Node's side.
import { resolve } from 'node:path';
import { match, P } from 'ts-pattern';
import { InputError } from '../../src/errors.js';
import type * as graphs from '../graphs/parts.js';
import { printOperators } from '../graphs/print.js';
import { FIRST_FIELD, type PartProgram } from '../graphs/program.js';
import type { Launching } from '../targets/target.js';
import { runOnParts } from './graph-steps.js';
import { type GraphRequest, type Launch, Refusal, Team } from './graph-team.js';
import { buildForRanks, findMpiPrograms } from './mpi-toolchain.js';

const DUPLICATES = ['min', 'sum', 'first'];

export async function loadOperators(
  program: PartProgram,
  launching: Launching,
): Promise<graphs.LoadedOperators> {
  findMpiPrograms(launching);
  return {
    library: await buildForRanks(await printOperators(program), {}, launching, launching.signal),
    fields: program.columns.slice(FIRST_FIELD),
  };
}

const forgotten = new FinalizationRegistry<[Team, number]>(
  ([team, graph]) => void team.leave(graph),
);

const numbersOf = (file: graphs.EdgeFile): number[] => [
  file.start,
  file.separator.charCodeAt(0),
  file.columns,
  file.source,
  file.target,
  file.weight,
];

type Named = Pick<graphs.EdgeFile, 'path'> & Partial<graphs.EdgeFile>;

/** Throws the error that a user should see. */
function explain(error: unknown, file?: Named): never {
  if (!(error instanceof Refusal)) throw error;
  const { process, line, text } = error;
  if (line > 0 && file?.refuse) throw file.refuse(line, text);
  const place = process > 0 ? `, on the machine of process ${process},` : '';
  throw new InputError(file ? `${file.path}${place} ${text}` : text);
}

export class Parts implements graphs.GraphParts {
  facts?: graphs.GraphFacts;
  peakMemory = 0;
  private source?: graphs.GraphSource;
  private disposal?: Promise<void>;
  /** A file is read again after its processes have ended, by when Node may be in another folder. */
  private readonly folder = process.cwd();

  private constructor(
    private readonly team: Team,
    private readonly graph: number,
  ) {
    forgotten.register(this, [team, graph], this);
  }

  static async open(processes: number, launching: Launching): Promise<Parts> {
    return new Parts(...(await Team.join(processes, launching)));
  }

  head(path: string, bytes: number, signal?: AbortSignal): Promise<Uint8Array> {
    const head = new Uint8Array(bytes);
    const request = { inputs: [this.encoded(path)], outputs: [head] };
    return this.take(
      async (launch) =>
        head.subarray(0, (await launch.ask('head', this.graph, request, signal))[0]),
      signal,
    ).catch((error) => explain(error, { path }));
  }

  async survey(file: graphs.EdgeFile, signal?: AbortSignal): Promise<graphs.FileSurvey> {
    const request = { numbers: numbersOf(file), inputs: [this.encoded(file.path)] };
    const [vertices, edges, digest] = await this.take(
      (launch) => launch.ask('survey', this.graph, request, signal),
      signal,
    ).catch((error) => explain(error, file));
    return { vertices, edges, digest };
  }

  build(
    source: graphs.GraphSource,
    columns: number,
    signal?: AbortSignal,
  ): Promise<graphs.GraphFacts> {
    return this.take(
      (launch) => this.arrange(launch, (this.source = source), columns, signal),
      signal,
    );
  }

  run(job: graphs.PartJob, signal?: AbortSignal): Promise<graphs.PartOutcome> {
    return this.take(async (launch) => {
      const source = this.source as graphs.GraphSource;
      await this.arrange(launch, source, job.columns, signal);
      const ask: Parameters<typeof runOnParts>[0] = (kind, request) =>
        launch.ask(kind, this.graph, request, signal).catch((error) => explain(error));
      const { peakMemory, ...outcome } = await runOnParts(ask, launch, source.vertices, job);
      this.peakMemory = peakMemory;
      return outcome;
    }, signal);
  }

  dispose(): Promise<void> {
    forgotten.unregister(this);
    return (this.disposal ??= this.team.leave(this.graph));
  }

  private encoded(path: string): Uint8Array {
    return Buffer.from(resolve(this.folder, path));
  }

  private take<Result>(
    work: (launch: Launch) => Promise<Result>,
    signal?: AbortSignal,
  ): Promise<Result> {
    return this.team.take((launch) => {
      if (this.disposal) throw new InputError('the graph has been disposed of');
      return work(launch());
    }, signal);
  }

  /** Makes the parts if the processes lack them, and moves them if they lie on another grid. */
  private async arrange(
    launch: Launch,
    source: graphs.GraphSource,
    columns: number,
    signal?: AbortSignal,
  ): Promise<graphs.GraphFacts> {
    const isHeld = launch.graphs.has(this.graph);
    if (isHeld && this.facts?.columns === columns) return this.facts;
    const [kind, request] = isHeld
      ? (['regrid', { numbers: [columns] }] as const)
      : this.requestFor(source, columns);
    const [peak, loops, squaredDegrees, highestDegree, leastWeight, largestWeight, ...rest] =
      await launch
        .ask(kind, this.graph, request, signal)
        .catch((error) => explain(error, 'file' in source ? source.file : undefined));
    const [usualWeight, ...entries] = rest;
    launch.graphs.add(this.graph);
    this.peakMemory = peak;
    const weights = { leastWeight, largestWeight, usualWeight };
    return (this.facts = { columns, entries, loops, squaredDegrees, highestDegree, ...weights });
  }

  private requestFor(
    source: graphs.GraphSource,
    columns: number,
  ): readonly [Parameters<Launch['ask']>[0], GraphRequest] {
    const { vertices, directed, weighted, duplicates } = source;
    const numbers = [vertices, directed, weighted, DUPLICATES.indexOf(duplicates), columns];
    return match(source)
      .returnType<ReturnType<Parts['requestFor']>>()
      .with({ rows: P.select() }, ({ starts, neighbors, weights }) => [
        'take',
        { numbers, inputs: [starts, neighbors, weights] },
      ])
      .with({ stream: P.select() }, ({ state, edges, namesStart, weightsStart, passes }) => [
        'generate',
        {
          numbers: [
            ...[...numbers, ...Uint32Array.from(state), edges, namesStart, weightsStart],
            ...passes.flatMap(({ levels, start }) => [levels, start]),
          ],
          inputs: [Int32Array.from(passes.flatMap(({ table }) => [...table]))],
        },
      ])
      .with({ file: P.nonNullable }, ({ file, digest, ids }) => [
        'buildFromFile',
        {
          numbers: [...numbers, ...numbersOf(file), digest],
          inputs: [this.encoded(file.path)],
          // They are the user's after the first time.
          outputs: [this.facts ? undefined : ids],
        },
      ])
      .exhaustive();
  }
}
