// Runs the manual's programs one after another, so that they share one start of Node and one load
// of the package. It must then end by itself, as each of them would have to.
import { pathToFileURL } from 'node:url';

process.on('message', async ({ folder, file }) => {
  let printed = '';
  process.chdir(folder);
  process.stdout.write = (text) => ((printed += text), true);
  try {
    await import(pathToFileURL(file).href);
    process.send({ printed });
  } catch (error) {
    process.send({ error: error?.stack ?? String(error) });
  }
});
