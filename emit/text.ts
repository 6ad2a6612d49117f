// Makes a user's text safe in C++ and JavaScript: as an identifier, a string, a comment or a file name.

const words = (text: string): string[] => text.trim().split(/\s+/);

const KEYWORDS = words(`
  alignas alignof and and_eq asm auto bitand bitor bool break case catch char char8_t char16_t
  char32_t class compl concept const const_cast consteval constexpr constinit continue
  contract_assert co_await co_return co_yield decltype default delete do double dynamic_cast else
  enum explicit export extern false float for friend goto if inline int long mutable namespace new
  noexcept not not_eq nullptr operator or or_eq private protected public register reinterpret_cast
  requires restrict return short signed sizeof static static_assert static_cast struct switch
  template this thread_local throw true try typedef typeid typename typeof union unsigned using
  virtual void volatile wchar_t while xor xor_eq`);

/** The macros of compilers and system headers that `MACRO_STYLE` misses. */
const MACROS = words(`
  I alloca assert assert_perror complex errno i386 imaginary linux major makedev math_errhandling
  minor offsetof sched_priority stderr stdin stdout strdupa strndupa sun unix
  L_ctermid L_cuserid L_tmpnam P_tmpdir`);

const MACRO_STYLE =
  /^(?=...)[A-Z][A-Z\d_]*[A-Z]|^(?:va|st|si|sa|sigev|pthread|ompi)_|^(?:hto[bl]e\d+|[bl]e\d+toh)$|^timer(?:add|sub|cmp|clear|isset)$|^issubnormal$/;

const RESERVED = new Set([...KEYWORDS, ...MACROS, 'grid', 'ew']);

const GREEK = words(`
  alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi omicron pi rho sigma
  sigma tau upsilon phi chi psi omega`);

function spell(character: string): string {
  if (/\w/.test(character)) return character;
  if (character === "'" || character === '′') return '_prime';
  if (!/[\p{L}\p{N}]/u.test(character)) return '_';
  const lower = character.toLowerCase();
  const greek: string | undefined = GREEK[lower.charCodeAt(0) - 'α'.charCodeAt(0)];
  if (greek === undefined) return `u${character.codePointAt(0)?.toString(16)}`;
  return lower === character ? greek : greek[0].toUpperCase() + greek.slice(1);
}

/** The nearest ASCII name that is neither a keyword, nor reserved, nor likely to be a macro. */
export function identifier(name: string): string {
  const spelled = [...name].map(spell).join('').replace(/_+/g, '_');
  const stem = /^[A-Za-z]/.test(spelled) ? spelled : `x${spelled}`;
  if (!RESERVED.has(stem) && !MACRO_STYLE.test(stem)) return stem;
  // Include guards may end in an underscore.
  return stem.endsWith('_') || /_H(?:PP)?$/.test(stem) ? `x_${stem}` : `${stem}_`;
}

/**
 * Distinct identifiers, none of them `reserved`. A name that needs no change keeps it, whatever the
 * others become.
 */
export function identifiers(
  names: readonly string[],
  reserved: readonly string[] = [],
): Map<string, string> {
  const kept = names.filter((name) => identifier(name) === name && !reserved.includes(name));
  const chosen = new Map(kept.map((name) => [name, name]));
  const taken = new Set([...kept, ...reserved]);
  for (const name of new Set(names.filter((name) => !chosen.has(name)))) {
    let candidate = identifier(name);
    for (let copy = 2; taken.has(candidate); copy++) candidate = identifier(`${name}_${copy}`);
    taken.add(candidate);
    chosen.set(name, candidate);
  }
  return chosen;
}

const utf8 = (text: string): number[] => [...new TextEncoder().encode(text)];

/** Octal escapes end after three digits, so they cannot swallow the next character. */
export const stringLiteral = (text: string): string =>
  `"${text.replace(/[^ -~]|["\\?]/gu, (character) =>
    utf8(character)
      .map((byte) => `\\${byte.toString(8).padStart(3, '0')}`)
      .join(''),
  )}"`;

/** A string or any JSON as JavaScript. It cannot steer a terminal, or end the script of a page. */
export const jsLiteral = (value: unknown): string =>
  JSON.stringify(value).replace(
    /<(?=[/!])|[\u007f-\u009f\u2028-\u202e\u2066-\u2069]/g,
    (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );

/** Unicode's classes take milliseconds to compile, which a cached kernel should not wait for. */
const printable = (text: string): string =>
  /^[ -~]*$/.test(text) ? text : text.replace(/[\p{C}\p{Zl}\p{Zp}]/gu, ' ');

/** One line, which no backslash or trigraph at its end joins to the next, and no tag ends. */
export const comment = (text: string): string =>
  `// ${printable(text).trim()}`.replace(/(\\|\?\?\/)$/, '$1.').replace(/<(?=\/|!--)/g, '< ');

/** A name that stays in its folder and is never taken for an option. Distinct names stay so. */
export function fileStem(name: string): string {
  if (/^\w+$/.test(name)) return name;
  return name.replace(/^-|[^\p{L}\p{M}\p{N}_-]/gu, (character) =>
    utf8(character)
      .map((byte) => `%${byte.toString(16).toUpperCase().padStart(2, '0')}`)
      .join(''),
  );
}

export function doubleLiteral(value: number): string {
  if (Number.isNaN(value)) return 'ew::notANumber';
  if (!Number.isFinite(value)) return value > 0 ? 'ew::infinity' : '-ew::infinity';
  const digits = Object.is(value, -0) ? '-0' : String(value);
  return /[.e]/.test(digits) ? digits : `${digits}.0`;
}

export const indent = (lines: readonly string[]): string[] =>
  lines.flatMap((text) => text.split('\n')).map((line) => line && `  ${line}`);

export const costText = (cost: number): string => String(Number(cost.toPrecision(6)));

export const braces = (items: readonly (string | number)[]): string => `{${items.join(', ')}}`;
