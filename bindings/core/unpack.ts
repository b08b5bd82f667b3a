/** A binary as printable text that gzips well. `scripts/pack-binary.mjs` says how. */
export interface Packed {
  text: string;
  /** The bytes that each spelling stands for. */
  alphabet: number[][];
  /** How many bytes the text spells. */
  length: number;
  /** Where the numbers of locals start, among the bytes that the text spells. */
  localsAt: number;
  /** Two bytes that stand before each function, and after the last. */
  separator: number;
  /** The binary of `assembly/unpack.ts`. */
  unpacker: number[];
}

interface Unpacker {
  memory: WebAssembly.Memory;
  spellOut(alphabet: number, text: number, end: number, output: number): void;
  mergeLocals(instructions: number, locals: number, separator: number, output: number): void;
  restoreSizes(input: number, end: number, separator: number, output: number): number;
}

const PAGE_BYTES = 65_536;
const ENTRY_BYTES = 8;
/** Past the unpacker's own data. */
const ALPHABET_AT = 2048;

export function unpack({ text, alphabet, length, localsAt, separator, unpacker }: Packed): Uint8Array<ArrayBuffer> {
  const instance = new WebAssembly.Instance(new WebAssembly.Module(new Uint8Array(unpacker)));
  const { memory, spellOut, mergeLocals, restoreSizes } = instance.exports as unknown as Unpacker;
  const textAt = ALPHABET_AT + alphabet.length * ENTRY_BYTES;
  // Each step writes over what the one before it has read.
  const spelledAt = textAt + Math.max(text.length, length) + ENTRY_BYTES;
  memory.grow(Math.ceil((spelledAt + length) / PAGE_BYTES) + 1);
  const bytes = new Uint8Array(memory.buffer);
  alphabet.forEach((entry, rank) => {
    bytes.set(entry, ALPHABET_AT + rank * ENTRY_BYTES);
    bytes[ALPHABET_AT + (rank + 1) * ENTRY_BYTES - 1] = entry.length;
  });
  new TextEncoder().encodeInto(text, bytes.subarray(textAt));
  spellOut(ALPHABET_AT, textAt, textAt + text.length, spelledAt);
  mergeLocals(spelledAt, spelledAt + localsAt, separator, textAt);
  return bytes.subarray(spelledAt, restoreSizes(textAt, textAt + length, separator, spelledAt));
}
