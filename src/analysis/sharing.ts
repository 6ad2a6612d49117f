// Which data of an analysis can stand for each other. The core remembers what the analysis has said
// of such data, and asks no more (see `wasm/src/oracle.rs`).

/** What objects have in common if they differ only in what explanations read. */
export type Spelling<Data> = (data: Data) => string | number | undefined;

/** What makes an analysis's data. */
interface Maker {
  readonly make: object;
  readonly merge?: object;
  readonly key?: Spelling<never>;
}

/** Not a field of the analysis: a copy with another `make` or `merge` may have more in its data. */
const spellings = new WeakMap<object, { merge: Maker['merge']; spell: Spelling<never> }>();
const UNDEFINED = Symbol();

export function sharing<Made extends Maker>(analysis: Made, spell: Spelling<never>): Made {
  spellings.set(analysis.make, { merge: analysis.merge, spell });
  return analysis;
}

export function spellingOf(analysis: Maker | undefined): Spelling<unknown> | undefined {
  if (analysis?.key) return (data) => analysis.key?.(data as never);
  const known = analysis && spellings.get(analysis.make);
  return known?.merge === analysis?.merge ? (known?.spell as Spelling<unknown>) : undefined;
}

/** What data is shared under, if it can be. No object has the key of a datum that is none. */
export function keyOf(data: unknown, spell: Spelling<unknown> | undefined): unknown {
  if (data === undefined) return UNDEFINED;
  if (typeof data === 'string') return `"${data}`;
  // A Map takes -0 for 0.
  if (Object.is(data, -0)) return undefined;
  if (typeof data !== 'object' || data === null) return data;
  const key = spell?.(data);
  return key === undefined ? undefined : `${typeof key}${key}`;
}

/** For data that has a field for each of some analyses. */
export function spellFields(
  parts: readonly (readonly [name: string, analysis: Maker | undefined])[],
): Spelling<Readonly<Record<string, unknown>>> {
  const spellers = new Map(parts.map(([name, analysis]) => [name, spellingOf(analysis)]));
  return (data) => {
    let text = '';
    for (const name in data) {
      const kind = typeof data[name];
      const key = keyOf(data[name], spellers.get(name));
      if (key === undefined || kind === 'symbol' || kind === 'function') return undefined;
      const spelt = String(key);
      text += `${name.length}:${name}${kind}${spelt.length}:${spelt}`;
    }
    return text;
  };
}
