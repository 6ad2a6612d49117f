// A rewriter that shares nothing with the engine, to check the proofs that the commands print.

type Tree = string | Tree[];
type Bindings = Map<string, Tree>;

/** The s-expressions of a text, with every `(let $1 TERM BODY)` written out. */
function readAll(text: string): Tree[] {
  const open: Tree[][] = [[]];
  for (const token of text.match(/[()]|[^\s()]+/g) ?? []) {
    if (token === '(') open.push([]);
    else open[open.length - (token === ')' ? 2 : 1)].push(token === ')' ? open.pop()! : token);
  }
  return open[0].map((tree) => expand(tree, new Map()));
}

function expand(tree: Tree, names: Bindings): Tree {
  if (typeof tree === 'string') return names.get(tree) ?? tree;
  if (tree[0] !== 'let') return tree.map((child) => expand(child, names));
  return expand(tree[3], new Map(names).set(String(tree[1]), expand(tree[2], names)));
}

const same = (one: Tree, other: Tree) => JSON.stringify(one) === JSON.stringify(other);

function matches(pattern: Tree, tree: Tree, bindings: Bindings): boolean {
  if (typeof pattern !== 'string') {
    if (typeof tree === 'string' || tree.length !== pattern.length) return false;
    return pattern.every((child, position) => matches(child, tree[position], bindings));
  }
  if (!pattern.startsWith('?')) return pattern === tree;
  if (!bindings.has(pattern)) bindings.set(pattern, tree);
  return same(bindings.get(pattern)!, tree);
}

function valueOf(tree: Tree): number {
  if (typeof tree !== 'string') return NaN;
  const [numerator, denominator = 1] = tree.split('/').map(Number);
  return numerator / denominator;
}

function folds(before: Tree, after: Tree): boolean {
  if (typeof before === 'string') return false;
  const [a, b] = before.slice(1).map(valueOf);
  const value = { '+': a + b, '-': a - b, '*': a * b, '/': a / b }[before[0] as '+'];
  return Math.abs(value - valueOf(after)) < 1e-12;
}

/** Whether the trees differ in just one place, where `rewrites` holds. */
function inOnePlace(
  one: Tree,
  other: Tree,
  rewrites: (one: Tree, other: Tree) => boolean,
): boolean {
  if (rewrites(one, other)) return true;
  if (typeof one === 'string' || typeof other === 'string' || one.length !== other.length)
    return false;
  const changed = [...one.keys()].filter((position) => !same(one[position], other[position]));
  return changed.length === 1 && inOnePlace(one[changed[0]], other[changed[0]], rewrites);
}

export interface Step {
  rule: string;
  direction: string;
  term: string;
}

/** Whether each step is one use of the rule that it names, and they lead from `from` to `to`. */
export function isProof(rules: string, from: string, to: string, steps: readonly Step[]): boolean {
  const lines = rules.split('\n').map(readAll);
  const terms = [from, ...steps.map(({ term }) => term)].map((text) => readAll(text)[0]);
  const holds = ({ rule, direction }: Step, position: number): boolean => {
    const [, left, , right] = lines.find(([name]) => name === `${rule}:`) ?? [];
    const [before, after] = terms.slice(position, position + 2);
    const rewrites = (one: Tree, other: Tree) =>
      rule === 'fold' ? folds(one, other) : matches([left, right], [one, other], new Map());
    if (direction === 'forward') return inOnePlace(before, after, rewrites);
    return direction === 'backward' && inOnePlace(after, before, rewrites);
  };
  return steps.every(holds) && same(terms[steps.length], readAll(to)[0]);
}
