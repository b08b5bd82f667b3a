// Held room must let a large task in, and must not stop the pool for one that cannot get in.

import { describe, expect, it } from "vitest";
import { cpu, numbered, queueOn } from "./helpers.js";

/**
 * Keeps a backlog of small tasks, and ends the oldest that runs, so many times or until a large one starts. Returns whether
 * one did, and the fewest small ones that ran at once.
 */
function stream({ engine, start }, small, submitLarge, releases) {
  const running = start(...numbered("early", 200, small));
  submitLarge();
  let fewest = running.length;
  for (let round = 0; round < releases && running.length > 0; round++) {
    engine.release(running.shift());
    const started = start({ ...small, id: `later${round}` });
    if (started.some((id) => id.startsWith("large"))) return { hasStarted: true, fewest };
    running.push(...started);
    fewest = Math.min(fewest, running.length);
  }
  return { hasStarted: false, fewest };
}

const small = cpu("", 1);

describe("beside tasks that never end", () => {
  function withServices(workers, hasService, options) {
    const pool = queueOn(Array(workers).fill(6), options);
    for (let index = 0; index < workers; index++) {
      if (hasService(index)) pool.engine.adopt({ resources: { CPU: 1 } }, `w${index}`);
    }
    return pool;
  }

  it.each([undefined, 1, 16])(
    "a task that cannot get in leaves most of the pool at work, at patience %s",
    (patience) => {
      const pool = withServices(8, () => true, { patience });
      const { hasStarted, fewest } = stream(pool, small, () => pool.queue.submit(cpu("large", 6)), 5000);
      expect(hasStarted).toBe(false);
      expect(fewest).toBeGreaterThanOrEqual(30);
    },
  );

  it("it does not stop a pool of one worker either", () => {
    const pool = withServices(1, () => true);
    expect(stream(pool, small, () => pool.queue.submit(cpu("large", 6)), 5000).fewest).toBeGreaterThan(0);
  });

  function besideStuckTasks(service) {
    const pool = queueOn([8]);
    pool.engine.place({ resources: { CPU: 1 }, ...service });
    const submitLarge = () => {
      for (let kind = 1; kind <= 5; kind++) pool.queue.submit(cpu(`stuck${kind}`, 7 + kind / 5));
      pool.queue.submit(cpu("large", 7));
    };
    return (releases) => stream(pool, small, submitLarge, releases).hasStarted;
  }

  it("tasks that cannot get in delay a later one once, and not once each", () => {
    expect(besideStuckTasks({})(1000)).toBe(true);
  });

  it("they hardly delay it if the service says that it is one", () => {
    expect(besideStuckTasks({ duration: Infinity })(400)).toBe(true);
  });

  it("a gang finds the workers that have none", () => {
    const pool = withServices(24, (index) => index % 3 === 0);
    const submitLarge = () => pool.queue.submitGroup(numbered("large", 10, cpu("", 6)));
    expect(stream(pool, small, submitLarge, 2000).hasStarted).toBe(true);
  });
});

describe("small tasks do not starve a large one", () => {
  it("under a quota", () => {
    const pool = queueOn([50], { defaultTenant: { quota: { CPU: 10 } } });
    expect(stream(pool, small, () => pool.queue.submit(cpu("large", 6)), 400).hasStarted).toBe(true);
  });

  it("under a spread limit", () => {
    const pool = queueOn([50, 50]);
    const limited = { ...small, spread: { group: "web", maxPerDomain: 3 } };
    expect(stream(pool, limited, () => pool.queue.submitGroup(numbered("large", 5, limited)), 400).hasStarted).toBe(
      true,
    );
  });
});

it("a tenant's small tasks elsewhere do not keep its share too high for its large one", () => {
  const { engine, queue, start } = queueOn([{ CPU: 4 }, { GPU: 8 }], { tenants: { b: { weight: 2 } } });
  const onGpu = { tenant: "a", resources: { GPU: 1 } };
  start(...numbered("early", 8, onGpu), ...numbered("other", 1000, { ...small, tenant: "b" }));
  start(cpu("large", 4, { tenant: "a" }), ...numbered("later", 1000, onGpu));
  for (let round = 0; round < 400 && queue.status("large"); round++) {
    engine.releaseAll(["w0", "w1"].flatMap((worker) => engine.placements(worker)[0]?.lease ?? []));
    start();
  }
  expect(queue.status("large")).toBeUndefined();
});

it("room under one tenant's quota is not kept from another", () => {
  const { start } = queueOn([9], { patience: 0, tenants: { a: { quota: { CPU: 4 } } } });
  const ofA = (id, CPU) => cpu(id, CPU, { tenant: "a" });
  expect(start(ofA("runs", 2), ofA("large", 4), ofA("small", 1))).toEqual(["runs"]);
  expect(start(cpu("other", 7))).toEqual(["other"]);
});

it("tasks that wait for one scarce resource do not each hold the others", () => {
  const pool = queueOn([{ CPU: 10, licence: 1 }]);
  const licensed = { resources: { CPU: 3, licence: 1 } };
  pool.engine.place(licensed);
  for (const task of numbered("large", 10, licensed)) pool.queue.submit(task);
  expect(stream(pool, small, () => {}, 500).fewest).toBeGreaterThanOrEqual(4);
});

it("a higher priority's backlog for one resource leaves another in full use", () => {
  const pool = queueOn([{ CPU: 5, GPU: 5 }]);
  pool.start(...numbered("gpu", 50, { priority: 1, resources: { GPU: 1 } }));
  expect(stream(pool, small, () => {}, 500).fewest).toBe(5);
});

it("room is held for a later task too, where the two do not compete", () => {
  const { queue, start } = queueOn([{ CPU: 4 }, { GPU: 4 }], { patience: 1 });
  const both = (id, amount) => [cpu(`${id}-cpu`, amount), { id: `${id}-gpu`, resources: { GPU: amount } }];
  start(...both("runs", 1), ...both("large", 4), ...both("passes", 1), ...both("kept-out", 1));
  expect(queue.pending()).toEqual(["large-cpu", "large-gpu", "kept-out-cpu", "kept-out-gpu"]);
});

it("passes count against a task only while it is first", () => {
  const { queue, start } = queueOn([20], { patience: 2 });
  start(cpu("runs", 1), cpu("first", 20), cpu("second", 19.5));
  expect(start(...numbered("small", 9, small))).toEqual(["small0", "small1"]);
  queue.cancel("first");
  expect(start()).toEqual(["small2", "small3"]);
});

describe("at patience 0", () => {
  it("nothing takes part of a device that the first task waits for", () => {
    const { engine, start } = queueOn([{ VRAM: { devices: 1, size: 40 } }], { patience: 0 });
    const needing = (id, VRAM) => ({ id, resources: { VRAM } });
    expect(start(needing("runs", 15), needing("large", 30), needing("small", 12))).toEqual(["runs"]);
    engine.release("runs");
    expect(start()).toEqual(["large"]);
  });

  it("nothing starts on any worker that may be the first to clear", () => {
    const { start } = queueOn([4, 4, 1], { patience: 0 });
    start(...numbered("runs", 2, cpu("", 3)));
    expect(start(cpu("large", 4), ...numbered("small", 3, small))).toEqual(["small0"]);
  });
});
