// The engine: describe a domain, and ask for the cheapest implementation of a specification.

export { analyses } from './analysis/analysis.js';
export type { AnalysedNode, Analysis, MemberNode } from './analysis/analysis.js';
export { foldNumbers } from './analysis/fold.js';
export type { Rational } from './analysis/rational.js';
export type { Subsumption } from './analysis/subsumption.js';
export { combine } from './combine.js';
export type { Bridges, CombinedData } from './combine.js';
export { component, defineComponents } from './components.js';
export type {
  ComponentDraft,
  Components,
  Declaration,
  ImplementationOf,
  NodeOf,
} from './components.js';
export { defineDomain } from './domain.js';
export type { Component, Domain, DomainDefinition } from './domain.js';
export type { EClass, ENode } from './egraph/classes.js';
export { EGraph } from './egraph/egraph.js';
export type { EGraphOptions, OptimizeResult, TermOrClass } from './egraph/egraph.js';
export type { Origin } from './egraph/history.js';
export type { SearchMatch } from './egraph/search.js';
export { EggwrightError, InputError, NoImplementationError, ToolchainError } from './errors.js';
export type { Place } from './errors.js';
export { ContradictionError } from './explain/contradiction.js';
export type { Equation } from './explain/log.js';
export type { Proof, ProofStep } from './explain/proof.js';
export type { ExplanationStep } from './explain/steps.js';
export type { SerializedEGraph, SerializedNode } from './export/serialize.js';
export { compareExtractors } from './extract/compare.js';
export type {
  Comparison,
  ComparisonCase,
  ComparisonOptions,
  ComparisonRow,
  ComparisonSummary,
  Contestant,
} from './extract/compare.js';
export type { Choices, Extractor, ExtractorLimits, ExtractorName } from './extract/extractor.js';
export { extract, extractCheapest } from './extract/index.js';
export type { Extraction, ExtractOptions, PricedGraph } from './extract/index.js';
export { nameExtraction, readEGraph } from './extract/serialized.js';
export type { NamedExtraction, NamedGraph, ReadOptions } from './extract/serialized.js';
export { inferRules } from './infer/index.js';
export type { Inference, InferenceOptions } from './infer/index.js';
export { priceAlternatives } from './inspect/alternatives.js';
export type {
  Alternative,
  InspectedGraph,
  InspectedRewrite,
  Inspection,
  RewriteSide,
} from './inspect/inspection.js';
export type { Labels } from './inspect/labels.js';
export { readRewrite } from './inspect/read.js';
export { optimize } from './optimize.js';
export type {
  ChoiceOptions,
  ExtractionOptions,
  Limits,
  OptimizeOptions,
  Progress,
  SaturateOptions,
} from './options.js';
export type { Choice, ExtractResult } from './result/choose.js';
export type { Claim, Coverage } from './result/claim.js';
export type { Implementation } from './result/implementation.js';
export { rewrite, rewriteBothWays } from './rule.js';
export type { Equality, Match, RewriteOptions, Rule } from './rule.js';
export { parseRules } from './rules-file/index.js';
export type { StopReason } from './saturate/budget.js';
export type { RuleReport } from './saturate/runner.js';
export type {
  IterationReport,
  PartitionReport,
  Saturation,
  SearchReport,
} from './saturate/saturate.js';
export type { Phase, Schedule } from './saturate/schedule.js';
export { backoff } from './saturate/scheduler.js';
export type { BackoffOptions, Scheduler } from './saturate/scheduler.js';
export { formatTerm } from './syntax/format.js';
export { term } from './term.js';
export type { Attribute, Term } from './term.js';
export { checkRules } from './theories/check.js';
export type { CheckOptions, RuleCheck } from './theories/check.js';
export type { Decision, Refutation } from './theories/decide.js';
export { theoryEvaluator } from './theories/index.js';
export type { TheoryName } from './theories/index.js';
export type { Literal } from './theories/theory.js';
export { ablateRules } from './tools/ablate.js';
export type { Ablation, AblationOptions } from './tools/ablate.js';
export { compareRuleSets } from './tools/compare.js';
export type { RuleSetOptions, RuleSetStanding } from './tools/compare.js';
export { findDerivableRules } from './tools/derive.js';
export type { Derivation, DerivationOptions, Derivations } from './tools/derive.js';
export type { Evaluator } from './tools/evaluator.js';
export { formatRuleProfile, profileRules } from './tools/profile.js';
export type { RuleProfile } from './tools/profile.js';
export { checkSoundness, formatSoundness } from './tools/soundness.js';
export type { RuleSoundness, Soundness, SoundnessOptions } from './tools/soundness.js';
export type { Counterexample } from './tools/trials.js';
