// What a host program sees of a plan. It follows from the names, roles and shapes of the arrays
// alone, so neither the order of the equations nor the outcome of a search can change it.
import type { Machine } from '../../machine.js';
import { identifier, identifiers } from '../../text.js';
import type { FloatType } from '../compiled.js';
import type { DistributedProgram, DistributedTensor } from '../program.js';

export interface Member {
  /** The user's text. */
  readonly name: string;
  /** An identifier in C, C++ and Python. */
  readonly member: string;
}

export interface HostArray extends Member {
  readonly role: 'constant' | 'input' | 'output';
  /** A text is the member of a variable range. */
  readonly shape: readonly (number | string)[];
}

export interface Emission {
  readonly title: string;
  readonly type: FloatType;
  /** Whose memory the arrays lie in. */
  readonly device: Machine['device'];
}

export interface Signature extends Omit<Emission, 'title'> {
  /** Starts every name that the header declares. */
  readonly prefix: string;
  /** The length of every `shape` in the struct. */
  readonly rank: number;
  /** The variable ranges. Both lists are in the order of the struct. */
  readonly extents: readonly Member[];
  readonly arrays: readonly HostArray[];
}

const PYTHON_KEYWORDS = `False None True as async await def del elif except finally from global
  import in is lambda nonlocal pass raise with yield`.split(/\s+/);
/** A member that has the name of a type would hide it from later members. */
const TYPES = ['arguments', 'input', 'output'];

/** Like a keyword of C++, any other word that is taken gets an underscore. */
function membersOf(names: readonly string[], prefix: string): (name: string) => Member {
  const own = ['extents', 'int64_t', 'typeof_unqual', ...TYPES.map((it) => `${prefix}_${it}`)];
  const taken = [...PYTHON_KEYWORDS, ...own];
  const members = identifiers(names, taken);
  const used = new Set(members.values());
  return (name) => {
    const marked = `${identifier(name)}_`;
    const isMarked = taken.includes(identifier(name)) && used.size < used.add(marked).size;
    return { name, member: isMarked ? marked : (members.get(name) ?? name) };
  };
}

export function signatureOf(
  given: DistributedProgram,
  { title, type, device }: Emission,
): Signature {
  const { program, ranges } = given.variable ?? { program: given, ranges: [] };
  const { inputs, outputs, constants = [] } = program;
  const prefix = identifier(title).replace(/_$/, '');
  const all = [...inputs, ...outputs].sort((a, b) => (a.name < b.name ? -1 : 1));
  const member = membersOf(
    all.map(({ name }) => name),
    prefix,
  );
  const names = ranges.map(({ name }) => name);
  const extents = names.map(membersOf(names, prefix));
  const shapeOf = ({ shape }: DistributedTensor): HostArray['shape'] =>
    shape.map((own) => extents[ranges.findIndex(({ extent }) => extent === own)]?.member ?? own);
  const roleOf = (tensor: DistributedTensor): HostArray['role'] =>
    outputs.includes(tensor) ? 'output' : constants.includes(tensor) ? 'constant' : 'input';
  const arrays = all.map((it) => ({ ...member(it.name), role: roleOf(it), shape: shapeOf(it) }));
  return {
    prefix,
    type,
    device,
    rank: Math.max(1, ...all.map(({ shape }) => shape.length)),
    extents,
    arrays: arrays.sort((a, b) => a.role.localeCompare(b.role, 'en')),
  };
}

/** A digest (FNV-1a) that a caller and a library have in common only if they have one header. */
export function digestOf(signature: Signature): string {
  const hash = new TextEncoder()
    .encode(JSON.stringify(signature))
    .reduce(
      (sum, byte) => BigInt.asUintN(64, (sum ^ BigInt(byte)) * 0x100000001b3n),
      0xcbf29ce484222325n,
    );
  return hash.toString(16).padStart(16, '0');
}
