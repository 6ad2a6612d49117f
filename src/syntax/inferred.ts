// What the type checker reads from the text of a pattern: its variables, and its mistakes. It looks at
// the words one by one. Brackets and numbers of operands are left to `defineDomain`.

/** For each component, the type of its attribute, which is `undefined` if it has none. */
export type AttributeTypes = Readonly<Record<string, unknown>>;

type Split<Text, Mark extends string, Found = never> = Text extends `${infer A}${Mark}${infer B}`
  ? Split<B, Mark, Found | A>
  : Found | Text;

type Pieces<Text> = Split<Split<Split<Split<Split<Text, ' '>, '('>, ')'>, '\n'>, ','>;
type Words<Text> = Exclude<Pieces<Text>, '' | '=' | '?and' | '?or'>;

type ListName<Word> = Word extends `?${infer Name}...` ? Name : never;
type ClassName<Word> = Word extends `?${infer Name}` ? Exclude<Name, `${string}...`> : never;
type AttributeName<Word> = Word extends `${string}[?${infer Name}]` ? Name : never;
type Holder<Word, Name extends string> = Word extends `${infer Head}[?${Name}]` ? Head : never;

/** A text that is only known at run time may bind anything, and `?or` may leave a variable unbound. */
type Bound<Text, Known, Otherwise> = string extends Text
  ? Readonly<Record<string, Otherwise>>
  : [Extract<Text, `${string}(?or${' ' | '\n'}${string}`>] extends [never]
    ? Readonly<Known>
    : Readonly<Partial<Known>>;

export type Classes<Text, Value> = Bound<Text, Record<ClassName<Words<Text>>, Value>, Value>;
export type Lists<Text, Value> = Bound<Text, Record<ListName<Words<Text>>, Value>, Value>;

type Attributes<Types extends AttributeTypes, Text> = {
  [Name in AttributeName<Words<Text>>]: Types[Holder<Words<Text>, Name>];
};

export type Bindings<Types extends AttributeTypes, Data, Text> = Bound<
  Text,
  Attributes<Types, Text> &
    Record<ClassName<Words<Text>>, Data> &
    Record<ListName<Words<Text>>, readonly Data[]>,
  unknown
>;

/** The type of what stands between square brackets. */
type Written<Text, Given> = Text extends `?${infer Name}`
  ? Given[Name & keyof Given]
  : Text extends `${infer Value extends number | boolean | null}`
    ? Value
    : Text;

type Mistake<Types extends AttributeTypes, Word, Given> = Word extends `?${string}` | `${number}`
  ? never
  : Word extends `${infer Name}[${infer Text}]`
    ? Name extends keyof Types
      ? [Written<Text, Given>] extends [Types[Name]]
        ? never
        : `the attribute of ${Word} has another type`
      : `${Name} is not a component`
    : Word extends keyof Types
      ? undefined extends Types[Word]
        ? never
        : `${Word & string} needs an attribute`
      : `${Word & string} is not a component`;

/** JSON, comments, fractions and `let` are not made of such words. */
type Unreadable = `${string}${'[{' | '[[' | '["' | '#' | '$' | `${bigint}/`}${string}`;

/**
 * The text itself, or else a sentence about its mistake, which the type checker then shows.
 * For a right-hand side, `Left` is the pattern that binds its variables.
 */
export type Checked<Types extends AttributeTypes, Text, Left = never> = string extends Text
  ? Text
  : Text extends Unreadable
    ? Text
    : [Mistake<Types, Words<Text>, Attributes<Types, Left>>] extends [never]
      ? Text
      : Mistake<Types, Words<Text>, Attributes<Types, Left>>;
