import { AsyncQueue } from "taskfit";
import { describe, expect, it } from "vitest";
import { errorFrom } from "../engine/helpers.js";
import { checkInvariants, footprint, starved } from "../support/debug-core.js";
import { cpu, idsIn, numbered, queueOn } from "./helpers.js";

/** A task whose id, tenant, priority, spread group and shape no other round has. */
function novel(round, kind, CPU, rest) {
  const name = `${kind}-${String(round).padStart(6, "0")}`;
  const spread = { group: name, maxPerDomain: 9 };
  return { id: name, resources: { CPU: CPU - round / 1e5 }, tenant: name, priority: round, spread, ...rest };
}

async function expectFlat(engine, playRound) {
  const footprints = [];
  // The queue remembers the tenants of its last 1,024 starts, so the first 600 rounds may add to it.
  for (let round = 0; round < 800; round++) {
    await playRound(round);
    if (round % 200 === 199) footprints.push(footprint(engine));
  }
  checkInvariants(engine);
  expect(footprints[3]).toEqual(footprints[2]);
}

describe("memory stays flat", () => {
  it("as tasks and gangs wait, hold room, start, are evicted and are cancelled", async () => {
    const { engine, queue, start } = queueOn([4, 4], { preempt: true, patience: 1 });
    // Its tenant and priority always have something waiting.
    start(cpu("infeasible", 100));
    await expectFlat(engine, (round) => {
      const gang = novel(round, "gang", 3);
      queue.submitGroup(numbered(gang.id, 2, gang), "strict-spread");
      const [large, urgent] = [novel(round, "large", 4), novel(round, "urgent", 4, { priority: round + 1 })];
      expect(start()).toHaveLength(2);
      expect(start(large, ...numbered("small", 4, cpu("", 0.5, { priority: -1 })))).toHaveLength(3);
      expect(start(urgent)).toContain(urgent.id);
      expect(queue.pending()).toContain(`${gang.id}1`);
      for (const id of queue.pending().slice(1)) queue.cancel(id);
      for (const { lease } of engine.placements()) engine.release(lease);
    });
  });

  it("as grants are awaited, given up, evicted and released", async () => {
    const { engine, queue } = queueOn([4], { preempt: true }, AsyncQueue);
    await expectFlat(engine, async (round) => {
      const controller = new AbortController();
      const low = await queue.acquire(novel(round, "low", 3));
      const givenUp = queue.acquire(novel(round, "waits", 3), { signal: controller.signal }).catch(() => "given up");
      const high = await queue.acquire(novel(round, "high", 3, { priority: round + 1 }));
      controller.abort();
      high.release();
      expect([low.signal.aborted, await givenUp]).toEqual([true, "given up"]);
    });
  });

  it("under a patience that is never reached", async () => {
    const { engine, start } = queueOn([1], { patience: Number.MAX_SAFE_INTEGER });
    start(cpu("infeasible", 100));
    await expectFlat(engine, () => engine.release(start(cpu("passes", 1))[0]));
  });
});

describe("when memory cannot grow", () => {
  it("a submit that is refused keeps nothing", () => {
    const { engine, queue } = queueOn([4]);
    const submit = (round) => queue.submitGroup(numbered("member", 3, novel(round, "gang", 1)));
    // The tables of names grow once, to hold those of two rounds.
    submit(1);
    queue.cancel("member0");
    submit(0);
    const holding = footprint(engine);
    let refusals = 0;
    for (let round = 1; queue.cancel("member0"); round++) {
      try {
        starved(engine, round * 16, () => submit(round));
        break;
      } catch (error) {
        expect([error.code, queue.pending()]).toEqual(["limit", []]);
        refusals++;
        submit(0);
        expect(footprint(engine)).toEqual(holding);
      }
    }
    expect(refusals).toBeGreaterThan(20);
  });

  it("a dispatch reports what it has started, throws if that is nothing, and the next goes on", () => {
    const { engine, queue, start } = queueOn([1000]);
    const tasks = numbered("t", 1000, cpu("", 1));
    start(tasks[0]);
    for (const task of tasks.slice(1)) queue.submit(task);
    const first = idsIn(starved(engine, 4096, () => queue.dispatch()).started);
    expect(first.length).toBeLessThan(999);
    expect(errorFrom(() => starved(engine, 0, () => queue.dispatch())).code).toBe("limit");
    expect(["t0", ...first, ...start()]).toEqual(tasks.map(({ id }) => id));
  });
});
