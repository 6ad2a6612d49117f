// The two analyses that an e-graph may have: its domain's, and the one that guards read.

import type { Analysis } from '../analysis/analysis.js';
import { FOLDED_SIGNS, spellConstant } from '../analysis/fold.js';
import { keyOf, spellingOf } from '../analysis/sharing.js';
import type { Core } from '../core/load.js';
import type { Domain } from '../domain.js';
import type { Assumption } from '../knowledge/assumptions.js';
import { knowledge, type Known, PRODUCT_SIGNS } from '../knowledge/known.js';
import { Facts, type FactsOptions } from './facts.js';
import type { Vocabulary } from './vocabulary.js';

interface Home<Data> {
  readonly domain: Domain<Data>;
  readonly core: Core;
  readonly vocabulary: Vocabulary<Data>;
}

type Options = Pick<FactsOptions<never>, 'calls' | 'tolerate'>;

/** Explanations read where each constant came from, so with them constants are not shared. */
export function factsOf<Data>(
  { core, vocabulary }: Home<Data>,
  analysis: Analysis<Data>,
  { isExplained, ...options }: Options & { readonly isExplained: boolean },
): Facts<Data> {
  const spell = isExplained && !analysis.key ? undefined : spellingOf(analysis);
  const folds = spell === spellConstant;
  return new Facts(core, analysis, vocabulary, {
    ...options,
    keyOf: (data) => keyOf(data, spell),
    signs: folds ? FOLDED_SIGNS : undefined,
    folds,
  });
}

/** Whether guards or assumptions need what `knowledge` gathers. */
export const needsKnowledge = <Data>(
  { rules }: Domain<Data>,
  assumptions: readonly Assumption[],
): boolean => rules.some(({ guards }) => guards) || assumptions.some((it) => it.claim !== 'equal');

export function knowledgeOf<Data>(
  { core, vocabulary, domain: { rules, analysis } }: Home<Data>,
  assumptions: readonly Assumption[],
  options: Options,
): Facts<Known> {
  const values =
    assumptions.some(({ claim }) => claim !== 'equal') ||
    rules.some(({ guards }) => guards?.some((guard) => guard.comparesValues));
  const arithmetic = analysis?.numeral !== undefined;
  return new Facts(core, knowledge({ arithmetic, values }), vocabulary, {
    ...options,
    keyOf: (known) => known,
    signs: arithmetic ? PRODUCT_SIGNS : [],
    folds: false,
  });
}
