// The simulator checks verdicts and reasons against the model. These check the words.

import { expect, it } from "vitest";
import { expectRefusal, oneWorker, poolOf } from "./helpers.js";

it("counts workers by what is wrong with them", () => {
  const workers = (prefix, length, fields) => Array.from({ length }, (_, i) => ({ id: prefix + i, ...fields }));
  const resources = { GPU: { devices: 1 } };
  const engine = poolOf([
    ...workers("cpu", 310, {}),
    ...workers("busy", 1200, { resources }),
    ...workers("draining", 13, { resources, draining: true }),
  ]);
  while (engine.place({ resources: { GPU: 0.6 } }));
  expect(engine.explain({ resources: { GPU: 0.5 } })).toMatchObject({
    verdict: "later",
    message: "0 of 1,523 workers fit now: 310 have no GPU, 13 are draining, 1,200 have under 0.5 free on every GPU",
  });
});

it.each([
  [{ resources: { gpu: 1 } }, "the task asks for gpu, and workers have GPU"],
  [{ selector: { Zone: "a" } }, "the task asks for Zone, and workers have zone"],
])("points out a name in the wrong case in %j", (task, hint) => {
  const engine = poolOf([{ id: "w", resources: { GPU: 1 }, labels: { zone: "a" } }]);
  expect(engine.explain(task)).toMatchObject({ verdict: "infeasible", message: expect.stringContaining(hint) });
});

it("quotes a prepared task's amount as it was written, and escapes what a terminal would act on", () => {
  const engine = oneWorker({ "mem\u001b": "1Gi" });
  const { message } = engine.explain(engine.prepare({ resources: { "mem\u001b": "2Gi" } }));
  expect(message).toBe('0 of 1 worker fit now: 1 has under 2Gi "mem\\u001b" in all');
});

it("calls any task infeasible on an empty pool", () => {
  expect(poolOf([]).explain({})).toEqual({ verdict: "infeasible", message: "0 of 0 workers fit now", reasons: [] });
});

it.each([[[7]], [[0, 1]]])("adopt names the devices %j that it refuses", (GPU) => {
  const engine = oneWorker({ GPU: { devices: 2 } });
  const adopt = () => engine.adopt({ resources: { GPU: 1 } }, "w", { GPU });
  expectRefusal(engine, adopt, "invalid-input", "devices.GPU:", JSON.stringify(GPU));
});

it.each([
  [49_392_123_904, "46Gi"],
  [1_610_612_736, "1.5Gi"],
  [2_000_000_000, "2G"],
  [1_024_000, "1.03M"],
  [1_234_567_891, "1.24G"],
  ["3221225472", "3Gi"],
  ["1500Mi", "1500Mi"],
  [999_999, "999999"],
  [Infinity, "Infinity"],
])("writes a demand of %s as %s", (memory, words) => {
  const { message } = oneWorker({ memory: 1 }).explain({ resources: { memory } });
  expect(message).toContain(`under ${words} memory`);
});
