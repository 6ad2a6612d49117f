// From a function to its syntax tree. The text is what the engine holds, so it is the output of
// whatever compiled or minified the function.
import { type Function as FunctionNode, getLineInfo, type Node, parseExpressionAt } from 'acorn';
import type { Place } from '../../src/errors.js';
import type { FunctionSource } from './source.js';
import { refuse } from './values.js';

export interface ParsedFunction extends Pick<FunctionSource, 'shadowed'> {
  readonly node: FunctionNode;
  /** What each parameter is called, unless it is a pattern. */
  readonly parameters: readonly (string | undefined)[];
  /** Counts from the start of the function's text. */
  readonly placeOf: (node: Node) => Place;
}

function parseBetween(before: string, text: string, after: string): FunctionNode | undefined {
  try {
    const node = parseExpressionAt(before + text + after, 0, {
      ecmaVersion: 'latest',
      allowImportExportEverywhere: true,
      checkPrivateFields: false,
    });
    if (node.type === 'FunctionExpression' || node.type === 'ArrowFunctionExpression') return node;
    const method = node.type === 'ObjectExpression' ? node.properties[0] : undefined;
    if (method?.type === 'Property' && method.value.type === 'FunctionExpression')
      return method.value;
  } catch (error) {
    if (!(error instanceof SyntaxError)) throw error;
  }
  return undefined;
}

export function parseFunction({ text, shadowed }: FunctionSource): ParsedFunction {
  // The text of a method is an expression only within braces.
  for (const [before, after] of [
    ['', ''],
    ['{', '}'],
  ]) {
    const node = parseBetween(before, text, after);
    if (!node) continue;
    const placeOf = ({ start }: Node): Place => {
      const { line, column } = getLineInfo(text, start - before.length);
      return { line, column: column + 1, text: text.split(/\r\n?|[\n\u2028\u2029]/)[line - 1] };
    };
    const parameters = node.params
      .map((pattern) => (pattern.type === 'AssignmentPattern' ? pattern.left : pattern))
      .map((pattern) => (pattern.type === 'Identifier' ? pattern.name : undefined));
    return { node, parameters, placeOf, shadowed };
  }
  return refuse('a function whose text cannot be read, such as a bound or built-in one');
}
