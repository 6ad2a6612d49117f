// Starts an instance of HiGHS in a bundle. Its loader mentions Node's modules, of which bundlers
// complain, so it travels as an asset that they copy and do not read.

export async function loadHighs() {
  const loader = new URL('highs', import.meta.url).href;
  const runtime = new URL('highs/runtime', import.meta.url).href;
  const { default: start } = await import(/* @vite-ignore */ loader);
  return start({ locateFile: () => runtime });
}
