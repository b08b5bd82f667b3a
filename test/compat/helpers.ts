import { isDeepStrictEqual } from "node:util";
import { expect } from "vitest";
import { errorFrom } from "../engine/helpers.js";

/** Text that an object, the engine or a careless encoding would trip over. */
export const AWKWARD = ["", "__proto__", "constructor", "8", "1:a", "\ud800", "x".repeat(5000)];

/** The call must throw this code, with a message that starts with the field. */
export function expectError(call, field, code = "invalid-input") {
  const error = errorFrom(call);
  expect([error.code, error.message.slice(0, field.length + 1)]).toEqual([code, `${field}:`]);
}

/** Returns a function that makes one call on both, and returns the answer that they must agree on. */
export function inStep(subject, model) {
  return (op, ...args) => {
    const expected = model[op](...args);
    const actual = subject[op](...args);
    // `expect` is slow, so it sees only the answers that may differ.
    if (!isDeepStrictEqual(actual, expected))
      expect(actual, `${op} ${JSON.stringify(args).slice(0, 300)}`).toEqual(expected);
    return expected;
  };
}
