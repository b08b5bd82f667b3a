// Writes a binary as the text that bindings/core/unpack.ts reads.

const FIRST_CHARACTER = 32;
const SINGLES = 92;

function spell(rank) {
  const page = Math.floor(rank / SINGLES);
  const prefix = page === 0 ? "" : String.fromCharCode(FIRST_CHARACTER + SINGLES + page - 1);
  return prefix + String.fromCharCode(FIRST_CHARACTER + (rank % SINGLES));
}

export function pack(bytes) {
  const counts = new Array(256).fill(0);
  for (const byte of bytes) counts[byte]++;
  const alphabet = [...counts.keys()].sort((a, b) => counts[b] - counts[a]);
  const spellings = counts.map((_, byte) => spell(alphabet.indexOf(byte)));
  return { text: Array.from(bytes, (byte) => spellings[byte]).join(""), alphabet, length: bytes.length };
}
