// The files that make up one set of rules. Only the caller's `include` can reach another file.

import { InputError } from '../errors.js';
import { cleanWords, outsideStrings, placeAt, textOf } from '../text.js';

/**
 * Reads what `include "path"` names in the file `from`. It gives each file one name, however it was
 * reached, and throws an `InputError` if it cannot be read.
 */
export type Include = (
  path: string,
  from: string | undefined,
) => { readonly file: string; readonly source: string | Uint8Array };

const MOST_CHARACTERS = 10_000_000;
const MOST_RULES = 50_000;
const DEEPEST = 32;
const RULE_START = /^ *(?!(?:cost|arity|interface|phase|fold|include) [^>\n]*$)[^ #\n]/gm;
const INCLUDE = /^( *include +)"([^"]+)" *(?:#.*)?$/;

export interface RulesFile {
  readonly lines: readonly string[];
  readonly file: string | undefined;
  /** Those that led here, outermost first. */
  readonly within: readonly (string | undefined)[];
}

export const isInclude = (content: string): boolean => INCLUDE.test(content);

export class Files {
  private readonly seen = new Set<string | undefined>();
  private characters = 0;
  private rules = 0;

  constructor(private readonly include: Include | undefined) {}

  /** The limits hold for all files together. They are checked first, so that a refusal comes at once. */
  open(
    source: string | Uint8Array,
    file: string | undefined,
    within: RulesFile['within'] = [],
  ): RulesFile {
    const whole = textOf(source, file ?? 'the text of the rules', MOST_CHARACTERS);
    if ((this.characters += whole.length) > MOST_CHARACTERS)
      throw new InputError(`with ${file}, the rules are longer than ${MOST_CHARACTERS} characters`);
    const text = outsideStrings(whole, 'terms', cleanWords);
    for (const { index } of text.matchAll(RULE_START)) {
      if (++this.rules <= MOST_RULES) continue;
      const cause = `there are more than ${MOST_RULES} rules, which is the limit`;
      throw new InputError(cause, placeAt(text, index, file));
    }
    this.seen.add(file);
    return { lines: text.split('\n'), file, within };
  }

  /** The file that an `include` line names, unless it has been read already. */
  follow({ lines, file: from, within }: RulesFile, position: number): RulesFile | undefined {
    const [text, before, path] = INCLUDE.exec(lines[position]) ?? ['', '', ''];
    const chain = [...within, from];
    try {
      if (!this.include)
        throw new InputError(
          'these rules do not come from a file, so they cannot include one. Paste its lines here',
        );
      if (chain.length > DEEPEST) throw new InputError(`includes may nest only ${DEEPEST} deep`);
      const { file, source } = this.include(path, from);
      if (chain.includes(file)) {
        const cycle = [...chain.slice(chain.indexOf(file)), file].join(' includes ');
        throw new InputError(`these files form a cycle: ${cycle}`);
      }
      return this.seen.has(file) ? undefined : this.open(source, file, chain);
    } catch (error) {
      if (!(error instanceof InputError) || error.place) throw error;
      throw new InputError(error.message, {
        file: from,
        line: position + 1,
        column: before.length + 1,
        text,
      });
    }
  }
}
