// A profile as a file: one flat JSON object, which people carry from a cluster and may edit.
import { InputError } from '../../src/errors.js';
import { parseJson } from '../../src/json.js';
import { cleanText, textOf } from '../../src/text.js';
import { MEANINGS, PROFILE_VERSION, TIME_NAMES, type MachineProfile } from './profile.js';

const FIELDS: readonly string[] = ['version', 'description', 'cores', ...TIME_NAMES, 'assumed'];
const REMEDY = 'Make a profile with: eggwright calibrate -o profile.json';
/** A time above this is a rate, or is in another unit. */
const LONGEST_SECONDS = 0.1;
const MOST_CHARACTERS = 100_000;

/** Throws for a fault in one field, or in the profile as a whole. */
type Refusal = (cause: string, field?: string) => never;

/** Reads a profile from its text or its bytes. `file` is what errors call it. */
export function readProfile(
  source: string | Uint8Array,
  { file }: { file?: string } = {},
): MachineProfile {
  const text = textOf(source, file ?? 'the profile', MOST_CHARACTERS);
  if (cleanText(text).trim() === '')
    throw new InputError(`the profile is empty. ${REMEDY}`, { file, line: 1, column: 1 });
  const { value, placesOf } = parseJson(text, file);
  const refuse: Refusal = (cause, field) => {
    const place = field === undefined ? undefined : placesOf(field).at(-1);
    throw new InputError(cause, place ?? placesOf()[0]);
  };
  const profile = validate(value, refuse);
  const repeated = FIELDS.find((field) => placesOf(field).length > 1);
  if (repeated) refuse(`the profile gives "${repeated}" twice. Keep one`, repeated);
  return profile;
}

/** Returns a copy of `value` if it is a profile, and otherwise says why it is not. */
export function checkProfile(value: unknown): MachineProfile {
  return validate(value, (cause) => {
    throw new InputError(cause);
  });
}

export function writeProfile(profile: MachineProfile): string {
  return `${JSON.stringify(checkProfile(profile), [...FIELDS], 2)}\n`;
}

function validate(value: unknown, refuse: Refusal): MachineProfile {
  if (typeof value !== 'object' || value === null || Array.isArray(value))
    refuse(`a profile is an object, but this is ${show(value)}. ${REMEDY}`);
  const fields: Readonly<Record<string, unknown>> = { ...value };
  const demand = (field: string, wanted: string, holds: boolean): void => {
    if (holds) return;
    const found = fields[field] === undefined ? 'is missing' : `is ${show(fields[field])}`;
    refuse(`the profile's "${field}" ${found}, but must be ${wanted}`, field);
  };

  const { version, description, cores, assumed } = fields;
  if (typeof version === 'number' && version > PROFILE_VERSION) {
    refuse(
      `the profile has version ${version}, but this Eggwright reads version ${PROFILE_VERSION}. ` +
        'Upgrade Eggwright, or calibrate again with this one',
      'version',
    );
  }
  demand('version', `${PROFILE_VERSION}. ${REMEDY}`, version === PROFILE_VERSION);
  const unknown = Object.keys(fields).find((field) => !FIELDS.includes(field));
  if (unknown !== undefined)
    refuse(`a profile has no ${show(unknown)}. Its fields are: ${FIELDS.join(', ')}`, unknown);
  demand('description', 'a text', description === undefined || typeof description === 'string');
  demand('cores', 'a whole number of at least 1', Number.isSafeInteger(cores) && Number(cores) > 0);
  for (const name of TIME_NAMES) {
    const time = fields[name];
    const wanted = `the seconds for ${MEANINGS[name]}: a number above 0 and below ${LONGEST_SECONDS}`;
    demand(name, wanted, typeof time === 'number' && time > 0 && time < LONGEST_SECONDS);
  }
  demand(
    'assumed',
    `a list of some of: ${TIME_NAMES.join(', ')}`,
    assumed === undefined ||
      (Array.isArray(assumed) && assumed.every((name) => TIME_NAMES.includes(name))),
  );
  return fields as unknown as MachineProfile;
}

function show(value: unknown): string {
  if (typeof value === 'string') return JSON.stringify(value.slice(0, 40));
  if (Array.isArray(value)) return `the list [${value.slice(0, 10).map(show).join(', ')}]`;
  return typeof value === 'object' && value !== null ? 'an object' : String(value);
}
