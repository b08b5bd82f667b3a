// Writes a binary as the text that bindings/core/unpack.ts reads.

const FIRST_CHARACTER = 32;
const SINGLES = 92;
const LOCAL_GET = 0x20;
const LOCAL_TEE = 0x22;

function spell(rank) {
  const page = Math.floor(rank / SINGLES);
  const prefix = page === 0 ? "" : String.fromCharCode(FIRST_CHARACTER + SINGLES + page - 1);
  return prefix + String.fromCharCode(FIRST_CHARACTER + (rank % SINGLES));
}

/** Any byte after one that could be such an instruction counts as a local's number, so it needs no parser. */
function setLocalsApart(bytes) {
  const parts = [[], []];
  let isLocal = false;
  for (const byte of bytes) {
    parts[Number(isLocal)].push(byte);
    isLocal = !isLocal && byte >= LOCAL_GET && byte <= LOCAL_TEE;
  }
  return parts;
}

/** The commonest first. A spelling that a string would have to escape stands for nothing, since escapes compress badly. */
function alphabetOf(bytes) {
  const counts = new Array(256).fill(0);
  const alphabet = [];
  for (const byte of bytes) counts[byte]++;
  for (const byte of [...counts.keys()].sort((a, b) => counts[b] - counts[a])) {
    while (/["\\]/.test(spell(alphabet.length))) alphabet.push(-1);
    alphabet.push(byte);
  }
  return alphabet;
}

export function pack(bytes) {
  const alphabet = alphabetOf(bytes);
  const spellings = Array.from({ length: 256 }, (_, byte) => spell(alphabet.indexOf(byte)));
  const [rest, locals] = setLocalsApart(bytes).map((part) => part.map((byte) => spellings[byte]).join(""));
  return { text: rest + locals, alphabet, length: bytes.length, localsAt: rest.length };
}
