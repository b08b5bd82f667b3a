/**
 * A binary as printable text: one character for each of its commonest bytes, and two for the others.
 * Unlike base64 this keeps bytes apart, so gzip finds their repeats and the download is a third smaller.
 */
export interface Packed {
  text: string;
  /** Byte values, commonest first. The text holds positions in this list. */
  alphabet: number[];
  length: number;
}

/** `scripts/pack-binary.mjs` has the same two. */
const FIRST_CHARACTER = 32;
const SINGLES = 92;

export function unpack({ text, alphabet, length }: Packed): Uint8Array<ArrayBuffer> {
  // It decodes in place: the writing never overtakes the reading.
  const bytes = new TextEncoder().encode(text);
  let at = 0;
  for (let i = 0; i < length; i++) {
    let rank = (bytes[at++] as number) - FIRST_CHARACTER;
    if (rank >= SINGLES) rank = (rank - SINGLES + 1) * SINGLES + (bytes[at++] as number) - FIRST_CHARACTER;
    bytes[i] = alphabet[rank] as number;
  }
  return bytes.subarray(0, length);
}
