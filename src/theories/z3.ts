// Z3, loaded when first asked. The manifest keeps it out of bundles for the browser.

import type { Z3Core } from 'z3-solver';
import { EggwrightError } from '../errors.js';

type Answer = 'unsatisfiable' | { readonly numerals: string[] } | { readonly reason: string };

const [UNSATISFIABLE, SATISFIABLE] = [-1, 1];
const MOST_MILLISECONDS = 2 ** 31;

let loading: Promise<Z3Core | undefined> | undefined;
/** Z3 takes one question at a time. */
let turn: Promise<unknown> = Promise.resolve();

async function load(): Promise<Z3Core | undefined> {
  const { init } = (await import('z3-solver')) as Partial<typeof import('z3-solver')>;
  return (await init?.())?.Z3;
}

/** Looks for values of `names` that satisfy an SMT-LIB script. */
export function solve(script: string, names: readonly string[], seconds: number): Promise<Answer> {
  const answer = turn.then(async () => {
    const z3 = await (loading ??= load());
    return z3 ? ask(z3, script, names, seconds) : { reason: 'Z3 does not run in a page' };
  });
  turn = answer.catch(() => undefined);
  return answer;
}

async function ask(
  z3: Z3Core,
  script: string,
  names: readonly string[],
  seconds: number,
): Promise<Answer> {
  const configuration = z3.mk_config();
  const milliseconds = Math.min(Math.max(1, Math.ceil(1000 * seconds)), MOST_MILLISECONDS);
  z3.set_param_value(configuration, 'timeout', String(milliseconds));
  const context = z3.mk_context(configuration);
  z3.del_config(configuration);
  try {
    const solver = z3.mk_solver(context);
    z3.solver_inc_ref(context, solver);
    z3.solver_from_string(context, solver, script);
    const error = z3.get_error_code(context);
    if (error)
      throw new EggwrightError(`Z3 refused a question: ${z3.get_error_msg(context, error)}`);
    const status: number = await z3.solver_check(context, solver);
    if (status === UNSATISFIABLE) return 'unsatisfiable';
    if (status !== SATISFIABLE)
      return { reason: `Z3 gave no answer (${z3.solver_get_reason_unknown(context, solver)})` };

    const model = z3.solver_get_model(context, solver);
    z3.model_inc_ref(context, model);
    const found = new Map<string, string>();
    for (let at = 0; at < z3.model_get_num_consts(context, model); at++) {
      const constant = z3.model_get_const_decl(context, model, at);
      const name = z3.get_symbol_string(context, z3.get_decl_name(context, constant));
      const value = z3.model_get_const_interp(context, model, constant);
      found.set(
        name,
        value && z3.is_numeral_ast(context, value) ? z3.get_numeral_string(context, value) : '',
      );
    }
    // A model leaves out the unknowns that do not matter.
    return { numerals: names.map((name) => found.get(name) ?? '0') };
  } finally {
    z3.del_context(context);
  }
}
