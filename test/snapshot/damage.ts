import { crc32 } from "node:zlib";
import fc from "fast-check";
import { checkError } from "../support/errors.js";

export function codeOf(call) {
  try {
    call();
  } catch (error) {
    checkError(error);
    return error.code;
  }
}

export function resealed(bytes) {
  const sealed = Buffer.from(bytes);
  sealed.writeUInt32LE(crc32(sealed.subarray(0, -4)), sealed.length - 4);
  return sealed;
}

/** Copies with a few bytes replaced or inserted at these places, under a right checksum. */
export function editedCopies(good, places) {
  const edit = fc.tuple(fc.constantFrom(...places), fc.oneof(fc.nat(12), fc.nat(255)), fc.constantFrom(0, 1, 1, 1));
  return fc.array(edit, { minLength: 1, maxLength: 3 }).map((edits) => {
    const bytes = [...good];
    for (const [at, byte, replaced] of edits) bytes.splice(at, replaced, byte);
    return resealed(bytes);
  });
}
