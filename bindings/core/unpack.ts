/**
 * A binary as printable text: one character for each of its commonest bytes, and two for the others.
 * Unlike base64 this keeps bytes apart, so gzip finds their repeats and the download is a third smaller.
 * Like code differs mostly in the numbers of its locals, so those stand apart, at the end, which saves another tenth.
 */
export interface Packed {
  text: string;
  /** Byte values, commonest first. The text holds positions in this list. */
  alphabet: number[];
  length: number;
  /** Where in the text the numbers of locals start. */
  localsAt: number;
}

/** `scripts/pack-binary.mjs` has the same four. */
const FIRST_CHARACTER = 32;
const SINGLES = 92;
const LOCAL_GET = 0x20;
const LOCAL_TEE = 0x22;

export function unpack({ text, alphabet, length, localsAt }: Packed): Uint8Array<ArrayBuffer> {
  const characters = new TextEncoder().encode(text);
  const bytes = new Uint8Array(length);
  let at = 0;
  let otherAt = localsAt;
  let isLocal = false;
  for (let i = 0; i < length; i++) {
    let rank = (characters[at++] as number) - FIRST_CHARACTER;
    if (rank >= SINGLES) rank = (rank - SINGLES + 1) * SINGLES + (characters[at++] as number) - FIRST_CHARACTER;
    const byte = alphabet[rank] as number;
    bytes[i] = byte;
    if (!isLocal && (byte < LOCAL_GET || byte > LOCAL_TEE)) continue;
    const here = at;
    at = otherAt;
    otherAt = here;
    isLocal = !isLocal;
  }
  return bytes;
}
