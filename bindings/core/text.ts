import type { Address } from "./exports.js";

/** UTF-16 code units as text. Unlike a `TextDecoder`, it keeps lone surrogates and byte-order marks. */
export function textOfUnits(units: Uint16Array): string {
  return Reflect.apply(String.fromCharCode, undefined, units);
}

/** A text in the core's memory, whose size in bytes stands just before it. */
export function textAt({ buffer }: WebAssembly.Memory, signed: Address): string {
  const address = signed >>> 0;
  const bytes = new DataView(buffer).getUint32(address - Uint32Array.BYTES_PER_ELEMENT, true);
  return textOfUnits(new Uint16Array(buffer, address, bytes / Uint16Array.BYTES_PER_ELEMENT));
}
