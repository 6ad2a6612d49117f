// Asks the engine which names the scopes around a function bind, which its text does not show.
import type { Runtime, Session } from 'node:inspector';
import { builtin } from './builtins.js';

const KEY = 'eggwright.inspected';
let session: Session | undefined;

/** A session within the process answers at once. */
function ask<Answer>(method: string, parameters: object): Answer {
  let answer: Answer | undefined;
  session?.post(method, parameters, (_, given) => (answer = given as Answer));
  if (!answer) throw new Error(`the inspector gave no answer to ${method}`);
  return answer;
}

const propertiesOf = (
  { objectId }: Runtime.RemoteObject = { type: '' },
): Runtime.GetPropertiesReturnType =>
  ask('Runtime.getProperties', { objectId, ownProperties: true });

/** Those but the global ones, or nothing if this runtime will not say. */
export function boundAround(code: unknown): Set<string> | undefined {
  try {
    if (!session) {
      const opened = new (builtin('node:inspector').Session)();
      opened.connect();
      session = opened;
    }
    Reflect.set(globalThis, Symbol.for(KEY), code);
    const expression = `globalThis[Symbol.for('${KEY}')]`;
    const { result } = ask<Runtime.EvaluateReturnType>('Runtime.evaluate', {
      expression,
      objectGroup: KEY,
    });
    const scopes = propertiesOf(result).internalProperties?.find(
      ({ name }) => name === '[[Scopes]]',
    );
    const local = propertiesOf(scopes?.value).result.filter(
      ({ name, value }) => /^\d+$/.test(name) && value?.description !== 'Global',
    );
    const names = local.flatMap(({ value }) => propertiesOf(value).result.map(({ name }) => name));
    ask('Runtime.releaseObjectGroup', { objectGroup: KEY });
    return new Set(names);
  } catch {
    return undefined;
  } finally {
    Reflect.deleteProperty(globalThis, Symbol.for(KEY));
  }
}
