import type { Address } from "./exports.js";

/** UTF-16 code units as text. Unlike a `TextDecoder`, it keeps lone surrogates and byte-order marks. */
export function textOfUnits(units: Uint16Array, start: number, length: number): string {
  // A plain array is passed several times as quickly as a typed one.
  const codes: number[] = new Array(length);
  for (let i = 0; i < length; i++) codes[i] = units[start + i] as number;
  return String.fromCharCode.apply(undefined, codes);
}

/** A text in the core's memory, whose size in bytes stands just before it. */
export function textAt({ buffer }: WebAssembly.Memory, signed: Address): string {
  const address = signed >>> 0;
  const bytes = new DataView(buffer).getUint32(address - Uint32Array.BYTES_PER_ELEMENT, true);
  const units = new Uint16Array(buffer, address, bytes / Uint16Array.BYTES_PER_ELEMENT);
  return textOfUnits(units, 0, units.length);
}
