// The engine: describe a domain, and ask for the cheapest implementation of a specification.

export { defineDomain } from './domain.js';
export type { Analysis, Component, Domain, DomainDefinition } from './domain.js';
export { EggwrightError, InputError, NoImplementationError, ToolchainError } from './errors.js';
export type { Place } from './errors.js';
export type { ExtractorName, PricedGraph } from './extract/index.js';
export { optimize } from './optimize.js';
export type { OptimizeResult, SearchReport } from './optimize.js';
export type { OptimizeOptions, Progress } from './options.js';
export type { Implementation } from './result/implementation.js';
export { rewrite } from './rule.js';
export type { Match, RewriteOptions, Rule } from './rule.js';
export type { StopReason } from './saturate/budget.js';
export { term } from './term.js';
export type { Attribute, Term } from './term.js';
