import { runInNewContext } from "node:vm";
import { expect, it } from "vitest";
import { expectRefusal, poolOf } from "./helpers.js";

const TASKS = [{ resources: { CPU: 1 } }, { resources: { CPU: 3 } }];
const twoWorkers = () => poolOf([2.1, 3.3].map((CPU) => ({ id: `w${CPU}`, resources: { CPU } })));
const detach = (array) => structuredClone(array.buffer, { transfer: [array.buffer] });

class Meddling extends Float32Array {
  set() {
    throw new Error("a subclass's code ran");
  }
}

it.each([
  ["a Float64Array", () => new Float64Array(6), Number],
  ["a Float32Array", () => new Float32Array(6), Math.fround],
  ["an array from another realm", () => runInNewContext("new Float32Array(6)"), Math.fround],
  ["a subarray", () => new Float64Array(9).subarray(3), Number],
  ["a shared buffer", () => new Float32Array(new SharedArrayBuffer(24)), Math.fround],
  ["a subclass", () => new Meddling(6), Math.fround],
])("fills %s from its start, and leaves the rest", (_, make, round) => {
  const engine = twoWorkers();
  const into = make().fill(7);
  expect(engine.scoreAll(TASKS, { into })).toBe(into);
  expect([...into]).toEqual([...Array.from(engine.scoreAll(TASKS), (score) => round(score)), 7, 7]);
});

it.each([
  ["too short", new Float32Array(3), "a length of 4 or more, got 3"],
  ["of integers", new Int32Array(4), "got an Int32Array"],
  ["a list", [0, 0, 0, 0], "got a list"],
  ["null", null, "got null"],
  ["a proxy", new Proxy(new Float64Array(4), {}), "a Float32Array or a Float64Array"],
  ["lying about its length", Object.defineProperty(new Float64Array(1), "length", { value: 4 }), "got 1"],
])("refuses an array that is %s", (_, into, words) => {
  const engine = twoWorkers();
  expect(expectRefusal(engine, () => engine.scoreAll(TASKS, { into }), "invalid-input", words).path).toEqual(["into"]);
});

it("refuses a detached array, even for no scores, and one that a task's getter detaches", () => {
  const engine = twoWorkers();
  const into = new Float64Array(4);
  const task = {
    get resources() {
      if (into.length > 0) detach(into);
      return {};
    },
  };
  expectRefusal(engine, () => engine.scoreAll([task], { into }), "invalid-input", "into:", "detached");
  expectRefusal(engine, () => engine.scoreAll([], { into }), "invalid-input", "into:", "detached");
});

it("writes nothing if a task is wrong, and refuses an unknown option", () => {
  const engine = twoWorkers();
  const into = new Float64Array(4);
  expectRefusal(engine, () => engine.scoreAll([{}, { resources: 1 }], { into }), "invalid-input", "tasks[1]");
  expectRefusal(engine, () => engine.scoreAll(TASKS, { out: into }), "invalid-input", "out: unknown field");
  expect([...into]).toEqual([0, 0, 0, 0]);
});
