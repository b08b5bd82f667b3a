// A binary of its own, which turns the text that the others are shipped as back into bytes. JavaScript that has yet to be
// compiled takes several times as long. `scripts/pack-binary.mjs` makes the text, and has the same four constants.

const FIRST_CHARACTER = 32;
const SINGLES = 92;
const LOCAL_GET = 0x20;
const LOCAL_TEE = 0x22;

/** An entry of the alphabet has up to seven bytes, and then their count. */
export function spellOut(alphabet: usize, text: usize, end: usize, output: usize): void {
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
}

/** Puts the number of each local back after its instruction. */
export function mergeLocals(instructions: usize, locals: usize, output: usize): void {
  let to = output;
  let local = locals;
  for (let at = instructions; at < locals; at++) {
    const byte = <i32>load<u8>(at);
    const hasLocal = <usize>(<u32>(byte - LOCAL_GET) <= <u32>(LOCAL_TEE - LOCAL_GET));
    store<u8>(to, byte);
    store<u8>(to + 1, load<u8>(local));
    local += hasLocal;
    to += 1 + hasLocal;
  }
}

/** In LEB128. Returns where it ends. */
function writeNumber(to: usize, value: usize): usize {
  store<u8>(to, value < 0x80 ? value : value | 0x80);
  return value < 0x80 ? to + 1 : writeNumber(to + 1, value >> 7);
}

/** Puts each function's size in place of the separator before it. Returns where the output ends. */
export function restoreSizes(input: usize, end: usize, separator: u16, output: usize): usize {
  let to = output;
  let start = input;
  for (let at = input; at < end - 1; at++) {
    if (load<u16>(at) !== separator) continue;
    if (start !== input) to = writeNumber(to, at - start);
    memory.copy(to, start, at - start);
    to += at - start;
    start = at + sizeof<u16>();
  }
  memory.copy(to, start, end - start);
  return to + end - start;
}
