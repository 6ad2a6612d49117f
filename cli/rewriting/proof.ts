// A chain of rewrites, as the commands get it.
import { proofOf, TOO_LONG } from '../../src/explain/proof.js';
import type { EGraph, Proof, Term } from '../../src/index.js';
import { warn } from '../exit.js';

export function proofBetween(egraph: EGraph, from: Term, to: Term): Proof | undefined {
  const proof = proofOf(from, to, egraph.explain(from, to));
  if (!proof) warn(`the terms are equal, but the proof is ${TOO_LONG}. Prove it for their parts.`);
  return proof;
}
