// The HTML around a report's contents. A user's text reaches it only escaped, or packed in base 64.

import { deflateSync, strFromU8, strToU8 } from 'fflate';
import { escape } from '../svg.js';
import type { Contents } from './contents.js';
import { script, style } from './page-text.js';

/** Nothing may load, only our own script and style may run, and no text may be parsed as HTML. */
const POLICY = [
  "default-src 'none'",
  `script-src 'sha256-${script.sha256}'`,
  `style-src 'sha256-${style.sha256}'`,
  // For the empty icon, without which a browser would ask the server for one.
  'img-src data:',
  "base-uri 'none'",
  "form-action 'none'",
  "require-trusted-types-for 'script'",
].join('; ');

/** `plots` are SVG texts, by the name under which the page asks for them. */
export function documentOf(
  contents: Contents,
  plots: ReadonlyMap<string, readonly string[]>,
): string {
  // A plot's own style would break the policy, and the page's style sheet does its work.
  const templates = [...plots].map(
    ([name, pictures]) =>
      `<template id="plots-${name}">${pictures.map((svg) => svg.replace(/<style>.*?<\/style>/, '')).join('')}</template>\n`,
  );
  return `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${POLICY}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="color-scheme" content="light dark">
<title>${escape(contents.title)}</title>
<link rel="icon" href="data:,">
<style>${style.text}</style>
</head>
<body>
<noscript>This report needs JavaScript. It makes no requests.</noscript>
${templates.join('')}<script id="contents" type="application/octet-stream">${pack(contents)}</script>
<script>${script.text}</script>
</body>
</html>
`;
}

/** The platform's own compressor would give other bytes on another machine. */
function pack(contents: Contents): string {
  const bytes = deflateSync(strToU8(JSON.stringify(contents)), { level: 3 });
  return btoa(strFromU8(bytes, true));
}
