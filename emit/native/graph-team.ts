// The processes that hold the parts of graphs. All graphs with the same count and placement share one
// launch, which ends with the last of them, and starts again when a call finds it gone.
import { ToolchainError } from '../../src/errors.js';
import { withHeaders } from '../headers.js';
import { NEVER } from '../host.js';
import type { Launching } from '../targets/target.js';
import { coreCount } from './machine.js';
import { buildRanks, type BuiltRanks, isRemote } from './mpi-toolchain.js';
import { Ranks, type Request } from './ranks.js';
import { Turns } from './turns.js';

const MAIN = `#include "eggwright_graph_server.hpp"
int main(int argc, char** argv) { return eggwright::graphs::serve(argc, argv); }
`;

/** In the order of eggwright_graph_server.hpp. */
const KINDS = [
  'head',
  'survey',
  'buildFromFile',
  'generate',
  'take',
  'regrid',
  'drop',
  'start',
  'advance',
  'finish',
] as const;

const MOST_FOR_EACH_CORE = 64;

export type GraphRequest = Omit<Request, 'numbers'> & {
  readonly numbers?: readonly (number | boolean)[];
};

/** A fault in what the processes were given. They go on. */
export class Refusal extends Error {
  constructor(
    readonly process: number,
    readonly line: number,
    readonly text: string,
  ) {
    super(text);
  }
}

/** One launch, and what its processes hold. */
export class Launch {
  readonly graphs = new Set<number>();
  readonly libraries: Uint8Array[] = [];

  constructor(readonly ranks: Ranks) {}

  async ask(
    kind: (typeof KINDS)[number],
    graph: number,
    { numbers = [], ...arrays }: GraphRequest,
    signal: AbortSignal = NEVER,
  ): Promise<number[]> {
    const request = { ...arrays, numbers: [KINDS.indexOf(kind), graph, ...numbers.map(Number)] };
    const answer = await this.ranks.run(request, signal);
    const refusal = /^!(\d+) (\d+) (.*)$/s.exec(answer);
    if (refusal) throw new Refusal(Number(refusal[1]), Number(refusal[2]), refusal[3]);
    return answer
      .split(' ')
      .map((word) => (word === 'inf' ? Infinity : Number(word)))
      .slice(0, -1);
  }
}

const teams = new Map<string, Team>();
const turns = new Turns<Team>(Infinity);

export class Team {
  private readonly members = new Set<number>();
  private launch?: Launch;

  private constructor(
    private readonly key: string,
    private readonly built: BuiltRanks,
    private readonly processes: number,
  ) {}

  /** Gives the number by which the processes will know a new graph. */
  static async join(processes: number, launching: Launching): Promise<[Team, graph: number]> {
    const { hosts, launcher, signal } = launching;
    if (!isRemote(launching) && processes > MOST_FOR_EACH_CORE * coreCount())
      throw new ToolchainError(
        `${processes} processes are too many to start on ${coreCount()} cores. Use fewer, or name hosts`,
      );
    const key = JSON.stringify([processes, hosts, launcher]);
    if (!teams.has(key)) {
      const files = await withHeaders({ name: 'graphs.cpp', text: MAIN });
      const built = await buildRanks(files, {}, { hosts, launcher }, signal);
      if (!teams.has(key)) teams.set(key, new Team(key, built, processes));
    }
    const team = teams.get(key) as Team;
    let graph = 0;
    while (team.members.has(graph)) graph++;
    team.members.add(graph);
    return [team, graph];
  }

  /** Some requests, between which come no others. `launch` starts the processes if none are running. */
  take<Result>(
    work: (launch: () => Launch) => Promise<Result>,
    signal?: AbortSignal,
  ): Promise<Result> {
    const alive = (): Launch =>
      this.launch?.ranks.alive
        ? this.launch
        : (this.launch = new Launch(new Ranks(this.built, this.processes)));
    return turns.take(this, () => work(alive), signal);
  }

  leave(graph: number): Promise<void> {
    return turns.take(this, async () => {
      const { launch, members } = this;
      const isLast = members.size === 1;
      if (isLast) teams.delete(this.key);
      launch?.graphs.delete(graph);
      // Processes that have died hold nothing.
      if (launch?.ranks.alive)
        await (isLast ? launch.ranks.stop() : launch.ask('drop', graph, {})).catch(() => undefined);
      members.delete(graph);
    });
  }
}
