// The machine profile: its constants and its file.
export { checkProfile, readProfile, writeProfile } from './file.js';
export { defaultProfile, type MachineProfile } from './profile.js';
