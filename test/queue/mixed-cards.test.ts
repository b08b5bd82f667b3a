// Whole devices count toward a quota by their size, so in a pool of mixed cards a task's charge depends on its place.

import { Queue } from "taskfit";
import { describe, expect, it } from "vitest";
import { Random } from "../../apps/support/random.js";
import { cpu, idsIn, numbered, queueOn, timedQueueOn } from "./helpers.js";

const cards = (devices, size, CPU = 64) => ({ CPU, GPU: { devices, size } });
const onCards = (id, devices, CPU = 1) => ({ id, resources: { CPU, GPU: { devices } } });
const quotaOf = (GPU) => ({ defaultTenant: { quota: { GPU } } });
const workersOf = ({ started }) => started.map(({ worker }) => worker).sort();

describe.each(["pack", "spread", "strict-spread"])("a %s gang with quota only for the small cards", (strategy) => {
  /** The policy prefers the large cards, and there are more of them than a search tries. */
  function mixedCards(options, more) {
    const workers = [...Array(10).fill(cards(1, 80, 1)), cards(1, 24), cards(1, 24)];
    const pool = queueOn(workers, { ...options, ...quotaOf(96) });
    pool.queue.submitGroup(numbered("gang", 2, { ...onCards("", 1), priority: 1, ...more }), strategy);
    return pool;
  }

  it.each([{}, { spread: { group: "gang", maxPerDomain: 1 } }])("starts on those, with %j", (more) => {
    expect(workersOf(mixedCards({}, more).queue.dispatch())).toEqual(["w10", "w11"]);
  });

  it("waits for those, and does not count as infeasible", () => {
    const { engine, queue } = mixedCards();
    engine.adopt(cpu("low", 64), "w10");
    expect(workersOf(queue.dispatch())).toEqual([]);
    expect(queue.status("gang0").reason).not.toBe("infeasible");
    engine.release("low");
    expect(workersOf(queue.dispatch())).toEqual(["w10", "w11"]);
  });

  it("evicts for those", () => {
    const { engine, queue } = mixedCards({ preempt: true });
    engine.adopt(cpu("low", 64), "w10");
    expect(workersOf(queue.dispatch())).toEqual(["w10", "w11"]);
  });
});

describe("a gang of unlike members leaves the small cards to those that need them", () => {
  it("with a launcher that wants no card", () => {
    const workers = [...Array(7).fill(cards(1, 24)), ...Array(10).fill(cards(1, 80, 16)), cards(1, 80)];
    const { queue } = queueOn(workers, quotaOf(178));
    queue.submitGroup([cpu("launcher", 64), ...numbered("trainer", 7, onCards("", 1))]);
    expect(queue.dispatch().started[0]).toMatchObject({ task: "launcher", worker: "w17" });
  });

  it("with one that wants two", () => {
    const { queue } = queueOn([cards(2, 24), cards(1, 40), ...Array(10).fill(cards(2, 80, 8))], quotaOf(100));
    queue.submitGroup([onCards("single", 1, 8), onCards("pair", 2)]);
    expect(queue.dispatch().started.map(({ worker }) => worker)).toEqual(["w1", "w0"]);
  });
});

describe.each([undefined, 0, 3])("with patience %s, a tenant's small tasks do not starve its large one", (patience) => {
  /** Only w0 to w3 could take the large one, and it needs the whole quota there. */
  function startsAmidSmallOnes(random) {
    const others = Array.from({ length: random.between(1, 6) }, () => cards(1, random.pick([16, 24, 40]), 1));
    const workers = [...Array(4).fill(cards(4, 80)), ...others];
    const { engine, queue, clock } = timedQueueOn(workers, { patience, ...quotaOf(320) });
    const duration = random.pick([undefined, 8]);
    const submitSmall = (id) => queue.submit({ ...onCards(id, 1), duration });
    for (let count = 0; count < 6; count++) submitSmall(`first${count}`);
    const running = idsIn(queue.dispatch().started);
    const members = random.pick([1, 2, 4]);
    queue.submitGroup(numbered("large", members, { ...onCards("", 4 / members, 2), duration }));
    for (; clock.time < 500 && queue.status("large0"); clock.time++) {
      if (running.length > 0) engine.release(running.shift());
      submitSmall(`small${clock.time}`);
      running.push(...idsIn(queue.dispatch().started));
    }
    return running.includes("large0");
  }

  it("whatever smaller cards the pool has", () => {
    const seeds = Array.from({ length: 40 }, (_, index) => index + 1);
    expect(seeds.filter((seed) => !startsAmidSmallOnes(new Random(seed)))).toEqual([]);
  });
});

it("status names the quota, though a card that the task cannot use would fit it", () => {
  const { queue, start } = queueOn([cards(8, 80), cards(1, 24, 0)], quotaOf(200));
  expect(start(...numbered("one", 3, onCards("", 1)), onCards("three", 3))).toEqual(["one0", "one1"]);
  expect(queue.status("one2").reason).toBe("quota");
  expect(queue.status("three")).toMatchObject({ reason: "infeasible", message: expect.stringContaining("quota") });
});

it("a gang of more than eight takes the small cards too", () => {
  const { queue } = queueOn([cards(8, 80, 9), ...Array(12).fill(cards(1, 24))], quotaOf(12 * 24));
  queue.submitGroup(numbered("gang", 12, onCards("", 1)));
  expect(new Set(workersOf(queue.dispatch())).size).toBe(12);
});

it.each([
  ["as it is", (queue) => queue],
  ["once restored", (queue) => Queue.restore(queue.snapshot())],
])("with patience 0, a task holds the quota for the cards that it could use, and no more, %s", (_how, reopen) => {
  const { engine, queue, start } = queueOn([cards(2, 24, 200), cards(4, 80)], { patience: 0, ...quotaOf(280) });
  engine.adopt({ ...onCards("other", 2), tenant: "other" }, "w0");
  expect(start(onCards("first", 2, 100), onCards("second", 1))).toEqual(["second"]);
  const reopened = reopen(queue);
  for (const id of ["third", "fourth"]) reopened.submit(onCards(id, 1));
  expect(idsIn(reopened.dispatch().started)).toEqual(["third"]);
});
