import { describe, expect, test } from 'vitest';
import { InputError } from 'eggwright';
import { defaultProfile, readProfile, writeProfile } from 'eggwright/emit';
import { checkProfile } from '../../emit/profile/file.js';
import { TIME_NAMES } from '../../emit/profile/profile.js';

const TEXT = writeProfile(defaultProfile);
const edited = (changes: object) => JSON.stringify({ ...defaultProfile, ...changes }, null, 2);
const lineOf = (field: string) => TEXT.split('\n').findIndex((l) => l.includes(`"${field}"`)) + 1;

function failure(text: string): string {
  try {
    readProfile(text, { file: 'p.json' });
  } catch (error) {
    expect(error).toBeInstanceOf(InputError);
    return (error as InputError).message;
  }
  throw new Error('the profile was accepted');
}

describe('reading', () => {
  test('gives back what was written', () => {
    const profile = {
      ...defaultProfile,
      description: 'nœud "flop": 7',
      assumed: ['send' as const],
    };
    expect(readProfile(writeProfile(profile))).toEqual(profile);
  });

  test.each([
    ['a byte order mark', `\uFEFF${TEXT}`],
    ['CRLF', TEXT.replaceAll('\n', '\r\n')],
    ['CR', TEXT.replaceAll('\n', '\r')],
    ['one line', JSON.stringify(defaultProfile)],
    ['another order', JSON.stringify(Object.fromEntries(Object.entries(defaultProfile).reverse()))],
  ])('takes %s', (_, text) => expect(readProfile(text)).toEqual(defaultProfile));

  test.each(TIME_NAMES)('demands a positive %s, and points at it', (name) => {
    const place = `p.json:${lineOf(name)}:3: the profile's "${name}"`;
    expect(failure(edited({ [name]: 0 }))).toContain(`${place} is 0, but must be the seconds`);
    expect(failure(edited({ [name]: -1e-9 }))).toContain(`${place} is -1e-9`);
    expect(failure(edited({ [name]: undefined }))).toContain(
      `1:1: the profile's "${name}" is missing`,
    );
  });

  test.each([
    ['', 'p.json:1:1: the profile is empty'],
    ['[1]', 'p.json:1:1: a profile is an object, but this is the list [1]'],
    ['null', 'a profile is an object, but this is null'],
    ['flop = 1e-11', 'p.json:1:1: this is not valid JSON: "flop = 1e-11"'],
    ['{"name": "eggwright"}', 'the profile\'s "version" is missing, but must be 1'],
    [
      '{\n "version": 2, "nodes": {}}',
      '2:2: the profile has version 2, but this Eggwright reads version 1',
    ],
    [edited({ version: 0 }), '2:3: the profile\'s "version" is 0, but must be 1'],
    [edited({ version: '1' }), '"version" is "1", but must be 1'],
    [edited({ cores: 1.5 }), '"cores" is 1.5, but must be a whole number'],
    [edited({ flop: 4e10 }), '"flop" is 40000000000, but must be the seconds'],
    [edited({ flop: '2e-11' }), '"flop" is "2e-11"'],
    [edited({ description: 7 }), '"description" is 7, but must be a text'],
    [edited({ assumed: ['colour'] }), '"assumed" is the list ["colour"]'],
    [TEXT.replace('"latency"', '"latence"'), `${lineOf('latency')}:3: a profile has no "latence"`],
    [TEXT.replace('{', '{"send": 1e-9,'), `${lineOf('send')}:3: the profile gives "send" twice`],
    [TEXT.replace('"cores": 2,', '"cores": 2'), `${lineOf('flop')}:3: this is not valid JSON`],
    [TEXT.replace('"cores": 2,', '"cores": 2,5,'), `${lineOf('cores')}:14: this is not valid JSON`],
    [TEXT.slice(0, TEXT.indexOf('"flop"')), `${lineOf('cores')}:14: the JSON ends here`],
  ])('refuses bad file %#', (text, message) => expect(failure(text)).toContain(message));

  test('counts lines and columns alike with a mark and CRLF', () => {
    const text = edited({ call: 0 });
    expect(failure(`\uFEFF${text.replaceAll('\n', '\r\n')}`)).toBe(failure(text));
  });
});

test('a profile that is given as an object is checked and copied', () => {
  expect(checkProfile(defaultProfile)).toEqual(defaultProfile);
  expect(checkProfile(defaultProfile)).not.toBe(defaultProfile);
  expect(() => checkProfile({ ...defaultProfile, memory: NaN })).toThrow('"memory" is NaN');
  expect(() => checkProfile('profile.json')).toThrow('a profile is an object');
  expect(() => writeProfile({ ...defaultProfile, send: Infinity })).toThrow('"send" is Infinity');
});
