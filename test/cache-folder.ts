// Gives a run of the tests a cache of its own, so that it neither reads nor fills the user's.
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

export default function setUp(): () => void {
  const folder = mkdtempSync(join(tmpdir(), 'eggwright-test-cache-'));
  process.env.EGGWRIGHT_CACHE_DIR = folder;
  return () => rmSync(folder, { recursive: true, force: true });
}
