import { gzipSync } from 'node:zlib';
import { describe, expect, it } from 'vitest';
import { Graph, readSnap, type SnapEdges, type SnapOptions } from '../../domains/graph/index.js';
import { InputError } from '../../src/errors.js';

const pairsOf = ({ sources, targets, ids }: SnapEdges): number[][] =>
  Array.from(sources, (source, at) => [ids[source], ids[targets[at]]]);

const PAIRS = [
  [30, 7],
  [7, 2 ** 32 + 7],
  [7, 7],
  [30, 7],
  [0, 2 ** 53 - 1],
];
const listed = (between: string): string => PAIRS.map((pair) => `${pair.join(between)}\n`).join('');
const PUBLISHED = `# Directed graph: a.txt\n# Nodes: 5 Edges: 5\n# FromNodeId\tToNodeId\n${listed('\t')}`;

describe('readSnap', () => {
  it.each<[string, string | Uint8Array]>([
    ['tabs', PUBLISHED],
    ['spaces', listed('  ').replaceAll('\n', ' # an edge\n\n')],
    ['CRLF and a mark', Buffer.from(`\ufeff${PUBLISHED.replaceAll('\n', '\r\n')}`)],
    ['CR and no last break', listed(' ').replaceAll('\n', '\r').trim()],
    ['UTF-16', Buffer.from(`\ufeff${PUBLISHED}`, 'utf16le')],
    ['gzip', gzipSync(PUBLISHED)],
    ['commas', `\ufeff${listed(',')}`],
    ['a header line', `node_1,node_2\n${listed(', ')}`],
    ['a spreadsheet', `;;\n"from";"to";\n${listed(' ;').replace(/\d+/g, '"$&"')};;\n`],
  ])('reads %s', (_, content) => {
    const edges = readSnap(content);
    expect(pairsOf(edges)).toEqual(PAIRS);
    expect([...edges.ids]).toEqual([0, 7, 30, 2 ** 32 + 7, 2 ** 53 - 1]);
    expect([...Graph.fromEdges(edges).neighbors(1)]).toEqual([1, 2, 3]);
  });

  it('numbers many ids that differ only in their high bits', () => {
    const pairs = Array.from({ length: 5000 }, (_, at) => [((at * 37) % 3001) * 2 ** 32, at]);
    const edges = readSnap(pairs.map((pair) => pair.join(' ')).join('\n'));
    expect(pairsOf(edges)).toEqual(pairs);
    expect([...edges.ids]).toEqual([...new Set(pairs.flat())].sort((a, b) => a - b));
  });

  it('reads ids that no double holds when asked to', () => {
    const [low, high] = [116374117927631468606n, 116374117927631468607n];
    const text = `${high} ${low}\n07 ${high}\n7 ${low}`;
    const { ids, sources, targets } = readSnap(text, { longIds: true });
    expect([ids, [...sources], [...targets]]).toEqual([
      [7n, low, high],
      [2, 0, 0],
      [1, 2, 1],
    ]);
    expect(() => readSnap(text)).toThrow('with the option longIds');
    expect(() => readSnap('1 1.2e20', { longIds: true })).toThrow(
      '1:3: the target must be written in digits',
    );
  });

  it('keeps every other column, and takes weights only when asked', () => {
    const rated = '6,2,-4,1289241911.72836\n6,5,2,1289241941.5\n';
    const [ratings, times] = [
      Float64Array.of(-4, 2),
      Float64Array.of(1289241911.72836, 1289241941.5),
    ];
    expect(readSnap(rated).weights).toBeUndefined();
    expect(readSnap(rated).columns).toEqual({ 3: ratings, 4: times });
    const named = readSnap(`to,from,rating,time\n${rated}`, {
      source: 'from',
      target: 1,
      weight: 'rating',
    });
    expect(pairsOf(named)).toEqual([
      [2, 6],
      [5, 6],
    ]);
    expect([named.weights, named.columns]).toEqual([ratings, { time: times }]);
  });

  it('reports what the comments state', () => {
    const tops = [PUBLISHED, '# Undirected graph: b.txt\n', '1 2', '#'];
    expect(tops.map((text) => readSnap(text).directed)).toEqual([
      true,
      false,
      undefined,
      undefined,
    ]);
    const warnings: string[] = [];
    for (const text of [PUBLISHED, PUBLISHED.replace('7\t7\n', '')])
      readSnap(text, { onWarning: (message) => warnings.push(message) });
    expect(warnings).toEqual(['the edge list states 5 edges, but has 4. It may be truncated']);
  });

  it.each<[string | Uint8Array, string, SnapOptions?]>([
    ['# c\n1 2\n3', 'a.txt:3:2: the target is missing. The file may be truncated'],
    ['1 2\n3 4 5\n', '2:5: by the first edge, this line has only: source, target'],
    ['1,2\n3,x\n', '2:3: the target must be a number, not "x"'],
    ['1,,2\n', '1:3: the target must be a number, not ""'],
    ['1 x\n', '1:3: the target must be a number'],
    ['1 2 0,5\n', '1:5: the column 3 must be a number, not "0,5". Use spaces'],
    ['1;2;0,5\n', '1:5: the column 3 must be a number, not "0,5". Use ";"'],
    ['1 2\n-1 2\n', '2:1: the source must be a whole number'],
    ['1 2.5\n', '1:3: the target must be a whole number'],
    ['1 9007199254740993\n', 'not "9007199254740993"'],
    ['', 'a.txt:1:1: the file is empty'],
    ['7\n', '1:2: a line must have a source and a target'],
    [',a,b\n0,1,2\n', '1:1: each column of the header needs a name'],
    ['time,source,target\n0,1,2\n', '1:6: the source is read from column 1'],
    ['%%MatrixMarket matrix coordinate pattern general\n', 'use readMatrixMarket'],
    ['1 2 nan\n', '1:5: the weight must be finite', { weight: 3 }],
    ['a,b\n1,2\n', 'the option weight is "w", but the columns are: a, b', { weight: 'w' }],
    ['1 2\n', 'column 2 cannot be both the target and the weight', { weight: 2 }],
    [gzipSync(PUBLISHED).subarray(0, 60), 'a.txt is a truncated or damaged gzip file'],
  ])('names place and cause of fault %#', (content, message, options) => {
    const read = (): unknown => readSnap(content, { file: 'a.txt', ...options });
    expect(read).toThrow(InputError);
    expect(read).toThrow(message);
  });
});
