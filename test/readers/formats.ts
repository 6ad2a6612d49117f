// Every reader behind one signature, with samples that it reads. Each goes as far past parsing as is
// cheap, and gives a value that can be compared.
import { readFileSync } from 'node:fs';
import { gzipSync } from 'node:zlib';
import { zipSync } from 'fflate';
import { formatTerm, parseRules, readEGraph } from 'eggwright';
import { readMatrixMarket } from '../../emit/arrays/matrix-market.js';
import { readNpy, writeNpy } from '../../emit/arrays/npy.js';
import { readNpz, writeNpz } from '../../emit/arrays/npz.js';
import { readPng, writePng } from '../../emit/arrays/png.js';
import { defaultProfile, readProfile, writeProfile } from '../../driver/emit.js';
import { bindImage, parseImage } from '../../domains/image/syntax/index.js';
import { parseSubscripts } from '../../domains/tensor/einsum/subscripts.js';
import { checkSpecification, parseTensors } from '../../domains/tensor/syntax/index.js';
import { decodeText } from '../../src/text.js';

export type Source = string | Uint8Array;

export interface Format<Sample extends Source> {
  readonly samples: readonly Sample[];
  read(source: Sample | Uint8Array): unknown;
}

const file = 'f';
const example = (path: string) =>
  readFileSync(new URL(`../../examples/${path}`, import.meta.url), 'utf8');
const stringOf = (source: Source) =>
  typeof source === 'string' ? source : decodeText(source, file);
const folding = parseRules('fold numbers');

const EGRAPH = {
  nodes: {
    top: { op: 'f', eclass: 'root', children: ['leaf', 'other'], cost: 1.5e-7 },
    leaf: { op: 'x', eclass: 'x', cost: -2 },
    other: { op: 7, eclass: 'x', children: [], subsumed: true },
  },
  root_eclasses: ['root'],
};

/** The first sample of each has no signs or spaces within a JSON string. */
export const TEXTS = {
  tensor: {
    samples: [
      '# Énergie\nrange été = 5 : i j\nrange m = 3 : k\nC[i,j] = A[i,k] * B[k,j]\n  - 2.5e-3 * (é[i] - y[j]) / z[i]\nconstant A\noutput C\n',
      example('ccsd/terms/Z-doubles.tensor'),
    ],
    read: (source) => checkSpecification(parseTensors(source, { file })),
  },
  image: {
    samples: [
      'input a : u8[4, 6]\ninput é : f32\nboundary mirror # Été\nmask m = [[-1, 0, 1e-2]] / 2\nb = a - é * conv(a, m)^2\noutput b : f64\n',
      example('image/harris.image').replace(/rows|columns/g, '9'),
    ],
    read(source) {
      const specification = parseImage(source, { file });
      const isSmall = (side: unknown) => typeof side === 'number' && side < 1000;
      return specification.dimensions.every(isSmall) ? bindImage(specification) : specification;
    },
  },
  rules: {
    samples: [
      'fold numbers # Été\ncost * 4\narity / 2\nphase one\nnégation: (* ?a -1e-0) <=> (- é ?a)\n(/ ?a (?or ?a (t[?n] ?r...))) => 1 if (nonzero ?a)\n?x = (f ?a), ?y = g[{"k":[-1]}] => ?x = (let $1 (g ?a) (h $1 $1))\n',
      example('rules/logic.rules'),
    ],
    read: (source) =>
      parseRules(source, { file }).rules.map(({ name, left, right }) => [
        name,
        ...[left, right].map((side) => (typeof side === 'function' ? [] : side.nodes)),
      ]),
  },
  term: {
    samples: [
      '# Été\n(let $1 (* é -2.5e-1)\n  (- $1 (t[-8] $1) u[a-b] v[{"k": [-1, "]#"]}] 1/3))\n',
    ],
    read: (source) => formatTerm(folding.parse(stringOf(source))),
  },
  einsum: {
    samples: ['...ié, éj -> ...ij\n', 'ab,bc,ca'],
    read(source) {
      const { operands, result } = parseSubscripts(stringOf(source));
      return [...operands, result].map(({ subscripts }) => subscripts.map(({ text }) => text));
    },
  },
  egraph: {
    samples: [`${JSON.stringify(EGRAPH, null, 1)}\n`, JSON.stringify(EGRAPH)],
    read: (source) => readEGraph(source, { file }),
  },
  profile: {
    samples: [writeProfile({ ...defaultProfile, description: 'cluster', assumed: ['send'] })],
    read: (source) => readProfile(source, { file }),
  },
  mtx: {
    samples: [
      '%%MatrixMarket matrix coordinate real skew-symmetric\n% Été\n3 3 2\n2 1 -1.5e-3\n3 1 4\n',
      '%%MatrixMarket matrix array integer general\n2 2\n1\n0\n-3\n4\n',
    ],
    read: (source) => readMatrixMarket(source, { file }),
  },
} satisfies Record<string, Format<string>>;

const array = { shape: [3, 4], data: Float64Array.from({ length: 12 }, (_, n) => 20 * n) };

export const BINARIES = {
  npy: { samples: [writeNpy(array)], read: (bytes) => readNpy(bytes, { file }) },
  npz: {
    samples: [
      writeNpz({ a: array, b: array }),
      zipSync({ 'a.npy': writeNpy(array) }, { mtime: '1990-01-01T12:00' }),
    ],
    read: (bytes) => ({ ...readNpz(bytes, { file }) }),
  },
  png: { samples: [writePng(array)], read: (bytes) => readPng(bytes, { file }) },
  gzip: { samples: TEXTS.mtx.samples.map((text) => gzipSync(text)), read: TEXTS.mtx.read },
} satisfies Record<string, Format<Uint8Array>>;
