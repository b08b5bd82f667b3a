import { type Field, invalid } from "../../core/errors.js";
import { readFloat } from "../common/python.js";

const UNITS = new Map<string, number>([
  ["", 1],
  ["b", 1],
  ...[..."kmgtp"].flatMap((prefix, index): [string, number][] => [
    [prefix, 1000 ** (index + 1)],
    [`${prefix}b`, 1000 ** (index + 1)],
    [`${prefix}i`, 1024 ** (index + 1)],
    [`${prefix}ib`, 1024 ** (index + 1)],
  ]),
]);
const BINARY_UNITS = ["kiB", "MiB", "GiB", "TiB", "PiB"];
const LETTER = /[a-z]/i;

/** NaN if the text is not a size. */
function bytesIn(text: string): number {
  const packed = text.replaceAll(" ", "");
  const size = /\d/.test(packed) ? packed : `1${packed}`;
  let unitStart = size.length;
  while (LETTER.test(size.charAt(unitStart - 1))) unitStart--;
  const unit = UNITS.get(size.slice(unitStart).toLowerCase());
  return (readFloat(size.slice(0, unitStart)) ?? Number.NaN) * (unit ?? Number.NaN);
}

export function checkBytes(size: unknown, field: Field): number {
  const bytes = typeof size === "string" ? bytesIn(size) : size;
  if (!Number.isFinite(bytes)) throw invalid(field, 'a number of bytes, or a size such as "4GB" or "512 MiB"', size);
  // Adding 0 turns -0 into 0.
  return Math.trunc(bytes as number) + 0;
}

/** For messages, as Dask writes a size: `"18.63 GiB"`. */
export function describeBytes(bytes: number): string {
  const step = BINARY_UNITS.findLastIndex((_, index) => bytes >= 1024 ** (index + 1));
  return step < 0 ? `${bytes} B` : `${(bytes / 1024 ** (step + 1)).toFixed(2)} ${BINARY_UNITS[step]}`;
}

/** Whole bytes, as Dask reads them: `"4G"` is 4e9, and `"500m"` is 5e8. */
export function parseBytes(size: string | number): number {
  return checkBytes(size, "size");
}
