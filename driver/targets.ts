// Which target takes a program, and the fall-back when this machine lacks its toolchain.
import { inNode, warnOnce } from '../emit/host.js';
import type { MissingToolchainError } from '../emit/native/toolchain.js';
import { isPlaced, type Placement } from '../emit/placement.js';
import { PLAIN, PORTABLE, TARGETS } from '../emit/targets/index.js';
import type { Target } from '../emit/targets/target.js';
import { InputError, ToolchainError } from '../src/errors.js';
import type { Form } from './specializer.js';

/** What is to run. */
interface Subject {
  readonly name: string;
  readonly form: Pick<Form<never, unknown>, 'takes' | 'refusal'>;
}

/** A target that users may name for this form, whether or not it suits the program. */
export function knownTarget({ name: what, form }: Subject, name: string): Target {
  const target = TARGETS.find((it) => it.name === name);
  if (target && form.takes(target)) return target;
  const names = TARGETS.filter(form.takes).map((it) => it.name);
  const fault = `there is no target ${String(name)}${target ? ` for ${what}` : ''}`;
  throw new InputError(`${fault}; choose one of ${names.join(', ')}`);
}

export function targetFor(subject: Subject, name?: string): Target {
  const { form } = subject;
  const target = name === undefined ? usualTarget(subject) : knownTarget(subject, name);
  const refusal = form.refusal?.(target);
  if (refusal) throw new InputError(refusal);
  return target;
}

/** Hosts or a launcher ask for ranks, so they name a target, and nothing falls back. */
export function placedTarget(
  subject: Subject,
  name: string | undefined,
  placement: Placement,
): string | undefined {
  if (!isPlaced(placement)) return name;
  const able = TARGETS.filter((it) => it.traits.ranks && subject.form.takes(it));
  const names = able.map((it) => it.name);
  if (name === undefined ? able.length > 0 : names.includes(name))
    return name ?? (able.find(({ isUsual }) => isUsual) ?? able[0]).name;
  const option = placement.hosts ? 'hosts' : 'launcher';
  throw new InputError(
    able.length > 0
      ? `the ${name} target runs in this process, and takes no ${option}; use ${names.join(' or ')}`
      : `${subject.name} run in this process, and take no ${option}`,
  );
}

const isAble = (form: Subject['form']) => (target: Target) =>
  form.takes(target) && !form.refusal?.(target);

/** The fastest that needs no toolchain. */
export const portableTarget = ({ form }: Subject): Target | undefined =>
  PORTABLE.find(isAble(form));

function usualTarget(subject: Subject): Target {
  const able = TARGETS.filter(isAble(subject.form));
  const native = inNode() ? able.filter(({ traits }) => traits.native) : [];
  const usual = native.find(({ isUsual }) => isUsual) ?? native[0];
  return usual ?? portableTarget(subject) ?? able[0] ?? PLAIN;
}

export const isLack = (error: unknown): error is MissingToolchainError =>
  error instanceof ToolchainError && 'lack' in error;

/** Does some work for a target. If none is named and the usual one is missing, again for a portable one. */
export async function onTarget<Result>(
  subject: Subject,
  name: string | undefined,
  work: (target: Target, mayFallBack: boolean) => Promise<Result>,
): Promise<Result> {
  const target = targetFor(subject, name);
  const portable = portableTarget(subject);
  const mayFallBack = name === undefined && target.traits.native && portable !== undefined;
  try {
    return await work(target, mayFallBack);
  } catch (error) {
    if (!mayFallBack || !isLack(error)) throw error;
    const language = portable === PLAIN ? 'JavaScript' : 'WebAssembly';
    warnOnce(`kernels run as ${language}, which is slower: ${error.lack}`);
    return work(portable, false);
  }
}

export function requireHost({ name, traits }: Target): void {
  if (traits.native && !inNode())
    throw new ToolchainError(`the ${name} target needs Node; use the ${PLAIN.name} target`);
}
