// Which build of the package this is. It is a module, so that a bundle carries it along.

/** scripts/build.mjs puts the digest of all built files here. The sources have none. */
export const RELEASE: string = '';

export const RELEASE_URL = import.meta.url;
