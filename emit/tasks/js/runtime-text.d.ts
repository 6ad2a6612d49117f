/** The declarations of `runtime.ts` and all that it imports. Made by scripts/build-task-runtime.mjs. */
export const RUNTIME: string;
