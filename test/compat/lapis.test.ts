import { CondorJobScheduler } from "taskfit/lapis";
import { describe, expect, it } from "vitest";
import { AWKWARD, expectError } from "./helpers.js";

function schedulerOf(drones) {
  const scheduler = new CondorJobScheduler();
  for (const [id, resources] of Object.entries(drones)) scheduler.registerDrone(id, resources);
  return scheduler;
}

describe("what the recordings leave out", () => {
  it("has an interval of 60", () => {
    expect(new CondorJobScheduler().interval).toBe(60);
  });

  it("runs a job that asks for 0, of a name that the drone has or lacks", () => {
    const scheduler = schedulerOf({ a: { cores: 1, memory: 0 } });
    scheduler.submitJob("j", { cores: 1, memory: 0, gpus: 0 });
    expect(scheduler.runCycle()).toEqual([{ job: "j", drone: "a" }]);
    expect(scheduler.availableResources("a")).toEqual({ cores: 0, memory: 0 });
  });

  it("floors as Python does, where 1 // 0.1 is 9", () => {
    // With 1/9 the first drone costs just over 1, and with 1/10 it would cost just under.
    const scheduler = schedulerOf({ first: { cores: 1, disk: 2.895 }, second: { cores: 1 } });
    expect(scheduler.scheduleJob({ cores: 0.1 })).toBe("second");
  });

  it("gives nothing back to a drone that has left, even if its id has returned", () => {
    const scheduler = schedulerOf({ a: { cores: 4 } });
    scheduler.submitJob("j", { cores: 3 });
    scheduler.runCycle();
    scheduler.unregisterDrone("a");
    scheduler.registerDrone("a", { cores: 2 });
    scheduler.jobFinished("j", false);
    expect([scheduler.availableResources("a"), scheduler.jobQueue()]).toEqual([{ cores: 2 }, ["j"]]);
  });

  it.each(AWKWARD)("takes awkward text %# as an id and a name", (text) => {
    const scheduler = schedulerOf({ [text]: { [text]: 3 } });
    const request = { [text]: 1 };
    scheduler.submitJob(text, request);
    request[text] = 2;
    expect(scheduler.runCycle()).toEqual([{ job: text, drone: text }]);
    expect(Object.entries(scheduler.availableResources(text))).toEqual([[text, 2]]);
  });

  it("keeps a queued job's request while the memory grows", () => {
    const scheduler = new CondorJobScheduler();
    scheduler.submitJob("j", { own4999: 1 });
    for (let i = 0; i < 5000; i++) scheduler.registerDrone(`d${i}`, { cores: i, [`own${i}`]: 1 });
    expect(scheduler.runCycle()).toEqual([{ job: "j", drone: "d4999" }]);
  });

  it.each([
    ["droneId", "duplicate-id", (s) => s.registerDrone("a", { cores: 1 })],
    ["droneId", "invalid-input", (s) => s.registerDrone(7, { cores: 1 })],
    ["poolResources", "invalid-input", (s) => s.registerDrone("c", {})],
    ["poolResources.disk", "invalid-input", (s) => s.registerDrone("c", { cores: 1, disk: Number.POSITIVE_INFINITY })],
    ["droneId", "unknown-worker", (s) => s.updateDrone("c")],
    ["droneId", "unknown-worker", (s) => s.availableResources("c")],
    ["available.disk", "invalid-input", (s) => s.updateDrone("a", { cores: 0, disk: -1 })],
    ["resources", "invalid-input", (s) => s.scheduleJob(null)],
    ["resources.cores", "invalid-input", (s) => s.submitJob("new", { cores: "1" })],
    ["jobId", "duplicate-id", (s) => s.submitJob("running", {})],
    ["jobId", "duplicate-id", (s) => s.submitJob("queued", {})],
    ["jobId", "invalid-input", (s) => s.jobFinished("queued", true)],
    ["successful", "invalid-input", (s) => s.jobFinished("running")],
  ])("a bad %s is %s, and changes nothing", (field, code, call) => {
    const scheduler = schedulerOf({ a: { cores: 4 }, b: { cores: 2 } });
    scheduler.submitJob("running", { cores: 1 });
    scheduler.submitJob("queued", { cores: 9 });
    scheduler.runCycle();
    const state = () => [scheduler.droneClusters(), scheduler.jobQueue(), scheduler.availableResources("a")];
    const before = state();
    expectError(() => call(scheduler), field, code);
    expect(state()).toEqual(before);
  });
});
