// Which data of an analysis can stand for each other. The core remembers what the analysis has said
// of such data, and asks no more (see `wasm/src/oracle.rs`).

/** A text that objects share if they differ only in what explanations read. */
export type Spelling<Data> = (data: Data) => string | undefined;

/** What makes an analysis's data. */
interface Maker {
  readonly make: object;
  readonly merge?: object;
}

/** Not a field of the analysis: a copy with another `make` or `merge` may have more in its data. */
const spellings = new WeakMap<object, { merge: Maker['merge']; spell: Spelling<never> }>();
const UNDEFINED = Symbol();

export function sharing<Made extends Maker>(analysis: Made, spell: Spelling<never>): Made {
  spellings.set(analysis.make, { merge: analysis.merge, spell });
  return analysis;
}

export function spellingOf(analysis: Maker | undefined): Spelling<unknown> | undefined {
  const known = analysis && spellings.get(analysis.make);
  return known?.merge === analysis?.merge ? (known?.spell as Spelling<unknown>) : undefined;
}

/** What data is shared under, if it can be. */
export function keyOf(data: unknown, spell: Spelling<unknown> | undefined): unknown {
  if (data === undefined) return UNDEFINED;
  // A Map takes -0 for 0.
  if (Object.is(data, -0)) return undefined;
  return typeof data === 'object' && data !== null ? spell?.(data) : data;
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
      text += JSON.stringify([name, kind, String(key)]);
    }
    return text;
  };
}
