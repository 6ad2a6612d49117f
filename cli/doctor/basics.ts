// What all targets stand on: Node, the core and the cache folder.
import { examineCache } from '../../emit/native/cache.js';
import { coreCount } from '../../emit/native/machine.js';
import { formatTerm, optimize, parseRules } from '../../src/index.js';

export interface Check {
  readonly works: boolean;
  readonly reason?: string;
}

export interface Basics {
  readonly node: Check & {
    readonly version: string;
    readonly platform: string;
    readonly cores: number;
  };
  readonly core: Check;
  readonly cache: Check & { readonly folder: string; readonly bytes?: number };
}

const LEAST_NODE = 20;

export async function examineBasics(): Promise<Basics> {
  const version = process.versions.node;
  const isRecent = parseInt(version) >= LEAST_NODE;
  const cache = examineCache();
  return {
    node: {
      works: isRecent,
      version,
      platform: `${process.platform} ${process.arch}`,
      cores: coreCount(),
      reason: isRecent ? undefined : `Eggwright needs Node ${LEAST_NODE} or later`,
    },
    core: await examineCore(),
    cache: { works: cache.reason === undefined, ...cache },
  };
}

async function examineCore(): Promise<Check> {
  try {
    const { implementation } = await optimize(parseRules('(+ ?a 0) => ?a'), '(+ x 0)');
    if (formatTerm(implementation) === 'x') return { works: true };
    return { works: false, reason: 'a small search gave a wrong result. Install Eggwright again' };
  } catch (error) {
    return { works: false, reason: `${String(error)}. Install Eggwright again` };
  }
}
