// Reads a package's public surface from its declaration files: what each entry point exports, and
// every declaration that those mention, since users depend on these whether they have a name or not.
import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join, relative, resolve } from 'node:path';

/** @type {import('typescript')} Importing it would first scan 9 MB for the names of its exports. */
export const ts = createRequire(import.meta.url)('typescript');

/**
 * @typedef {object} Entry
 * @property {string} specifier As it is imported: `eggwright/tensor`.
 * @property {string} page Its name among files: `tensor`.
 * @property {string} folder
 * @property {Map<string, Item>} exports
 * @property {Set<string>} typesOnly The names under `export type`, which hides the value of a class.
 *
 * @typedef {object} Item A top-level declaration, with its overloads.
 * @property {string} name As its owner exports it, or else as it is declared.
 * @property {import('typescript').Statement[]} statements
 * @property {Mention[]} mentions
 * @property {Entry} owner The entry point on whose page it stands.
 * @property {boolean} exported
 *
 * @typedef {object} Mention A stretch of a statement that names an item, the item's own name included.
 * @property {import('typescript').Statement} statement
 * @property {number} start
 * @property {number} end
 * @property {Item | string} target A string is the full name of a type from another package.
 */

/** Private members are no part of the surface, but a private constructor forbids `new`. */
export const isHidden = (node) =>
  ts.isClassElement(node) &&
  !ts.isConstructorDeclaration(node) &&
  ((ts.getCombinedModifierFlags(node) & ts.ModifierFlags.Private) !== 0 ||
    (node.name !== undefined && ts.isPrivateIdentifier(node.name)));

/** The statement of a top-level declaration, and nothing for a member or a parameter. */
function statementOf(declaration) {
  const node = ts.isVariableDeclaration(declaration) ? declaration.parent.parent : declaration;
  return node.parent && ts.isSourceFile(node.parent) ? node : undefined;
}

/** The module that an alias was imported from. */
function moduleOf(symbol) {
  const statement = ts.findAncestor(symbol.declarations[0], ts.isImportDeclaration);
  return statement?.moduleSpecifier.text;
}

class Reader {
  /** @type {Map<import('typescript').Symbol, Item>} */
  items = new Map();

  constructor(program) {
    this.checker = program.getTypeChecker();
  }

  itemOf(symbol, place) {
    const target =
      symbol.flags & ts.SymbolFlags.Alias ? this.checker.getAliasedSymbol(symbol) : symbol;
    if (this.items.has(target)) return this.items.get(target);
    if (this.checker.isUnknownSymbol(target))
      throw new Error(`${place}: ${symbol.name} is public, and has no declaration (@internal?)`);
    if (target.declarations?.some(ts.isSourceFile))
      throw new Error(
        `${place}: ${symbol.name} is a whole module, which the reference cannot show`,
      );
    const statements = (target.declarations ?? []).map(statementOf).filter(Boolean);
    if (statements.length === 0) return undefined;
    const item = { name: target.name, statements, mentions: [], exported: false };
    this.items.set(target, item);
    for (const statement of statements) this.findMentions(item, statement, statement);
    return item;
  }

  findMentions(item, statement, node) {
    if (isHidden(node)) return;
    const symbol = ts.isIdentifier(node) ? this.checker.getSymbolAtLocation(node) : undefined;
    if (symbol?.declarations) {
      const from = symbol.flags & ts.SymbolFlags.Alias ? moduleOf(symbol) : undefined;
      const target =
        from && !from.startsWith('.')
          ? `import('${from}').${(symbol.declarations[0].propertyName ?? node).text}`
          : this.itemOf(symbol, statement.getSourceFile().fileName);
      // The path in `import("./file.js").Name` is ours to change.
      const whole = ts.isImportTypeNode(node.parent) && !node.parent.isTypeOf ? node.parent : node;
      if (target) item.mentions.push({ statement, start: whole.getStart(), end: node.end, target });
    }
    ts.forEachChild(node, (child) => this.findMentions(item, statement, child));
  }
}

/** @param {Entry} entry */
function reachableFrom(entry) {
  const reached = new Set(entry.exports.values());
  for (const { mentions } of reached)
    for (const { target } of mentions) if (typeof target !== 'string') reached.add(target);
  return reached;
}

/** An item stands once: with an entry point that exports it or else reaches it, its own if it can. */
function assignOwners(entries, items) {
  const reached = new Map(entries.map((entry) => [entry, reachableFrom(entry)]));
  for (const item of items) {
    const nameIn = (entry) => [...entry.exports].find(([, other]) => other === item)?.[0];
    const exporters = entries.filter(nameIn);
    item.exported = exporters.length > 0;
    const candidates = item.exported ? exporters : entries.filter((e) => reached.get(e).has(item));
    const file = item.statements[0].getSourceFile().fileName;
    item.owner =
      candidates.find(({ folder }) => !relative(folder, file).startsWith('..')) ?? candidates[0];
    item.name = nameIn(item.owner) ?? item.name;
  }
}

/**
 * @param {string} root The folder of a built package.
 * @returns {{ entries: Entry[], items: Item[] }}
 */
export function readSurface(root) {
  const manifest = JSON.parse(readFileSync(join(root, 'package.json'), 'utf8'));
  const typed = Object.entries(manifest.exports).filter(([, { types }]) => types);
  const files = typed.map(([, { types }]) => resolve(root, types));
  // Names from the standard library and from other packages are printed as they are, so neither is read.
  const options = { noLib: true, types: [], module: ts.ModuleKind.NodeNext };
  const host = ts.createCompilerHost(options, true);
  const { fileExists } = host;
  host.fileExists = (file) => !relative(root, file).includes('node_modules') && fileExists(file);
  const program = ts.createProgram(files, options, host);
  const reader = new Reader(program);

  const entries = typed.map(([path], index) => {
    const file = files[index];
    const source = program.getSourceFile(file);
    if (!source) throw new Error(`${file} is missing: run \`npm run build\``);
    const symbols = reader.checker.getExportsOfModule(reader.checker.getSymbolAtLocation(source));
    return {
      specifier: manifest.name + path.slice(1),
      page: path.slice(2) || manifest.name,
      folder: dirname(file),
      exports: new Map(symbols.map((symbol) => [symbol.name, reader.itemOf(symbol, file)])),
      typesOnly: new Set(
        symbols
          .filter(({ declarations }) => declarations.some(ts.isTypeOnlyExportDeclaration))
          .map(({ name }) => name),
      ),
    };
  });
  const items = [...reader.items.values()];
  assignOwners(entries, items);
  return { entries, items };
}
