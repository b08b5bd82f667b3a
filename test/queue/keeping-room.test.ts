// Room that is held stays held against other tenants, and is not held for a task that is too far off.

import { describe, expect, it } from "vitest";
import { cpu, numbered, queueOn, timedQueueOn } from "./helpers.js";

it("a holder keeps its worker while its own tenant's backfilling fills the quota", () => {
  const { engine, queue, start } = timedQueueOn([4], { patience: 0, tenants: { a: { quota: { CPU: 4 } } } });
  engine.place(cpu("runs", 2, { tenant: "b", duration: 10 }));
  const large = cpu("large", 4, { tenant: "a", duration: 5 });
  const short = cpu("short", 1, { tenant: "a", duration: 1 });
  expect(start(large, short, cpu("long", 1, { tenant: "b", duration: 1000 }))).toEqual(["short"]);
  expect(queue.status("large").expectedStart).toBe(10);
});

it.each([0, 1])("a holder keeps its worker at the moment that it clears, at patience %d", (patience) => {
  const { clock, engine, start } = timedQueueOn([4, { GPU: 4 }], { patience });
  engine.place({ tenant: "a", resources: { GPU: 1 } });
  engine.place(cpu("runs", 2, { tenant: "b", duration: 10 }));
  start(cpu("large", 4, { tenant: "a", duration: 5 }), cpu("short", 1, { tenant: "b", duration: 1 }));
  start(cpu("long", 1, { tenant: "b", duration: 100 }));
  clock.time = 10;
  engine.releaseAll(["short", "runs"]);
  expect(start()).toEqual(["large"]);
});

describe("while its tenant's share is the higher, a large task starts", () => {
  /** Tenant a keeps a GPU, and tenant b the CPUs, as busy as they may. Each round ends the oldest task of each. */
  function startsAmong({ engine, queue, start }, large, small) {
    const streams = { a: { resources: { GPU: 1 } }, b: small };
    const tasksOf = (tenant) => numbered(tenant, 1000, { ...streams[tenant], tenant });
    engine.addWorker({ id: "gpu", resources: { GPU: 4 } });
    engine.place({ resources: { GPU: 3 }, tenant: "a" });
    start(...tasksOf("b"));
    start({ ...large, id: "large", tenant: "a" }, ...tasksOf("a"));
    for (let round = 0; round < 900 && queue.status("large"); round++) {
      const oldest = (tenant) => engine.placements().find(({ task }) => task?.startsWith(tenant));
      engine.releaseAll(["a", "b"].flatMap((tenant) => oldest(tenant)?.lease ?? []));
      start();
    }
    return queue.status("large") === undefined;
  }

  it("in a domain whose group is empty between tasks", () => {
    const pool = queueOn([]);
    const spread = { group: "web", by: "zone", maxSkew: 1 };
    pool.engine.addWorker({ ...cpu("roomy", 8), labels: { zone: "a" } });
    pool.engine.addWorker({ id: "full", labels: { zone: "b" } });
    expect(startsAmong(pool, cpu("", 4, { spread }), cpu("", 1, { spread }))).toBe(true);
  });

  it("at patience 0, though the first worker has a service", () => {
    const pool = queueOn([4, 4, 4], { patience: 0, tenants: { b: { weight: 2 } } });
    pool.engine.place(cpu("service", 1, { worker: "w0", duration: Infinity }));
    expect(startsAmong(pool, cpu("", 4), cpu("", 1))).toBe(true);
  });
});

it.each([1e9, Number.MAX_SAFE_INTEGER])("a duration of %d does not stop tasks that have none", (duration) => {
  const { clock, engine, queue, start } = timedQueueOn([8]);
  engine.place(cpu("service", 1, { duration }));
  engine.releaseAll(start(cpu("large", 8), ...numbered("small", 1000, cpu("", 1))));
  for (clock.time = 1; clock.time < 500; clock.time++) engine.releaseAll(start());
  expect(queue.pending()).toEqual(["large"]);
});

it("a service that is resized has not ended, so the queue goes on believing others", () => {
  const { engine, start } = timedQueueOn([8, { disk: 8 }]);
  engine.place({ id: "other", resources: { disk: 1 }, duration: Infinity });
  engine.place(cpu("brief", 1));
  engine.releaseAll(start(cpu("large", 8), cpu("passes", 1)));
  engine.place(cpu("service", 1, { duration: Infinity }));
  engine.release("brief");
  for (let count = 0; count < 70; count++) engine.resize("other", { disk: 1 + (count % 2) });
  expect(start(...numbered("small", 100, cpu("", 0.05)))).toHaveLength(100);
});

it("at patience 0, a task that needs no resource does not take the first one's place in a domain", () => {
  const { engine, start } = queueOn([4], { patience: 0 });
  const spread = { group: "db", maxPerDomain: 1 };
  engine.place(cpu("runs", 4));
  expect(start(cpu("first", 2, { spread }), { id: "later", spread })).toEqual([]);
  engine.release("runs");
  expect(start()).toEqual(["first"]);
});
