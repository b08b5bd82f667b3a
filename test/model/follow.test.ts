// Following an engine's choices shows something only if the model would refuse a wrong one.

import { expect, it } from "vitest";
import { callModel } from "./follow.js";
import { Model } from "./model.js";

const TASK = { resources: { GPU: 1 }, prefer: [{ selector: { fast: true } }] };
const on = (worker, device) => ({ lease: 2, worker, devices: { GPU: [device] } });
const listed = (...workers) => workers.map((worker, score) => ({ worker, score }));

/** The task fits on device 1 of "fast", and on "slow" and "slower". */
function follow(method, args, answer) {
  const model = new Model({ policy: "one without a formula" });
  const resources = { GPU: { devices: 2 } };
  model.addWorker({ id: "fast", resources, labels: { fast: true } });
  for (const id of ["slow", "slower"]) model.addWorker({ id, resources });
  model.addWorker({ id: "bare" });
  model.adopt({ resources: { GPU: 0.5 } }, "fast", { GPU: [0] });
  return callModel(model, method, args, answer);
}

it.each([
  ["place", [TASK], on("fast", 1)],
  ["place", [{ resources: { GPU: 0.5 } }], on("slower", 1)],
  ["adopt", [{ resources: { GPU: 0.5 } }, "fast"], on("fast", 1)],
  ["candidates", [TASK, 2], listed("fast", "slower")],
  ["scoreAll", [[TASK]], Float64Array.of(3, -1, 0, Infinity)],
])("follows a %s that is allowed", (method, args, answer) => {
  expect(follow(method, args, answer)).toEqual(answer);
});

it.each([
  ["was refused", "place", [TASK], null],
  ["does not fit on bare", "place", [TASK], on("bare", 0)],
  ["fast is preferred", "placeAll", [[TASK]], [on("slow", 0)]],
  ["overcommitted", "place", [TASK], on("fast", 0)],
  ["overcommitted", "adopt", [TASK, "fast"], on("fast", 0)],
  ["most preferred", "candidates", [TASK], listed("fast", "slow")],
  ["most preferred", "candidates", [TASK], listed("slow", "fast", "slower")],
  ["listed twice", "candidates", [TASK], listed("fast", "slow", "slow")],
  ["out of order", "candidates", [TASK], listed("slow", "slower", "fast").reverse()],
  ["finite exactly", "scoreAll", [[TASK]], Float64Array.of(0, 0, 0, 0)],
])("says %s of a wrong %s", (message, method, args, answer) => {
  expect(() => follow(method, args, answer)).toThrow(message);
});
