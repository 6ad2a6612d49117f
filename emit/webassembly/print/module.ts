// Prints a loop program as a WebAssembly module.
import { ALL_ARRAY_TYPES } from '../../arrays/checks.js';
import { allExpressions, allStatements, expressionsOf, type Named } from '../../loops/inspect.js';
import type { LoopProgram, Procedure, Scratch } from '../../loops/program.js';
import type { Roles } from '../../targets/target.js';
import { inLines, JOB, type WasmModule } from '../layout.js';
import { type Callee, Frame, type Surroundings, typeOfLocal } from './frame.js';
import { isVectorFunction } from './functions.js';
import { access, bytesOf, type Code, get, op, set, type ValueType } from './instructions.js';
import { INSTRUCTIONS, jobWord } from './scalars.js';
import { assemble, type Definition, type Import } from './sections.js';
import { Statements } from './statements.js';

const FROM_HOST: Import[] = [
  { from: 'host', name: 'fork', parameters: ['i32', 'i32', 'i32', 'i32', 'f64', 'i32'] },
  { from: 'host', name: 'remainder', parameters: ['f64', 'f64'], result: 'f64' },
];

function importsOf({ kernels, entries }: LoopProgram): Import[] {
  const found = new Map<string, Import>();
  for (const statement of allStatements([...kernels, ...entries].flatMap(({ body }) => body)))
    for (const it of expressionsOf(statement).flatMap(allExpressions)) {
      if (it.kind !== 'math' || it.name === 'multiplyAdd') continue;
      const [{ name }, parameters] = [it, it.operands.map((): ValueType => 'f64')];
      if (!INSTRUCTIONS[name] && !isVectorFunction(name))
        found.set(name, { from: 'Math', name, parameters, result: 'f64' });
    }
  return [...FROM_HOST, ...found.values()];
}

function base64(bytes: Uint8Array): string {
  let text = '';
  for (const byte of bytes) text += String.fromCharCode(byte);
  return btoa(text);
}

class Module implements Surroundings {
  readonly isRelaxed: boolean;
  readonly imports: readonly Import[];
  readonly definitions: Definition[] = [];
  readonly constantsAt: number;
  readonly constantBytes: number[] = [];
  tasks = 0;
  private readonly kernels = new Map<Procedure, Callee>();

  constructor(program: LoopProgram) {
    const arrays = Math.max(0, ...program.entries.map(({ parameters }) => parameters.length));
    this.isRelaxed = !!program.relaxed;
    this.imports = importsOf(program);
    this.constantsAt = inLines(4 * (JOB.arrays + arrays));
  }

  imported(name: string): number {
    return this.imports.findIndex((it) => it.name === name);
  }

  constants({ array, values = [] }: Scratch): number {
    const { constantBytes } = this;
    const start = inLines(constantBytes.length);
    while (constantBytes.length < start) constantBytes.push(0);
    for (const byte of bytesOf(new ALL_ARRAY_TYPES[array.type](values))) constantBytes.push(byte);
    return this.constantsAt + start;
  }

  kernel(procedure: Procedure): Callee {
    const callee = this.kernels.get(procedure) ?? this.define(procedure);
    this.kernels.set(procedure, callee);
    return callee;
  }

  /** The number of a task is the one in its name. */
  task(procedure: Procedure): Callee {
    const [number, taken] = [this.tasks++, procedure.parameters.length - 2];
    const argument = (named: Named, n: number): Code =>
      n < taken
        ? access(`${typeOfLocal(named)}.load`, { pointer: get(2), offset: 8 * n })
        : op('i64.from_f64', get(3 + n - taken));
    const outside = { name: `task${number}`, takes: ['i32', 'f64', 'f64'] as const, argument };
    return { ...this.define(procedure, outside), number };
  }

  entry(procedure: Procedure, number: number): Callee {
    const argument = (_: Named, n: number): Code => access('i32.load', jobWord(JOB.arrays + n));
    return this.define(procedure, { name: `entry${number}`, takes: [], argument });
  }

  /** @param outside For a function that is exported: what it takes, and where its arguments are. */
  private define(
    { parameters, body }: Procedure,
    outside?: {
      name: string;
      takes: readonly ValueType[];
      argument(named: Named, n: number): Code;
    },
  ): Callee {
    const frame = new Frame(this);
    const count = frame.locals.length + (outside?.takes ?? parameters).length;
    outside?.takes.forEach((type) => frame.local(type));
    const start = parameters.map((named, n) => {
      const local = frame.declare(named);
      return outside ? set(local, outside.argument(named, n)) : [];
    });
    const code = [start, new Statements(frame).block(body)];
    const [taken, locals] = [frame.locals.slice(0, count), frame.locals.slice(count)];
    const defined = this.definitions.push({
      ...{ parameters: taken, locals, code },
      exported: outside?.name,
    });
    return { number: this.imports.length + defined - 1, stackBytes: frame.stackBytes };
  }
}

export function printWasm(program: LoopProgram, roles?: Roles): WasmModule {
  const module = new Module(program);
  const stacks = program.entries.map((entry, n) => module.entry(entry, n).stackBytes);
  const { bytes, relaxed } = assemble(module.imports, module.definitions);
  return {
    bytes: base64(bytes),
    relaxed,
    constants: base64(new Uint8Array(module.constantBytes)),
    constantsAt: module.constantsAt,
    stackBytes: Math.max(0, ...stacks),
    hasTasks: module.tasks > 0,
    entries: program.entries.map(({ parameters }, entry) =>
      parameters.map(({ type, writable }, n) => ({
        type,
        role: writable ? (roles?.[entry]?.[n] ?? 'update') : 'input',
      })),
    ),
  };
}
