// Programs of each form, printed and loaded by the driver with no search before them.
import { compileDistributed, distributedBuilder } from '../driver/forms/distributed.js';
import { kernels } from '../driver/forms/kernel.js';
import { type CompiledLoops, loops } from '../driver/forms/loops.js';
import type { CompiledProgram } from '../driver/forms/program.js';
import { tasks } from '../driver/forms/tasks.js';
import { planOf } from '../driver/plan.js';
import type { Form } from '../driver/specializer.js';
import type { FloatType, SourceFile } from '../emit/distributed/compiled.js';
import type { DistributedProgram } from '../emit/distributed/program.js';
import { validateProgram } from '../emit/distributed/validate.js';
import type { LoopProgram } from '../emit/loops/program.js';
import { machineFor } from '../emit/machine.js';
import type { MachineProfile } from '../emit/profile/profile.js';
import type { Kernel } from '../emit/kernel.js';
import { targetNamed } from '../emit/targets/index.js';
import type { Roles } from '../emit/targets/target.js';
import type { Layout } from '../emit/tasks/layout.js';
import type { TaskProgram } from '../emit/tasks/program.js';
import { Deadline } from '../src/extract/deadline.js';

export { compileDistributed, validateProgram };
export type { CompiledLoops, CompiledProgram, FloatType, Kernel, SourceFile };
export type { DistributedTarget } from '../emit/targets/index.js';

export const traitsOf = (target: string) => targetNamed(target).traits;

const actions = <Program, Loaded>(form: Form<Program, Loaded>, program: Program) =>
  planOf({ name: 'tests', form, lower: () => program, bind: (loaded) => loaded }, {});

export const compileLoops = (program: LoopProgram, target?: string, roles?: Roles) =>
  actions(loops, { program, roles }).compile(target);

export const printLoops = (program: LoopProgram, target: string, name: string) =>
  actions(loops, { program }).emit(target, { name });

export const compileKernel = (kernel: Kernel, target: string) =>
  actions(kernels, kernel).compile(target);

export const emitKernel = (kernel: Kernel, target: string) => actions(kernels, kernel).emit(target);

export const emitDistributed = async (
  program: DistributedProgram,
  target: string,
  { name, type }: { name?: string; type?: FloatType } = {},
) => planOf(distributedBuilder(program.grid, type), { program }).emit(target, { name });

const NO_LAYOUT = { extents: [], tiles: [], blocks: [], fusion: [] };

export const loadTasks = (
  program: TaskProgram,
  target: string,
  { processes = 1, signal }: { processes?: number; signal?: AbortSignal } = {},
) => actions(tasks(processes), { program, layout: NO_LAYOUT }).compile(target, { signal });

export const printTasks = (
  program: TaskProgram,
  layout: Layout,
  target: string,
  { name, processes = 1 }: { name?: string; processes?: number } = {},
) => actions(tasks(processes), { program, layout }).emit(target, { name });

/** What the driver would hand to a search. */
export const requestFor = async (
  target: string,
  { count = 1, profile }: { count?: number; profile?: MachineProfile } = {},
) => ({
  machine: await machineFor(targetNamed(target), profile),
  traits: traitsOf(target),
  count,
  inspect: false,
  deadline: new Deadline(Infinity),
});
