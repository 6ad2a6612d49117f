// Prints a surface as the reference: a page for each entry point, with comments and links.
import { format } from 'prettier';
import { isHidden, ts } from './surface.mjs';

/** @typedef {import('./surface.mjs').Item} Item */

const GENERATED = '<!-- Written by `npm run api` from the declarations. Do not edit. -->';
const STYLE = { parser: 'babel-ts', singleQuote: true, printWidth: 100 };

const compare = (one, other) => (one < other ? -1 : one > other ? 1 : 0);
const fileOf = (item) => item.statements[0].getSourceFile().fileName;
const byName = (one, other) =>
  compare(one.name.toLowerCase(), other.name.toLowerCase()) ||
  compare(one.name, other.name) ||
  compare(fileOf(one), fileOf(other));
const isType = (item) =>
  item.statements.every((s) => ts.isInterfaceDeclaration(s) || ts.isTypeAliasDeclaration(s));
const mentioned = (item) =>
  [...new Set(item.mentions.map(({ target }) => target))].filter(
    (target) => typeof target !== 'string' && target !== item,
  );
const fenced = (code) => `\`\`\`ts\n${code.trim()}\n\`\`\``;

/** What stands on an entry point's page, and the name of each item there: namesakes get `_2`, `_3`. */
function layOut(entry, items) {
  const own = items.filter(({ owner }) => owner === entry).sort(byName);
  const exported = own.filter((item) => item.exported);
  const sections = [
    [
      'Functions, classes and constants',
      exported.filter((item) => hasValue(entry, item.name, item)),
    ],
    ['Types', exported.filter((item) => !hasValue(entry, item.name, item))],
    ['Reachable, and not exported by name', own.filter((item) => !item.exported)],
  ].filter(([, members]) => members.length > 0);
  const listed = sections.flatMap(([, members]) => members);
  const borrowed = [...new Set(own.flatMap(mentioned))].filter(({ owner }) => owner !== entry);
  const names = new Map();
  const anchors = new Map();
  const seen = new Map();
  const next = (key) => seen.set(key, (seen.get(key) ?? 0) + 1).get(key);
  for (const item of [...listed, ...borrowed.sort(byName)]) {
    const count = next(item.name);
    names.set(item, count === 1 ? item.name : `${item.name}_${count}`);
  }
  // As GitHub numbers headings that differ only in case.
  for (const heading of [entry.specifier, ...sections.flatMap((section) => section.flat())]) {
    const slug = (names.get(heading) ?? heading).toLowerCase();
    const count = next(`#${slug}`);
    anchors.set(heading, count === 1 ? slug : `${slug}-${count - 1}`);
  }
  const hasAliases = [...entry.exports].some(
    ([name, item]) => item.owner !== entry || item.name !== name,
  );
  return { entry, sections, names, anchors, hasAliases };
}

/** An item's statements under the names of a page, without private members or leading comments. */
function textOf(item, { names }) {
  const texts = item.statements.map((statement) => {
    let edits = item.mentions
      .filter((mention) => mention.statement === statement)
      .map(({ start, end, target }) => [start, end, names.get(target) ?? target]);
    for (const member of statement.members?.filter(isHidden) ?? [])
      edits.push([member.pos, member.end, '']);
    /** Uses up the edits within a node. */
    const edited = (node) => {
      const offset = node.getStart();
      const own = edits.filter(([start, end]) => start >= offset && end <= node.end);
      edits = edits.filter((edit) => !own.includes(edit));
      let text = node.getText();
      for (const [start, end, replacement] of own.sort(([one], [other]) => other - one))
        text = text.slice(0, start - offset) + replacement + text.slice(end - offset);
      return text;
    };
    const sortUnions = (node) => {
      ts.forEachChild(node, sortUnions);
      if (!ts.isUnionTypeNode(node)) return;
      const text = node.types.map(edited).sort().join(' | ');
      edits.push([node.getStart(), node.end, text]);
    };
    // A constant's type may be inferred, and then its order depends on what was last compiled.
    if (ts.isVariableStatement(statement)) sortUnions(statement);
    const text = edited(statement);
    return text.replace(/^(export )?(declare )?/, isType(item) ? '' : 'declare ');
  });
  return texts.join('\n');
}

/** The comments above an item and its overloads. Their examples are fragments that no test runs. */
function proseOf(item) {
  const comments = item.statements.flatMap((statement) => statement.jsDoc?.slice(-1) ?? []);
  const paragraphs = comments.flatMap(({ comment, tags = [] }) => [
    ts.getTextOfJSDocComment(comment),
    ...tags
      .filter(({ tagName }) => tagName.text !== 'example')
      .map((tag) => {
        const subject = tag.name ? `\`${tag.name.getText()}\`` : `**${tag.tagName.text}**`;
        return `${subject}: ${ts.getTextOfJSDocComment(tag.comment) ?? ''}`.trim();
      }),
  ]);
  return paragraphs.filter(Boolean);
}

const hasValue = (entry, name, item) => !isType(item) && !entry.typesOnly.has(name);

async function reference(page, pages) {
  const { entry, sections, names, hasAliases } = page;
  const link = (item, name = names.get(item)) => {
    const file = item.owner === entry ? '' : `${item.owner.page}.md`;
    return `[\`${name}\`](${file}#${pages.get(item.owner).anchors.get(item)})`;
  };
  const index = [...entry.exports].sort(([one], [other]) =>
    compare(one.toLowerCase(), other.toLowerCase()),
  );
  const parts = [`# ${entry.specifier}`, GENERATED];
  for (const [title, values] of [
    ['Values', true],
    ['Types', false],
  ]) {
    const some = index.filter(([name, item]) => hasValue(entry, name, item) === values);
    const links = some.map(([name, item]) => link(item, name));
    if (links.length > 0) parts.push(`**${title}:** ${links.join(', ')}`);
  }
  if (hasAliases) parts.push('Some of these are described with another entry point.');
  for (const [title, members] of sections) {
    parts.push(`## ${title}`);
    for (const item of members) {
      parts.push(`### ${names.get(item)}`, ...proseOf(item));
      parts.push(fenced(await format(textOf(item, page), STYLE)));
      const links = mentioned(item).map((other) => link(other));
      if (links.length > 0) parts.push(`See ${links.join(', ')}.`);
    }
  }
  return parts;
}

/**
 * @param {ReturnType<typeof import('./surface.mjs').readSurface>} surface
 * @returns {Promise<Map<string, string>>} the text of each file, by its path in the package
 */
export async function printPages({ entries, items }) {
  const pages = new Map(entries.map((entry) => [entry, layOut(entry, items)]));
  const files = new Map();
  for (const [entry, page] of pages)
    files.set(`docs/reference/${entry.page}.md`, await reference(page, pages));
  files.set('docs/reference/README.md', [
    '# Reference',
    GENERATED,
    'Every export of each entry point, and every type that they mention.',
    entries.map(({ specifier, page }) => `- [\`${specifier}\`](${page}.md)`).join('\n'),
  ]);
  return new Map([...files].map(([path, parts]) => [path, `${parts.join('\n\n')}\n`]));
}
