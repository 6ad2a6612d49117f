// The machine profile: its constants, its file and its calibration.
export { calibrate, type CalibrationOptions } from './calibrate.js';
export { checkProfile, readProfile, writeProfile } from './file.js';
export { defaultProfile, type MachineProfile } from './profile.js';
