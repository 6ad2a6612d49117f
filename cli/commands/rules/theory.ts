import { Option } from 'commander';
import { THEORY_NAMES } from '../../../src/theories/index.js';

export const theoryOption = (): Option =>
  new Option('--theory <name>', 'what the operators mean')
    .choices(THEORY_NAMES)
    .makeOptionMandatory();
