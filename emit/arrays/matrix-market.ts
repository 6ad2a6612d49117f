// Matrix Market files, to and from sparse matrices. Nothing is allocated on the word of a header alone.
import { joined } from './compression.js';
import { narrowBytes, NumberLines, quoted } from './number-lines.js';
import { checkSparse, SPARSE_LIMIT, sparseFromEntries, type SparseMatrix } from './sparse.js';

const BANNER = '%%MatrixMarket matrix coordinate real general';

/** The words of the banner, each with the values that it may have and what they mean. */
const FORMATS = { coordinate: 'coordinate', array: 'array' } as const;
const FIELDS = {
  real: 'real',
  double: 'real',
  integer: 'integer',
  'unsigned-integer': 'integer',
  pattern: 'pattern',
} as const;
/** The factor with which an entry is mirrored. */
const SYMMETRIES = { general: 0, symmetric: 1, 'skew-symmetric': -1, hermitian: 1 };

/** Even an empty row takes memory, so a longer side must come with entries in proportion. */
const SIDES = { free: 2 ** 24, forEachEntry: 16 };

const LINES_AT_ONCE = 1 << 14;

interface Header {
  readonly format: keyof typeof FORMATS;
  readonly field: 'real' | 'integer' | 'pattern';
  readonly mirror: number;
  readonly rows: number;
  readonly columns: number;
  /** How many lines of entries follow, and what each holds. */
  readonly count: number;
  readonly fields: readonly string[];
}

/**
 * Reads either format, plain or gzipped. Symmetry is spelled out, and duplicates are summed. A pattern
 * has no `values` unless it has duplicates. The zeros of the array format are left out.
 * @param file What errors call the file.
 */
export function readMatrixMarket(
  content: Uint8Array | string,
  { file }: { readonly file?: string } = {},
): SparseMatrix {
  const lines = new NumberLines(
    narrowBytes(content, file ?? 'the matrix file', '.mtx file'),
    '%',
    file,
  );
  const header = readHeader(lines);
  const { i, j, values } = readEntries(lines, header);
  const { rows, columns } = header;
  const matrix = sparseFromEntries(rows, columns, i, j, values);
  if (values || matrix.columnIndices.length === i.length) return matrix;
  return sparseFromEntries(rows, columns, i, j, new Uint8Array(i.length).fill(1));
}

function readBanner(lines: NumberLines): Pick<Header, 'format' | 'field' | 'mirror'> {
  const words = lines.readText().toLowerCase().split(/\s+/);
  // Some collections write only one percent sign.
  if (!/^%%?matrixmarket$/.test(words[0]))
    throw lines.fault(`a Matrix Market file must start with a line such as "${BANNER}"`);
  const choose = <Meaning>(at: number, role: string, table: Record<string, Meaning>): Meaning => {
    const word = words.at(at);
    if (word !== undefined && Object.hasOwn(table, word)) return table[word];
    const found = word === undefined ? 'is missing' : `is ${quoted(word)}`;
    throw lines.fault(`the ${role} ${found}, but must be: ${Object.keys(table).join(', ')}`, at);
  };
  choose(1, 'object', { matrix: true });
  const format = choose(2, 'format', FORMATS);
  if (words[3] === 'complex')
    throw lines.fault(
      'complex matrices are not supported. Save the real and imaginary parts apart',
      3,
    );
  const [field, mirror] = [choose(3, 'field', FIELDS), choose(4, 'symmetry', SYMMETRIES)];
  if (field === 'pattern' && (format === 'array' || mirror < 0))
    throw lines.fault(`a pattern cannot be ${mirror < 0 ? 'skew-symmetric' : 'an array'}`, 3);
  if (words.length > 5 && !words[5].startsWith('%'))
    throw lines.fault('the banner must end after the symmetry', 5);
  return { format, field, mirror };
}

function readHeader(lines: NumberLines): Header {
  const { format, field, mirror } = readBanner(lines);
  const isArray = format === 'array';
  const sizes = ['rows', 'columns', ...(isArray ? [] : ['entries'])].map((it) => `number of ${it}`);
  if (!lines.read(sizes))
    throw lines.fault('the file ends before the line of its sizes, and may be truncated', Infinity);
  const [rows, columns, entries] = sizes.map((size, n) => {
    const value = lines.numbers[n];
    if (Number.isInteger(value) && value >= 0 && value <= SPARSE_LIMIT) return Math.abs(value);
    throw lines.fault(`the ${size} must be a whole number from 0 to ${SPARSE_LIMIT}`, n);
  });
  if (mirror !== 0 && rows !== columns)
    throw lines.fault(`a matrix with a symmetry must be square, not ${rows} by ${columns}`, 1);

  const count = !isArray ? entries : mirror === 0 ? rows * columns : (rows * (rows + mirror)) / 2;
  const fields = [...(isArray ? [] : ['row', 'column']), ...(field === 'pattern' ? [] : ['value'])];
  // Each number takes a digit and, but for the last, a separator.
  if (2 * fields.length * count - 1 > lines.bytesLeft) {
    throw lines.fault(
      `this line promises ${count} entries (${fields.join(', ')}), but only ${lines.bytesLeft} ` +
        'bytes follow. The file may be truncated',
      isArray ? 0 : 2,
    );
  }
  const longest = Math.max(SIDES.free, SIDES.forEachEntry * count);
  if (Math.max(rows, columns) > longest) {
    throw lines.fault(
      `a matrix of ${count} entries may have up to ${longest} rows and columns. Renumber those in use`,
      rows > longest ? 0 : 1,
    );
  }
  return { format, field, mirror, rows, columns, count, fields };
}

function readEntries(
  lines: NumberLines,
  { format, field, mirror, rows, columns, count, fields }: Header,
): { i: Int32Array; j: Int32Array; values?: Float64Array } {
  const room = mirror === 0 ? count : 2 * count;
  const [i, j] = [new Int32Array(room), new Int32Array(room)];
  const values = field === 'pattern' ? undefined : new Float64Array(room);
  const { numbers } = lines;
  const [isArray, last] = [format === 'array', fields.length - 1];
  const position = (n: number, side: number): number => {
    const given = numbers[n];
    if (given >= 1 && given <= side && given === (given | 0)) return (given | 0) - 1;
    const advice = given === 0 ? '. Matrix Market counts from 1' : '';
    throw lines.fault(
      `the ${fields[n]} must be a whole number from 1 to ${side}, not ${given}${advice}`,
      n,
    );
  };
  // An array goes down each column, and with a symmetry only through the lower triangle.
  const topOf = (column: number): number => (mirror === 0 ? 0 : mirror > 0 ? column : column + 1);
  let [row, column, filled] = [topOf(0) - 1, 0, 0];

  for (let entry = 0; entry < count; entry++) {
    if (!lines.read(fields))
      throw lines.fault(
        `the file ends after ${entry} of ${count} entries, and may be truncated`,
        Infinity,
      );
    if (!isArray) {
      row = position(0, rows);
      column = position(1, columns);
    } else if (++row === rows) row = topOf(++column);
    const value = values ? numbers[last] : 1;
    if (field === 'integer' && !Number.isInteger(value))
      throw lines.fault(`${value} is no integer. Change the field in the banner to real`, last);
    if (mirror < 0 && row === column && value !== 0)
      throw lines.fault('a skew-symmetric matrix has only zeros on its diagonal', last);
    if (isArray && value === 0) continue;
    if (values) values[filled] = value;
    i[filled] = row;
    j[filled++] = column;
    if (mirror === 0 || row === column) continue;
    if (values) values[filled] = mirror * value;
    i[filled] = column;
    j[filled++] = row;
  }
  if (lines.read(fields))
    throw lines.fault(`the header promises ${count} entries, and this is one more`);
  return {
    i: i.subarray(0, filled),
    j: j.subarray(0, filled),
    values: values?.subarray(0, filled),
  };
}

/** The shortest numeral that reads back as the same double. */
function numeral(value: number): string {
  if (Number.isFinite(value)) return Object.is(value, -0) ? '-0' : String(value);
  return Number.isNaN(value) ? 'nan' : value > 0 ? 'inf' : '-inf';
}

/** In the coordinate format with no symmetry, as real numbers or else as a pattern. */
export function writeMatrixMarket(matrix: SparseMatrix): Uint8Array {
  checkSparse(matrix);
  const { rows, columns, rowStarts, columnIndices, values } = matrix;
  const encoder = new TextEncoder();
  const pieces: Uint8Array[] = [];
  let text = `${values ? BANNER : BANNER.replace('real', 'pattern')}\n`;
  text += `${rows} ${columns} ${columnIndices.length}\n`;
  for (let row = 0; row < rows; row++)
    for (let at = rowStarts[row]; at < rowStarts[row + 1]; at++) {
      text += `${row + 1} ${columnIndices[at] + 1}${values ? ` ${numeral(values[at])}` : ''}\n`;
      if ((at + 1) % LINES_AT_ONCE !== 0) continue;
      pieces.push(encoder.encode(text));
      text = '';
    }
  return joined([...pieces, encoder.encode(text)]);
}
