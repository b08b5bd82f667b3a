// A binary of its own, which turns the text that the others are shipped as back into bytes. JavaScript that has yet to be
// compiled takes several times as long. `scripts/pack-binary.mjs` makes the text, and has the same four constants.

const FIRST_CHARACTER = 32;
const SINGLES = 92;
const LOCAL_GET = 0x20;
const LOCAL_TEE = 0x22;

/** An entry of the alphabet has up to seven bytes, and then their count. Returns where the output ends. */
export function spellOut(alphabet: usize, text: usize, end: usize, output: usize): usize {
  let to = output;
  for (let at = text; at < end; ) {
    const first = <i32>load<u8>(at) - FIRST_CHARACTER;
    // No branch could predict this.
    const isLong = <i32>(first >= SINGLES);
    const rank = first + isLong * ((first - SINGLES + 1) * SINGLES + <i32>load<u8>(at, 1) - FIRST_CHARACTER - first);
    at += <usize>(1 + isLong);
    const entry = load<u64>(alphabet + <usize>rank * sizeof<u64>());
    store<u64>(to, entry);
    to += <usize>(entry >> 56);
  }
  return to;
}

/** The numbers of a function's locals, the one used last first. */
const recent = memory.data(256);
const inOrder = memory.data(256);

/** @inline */
function moveToFront(position: usize): void {
  const number = load<u8>(recent + position);
  memory.copy(recent + 1, recent, position);
  store<u8>(recent, number);
}

/** The same within the first 16, with no branch to mispredict. @inline */
function moveNearToFront(position: usize): void {
  const lanes = v128.load(inOrder);
  const chosen = i8x16.splat(<i8>position);
  // A comparison that holds is -1.
  const shifted = i8x16.add(lanes, i8x16.le_s(lanes, chosen));
  v128.store(recent, i8x16.swizzle(v128.load(recent), i8x16.replace_lane(shifted, 0, <i8>position)));
}

/** Copies up to 16 bytes, as far as one that has a local or may start a separator. Returns how many. @inline */
function copyRun(from: usize, to: usize, separator: u16): usize {
  const bytes = v128.load(from);
  const haveLocals = i8x16.le_u(i8x16.sub(bytes, i8x16.splat(<i8>LOCAL_GET)), i8x16.splat(<i8>(LOCAL_TEE - LOCAL_GET)));
  const stops = i8x16.bitmask(v128.or(haveLocals, i8x16.eq(bytes, i8x16.splat(<i8>separator))));
  v128.store(to, bytes);
  return <usize>ctz(stops | 0x8000) + 1;
}

/** Puts the number of each local back after its instruction. It may write a little past the end. */
export function mergeLocals(instructions: usize, locals: usize, separator: u16, output: usize): void {
  let to = output;
  let local = locals;
  for (let number: usize = 0; number < 256; number++) store<u8>(inOrder + number, number);
  memory.copy(recent, inOrder, 256);
  for (let at = instructions; at < locals; ) {
    const length = copyRun(at, to, separator);
    at += length;
    to += length;
    if (load<u16>(at - 1) === separator) memory.copy(recent, inOrder, 256);
    if (<u32>(<i32>load<u8>(at - 1) - LOCAL_GET) > <u32>(LOCAL_TEE - LOCAL_GET)) continue;
    const position = <usize>load<u8>(local++);
    if (position < 16) moveNearToFront(position);
    else moveToFront(position);
    store<u8>(to++, load<u8>(recent));
  }
}

/** In LEB128. Returns where it ends. */
function writeNumber(to: usize, value: usize): usize {
  store<u8>(to, value < 0x80 ? value : value | 0x80);
  return value < 0x80 ? to + 1 : writeNumber(to + 1, value >> 7);
}

/** Where two bytes next stand together, or somewhere past the end. */
function findPair(start: usize, end: usize, pair: u16): usize {
  const first = i8x16.splat(<i8>pair);
  const second = i8x16.splat(<i8>(pair >> 8));
  for (let at = start; at < end; at += 16) {
    const matches = i8x16.bitmask(v128.and(i8x16.eq(v128.load(at), first), i8x16.eq(v128.load(at, 1), second)));
    if (matches) return at + <usize>ctz(matches);
  }
  return end;
}

/** Puts each function's size in place of the separator before it. Returns where the output ends. */
export function restoreSizes(input: usize, end: usize, separator: u16, output: usize): usize {
  let to = output;
  let start = input;
  for (let at = findPair(input, end, separator); at < end - 1; at = findPair(start, end, separator)) {
    if (start !== input) to = writeNumber(to, at - start);
    memory.copy(to, start, at - start);
    to += at - start;
    start = at + sizeof<u16>();
  }
  memory.copy(to, start, end - start);
  return to + end - start;
}
