// Where the processes of a call start.
import { InputError } from '../src/errors.js';

export interface Placement {
  /**
   * The machines, among which the processes are shared out evenly and in order. One that is named twice
   * gets two shares. By default all run on this machine, or where a batch job puts them.
   */
  readonly hosts?: readonly string[];
  /** The command that starts them, as a list of words, to which `-n` and any `--host` are added. */
  readonly launcher?: readonly string[];
}

/** No name can be taken for an option, or for several names. */
const HOST = /^\w[\w.@-]*$/;

/** @internal */
export const isPlaced = ({ hosts, launcher }: Placement): boolean =>
  hosts !== undefined || launcher !== undefined;

/** @internal */
export function checkPlacement({ hosts, launcher }: Placement): void {
  const examples = { hosts: "['node1', 'node2']", launcher: "['srun', '--exclusive']" };
  for (const [name, list] of [['hosts', hosts] as const, ['launcher', launcher] as const]) {
    const isWord = (word: unknown): boolean => typeof word === 'string' && !word.includes('\0');
    if (list !== undefined && !(Array.isArray(list) && list[0] && list.every(isWord)))
      throw new InputError(
        `${name} must be a list of one or more texts, such as ${examples[name]}`,
      );
  }
  const strange = hosts?.find((host) => !HOST.test(host));
  if (strange !== undefined)
    throw new InputError(
      `${JSON.stringify(strange)} is not the name of one host. Give each by itself, with no count of processes`,
    );
}

/** @internal Each host with its count, as the launchers of Open MPI and MPICH take them. */
export function hostList(hosts: readonly string[], processes: number): string {
  const counts = new Map<string, number>();
  for (let rank = 0; rank < processes; rank++) {
    const host =
      hosts[processes < hosts.length ? rank : Math.floor((rank * hosts.length) / processes)];
    counts.set(host, (counts.get(host) ?? 0) + 1);
  }
  return [...counts].map(([host, count]) => `${host}:${count}`).join();
}
