// A problem in the fragment of an address, which a browser sends to no server.
import { EXTRACTOR_NAMES } from '../../../src/extract/extractor.js';
import { example, KINDS } from './examples.js';
import type { Kind, Problem } from './messages.js';

export const linkTo = (problem: Problem): string =>
  new URL(`#${new URLSearchParams({ ...problem })}`, location.href).href;

/** Takes only the fields of the form, and only the choices that its menus have. */
export function problemIn(fragment: string): Problem | undefined {
  const given = new URLSearchParams(fragment.slice(1));
  const kind = (Object.keys(KINDS) as Kind[]).find((known) => known === given.get('kind'));
  if (!kind) return undefined;
  const usual = example(kind, '');
  const fields = Object.entries(usual).map(([field, value]) => [field, given.get(field) ?? value]);
  return {
    ...(Object.fromEntries(fields) as Problem),
    extractor: EXTRACTOR_NAMES.find((name) => name === given.get('extractor')) ?? usual.extractor,
    target: KINDS[kind].targets.find((name) => name === given.get('target')) ?? usual.target,
  };
}
