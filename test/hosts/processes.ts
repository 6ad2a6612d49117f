// Finds the processes that a test has started.
import { readdirSync, readFileSync } from 'node:fs';

/** The processes whose variable `MACHINE` has this value, each with its command. */
export function marked(value: string): [id: number, command: string][] {
  return readdirSync('/proc').flatMap((id): [number, string][] => {
    try {
      const [variables, command] = ['environ', 'cmdline'].map((file) =>
        readFileSync(`/proc/${id}/${file}`, 'latin1'),
      );
      return variables.includes(`MACHINE=${value}\0`) ? [[Number(id), command]] : [];
    } catch {
      return [];
    }
  });
}
