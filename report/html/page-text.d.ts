// The page's script and style sheet as text. The build makes the module, with scripts/build-page.mjs.

interface Inlined {
  readonly text: string;
  /** In base 64, for the Content-Security-Policy. */
  readonly sha256: string;
}

export const script: Inlined;
export const style: Inlined;
