/** Declares `serve` of worker.ts. Made by scripts/build-runtimes.mjs. */
export const RUNTIME: string;
