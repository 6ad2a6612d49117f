/** The declarations of `runtime.ts` and all that it imports. Made by scripts/build-runtimes.mjs. */
export const RUNTIME: string;
