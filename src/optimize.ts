// From a specification to its cheapest implementation, with nothing for the caller to free.

import { checkDomain, type Domain } from './domain.js';
import { EGraph, type EGraphOptions, type OptimizeResult } from './egraph/egraph.js';
import type { OptimizeOptions } from './options.js';
import type { Term } from './term.js';

/**
 * Finds the cheapest implementation of a specification, or of several together. After a limit or
 * an abort it returns the best so far, and throws a `NoImplementationError` if there is none.
 */
export async function optimize<Data>(
  domain: Domain<Data>,
  specification: string | Term | readonly (string | Term)[],
  options: OptimizeOptions<Data> & EGraphOptions = {},
): Promise<OptimizeResult<Data>> {
  checkDomain(domain);
  return withEGraph(domain, options, (egraph) => egraph.optimize(specification, options));
}

/** @internal */
export async function withEGraph<Data, Result>(
  domain: Domain<Data>,
  options: EGraphOptions,
  work: (egraph: EGraph<Data>) => Promise<Result>,
): Promise<Result> {
  const egraph = await EGraph.create(domain, options);
  try {
    return await work(egraph);
  } finally {
    egraph.dispose();
  }
}
