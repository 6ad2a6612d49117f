// Reads the text of terms and patterns, for those that need them in another form.

export const TOKEN = /\(?[^\s()]+|\)/g;

export const isNumeral = (token: string): boolean => /^-?\d/.test(token);

/** Builds each node from its operands, and returns what stands at the top of the text. */
export function readWith<Built>(
  text: string,
  build: (head: string, operands: Built[]) => Built,
): Built[] {
  const open = [{ head: '', operands: [] as Built[] }];
  for (const [token] of text.matchAll(TOKEN)) {
    if (token.startsWith('(')) {
      open.push({ head: token.slice(1), operands: [] });
    } else {
      const closed = token === ')' ? open.pop() : undefined;
      open[open.length - 1].operands.push(build(closed?.head ?? token, closed?.operands ?? []));
    }
  }
  return open[0].operands;
}
