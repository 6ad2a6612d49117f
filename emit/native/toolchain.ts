// What the searches for compilers and libraries have in common.
import { ToolchainError } from '../../src/errors.js';

interface Circumstances extends ErrorOptions {
  /** A target that does without the part. */
  readonly otherwise?: string;
  /** The messages of the program that showed the part to be missing. */
  readonly said?: string;
}

/** A part of the toolchain is not installed, as opposed to having failed on our code. */
export class MissingToolchainError extends ToolchainError {
  /** @param lack One line: what is missing, and how to get it. */
  constructor(
    readonly lack: string,
    { otherwise, said, ...options }: Circumstances = {},
  ) {
    const wayOut = otherwise ? `, or use the ${otherwise} target` : '';
    super(`${lack}${wayOut}${said === undefined ? '' : `. It said:\n${said}`}`, options);
  }
}

/** The words of an environment variable such as CXXFLAGS. */
export const flagsIn = (variable: string): string[] => process.env[variable]?.match(/\S+/g) ?? [];
