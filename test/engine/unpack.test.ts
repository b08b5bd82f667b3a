import { readFileSync } from "node:fs";
import { expect, it } from "vitest";
import { unpack } from "../../bindings/core/unpack.js";
import { packed } from "../../build/core.js";

it("the inlined text unpacks to taskfit.wasm, byte for byte", () => {
  const file = readFileSync(new URL("../../dist/taskfit.wasm", import.meta.url));
  expect(file.equals(unpack(packed))).toBe(true);
});
