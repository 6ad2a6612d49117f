// Components that are declared once, with the type of their attribute and the number of their
// operands. All that a declaration gives is the engine's own terms, rules and components, with types.

import type { AnalysedNode, Analysis } from './analysis/analysis.js';
import type { Component } from './domain.js';
import { InputError } from './errors.js';
import type { LabelledNode, Labels } from './inspect/labels.js';
import type { Implementation } from './result/implementation.js';
import { type Candidates, type Match, rewrite, type RewriteOptions, type Rule } from './rule.js';
import type { Bindings, Checked, Classes, Lists } from './syntax/inferred.js';
import { type Attribute, term, type Term } from './term.js';
import type { Evaluator } from './tools/evaluator.js';

/**
 * The engine stores the attributes of all components together, and so without their types. This
 * gives them back. It is sound for nodes that came from the declaration's own terms and rules.
 */
const asDeclared = <Declared>(untyped: unknown): Declared => untyped as Declared;

type Tuple<Item, Count extends number, Items extends Item[] = []> = number extends Count
  ? readonly Item[]
  : Items['length'] extends Count
    ? Readonly<Items>
    : Tuple<Item, Count, [...Items, Item]>;

// Not an interface, which the declaration file of a user's domain would have to name.
type Signature<Value = unknown, Count extends number = number> = {
  readonly attribute: Value;
  readonly operands: Count;
};

export interface Declaration<Data, Context, Types extends Signature = Signature> {
  readonly hasAttribute: boolean;
  readonly priced: (context: Context) => Component<Data>;
  /** Only the type checker has it. */
  readonly types?: Types;
}

/** A component that is being declared. Each step gives a new draft, so one may start several. */
export class ComponentDraft<Data, Context, Value = undefined, Count extends number = number> {
  /** @internal */
  constructor(
    private readonly hasAttribute: boolean,
    private readonly arity?: Count,
  ) {}

  /** Without this, its nodes have no attribute. */
  attribute<Own extends Attribute>(): ComponentDraft<Data, Context, Own, Count> {
    return new ComponentDraft(true, this.arity);
  }

  /** Without this, its nodes have any number of operands. */
  operands<Own extends number>(count: Own): ComponentDraft<Data, Context, Value, Own> {
    return new ComponentDraft(this.hasAttribute, count);
  }

  /** It says what to compute but not how. It must be refined, and is never extracted. */
  interface(): Declaration<Data, Context, Signature<Value, Count>> {
    const { hasAttribute, arity } = this;
    return { hasAttribute, priced: () => ({ interface: true, arity }) };
  }

  /** It has code. The cost is that of one node without its operands, and `Infinity` rules the node out. */
  cost(
    cost: (
      node: {
        readonly attribute: Value;
        readonly inputs: Tuple<Data, Count>;
        readonly output: Data;
      },
      context: Context,
    ) => number,
  ): Declaration<Data, Context, Signature<Value, Count>> {
    const { hasAttribute, arity } = this;
    if (typeof cost !== 'function') throw new InputError('a cost must be a function of a node');
    return {
      hasAttribute,
      priced: (context) => ({ arity, cost: (node) => cost(asDeclared(node), context) }),
    };
  }

  free(): Declaration<Data, Context, Signature<Value, Count>> {
    return this.cost(() => 0);
  }
}

/** `Data` is what the analysis knows of a class. `Context` is what costs need, such as a machine. */
export const component = <Data = unknown, Context = void>(): ComponentDraft<Data, Context> =>
  new ComponentDraft(false);

type Signatures = Readonly<Record<string, Signature>>;
type Names<Table> = keyof Table & string;
type AttributesOf<Table extends Signatures> = { [Name in keyof Table]: Table[Name]['attribute'] };

/** A union with a member for each component, so that a test of `component` narrows `attribute`. */
type Head<Table extends Signatures, Name extends keyof Table = Names<Table>> = {
  [Each in Name]: { readonly component: Each; readonly attribute: Table[Each]['attribute'] };
}[Name];

type Narrowed<Table extends Signatures, Node> = Head<Table> & Omit<Node, 'component' | 'attribute'>;

type Chosen<Table extends Signatures, Data, Name extends keyof Table = Names<Table>> = {
  [Each in Name]: Pick<Implementation<Data>, 'cost' | 'data' | 'origin'> & {
    readonly component: Each;
    readonly attribute: Table[Each]['attribute'];
    readonly children: readonly Chosen<Table, Data>[];
  };
}[Name];

type Constructor<Own extends Signature> = Own['attribute'] extends undefined
  ? (...operands: Tuple<Term, Own['operands']>) => Term
  : (attribute: Own['attribute'], ...operands: Tuple<Term, Own['operands']>) => Term;

type Callback<Table extends Signatures, Data, Left, Result> = (
  bindings: Bindings<AttributesOf<Table>, Data, Left>,
  match: Omit<Match<Data>, 'classes' | 'lists'> & {
    readonly classes: Classes<Left, Term>;
    readonly lists: Lists<Left, readonly Term[]>;
  },
) => Result;

/** The components of a domain. Nothing here depends on one problem, so it serves every search. */
export class Components<Table extends Signatures, Data, Context> {
  /** For each component, a function from its attribute, if it has one, and its operands to a term. */
  readonly terms: { readonly [Name in keyof Table]: Constructor<Table[Name]> };
  /** Only the type checker has it. */
  declare readonly types?: { node: Head<Table>; implementation: Chosen<Table, Data> };

  /** @internal */
  constructor(private readonly declared: ReadonlyMap<string, Declaration<Data, Context>>) {
    this.terms = this.each((name, { hasAttribute }) =>
      hasAttribute
        ? (attribute: Attribute, ...operands: Term[]) => term(name, operands, attribute)
        : (...operands: Term[]) => term(name, operands),
    );
  }

  /** The `components` of a domain. */
  priced(context: Context): Readonly<Record<keyof Table, Component<Data>>> {
    return this.each((_, { priced }) => priced(context));
  }

  /** `rewrite`, with bindings whose types follow from the pattern. */
  readonly rewrite = <Left extends string, Right extends string = never>(
    name: string,
    left: Checked<AttributesOf<Table>, Left>,
    right: Checked<AttributesOf<Table>, Right, Left> | Callback<Table, Data, Left, Candidates>,
    options?: Pick<RewriteOptions<Data, never>, 'phase'> & {
      readonly when?: string | Callback<Table, Data, Left, boolean>;
      readonly produces?: readonly Names<Table>[];
    },
  ): Rule<Data> => rewrite<Data>(name, left, asDeclared(right), asDeclared(options));

  analysis(
    analysis: Omit<Analysis<Data>, 'make' | 'produces'> & {
      readonly make: (node: Narrowed<Table, AnalysedNode<Data>>) => Data;
      readonly produces?: readonly Names<Table>[];
    },
  ): Analysis<Data> {
    return asDeclared(analysis);
  }

  evaluator<Value>(
    evaluator: Omit<Evaluator<Value>, 'evaluate'> & {
      readonly evaluate: (
        node: Narrowed<Table, AnalysedNode<Value>>,
        random: (name: string) => number,
      ) => Value | undefined;
    },
  ): Evaluator<Value> {
    return asDeclared(evaluator);
  }

  /** As in `Labels`, but that `attribute` too is given a node. */
  labels(labels: {
    readonly unit?: string;
    readonly attribute?: (node: Head<Table>) => string | undefined;
    readonly node?: (node: Narrowed<Table, LabelledNode<Data>>) => string | undefined;
    readonly class?: (oldest: Narrowed<Table, LabelledNode<Data>>) => string | undefined;
  }): Labels<Data> {
    return {
      ...asDeclared<Labels<Data>>(labels),
      attribute: (attribute, component) => labels.attribute?.(asDeclared({ component, attribute })),
    };
  }

  /** Whether a term, an e-node or an implementation has one of these components, or else any of all. */
  is<Node extends Pick<Term, 'component'>, Name extends Names<Table> = Names<Table>>(
    node: Node,
    ...names: readonly Name[]
  ): node is Node & Head<Table, Name> {
    const { component } = node;
    return names.length > 0 ? names.some((it) => it === component) : this.declared.has(component);
  }

  /** The same object with its types, down to the leaves. It must have one of `names`, if any are given. */
  read<Name extends Names<Table> = Names<Table>>(
    implementation: Implementation<Data>,
    ...names: readonly Name[]
  ): Chosen<Table, Data, NoInfer<Name>> {
    const { component } = implementation;
    if (this.is(implementation, ...names)) return asDeclared(implementation);
    const expected = names.length > 0 ? names : [...this.declared.keys()];
    throw new InputError(`expected a node of ${expected.join(' or ')}, but found "${component}"`);
  }

  private each<Result>(make: (name: string, one: Declaration<Data, Context>) => unknown): Result {
    const entries = [...this.declared].map(([name, one]) => [name, make(name, one)]);
    return asDeclared(Object.fromEntries(entries));
  }
}

interface Typed {
  readonly types?: { readonly node: unknown; readonly implementation: unknown };
}

/** The `component` and `attribute` of a node, of any component or of those named. */
export type NodeOf<Declared extends Typed, Name = string> = Extract<
  NonNullable<Declared['types']>['node'],
  { readonly component: Name }
>;

/** What `read` gives: an implementation whose `component` tells the type of its `attribute`. */
export type ImplementationOf<Declared extends Typed, Name = string> = Extract<
  NonNullable<Declared['types']>['implementation'],
  { readonly component: Name }
>;

export function defineComponents<
  Data,
  Context,
  Table extends Readonly<Record<string, Pick<Declaration<Data, Context>, 'types'>>>,
>(
  table: Table & Readonly<Record<string, Declaration<Data, Context>>>,
): Components<{ [Name in keyof Table]: NonNullable<Table[Name]['types']> }, Data, Context> {
  const declared = new Map<string, Declaration<Data, Context>>(Object.entries(table));
  for (const [name, one] of declared) {
    if (typeof one?.priced !== 'function')
      throw new InputError(`component "${name}": end it with interface(), cost() or free()`);
  }
  return new Components(declared);
}
