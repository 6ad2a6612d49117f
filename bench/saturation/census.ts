// What can be said of an e-graph without its ids, so that those of different engines can be compared.

export interface Census {
  readonly classes: number;
  readonly nodes: number;
  /** The nodes of each operator that has operands. */
  readonly operators: Readonly<Record<string, number>>;
  /** Equal for e-graphs that differ only in their ids and their order. */
  readonly fingerprint: number;
}

/** How many levels below itself the colour of a class sees. */
const ROUNDS = 4;

function mix(hash: number, word: number): number {
  const product = Math.imul(hash ^ (hash >>> 15), 0x85ebca6b) + Math.imul(word, 0xc2b2ae35) + 1;
  return Math.imul(product ^ (product >>> 13), 0x27d4eb2f);
}

/** Engines spell one number in several ways, such as `-0` and `0`. */
function hashHead(head: string): number {
  const text = Number.isNaN(Number(head)) ? head : String(Number(head));
  return [...text].reduce((hash, letter) => mix(hash, letter.charCodeAt(0)), 0);
}

/** @param lines For each node its class, its operator and the classes of its operands, with tabs between. */
export function censusOf(lines: readonly string[]): Census {
  const operators: Record<string, number> = {};
  const heads = new Map<string, number>();
  const classes = new Set<number>();
  // For each node: its class, the hash of its operator, its arity, and its operands.
  const words: number[] = [];
  let ids = 0;
  for (const line of lines) {
    const [id, head, ...operands] = line.split('\t');
    const hash = heads.get(head) ?? hashHead(head);
    heads.set(head, hash);
    if (operands.length > 0) operators[head] = (operators[head] ?? 0) + 1;
    classes.add(Number(id));
    ids = Math.max(ids, Number(id) + 1);
    words.push(Number(id), hash, operands.length, ...operands.map(Number));
  }

  // Colour refinement: a class becomes the sum of its nodes, hashed with their operands' colours.
  let colours = new Int32Array(ids);
  for (let round = 0; round < ROUNDS; round++) {
    const refined = new Int32Array(ids);
    for (let at = 0; at < words.length; at += 3 + words[at + 2]) {
      let hash = words[at + 1];
      for (let n = 0; n < words[at + 2]; n++) hash = mix(hash, colours[words[at + 3 + n]]);
      refined[words[at]] += hash;
    }
    colours = refined;
  }
  const fingerprint = [...classes].reduce((sum, id) => (sum + mix(colours[id], 0)) >>> 0, 0);
  return { classes: classes.size, nodes: lines.length, operators, fingerprint };
}
