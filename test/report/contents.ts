import { inflateRawSync } from 'node:zlib';

/** The JSON that a report's page is drawn from. */
export const contentsOf = (page: string): string =>
  String(inflateRawSync(Buffer.from(/id="contents"[^>]*>([^<]*)/.exec(page)![1], 'base64')));
