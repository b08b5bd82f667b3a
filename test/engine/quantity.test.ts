import fc from "fast-check";
import { parseQuantity } from "taskfit";
import { describe, expect, it } from "vitest";
import { errorFrom } from "./helpers.js";

/** Each suffix as a numerator and a denominator. */
const SUFFIXES = [
  ["", 1n, 1n],
  ["n", 1n, 10n ** 9n],
  ["u", 1n, 10n ** 6n],
  ["m", 1n, 1000n],
  ["k", 1000n, 1n],
  ["B", 1n, 1n],
  ["b", 1n, 1n],
  ...[..."KMGTPE"].flatMap((letter, index) => {
    const [decimal, binary] = [1000n, 1024n].map((base) => base ** BigInt(index + 1));
    const lower = letter.toLowerCase();
    return [
      ...[letter, `${letter}B`, `${lower}B`, `${lower}b`].map((suffix) => [suffix, decimal, 1n]),
      ...[`${letter}i`, `${letter}iB`, `${letter}IB`, `${lower}ib`].map((suffix) => [suffix, binary, 1n]),
    ];
  }),
];

/** The double nearest a fraction. The quotient has bits to spare, and its last says whether any more follow. */
function nearestDouble(numerator, denominator) {
  const shifted = numerator << 400n;
  const quotient = ((shifted / denominator) << 1n) | BigInt(shifted % denominator !== 0n);
  return Number(quotient) / 2 ** 401;
}

describe("parseQuantity", () => {
  it.each([
    ["0", 0],
    ["007", 7],
    [".5", 0.5],
    ["129e6", 129_000_000],
    ["1E3", 1000],
    ["1E", 1e18],
    ["1e-3", 0.001],
    ["2e+3k", 2_000_000],
    ["250m", 0.25],
    ["1M", 1_000_000],
    ["1mb", 1_000_000],
    ["1G", 1e9],
    ["1GB", 1e9],
    ["1Gi", 1_073_741_824],
    ["1.5 GiB", 1_610_612_736],
    [" 64  Ki ", 65_536],
    ["1.001kB", 1001],
    ["1288490188800m", 1_288_490_188.8],
    ["1.2Gi", 1_288_490_188.8],
    ["3n", 3e-9],
    ["0.123456789", 0.123456789],
    [0.123456789, 0.123456789],
    [Infinity, Infinity],
  ])("reads %j as %s", (quantity, value) => {
    expect(parseQuantity(quantity)).toBe(value);
  });

  it.each([
    ...["", " ", "Gi", ".", "-1", "1,5", "1_000", "1 000", "1.2.3", "0x10", "1e", "1e1.5", "NaN", "１"],
    ...["1g", "1gi", "1GI", "1i", "1iB", "1nB", "1GiBs", "1 G B", "1constructor"],
    ...[-1, -Infinity, Number.NaN, null, undefined, true, 1n, {}],
  ])("refuses %o", (quantity) => {
    expect(errorFrom(() => parseQuantity(quantity)).code).toBe("invalid-input");
  });

  it("gives the double nearest the true value", () => {
    const digits = fc.stringMatching(/^[0-9]{1,22}$/, { size: "max" });
    const parts = [digits, fc.option(digits), fc.option(fc.integer({ min: -20, max: 20 }))];
    fc.assert(
      fc.property(
        ...parts,
        fc.constantFrom("", " "),
        fc.constantFrom(...SUFFIXES),
        (whole, fraction, power, gap, unit) => {
          const [suffix, times, over] = unit;
          const text = `${whole}${fraction ? `.${fraction}` : ""}${power === null ? "" : `e${power}`}${gap}${suffix}`;
          const tens = BigInt((power ?? 0) - (fraction?.length ?? 0));
          const numerator = BigInt(whole + (fraction ?? "")) * times * (tens > 0n ? 10n ** tens : 1n);
          expect(parseQuantity(text), text).toBe(nearestDouble(numerator, over * (tens < 0n ? 10n ** -tens : 1n)));
        },
      ),
      { seed: 1, numRuns: 5000 },
    );
  });
});
