// Several machines on this one: network namespaces where they can be made, and otherwise TCP on the
// loopback, with shared memory off.
import { spawnSync } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import { launchEnvironment } from '../../emit/native/launch.js';
import { hasMpi } from '../toolchains.js';

const NAMESPACES = {
  hosts: ['10.0.0.2', '10.0.0.3'],
  launcher: ['sh', fileURLToPath(new URL('network.sh', import.meta.url))],
};

export const LOOPBACK = {
  launcher: `${process.env.MPIRUN || 'mpirun'} --oversubscribe --mca plm isolated --mca pml ob1
    --mca btl self,tcp --mca btl_tcp_if_include lo --mca oob_tcp_if_include lo
    --mca mpi_yield_when_idle 1`.split(/\s+/),
};

const [program, ...words] = [...NAMESPACES.launcher, '--host', NAMESPACES.hosts.join(), 'hostname'];
const options = { env: launchEnvironment(), encoding: 'utf8', timeout: 60_000 } as const;

export const hasNamespaces =
  hasMpi && /(host-\d\n){2}/.test(spawnSync(program, words, options).stdout ?? '');

export const machines = hasNamespaces ? NAMESPACES : LOOPBACK;
