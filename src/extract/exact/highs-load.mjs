// Starts an instance of HiGHS. Bundlers for browsers take highs-load-bundled.mjs in its place.

export const loadHighs = async () => (await import('highs')).default();
