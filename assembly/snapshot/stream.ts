// The bytes of a snapshot, which pass to or from the bindings a buffer at a time. docs/snapshots.md has the format.

import { scratchText } from "../model/names";
import { Refusal } from "../protocol";
import { refuse } from "../support/host";

/** The bindings copy out so many bytes. */
declare function flush(address: usize, bytes: usize): void;
/** The bindings copy in up to so many, and say how many they had. */
declare function refill(address: usize, bytes: usize): usize;

const BUFFER_BYTES: usize = 16384;
const buffer = memory.data(<i32>BUFFER_BYTES, 8);
let cursor = buffer;
let end = buffer;

export function startStream(): void {
  cursor = buffer;
  end = buffer;
}

export function endWriting(): void {
  flush(buffer, cursor - buffer);
  cursor = buffer;
}

function writeByte(byte: u32): void {
  if (cursor === buffer + BUFFER_BYTES) endWriting();
  store<u8>(cursor++, byte);
}

/** Seven bits a byte, lowest first, the top bit saying that more follow. */
export function writeUnsigned(value: u64): void {
  let rest = value;
  for (; rest >= 0x80; rest >>= 7) writeByte(<u32>rest | 0x80);
  writeByte(<u32>rest);
}

/** Its bytes are reversed, which makes round numbers short. */
export function writeFloat(value: f64): void {
  writeUnsigned(bswap<u64>(reinterpret<u64>(value)));
}

export function writeText(text: usize, bytes: usize): void {
  writeUnsigned(bytes >> 1);
  for (let at: usize = 0; at < bytes; at += 2) writeUnsigned(load<u16>(text + at));
}

/** Refuses the snapshot unless something holds. */
export function expect(holds: bool): void {
  if (!holds) refuse(Refusal.BadSnapshot, 0);
}

export function hasMore(): bool {
  if (cursor === end) {
    cursor = buffer;
    end = buffer + refill(buffer, BUFFER_BYTES);
  }
  return cursor < end;
}

export function readUnsigned(most: u64): u64 {
  let value: u64 = 0;
  let byte: u64 = 0x80;
  for (let shift: u64 = 0; byte >= 0x80; shift += 7) {
    expect(shift < 64 && hasMore());
    byte = load<u8>(cursor++);
    value |= (byte & 0x7f) << shift;
  }
  expect(value <= most);
  return value;
}

export function readCount(most: i32): i32 {
  return <i32>readUnsigned(most);
}

export function readFloat(): f64 {
  return reinterpret<f64>(bswap<u64>(readUnsigned(u64.MAX_VALUE)));
}

/** Into scratch space, with its size before it. */
export function readText(least: i32, most: i32): usize {
  const length = readCount(most);
  const text = scratchText(<usize>length * sizeof<u16>());
  expect(length >= least);
  for (let i = 0; i < length; i++) store<u16>(text + <usize>i * sizeof<u16>(), readCount(u16.MAX_VALUE));
  return text;
}
