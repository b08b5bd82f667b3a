// A large task waits while small ones keep arriving, and would take each bit of room that frees.

import { describe, expect, it } from "vitest";
import { Random } from "../../apps/support/random.js";
import { STRATEGIES } from "../model/groups.js";
import { cpu, numbered, queueOn } from "./helpers.js";

const NEVER = 3000;
/** Where tasks end at random, some look long-lived by chance, and held room moves a few times before it clears. */
const SOON = 750;

/** Fills the pool, submits the large tasks, and counts the releases until they start. Only small tasks end. */
function releasesUntilStart({ engine, queue }, small, submitLarge, pick = () => 0) {
  const running = [];
  let made = 0;
  const submitSmall = () => queue.submit({ ...small, id: `small${made++}` });
  for (let count = -1; count < running.length; running.push(...queue.dispatch().started)) {
    count = running.length;
    submitSmall();
  }
  submitLarge();
  for (let releases = 1; releases < NEVER && running.length > 0; releases++) {
    submitSmall();
    engine.release(running.splice(pick(running.length), 1)[0].lease);
    const { started } = queue.dispatch();
    if (started.some(({ task }) => task.startsWith("large"))) return releases;
    running.push(...started);
  }
  return Infinity;
}

const small = cpu("", 1);
const atRandom = (seed) => {
  const random = new Random(seed);
  return (count) => random.between(0, count - 1);
};

describe("on one worker (volcano-sh/volcano#748)", () => {
  // One small task was there first, then `patience` pass, and then eight must end.
  it.each([
    [0, 9],
    [3, 12],
    [undefined, 25],
    [Infinity, Infinity],
  ])("with patience %s it starts at release %d", (patience, releases) => {
    const pool = queueOn([8], { patience });
    expect(releasesUntilStart(pool, small, () => pool.queue.submit(cpu("large", 8)))).toBe(releases);
  });

  it.each([
    ["another tenant", { tenant: "other" }],
    ["a lower priority", { priority: -1 }],
  ])("it is not starved by %s", (_who, standing) => {
    const pool = queueOn([8]);
    const releases = releasesUntilStart(pool, { ...small, ...standing }, () => pool.queue.submit(cpu("large", 8)));
    expect(releases).toBe(24);
  });

  it("only a higher priority may take the room, and what is beyond it is free to all", () => {
    const { engine, start } = queueOn([{ CPU: 4, disk: 1 }], { patience: 0 });
    start(cpu("running", 2), cpu("large", 3));
    expect(start(cpu("equal", 1), cpu("lower", 1, { priority: -1 }), { id: "disk", resources: { disk: 1 } })).toEqual([
      "disk",
    ]);
    expect(start(cpu("higher", 1, { priority: 1 }))).toEqual(["higher"]);
    engine.release("running");
    engine.release("higher");
    expect(start()).toEqual(["large", "equal"]);
  });

  it.each([
    ["is cancelled", ({ queue }) => queue.cancel("large")],
    ["becomes infeasible", ({ engine }) => engine.updateWorker("w0", { resources: { CPU: 3 } })],
    ["would exceed its quota", ({ engine }) => engine.adopt(cpu("more", 0.5, { tenant: "a" }), "w0")],
  ])("the room is given up when the task %s", (_what, change) => {
    const pool = queueOn([4], { patience: 0, tenants: { a: { quota: { CPU: 4 } } } });
    pool.start(cpu("running", 1));
    expect(pool.start(cpu("large", 4, { tenant: "a" }), cpu("next", 1))).toEqual([]);
    change(pool);
    expect(pool.start()).toEqual(["next"]);
  });

  it("no room is held where whole devices are larger than the quota", () => {
    const options = { patience: 0, tenants: { a: { quota: { GPU: 20 } } } };
    const { start } = queueOn([{ GPU: { devices: 1, size: 16 } }, { GPU: { devices: 1, size: 80 } }], options);
    start({ id: "running", resources: { GPU: 16 } });
    const whole = { id: "whole", tenant: "a", resources: { GPU: { devices: 1 } } };
    expect(start(whole, { id: "next", resources: { GPU: 1 } })).toEqual(["next"]);
  });

  it("it gets a whole device though the emptiest has a share that never ends", () => {
    const pool = queueOn([{ GPU: { devices: 2 } }]);
    pool.engine.place({ resources: { GPU: 0.05 } });
    const submitLarge = () => pool.queue.submit({ id: "large", resources: { GPU: 1 } });
    expect(releasesUntilStart(pool, { resources: { GPU: 0.25 } }, submitLarge)).toBeLessThan(100);
  });
});

describe.each([1, 2, 3, 4, 5])("on six workers, with tasks ending at random (seed %d)", (seed) => {
  const six = () => queueOn([8, 8, 8, 8, 8, 8]);
  const runForEver = ({ engine }, workers) => workers.map((worker) => engine.adopt({ resources: { CPU: 1 } }, worker));

  it("a task starts", () => {
    const pool = six();
    expect(releasesUntilStart(pool, small, () => pool.queue.submit(cpu("large", 8)), atRandom(seed))).toBeLessThan(
      SOON,
    );
  });

  it("a task starts though half of them have a task that never ends", () => {
    const pool = six();
    runForEver(pool, ["w0", "w2", "w4"]);
    expect(releasesUntilStart(pool, small, () => pool.queue.submit(cpu("large", 8)), atRandom(seed))).toBeLessThan(
      NEVER,
    );
  });

  it.each(STRATEGIES)("a %s gang starts", (strategy) => {
    const pool = six();
    const gang = numbered("large", 4, cpu("", strategy === "strict-pack" ? 2 : 7));
    const releases = releasesUntilStart(pool, small, () => pool.queue.submitGroup(gang, strategy), atRandom(seed));
    expect(releases).toBeLessThan(SOON);
  });

  it("a gang that needs most of them starts though one has a task that never ends", () => {
    const pool = six();
    runForEver(pool, [`w${seed}`]);
    const gang = numbered("large", 4, cpu("", 8));
    expect(releasesUntilStart(pool, small, () => pool.queue.submitGroup(gang), atRandom(seed))).toBeLessThan(NEVER);
  });
});

it("a task that can never have a whole worker idles few of them", () => {
  const pool = queueOn(Array(20).fill(4));
  for (const { id } of pool.engine.workers()) pool.engine.adopt({ resources: { CPU: 1 } }, id);
  expect(releasesUntilStart(pool, small, () => pool.queue.submit(cpu("large", 4)), atRandom(1))).toBe(Infinity);
  expect(pool.engine.workers().filter(({ free }) => free.CPU > 0).length).toBeLessThanOrEqual(7);
});

it("a backlog that was once passed does not go ahead of a lower share for good", () => {
  const { engine, start } = queueOn([{ CPU: 20, GPU: 4 }]);
  const onGpu = (tenant) => ({ tenant, resources: { GPU: 1 } });
  engine.place({ id: "all", tenant: "c", resources: { GPU: 4 } });
  start(...numbered("a", 50, onGpu("a")), ...numbered("cpu", 20, cpu("", 1, { tenant: "c" })));
  engine.release("all");
  expect(start()).toEqual(["a0", "a1", "a2", "a3"]);
  const started = ["a0", "a1"].flatMap((id, index) => engine.release(id) && start({ ...onGpu("b"), id: `b${index}` }));
  expect(started).toContain("b0");
});
