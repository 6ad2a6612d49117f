// Measures this machine, and fits a profile to it.
import { InputError, ToolchainError } from '../../src/errors.js';
import { checkWhole } from '../../src/whole.js';
import { checkPlacement, type Placement } from '../placement.js';
import { fitTimes } from './fit.js';
import { PROFILE_VERSION, type MachineProfile } from './profile.js';

export interface CalibrationOptions extends Placement {
  /**
   * The ranks that messages are measured on. The default is one for each host, or all those of a
   * batch job, and otherwise one for each core. With 1, messages are not measured.
   */
  readonly processes?: number;
  /** Seconds of measuring, on top of compiling. The default is 12. */
  readonly timeLimit?: number;
  readonly signal?: AbortSignal;
}

const DEFAULT_SECONDS = 12;
const SHARE_OF_MESSAGES = 0.25;

/**
 * Needs a C++ compiler, OpenMP and a BLAS. Without MPI the times of messages keep their defaults:
 * `assumed` names them, and `description` says why.
 */
export async function calibrate(options: CalibrationOptions = {}): Promise<MachineProfile> {
  const { processes, timeLimit = DEFAULT_SECONDS, signal } = options;
  checkPlacement(options);
  if (processes !== undefined) checkWhole('processes', processes, 1);
  if (!(Number.isFinite(timeLimit) && timeLimit > 0))
    throw new InputError(`timeLimit must be a number of seconds above 0, but is ${timeLimit}`);
  if (typeof process !== 'object' || process.versions?.node === undefined)
    throw new ToolchainError('calibration needs Node. Run eggwright calibrate, and load its file');
  signal?.throwIfAborted();

  const [{ measureCores }, { measureMessages }] = await Promise.all([
    import('../native/measure-cores.js'),
    import('../native/measure-messages.js'),
  ]);
  // Messages come first, since they may refuse `processes`.
  const messages = await measureMessages(processes, SHARE_OF_MESSAGES * timeLimit, options);
  const cores = await measureCores((1 - SHARE_OF_MESSAGES) * timeLimit, signal);
  const { times, assumed } = fitTimes([...cores.measurements, ...messages.measurements]);
  return {
    version: PROFILE_VERSION,
    description: `${cores.description}; ${messages.description}`,
    cores: cores.count,
    ...times,
    assumed,
  };
}
