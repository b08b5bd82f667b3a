import { AsyncQueue } from "taskfit";
import { afterEach, describe, expect, it, vi } from "vitest";
import { Random } from "../../apps/support/random.js";
import { checkInvariants } from "../support/debug-core.js";
import { cpu, drain, numbered, queueOn, timedQueueOn } from "./helpers.js";

const lasting = (id, CPU, duration) => cpu(id, CPU, { duration });

afterEach(() => vi.useRealTimers());

describe("room that is needed at time 100", () => {
  it.each([
    [0, 99, ["small"]],
    [0, 100, ["small"]],
    [0, 101, []],
    [60, 39, ["small"]],
    [60, 41, []],
    [0, undefined, []],
    [0, Infinity, []],
  ])("at time %d, for a duration of %s, admits %j", (time, duration, started) => {
    const { clock, start } = timedQueueOn([4], { patience: 0 });
    start(lasting("runs", 2, 100), cpu("large", 4));
    clock.time = time;
    expect(start(lasting("small", 1, duration))).toEqual(started);
  });

  it("is held only on the worker that clears first", () => {
    const { engine, queue, start } = timedQueueOn([4, 4], { patience: 0 });
    engine.adopt(lasting("late", 2, 500), "w0");
    engine.adopt(lasting("soon", 3, 100), "w1");
    expect(start(cpu("large", 4), ...numbered("long", 3, lasting("", 1, 900)))).toEqual(["long0", "long1"]);
    expect(engine.worker("w1").free).toEqual({ CPU: 1 });
    expect(queue.status("large").expectedStart).toBe(100);
  });
});

it("a duration runs from the start, also of a task that is placed directly", () => {
  const { clock, engine, queue } = timedQueueOn([1]);
  clock.time = 50;
  engine.place(lasting("runs", 1, 10));
  clock.time = 55;
  queue.submit(cpu("waits", 1));
  expect(queue.status("waits").expectedStart).toBe(60);
});

it("a task that outlasts its duration is not ended", () => {
  const { clock, engine, start } = timedQueueOn([1], { preempt: true });
  start(lasting("runs", 1, 1), cpu("waits", 1));
  clock.time = 1e9;
  expect(start()).toEqual([]);
  expect(engine.placements()).toMatchObject([{ task: "runs" }]);
});

it("the default clock is Date.now", () => {
  vi.useFakeTimers({ now: 5000 });
  const { queue, start } = queueOn([1]);
  start(lasting("runs", 1, 300), cpu("waits", 1));
  vi.advanceTimersByTime(120);
  expect(queue.status("waits")).toMatchObject({ waited: 120, expectedStart: 5300 });
});

it("an AsyncQueue gives up held room by itself, once the task in the way has long overrun", async () => {
  vi.useFakeTimers();
  const { engine, queue } = queueOn([4], { patience: 1 }, AsyncQueue);
  await queue.acquire(lasting("overruns", 1, 5000));
  for (const task of [cpu("large", 4), cpu("passes", 1), cpu("kept-out", 1)]) queue.acquire(task);
  await vi.advanceTimersByTimeAsync(4000);
  expect(queue.status("kept-out").reason).toBe("held-room");
  engine.release("passes");
  await vi.advanceTimersByTimeAsync(60_000);
  expect(engine.placement("kept-out")).toBeDefined();
});

describe("the order", () => {
  function orderOf(order, tasks) {
    const pool = timedQueueOn([1], { order });
    for (const task of tasks) pool.queue.submit(task);
    return drain(pool);
  }

  it.each([
    [undefined, ["long", "short", "middle"]],
    ["submitted", ["long", "short", "middle"]],
    ["shortest", ["short", "middle", "long"]],
  ])("%s starts %j", (order, ids) => {
    expect(orderOf(order, [lasting("long", 1, 900), lasting("short", 1, 1), lasting("middle", 1, 30)])).toEqual(ids);
  });

  it("shortest sorts a batch, however its durations are mixed", () => {
    const durations = [1, 1, 20, 1000, 10, 0, 500, 10, 3];
    const tasks = durations.map((duration, index) => lasting(`t${index}`, 1, duration));
    expect(orderOf("shortest", tasks)).toEqual(tasks.toSorted((a, b) => a.duration - b.duration).map(({ id }) => id));
  });

  it("shortest yields to priority, and keeps the order of equals", () => {
    const tasks = [...numbered("short", 3, lasting("", 1, 1)), cpu("high", 1, { duration: 900, priority: 1 })];
    expect(orderOf("shortest", tasks)).toEqual(["high", "short0", "short1", "short2"]);
  });

  it.each([1, 0])("shortest starves no long task while the clock moves by %d a task", (step) => {
    const { clock, engine, start } = timedQueueOn([1], { order: "shortest" });
    let [running] = start(lasting("first", 1, 1));
    start(lasting("long", 1, 100));
    for (let round = 0; round < 20_000 && running !== "long"; round++) {
      clock.time += step;
      engine.release(running);
      [running] = start(lasting(`short${round}`, 1, 1));
    }
    expect(running).toBe("long");
  });
});

const TASKS = 300;

/** Runs a seeded load to its end, and returns the starts. `show` makes a reading of the time, and `claim` a duration. */
function play({ show = (time) => time, claim = (length) => length, ...options }) {
  const random = new Random(3);
  let time = 0;
  const { engine, queue } = queueOn([8, 8, 4], { clock: () => show(time), ...options });
  const [lengths, ends, starts] = [new Map(), new Map(), []];
  for (; time < TASKS || ends.size > 0; time++) {
    for (const [id, end] of ends) if (end === time && engine.release(id)) ends.delete(id);
    if (time < TASKS) {
      lengths.set(`t${time}`, random.between(1, 12));
      queue.submit(lasting(`t${time}`, random.pick([1, 1, 2, 4, 8]), claim(lengths.get(`t${time}`))));
    }
    for (const { task, worker } of queue.dispatch().started) {
      ends.set(task, time + lengths.get(task));
      starts.push([task, worker, time]);
    }
  }
  checkInvariants(engine);
  return starts;
}

function brokenClock() {
  throw new Error("no time");
}

const WRONG_DURATIONS = [
  ["0", () => 0],
  ["far too short", (length) => length / 100],
  ["far too long", (length) => length * 1000],
  ["the largest number", () => Number.MAX_VALUE],
  ["endless", () => Infinity],
];

describe.each(["submitted", "shortest"])("in the order %s", (order) => {
  it("the unit of time changes no decision", () => {
    const scaled = (value) => value * 1024;
    expect(play({ order, show: scaled, claim: scaled })).toEqual(play({ order }));
  });

  it("the clock changes no decision where no task has a duration", () => {
    const claim = () => undefined;
    expect(play({ order, claim, show: (time) => time ** 3 })).toEqual(play({ order, claim, show: () => 0 }));
  });

  it.each([
    ["throws", brokenClock],
    ["throws now and then", (time) => (time % 3 === 0 ? brokenClock() : time)],
    ["stands still", () => 7],
    ["runs backwards", (time) => -time],
    ["jumps to and fro", (time) => (time % 2 === 0 ? Number.MAX_VALUE : -Number.MAX_VALUE)],
    ["returns NaN", () => Number.NaN],
    ["returns Infinity", () => Infinity],
    ["returns no number", () => Symbol("time")],
  ])("a clock that %s loses no task", (_, show) => {
    for (const patience of [undefined, 0]) expect(play({ order, show, patience })).toHaveLength(TASKS);
  });

  it.each(WRONG_DURATIONS)("a stream of tasks whose durations are %s does not starve a large one", (_, claim) => {
    const { clock, engine, start } = timedQueueOn([4], { order });
    const running = start(...numbered("early", 4, lasting("", 1, claim(4))), lasting("large", 4, claim(4)));
    while (clock.time++ < 20_000 && !running.includes("large")) {
      engine.release(running.shift());
      running.push(...start(lasting(`small${clock.time}`, 1, claim(4))));
    }
    expect(running).toContain("large");
  });
});

it("a wait does not shrink when the clock goes back, and grows again from there", () => {
  const { clock, queue } = timedQueueOn([]);
  queue.submit(cpu("t", 1));
  const waits = [10, 3, 5].map((time) => {
    clock.time = time;
    queue.dispatch();
    return queue.status("t").waited;
  });
  expect(waits).toEqual([10, 10, 12]);
});
