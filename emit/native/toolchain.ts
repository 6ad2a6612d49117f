// What the searches for compilers and libraries have in common.
import { ToolchainError } from '../../src/errors.js';

/** A part of the toolchain is not installed, as opposed to having failed on our code. */
export class MissingToolchainError extends ToolchainError {}

/** The words of an environment variable such as CXXFLAGS. */
export const flagsIn = (variable: string): string[] => process.env[variable]?.match(/\S+/g) ?? [];
