// Writes a binary as printable text that gzips well, for `assembly/unpack.ts` to read. Base64 would hide its repeats.
//
// Like code differs mostly in the numbers of its locals, so those stand apart, at the end. The commonest runs of bytes
// then count as one symbol each. A symbol is spelled with one character if it is among the commonest, and else with two.

const FIRST_CHARACTER = 32;
const SINGLES = 92;
const LOCAL_GET = 0x20;
const LOCAL_TEE = 0x22;
const RUNS = 40;
const LONGEST_RUN = 7;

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

/** The numbers below a limit, by how often they occur. */
function commonestFirst(numbers, limit) {
  const counts = new Uint32Array(limit);
  for (const number of numbers) counts[number]++;
  return [...counts.keys()].filter((number) => counts[number] > 0).sort((a, b) => counts[b] - counts[a]);
}

/** Makes a new symbol of the commonest pair, and adds its bytes to the meanings. */
function joinCommonestPair(symbols, meanings) {
  const count = meanings.length;
  const pairs = symbols.slice(1).map((second, index) => symbols[index] * count + second);
  const bytesOf = (pair) => [...meanings[Math.floor(pair / count)], ...meanings[pair % count]];
  const chosen = commonestFirst(pairs, count * count).find((pair) => bytesOf(pair).length <= LONGEST_RUN);
  const joined = [];
  for (let index = 0; index < symbols.length; index++) {
    joined.push(pairs[index] === chosen ? count : symbols[index]);
    if (pairs[index] === chosen) index++;
  }
  meanings.push(bytesOf(chosen));
  return joined;
}

function spell(rank) {
  const page = Math.floor(rank / SINGLES);
  const prefix = page === 0 ? "" : String.fromCharCode(FIRST_CHARACTER + SINGLES + page - 1);
  return prefix + String.fromCharCode(FIRST_CHARACTER + (rank % SINGLES));
}

/** A spelling that a string would have to escape stands for nothing, since escapes compress badly. */
function spellAll(symbols, meanings) {
  const alphabet = [];
  const spellings = [];
  for (const symbol of commonestFirst(symbols, meanings.length)) {
    while (/["\\]/.test(spell(alphabet.length))) alphabet.push([]);
    spellings[symbol] = spell(alphabet.length);
    alphabet.push(meanings[symbol]);
  }
  return { text: symbols.map((symbol) => spellings[symbol]).join(""), alphabet };
}

export function pack(bytes) {
  const [instructions, locals] = setLocalsApart(bytes);
  const meanings = Array.from({ length: 256 }, (_, byte) => [byte]);
  let symbols = instructions;
  for (let run = 0; run < RUNS; run++) symbols = joinCommonestPair(symbols, meanings);
  return { ...spellAll(symbols.concat(locals), meanings), length: bytes.length, localsAt: instructions.length };
}
