// Follows the first warp of some blocks through each kernel, to see where its threads go at once. Only
// indices are computed, and only the first passes of loops, so arrays of any size cost the same.
import { folded } from '../../emit/loops/build.js';
import { block, type DeviceKernel, thread } from '../../emit/loops/cuda/kernel.js';
import { Split } from '../../emit/loops/cuda/split.js';
import { allStatements, contains, operandsOf, typeOf } from '../../emit/loops/inspect.js';
import {
  BYTES,
  type Comparison,
  type Element,
  type Expression,
  type LoopProgram,
  type Statement,
  type Variable,
} from '../../emit/loops/program.js';

const [WARP, SECTOR_BYTES, BANKS, PASSES] = [32, 32, 32, 2];

export interface Launch {
  readonly name: string;
  readonly blocks: number;
  readonly threads: number;
  /** The most sectors of global memory in one access, over those of 32 neighbouring elements. */
  readonly scatter: number;
  /** The same for the words of shared memory that lie in one bank. */
  readonly conflicts: number;
}

type Note = (element: Element, at: number, passes: string) => void;

class Walk {
  constructor(
    private readonly values = new Map<Variable, number>(),
    private readonly note?: Note,
  ) {}

  value(it: Expression, passes = ''): number {
    if (it.kind === 'literal') return it.value;
    if (it.kind === 'variable') return this.values.get(it) ?? 0;
    if (it.kind === 'select') return this.value(this.holds(it.when) ? it.yes : it.no, passes);
    const [a, b] = operandsOf(it).map((operand) => this.value(operand, passes));
    if (it.kind === 'element') this.note?.(it, a, passes);
    if (typeOf(it) === 'f64' || typeOf(it) === 'f32') return NaN;
    return it.kind === 'binary' ? this.value(folded(it.operator, a, b)) : a;
  }

  run(body: readonly Statement[], passes = ''): void {
    for (const it of body) {
      if (it.kind === 'let') this.values.set(it.variable, this.value(it.value, passes));
      if (it.kind === 'assign') for (const side of [it.target, it.value]) this.value(side, passes);
      if (it.kind === 'if') this.run(this.holds(it.when) ? it.body : it.otherwise, passes);
      for (let pass = 0; it.kind === 'for' && pass < PASSES; pass++) {
        const counter = this.value(it.start) + pass * it.step;
        this.values.set(it.counter, counter);
        if (counter < this.value(it.end)) this.run(it.body, `${passes} ${pass}`);
      }
    }
  }

  private holds(when: readonly Comparison[]): boolean {
    return when.every(({ operator, left, right }) => {
      const [a, b] = [this.value(left), this.value(right)];
      return { '<': a < b, '<=': a <= b, '==': a === b, '!=': a !== b }[operator];
    });
  }
}

function measured(kernel: DeviceKernel): Omit<Launch, 'name'> {
  const blocks = new Walk().value(kernel.blocks);
  const accesses = new Map<Element, Map<string, Set<number>>>();
  for (const own of new Set([0, Math.floor(blocks / 3), blocks - 1]))
    for (let lane = 0; lane < Math.min(WARP, kernel.threads); lane++) {
      const note: Note = (element, at, passes) => {
        const known = accesses.get(element) ?? new Map<string, Set<number>>();
        const key = `${own}:${passes}`;
        accesses.set(element, known.set(key, (known.get(key) ?? new Set<number>()).add(at)));
      };
      new Walk(new Map([[block, own]]).set(thread, lane), note).run(kernel.body);
    }
  let [scatter, conflicts] = [0, 0];
  for (const [{ array }, requests] of accesses)
    for (const places of requests.values()) {
      const bytes = BYTES[array.type];
      if (kernel.shared?.has(array)) {
        const banks = [...places].map((at) => ((at * bytes) / 4) % BANKS);
        const fullest = Math.max(...banks.map((bank) => banks.filter((it) => it === bank).length));
        conflicts = Math.max(conflicts, fullest / (bytes / 4));
      } else {
        const sectors = new Set([...places].map((at) => Math.floor((at * bytes) / SECTOR_BYTES)));
        scatter = Math.max(scatter, sectors.size / ((WARP * bytes) / SECTOR_BYTES));
      }
    }
  return { blocks, threads: kernel.threads, scatter, conflicts };
}

/** The kernels of a program, and how many loops of its host code launch one. */
export function launchesOf(program: LoopProgram): { launches: Launch[]; hostLoops: number } {
  const { kernels, program: split } = new Split(program);
  const host = [...split.entries, ...split.kernels].filter((it) => !kernels.has(it));
  return {
    launches: [...kernels].map(([{ name }, kernel]) => ({ name, ...measured(kernel) })),
    hostLoops: allStatements(host.flatMap(({ body }) => body)).filter(
      (it) => it.kind === 'for' && contains(it.body, 'call'),
    ).length,
  };
}
