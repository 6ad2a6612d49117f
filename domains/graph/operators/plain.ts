// Runs a program by calling its functions, for those that the reader cannot translate.
import { pauser } from '../../../emit/host.js';
import { InputError } from '../../../src/errors.js';
import { claimOf, coverageOf } from '../../../src/result/claim.js';
import type { Job, Outcome } from '../job.js';
import type { Operator } from '../program.js';

type Subjects = Record<string, unknown>;

const WORK_BETWEEN_CLOCKS = 2 ** 14;

function bind({ code, operands }: Operator, subjects: Subjects): () => unknown {
  const call = code as (...values: unknown[]) => unknown;
  return () =>
    call(
      ...operands.map(([subject, property]) =>
        property === undefined ? subjects[subject] : (subjects[subject] as Subjects)[property],
      ),
    );
}

/** One object that stands for whichever vertex `id` gives. */
function vertexView(
  { program, state, out, into }: Job,
  id: () => number,
  mayWrite?: () => boolean,
): object {
  const fact = (get: () => number): PropertyDescriptor => ({ get, enumerable: true });
  const field = (name: string, at: number): PropertyDescriptor => ({
    ...fact(() => state[at][id()]),
    set(value: number) {
      if (!mayWrite?.())
        throw new InputError(`only receive may assign to ${name}, and only for its own vertex`);
      state[at][id()] = value;
    },
  });
  const properties = {
    id: fact(id),
    outDegree: fact(() => out.starts[id() + 1] - out.starts[id()]),
    inDegree: fact(() => into.starts[id() + 1] - into.starts[id()]),
    ...Object.fromEntries(program.fields.map(([name], at) => [name, field(name, at)])),
  };
  return Object.preventExtensions(Object.defineProperties({}, properties));
}

export async function runPlainly(job: Job, signal?: AbortSignal): Promise<Outcome> {
  const { program, stepLimit } = job;
  const { starts, neighbors, weights } = job.out;
  const vertices = starts.length - 1;
  let [source, target, receiving] = [0, 0, false];
  const mayWrite = (): boolean => receiving;
  const subjects: Subjects = {
    source: vertexView(job, () => source),
    target: vertexView(job, () => target, mayWrite),
  };
  const [send, combine, receive] = [program.send, program.combine, program.receive].map((it) =>
    bind(it, subjects),
  );
  const listens = program.listens ? bind(program.listens, subjects) : (): boolean => true;
  const parameters = Object.fromEntries(
    program.parameters.map((name, at) => [name, job.parameters[at]]),
  );
  subjects.parameters = Object.freeze(parameters);

  const pause = pauser(signal);
  let work = 0;
  let active = job.active
    ? Array.from(job.active)
    : Array.from({ length: vertices }, (_, id) => id);
  let steps = 0;
  for (; active.length > 0 && steps < stepLimit; steps++) {
    subjects.context = Object.freeze({ ...parameters, step: steps });
    const inbox = new Map<number, number>();
    for (source of active) {
      for (let edge = starts[source]; edge < starts[source + 1]; edge++) {
        target = neighbors[edge];
        subjects.weight = weights ? weights[edge] : 1;
        const message = listens() ? send() : undefined;
        if (message === undefined || message === null) continue;
        [subjects.a, subjects.b] = [inbox.get(target), Number(message)];
        inbox.set(target, Number(subjects.a === undefined ? message : combine()));
      }
      work += 1 + starts[source + 1] - starts[source];
      if (work <= WORK_BETWEEN_CLOCKS) continue;
      work = 0;
      await pause();
    }
    if (program.otherwise !== undefined)
      for (target of active)
        if (!inbox.has(target) && listens()) inbox.set(target, program.otherwise);
    active = [];
    receiving = true;
    for ([target, subjects.message] of inbox) if (receive()) active.push(target);
    receiving = false;
  }
  const variants = steps > 0 ? [{ variant: 'plain', steps }] : [];
  const claim = claimOf(coverageOf('saturated', ['all compiled variants']));
  return { target: 'plain', variants, ...claim, steps, active: Int32Array.from(active).sort() };
}
