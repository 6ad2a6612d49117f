// Installs the optional compilers and peers that are missing.
//
//   npm run toolchains                all of them
//   npm run toolchains -- mpi core    some groups
//   npm run -s toolchains -- --path   prints a PATH that finds them
//   npm run -s toolchains -- --home   prints the folder that holds them
import { catalog } from './catalog.mjs';
import { home, searchPath } from './shell.mjs';

const requests = process.argv.slice(2);
const groups = new Set(catalog.map(({ group }) => group));
const unknown = requests.find(
  (request) => !['--path', '--home'].includes(request) && !groups.has(request),
);

if (unknown !== undefined) {
  console.error(`There is no toolchain "${unknown}". Choose from: ${[...groups].join(', ')}.`);
  process.exitCode = 2;
} else if (requests.includes('--path')) {
  console.log(searchPath());
} else if (requests.includes('--home')) {
  console.log(home);
} else {
  for (const { group, name, works, installers } of catalog) {
    if (requests.length > 0 && !requests.includes(group)) continue;
    if (works()) {
      console.error(`found      ${name}`);
    } else if (installers.some((install) => install() && works())) {
      console.error(`installed  ${name}`);
    } else {
      console.error(`MISSING    ${name}: install it, or install micromamba and run this again`);
      process.exitCode = 1;
    }
  }
  if (searchPath() !== process.env.PATH) {
    console.error(`To use those in ${home}: export PATH="$(npm run -s toolchains -- --path)"`);
  }
}
