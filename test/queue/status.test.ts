import { AsyncQueue } from "taskfit";
import { describe, expect, it } from "vitest";
import { cpu, drain, numbered, queueOn, timedQueueOn } from "./helpers.js";

describe("status", () => {
  it("is undefined unless the task waits", () => {
    const { queue, start } = queueOn([1]);
    start(cpu("runs", 1), cpu("cancelled", 1));
    queue.cancel("cancelled");
    for (const id of ["runs", "cancelled", "unknown", "", "x".repeat(5000)]) expect(queue.status(id)).toBeUndefined();
  });

  it("counts positions by priority, then share, then age, and a gang as one", () => {
    const { queue, start } = queueOn([2]);
    start(cpu("runs", 2, { tenant: "rich" }), cpu("rich", 1, { tenant: "rich" }));
    queue.submitGroup(numbered("gang", 2, cpu("", 1)));
    start(cpu("poor", 1), cpu("urgent", 1, { tenant: "rich", priority: 1 }));
    const positions = ["urgent", "gang0", "gang1", "poor", "rich"].map((id) => queue.status(id).position);
    expect(positions).toEqual([0, 1, 1, 2, 3]);
  });

  it("measures the wait from the submit", () => {
    const { clock, queue } = timedQueueOn([]);
    clock.time = 30;
    queue.submit(cpu("t", 1));
    clock.time = 42;
    expect(queue.status("t").waited).toBe(12);
  });

  it.each([
    ["ready", cpu("t", 1), "can start"],
    ["busy", cpu("t", 4), "busy"],
    ["quota", cpu("t", 2, { tenant: "team" }), 'quota of "CPU", as tenant "team"'],
    ["infeasible", cpu("t", 5), "could not take it"],
    ["infeasible", cpu("t", 1, { selector: { zone: "none" } }), "could not take it"],
    ["infeasible", cpu("t", 3, { tenant: "team" }), 'the whole of its quota of "CPU"'],
  ])("says %s of %j", (reason, task, words) => {
    const { queue, start } = queueOn([4], { tenants: { team: { quota: { CPU: 2 } } } });
    start(cpu("runs", 1, { tenant: "team" }));
    queue.submit(task);
    expect(queue.status("t")).toMatchObject({ reason, message: expect.stringContaining(words) });
  });

  it("says infeasible of a gang whose members fit their quota only one by one", () => {
    const { queue } = queueOn([8], { defaultTenant: { quota: { CPU: 3 } } });
    queue.submitGroup(numbered("gang", 2, cpu("", 2)));
    expect(queue.status("gang1").reason).toBe("infeasible");
  });

  it("tells the task that room is held for from the one that it is kept from", () => {
    const { queue, start } = queueOn([4], { patience: 0 });
    start(cpu("runs", 2), cpu("large", 4), cpu("small", 1));
    expect(queue.status("large")).toMatchObject({ reason: "busy", message: expect.stringContaining("held for it") });
    expect(queue.status("small").reason).toBe("held-room");
  });

  it("expects a start when enough tasks will have ended, by the caller's clock", () => {
    const { clock, queue, start } = timedQueueOn([3]);
    clock.time = 1000;
    start(...[10, 20, 30].map((duration) => cpu(`lasts-${duration}`, 1, { duration })), cpu("waits", 2));
    expect(queue.status("waits")).toMatchObject({ expectedStart: 1020, message: expect.stringContaining("lasts-20") });
  });

  it.each([undefined, Infinity, 5])("expects no start at time 9 behind a task of duration %s", (duration) => {
    const { clock, queue, start } = timedQueueOn([1]);
    start(cpu("runs", 1, { duration }), cpu("waits", 1));
    clock.time = 9;
    expect(queue.status("waits")).not.toHaveProperty("expectedStart");
  });

  it("changes no decision", () => {
    const [asked, unasked] = [true, false].map((isAsked) => {
      const pool = queueOn([4, 3], { patience: 1 });
      const task = (index) => cpu(`t${index}`, 1 + ((index * 7) % 4), { tenant: `team${index % 3}` });
      const started = pool.start(...Array.from({ length: 40 }, (_, index) => task(index)));
      const start = () => {
        if (isAsked) for (const id of pool.queue.pending()) pool.queue.status(id);
        return pool.start();
      };
      return [...started, ...drain({ ...pool, start })];
    });
    expect(asked).toHaveLength(40);
    expect(asked).toEqual(unasked);
  });
});

describe("stats", () => {
  it("start at nothing", () => {
    expect(queueOn([1]).queue.stats()).toEqual({ waiting: 0, running: 0, started: 0, evicted: 0, tenants: {} });
  });

  it("count each member of a gang, and tasks placed beside the queue", () => {
    const { engine, queue, start } = queueOn([{ CPU: 8, GPU: { devices: 2 } }]);
    engine.place({ tenant: "a", resources: { CPU: 1, GPU: 1 } });
    queue.submitGroup(numbered("waits", 3, cpu("", 3, { tenant: "b" })));
    start(cpu("runs", 2, { tenant: "b" }));
    expect(queue.stats()).toEqual({
      waiting: 3,
      running: 2,
      started: 1,
      evicted: 0,
      tenants: {
        a: { waiting: 0, running: 1, share: 0.5, used: { CPU: 1, GPU: 1 } },
        b: { waiting: 3, running: 1, share: 0.25, used: { CPU: 2 } },
      },
    });
  });

  it("keep running totals, and forget a tenant that has gone", () => {
    const pool = queueOn([1], { preempt: true });
    pool.start(cpu("low", 1, { tenant: "a" }));
    pool.start(cpu("high", 1, { priority: 1 }));
    drain(pool);
    expect(pool.queue.stats()).toEqual({ waiting: 0, running: 0, started: 3, evicted: 1, tenants: {} });
  });

  it("take __proto__ for a name", () => {
    const { queue, start } = queueOn([{ ["__proto__"]: 2 }]);
    start({ id: "t", tenant: "__proto__", resources: { ["__proto__"]: 1 } });
    expect(JSON.stringify(queue.stats().tenants)).toMatch(/^{"__proto__":{.*"used":{"__proto__":1}}}$/);
  });
});

it("an AsyncQueue answers both, and counts a task that has no id", async () => {
  const { clock, queue } = timedQueueOn([1], {}, AsyncQueue);
  await queue.acquire(cpu("runs", 1, { duration: 10 }));
  queue.acquire(cpu("waits", 1));
  queue.acquire({ resources: { CPU: 1 } });
  clock.time = 4;
  expect(queue.status("waits")).toMatchObject({ position: 0, waited: 4, reason: "busy", expectedStart: 10 });
  expect(queue.stats()).toMatchObject({ waiting: 2, running: 1, started: 1 });
});
