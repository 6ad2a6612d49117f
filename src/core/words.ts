// The integer encodings that cross to the core and back. `wasm/src/words.rs` reads them.

/** Each starts an instruction of a script. */
export const UNION = 0xffff_ffff;
export const SUBSUME = 0xffff_fffe;

/** In a query, as a component: any class. */
export const ANY = 0xffff_ffff;

/** An operand that the message itself gives: an attribute, or an earlier instruction's result. */
export const inner = (number: number): number => number * 2;

/** An operand from outside the message: a register in a rule, or else a class. */
export const outer = (number: number): number => number * 2 + 1;

/** The fields of a node's record. Its children follow the header. */
export const COMPONENT = 0;
export const ATTRIBUTE = 1;
export const CLASS = 2;
export const ARITY = 3;
export const HEADER = 4;

/** A growing array of words. */
export class WordBuffer {
  private words = new Uint32Array(16);
  length = 0;

  push(word: number): void {
    if (this.length === this.words.length) {
      const larger = new Uint32Array(4 * this.length);
      larger.set(this.words);
      this.words = larger;
    }
    this.words[this.length++] = word;
  }

  /** Empties the buffer. The view is good until the next push. */
  take(): Uint32Array {
    const view = this.words.subarray(0, this.length);
    this.length = 0;
    return view;
  }
}
