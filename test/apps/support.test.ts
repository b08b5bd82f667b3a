import fc from "fast-check";
import { Engine, TaskfitError } from "taskfit";
import { describe, expect, it } from "vitest";
import { checkQuantity } from "../../apps/support/checks.js";
import { invalidField, withPath } from "../../apps/support/errors.js";
import { MAX_BATCH, MAX_NAME_LENGTH, MAX_PREFERENCES, MAX_SPREAD_RULES } from "../../apps/support/limits.js";

function errorOf(action: () => unknown): TaskfitError | undefined {
  try {
    action();
    return undefined;
  } catch (error) {
    if (error instanceof TaskfitError) return error;
    throw error;
  }
}

const repeat = <T>(count: number, item: T): T[] => Array(count).fill(item);

describe("the programs' errors", () => {
  const engine = new Engine();
  const text = fc.string({ unit: "binary", minLength: 1, maxLength: 100, size: "max" });
  const name = fc.oneof(text, fc.stringMatching(/^[\w./ -]{1,90}$/));

  it("spell a field and a value as the library does", () => {
    const value = fc.oneof(
      text.map((each) => `x${each}`),
      fc.constantFrom(-1, null, true, []),
    );
    const property = fc.property(name, value, (key, amount) => {
      const theirs = errorOf(() => engine.place({ resources: { [key]: amount } }));
      const ours = errorOf(() => checkQuantity(amount, ["resources", key]));
      expect([ours.message, ours.path]).toEqual([theirs.message, theirs.path]);
      const wrongKind = errorOf(() => engine.place({ priority: amount === -1 ? {} : amount }));
      expect(invalidField(["priority"], "a finite number", amount === -1 ? {} : amount).message).toBe(
        wrongKind.message,
      );
    });
    fc.assert(property, { seed: 1 });
  });

  it("can move an error of the library's to another field", () => {
    const property = fc.property(name, (key) => {
      const task = { resources: { [key]: -1 } };
      const inBatch = errorOf(() => engine.placeAll([{}, task]));
      expect(withPath(inBatch, inBatch.path.slice(2)).message).toBe(errorOf(() => engine.place(task)).message);
    });
    fc.assert(property, { seed: 1 });
  });
});

it.each<[string, number, (engine: Engine, count: number) => unknown]>([
  ["a batch", MAX_BATCH, (engine, count) => engine.scoreAll(new Array(count))],
  ["a name", MAX_NAME_LENGTH, (engine, count) => engine.addWorker({ id: "x".repeat(count) })],
  ["preferences", MAX_PREFERENCES, (engine, count) => engine.place({ prefer: repeat(count, { selector: {} }) })],
  ["spread rules", MAX_SPREAD_RULES, (engine, count) => engine.place({ spread: repeat(count, { group: "g" }) })],
])("the programs know the library's limit on %s", (_, limit, use) => {
  expect(errorOf(() => use(new Engine(), limit))?.code).not.toBe("limit");
  expect(errorOf(() => use(new Engine(), limit + 1))?.code).toBe("limit");
});
