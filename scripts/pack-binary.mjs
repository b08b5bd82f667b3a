// Writes a binary as printable text that gzips well, for `assembly/unpack.ts` to read. Base64 would hide its repeats.
//
// A separator stands in for each function's size. Like code differs mostly in the numbers of its locals, so those stand
// apart, in a text with an alphabet of its own. In each text, some common runs of bytes count as one symbol. A symbol is
// spelled with one character if it is among the commonest, and else with two.

const FIRST_CHARACTER = 32;
const SINGLES = 92;
const LOCAL_GET = 0x20;
const LOCAL_TEE = 0x22;
const RUNS = 50;
const LONGEST_RUN = 7;
const HEADER_BYTES = 8;
const CODE_SECTION = 10;

/** A number in LEB128, and where it ends. */
function readNumber(bytes, at) {
  if (bytes[at] < 0x80) return { value: bytes[at], end: at + 1 };
  const { value, end } = readNumber(bytes, at + 1);
  return { value: value * 0x80 + bytes[at] - 0x80, end };
}

function findCode(bytes, at) {
  const size = readNumber(bytes, at + 1);
  return bytes[at] === CODE_SECTION ? size.end : findCode(bytes, size.end + size.value);
}

/** What comes before the functions, each of them without its size, and what comes after. */
function splitAtFunctions(bytes) {
  const count = readNumber(bytes, findCode(bytes, HEADER_BYTES));
  const pieces = [bytes.subarray(0, count.end)];
  let at = count.end;
  for (let left = count.value; left > 0; left--) {
    const size = readNumber(bytes, at);
    at = size.end + size.value;
    pieces.push(bytes.subarray(size.end, at));
  }
  return [...pieces, bytes.subarray(at)];
}

/** Two bytes that the binary nowhere has in a row. They differ, so the pair cannot start early at the end of a piece. */
function unusedPair(bytes) {
  for (let second = 0; second < 0xff; second++) {
    if (!Buffer.from(bytes).includes(Buffer.of(0xff, second))) return Buffer.of(0xff, second);
  }
  throw new Error("No pair of bytes is left to separate the functions.");
}

/**
 * Any byte after one that could be such an instruction counts as a local's number, so it needs no parser. It is written
 * as its position in a list of the function's locals, the one used last first.
 */
function setLocalsApart(bytes, separator) {
  const instructions = [];
  const locals = [];
  let recent = [...Array(256).keys()];
  for (let at = 0; at < bytes.length; at++) {
    if (instructions.at(-1) === separator[0] && bytes[at] === separator[1]) recent = [...Array(256).keys()];
    instructions.push(bytes[at]);
    if (bytes[at] < LOCAL_GET || bytes[at] > LOCAL_TEE || at + 1 === bytes.length) continue;
    locals.push(recent.indexOf(bytes[++at]));
    recent.unshift(...recent.splice(locals.at(-1), 1));
  }
  return [instructions, locals];
}

/** How often each number below a limit occurs. */
function tally(numbers, limit) {
  const counts = new Uint32Array(limit);
  for (const number of numbers) counts[number]++;
  return counts;
}

/** The numbers below a limit, by how often they occur. */
function commonestFirst(numbers, limit) {
  const counts = tally(numbers, limit);
  return [...counts.keys()].filter((number) => counts[number] > 0).sort((a, b) => counts[b] - counts[a]);
}

/** By what one symbol would save. A pair that is common only because its halves are saves none. */
function mostSavingFirst(pairs, symbols, count) {
  const ofSymbol = tally(symbols, count);
  const ofPair = tally(pairs, count * count);
  const byChance = (pair) => (ofSymbol[Math.floor(pair / count)] * ofSymbol[pair % count]) / symbols.length;
  const saving = (pair) => ofPair[pair] * (Math.log(ofPair[pair] / byChance(pair)) - 1) + byChance(pair);
  return [...new Set(pairs)].sort((a, b) => saving(b) - saving(a));
}

/** Makes a new symbol of the best pair, and adds its bytes to the meanings. */
function joinBestPair(symbols, meanings) {
  const count = meanings.length;
  const pairs = symbols.slice(1).map((second, index) => symbols[index] * count + second);
  const bytesOf = (pair) => [...meanings[Math.floor(pair / count)], ...meanings[pair % count]];
  const chosen = mostSavingFirst(pairs, symbols, count).find((pair) => bytesOf(pair).length <= LONGEST_RUN);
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

function toText(bytes) {
  const meanings = Array.from({ length: 256 }, (_, byte) => [byte]);
  let symbols = bytes;
  for (let run = 0; run < RUNS; run++) symbols = joinBestPair(symbols, meanings);
  return spellAll(symbols, meanings);
}

export function pack(bytes) {
  const separator = unusedPair(bytes);
  const [head, ...rest] = splitAtFunctions(bytes);
  const joined = Buffer.concat([head, ...rest.flatMap((piece) => [separator, piece])]);
  const [instructions, locals] = setLocalsApart(joined, separator).map(toText);
  return { instructions, locals, length: joined.length, separator: separator.readUInt16LE() };
}
