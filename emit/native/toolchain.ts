// How a missing compiler or library is reported, with advice that is true on this system.
import { ToolchainError } from '../../src/errors.js';

export interface Circumstances extends ErrorOptions {
  /** How to get the part on Linux or macOS. */
  readonly advice?: string;
  /** A target that does without the part. */
  readonly otherwise?: string;
  /** The messages of the program that showed the part to be missing. */
  readonly said?: string;
}

const ON_WINDOWS = 'Compiled code needs Linux or macOS, so run Node in WSL';

/** A part of the toolchain is not installed, as opposed to having failed on our code. */
export class MissingToolchainError extends ToolchainError {
  /** One line: the problem, and how to solve it. */
  readonly lack: string;

  constructor(
    readonly problem: string,
    { advice, otherwise, said, ...options }: Circumstances = {},
  ) {
    const isHopeless = advice && process.platform === 'win32';
    const lack = advice ? `${problem}. ${isHopeless ? ON_WINDOWS : advice}` : problem;
    const wayOut = otherwise ? `, or use the ${isHopeless ? 'js' : otherwise} target` : '';
    super(`${lack}${wayOut}${said === undefined ? '' : `. It said:\n${said}`}`, options);
    this.lack = lack;
  }
}

/** The start of a piece of advice, from Debian's packages and the command for a Mac. */
export const install = (what: string, debian: string, mac: string): string =>
  `Install ${what} (${process.platform === 'darwin' ? `on macOS: ${mac}` : `on Debian: apt install ${debian}`})`;

/** The words of an environment variable such as CXXFLAGS. */
export const flagsIn = (variable: string): string[] => process.env[variable]?.match(/\S+/g) ?? [];
