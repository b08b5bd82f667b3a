interface Spelled {
  text: string;
  /** The bytes that each spelling stands for. */
  alphabet: number[][];
}

/** A binary as printable text that gzips well. `scripts/pack-binary.mjs` says how. */
export interface Packed {
  instructions: Spelled;
  /** The numbers of the locals that the instructions name. */
  locals: Spelled;
  /** How many bytes the two spell. */
  length: number;
  /** Two bytes that stand before each function, and after the last. */
  separator: number;
  /** The binary of `assembly/unpack.ts`. */
  unpacker: number[];
}

interface Unpacker {
  memory: WebAssembly.Memory;
  spellOut(alphabet: number, text: number, end: number, output: number): number;
  mergeLocals(instructions: number, locals: number, separator: number, output: number): void;
  restoreSizes(input: number, end: number, separator: number, output: number): number;
}

const PAGE_BYTES = 65_536;
const ENTRY_BYTES = 8;
/** Past the unpacker's own data. */
const ALPHABET_AT = 2048;
/** Past the most spellings that there can be. */
const TEXT_AT = ALPHABET_AT + 512 * ENTRY_BYTES;

/** Returns where the output ends. */
function spellOut(unpacker: Unpacker, { text, alphabet }: Spelled, output: number): number {
  const bytes = new Uint8Array(unpacker.memory.buffer);
  alphabet.forEach((entry, rank) => {
    bytes.set(entry, ALPHABET_AT + rank * ENTRY_BYTES);
    bytes[ALPHABET_AT + (rank + 1) * ENTRY_BYTES - 1] = entry.length;
  });
  new TextEncoder().encodeInto(text, bytes.subarray(TEXT_AT));
  return unpacker.spellOut(ALPHABET_AT, TEXT_AT, TEXT_AT + text.length, output);
}

export function unpack({ instructions, locals, length, separator, unpacker: binary }: Packed): Uint8Array<ArrayBuffer> {
  const instance = new WebAssembly.Instance(new WebAssembly.Module(new Uint8Array(binary)));
  const unpacker = instance.exports as unknown as Unpacker;
  // Each step writes over what the one before it has read.
  const spelledAt = TEXT_AT + Math.max(instructions.text.length, length) + ENTRY_BYTES;
  unpacker.memory.grow(Math.ceil((spelledAt + length) / PAGE_BYTES) + 1);
  const localsAt = spellOut(unpacker, instructions, spelledAt);
  spellOut(unpacker, locals, localsAt);
  unpacker.mergeLocals(spelledAt, localsAt, separator, TEXT_AT);
  const end = unpacker.restoreSizes(TEXT_AT, TEXT_AT + length, separator, spelledAt);
  return new Uint8Array(unpacker.memory.buffer).subarray(spelledAt, end);
}
