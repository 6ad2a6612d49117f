// The doctor's findings, for people.
import type { TargetStatus } from '../../driver/emit.js';
import type { Probe } from '../../driver/probe.js';
import { INSTALL_OPENMP } from '../../emit/native/compiler.js';
import { counted } from '../../report/html/figures.js';
import type { Basics, Check } from './basics.js';

const INDENT = ' '.repeat(4);
const MOST_LINES_OF_REASON = 6;

const ROLES: Readonly<Record<string, string>> = { blas: 'BLAS' };
const STAND_INS: Readonly<Record<string, string>> = {
  'stand-in': 'on a stand-in built on OpenMP, and not on a real Cilk runtime',
  'one thread': `on one thread. ${INSTALL_OPENMP}`,
  emulation: 'on an emulation by the processor, and not on a GPU',
};

export const labelOf = ({ target, processes }: Probe): string =>
  target === 'starpu' && processes > 1 ? 'starpu over MPI' : target;

const entry = (label: string, verdict: string, details: readonly string[] = []): string =>
  [`${label.padEnd(16)} ${verdict}\n`, ...details.map((line) => `${INDENT}${line}\n`)].join('');

const detail = (label: string, text: string): string => `${`${label}:`.padEnd(12)} ${text}`;

/** The packages have lines of their own. */
function causeOf({ reason }: Check): string[] {
  if (reason === undefined) return [];
  const text = reason.replace(/ \((on Debian|from conda-forge): [^)]*\)/g, '').trimEnd();
  const [first, ...rest] = text.split('\n').slice(0, MOST_LINES_OF_REASON);
  const sentences = first.split(/(?<=\.) (?=[A-Z])/);
  return [
    detail('cause', sentences[0]),
    ...[...sentences.slice(1), ...rest].map((line) => ' '.repeat(13) + line),
  ];
}

function describeTarget(status: TargetStatus): string {
  const { works, reason, runtime, tools = {}, install } = status;
  const verdict = [
    works ? 'works' : 'does not work',
    ...(runtime ? [STAND_INS[runtime] ?? `on ${runtime}`] : []),
    ...(works && reason ? ['but not for matrix products'] : []),
  ];
  const packages = [
    ['Debian', 'apt install', process.platform !== 'darwin' && install?.debian],
    ['conda-forge', 'conda install -c conda-forge', install?.condaForge],
    ['Homebrew', 'brew install', install?.homebrew],
  ] as const;
  return entry(labelOf(status), verdict.join(', '), [
    ...Object.entries(tools).map(([role, tool]) => detail(ROLES[role] ?? role, tool)),
    ...causeOf(status),
    ...packages.flatMap(([system, command, names]) =>
      names && process.platform !== 'win32'
        ? [detail(system, `${command} ${names.join(' ')}`)]
        : [],
    ),
  ]);
}

export function describeFindings(
  version: string,
  { node, core, cache }: Basics,
  targets: readonly TargetStatus[],
): string {
  const size = `${((cache.bytes ?? 0) / 2 ** 20).toFixed(1)} MB`;
  const cores = counted(node.cores, 'core');
  return [
    entry('Eggwright', version),
    entry('Node', `${node.version} on ${node.platform}, ${cores}`, causeOf(node)),
    entry('core', core.works ? 'works' : 'does not work', causeOf(core)),
    entry('cache', `${cache.folder} (${cache.works ? size : 'not used'})`, causeOf(cache)),
    '\n',
    ...targets.map(describeTarget),
  ].join('');
}
