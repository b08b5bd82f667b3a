// Small pods come and go beside a large one that waits, on a clock that the test controls.

import { afterEach, beforeEach, expect, it, vi } from "vitest";
import { container, HOSTNAME, node, pod } from "./objects.js";
import { World } from "./world.js";

const ENOUGH_ROUNDS = 40;
const PERIOD_MS = 15_000;
const WHOLE_NODE = { cpu: "4" };

beforeEach(() => {
  vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout", "performance"] });
  vi.spyOn(console, "error").mockImplementation(() => {});
});

afterEach(() => {
  vi.restoreAllMocks();
  vi.useRealTimers();
});

class BusyWorld extends World {
  #made = 0;

  constructor(names, lists = {}, options = {}) {
    super({ nodes: names.map((name) => node(name)), ...lists }, options);
  }

  async addSmall(more) {
    const name = `small-${this.#made++}`;
    await this.add(pod(name, { cpu: "1" }, more));
    return name;
  }

  async fill(count, more) {
    for (let index = 0; index < count; index++) await this.addSmall(more);
  }

  /** In each round the oldest small pod ends, and another comes. Gives the last to come, if the goal is reached. */
  async churnUntil(isDone, more) {
    for (let round = 0; round < ENOUGH_ROUNDS; round++) {
      await this.end([...this.bound.keys()].find((name) => name.startsWith("small")));
      const name = await this.addSmall(more);
      if (isDone(name)) return name;
    }
    return undefined;
  }

  untilBarred(more) {
    return this.churnUntil((name) => this.messages.get(name)?.includes("Room is kept"), more);
  }
}

/** One node, on which room is kept for "large". The small pod that is given would otherwise fit. */
async function keeping() {
  const world = new BusyWorld(["only"]);
  await world.fill(4);
  await world.add(pod("large", WHOLE_NODE));
  const barred = await world.untilBarred();
  expect(world.messages.get(barred)).toContain("Room is kept for default/large, which comes first");
  return { world, barred };
}

it("sixteen pods pass a large one, and it starts when the last of them ends", async () => {
  const { world, barred } = await keeping();
  expect(barred).toBe("small-20");
  expect(await world.churnUntil(() => world.bound.has("large"))).toBe("small-23");
  await world.end("large");
  expect([...world.bound.keys()]).toEqual(["small-20", "small-21", "small-22", "small-23"]);
});

it("only what it needs is kept, on one node", async () => {
  const world = new BusyWorld(["a", "b"]);
  await world.fill(8);
  await world.add(pod("large", { cpu: "3" }));
  await world.add(pod("next", { cpu: "3" }));
  const barred = await world.untilBarred();
  expect(world.messages.get(barred)).toContain("Room is kept for default/large, which");
  await world.churnUntil(() => world.bound.has("large"));
  expect([world.bound.has("next"), world.bound.size]).toEqual([false, 6]);
});

it("waiters that want different nodes each have room kept", async () => {
  const world = new BusyWorld(["a", "b"]);
  await world.fill(8);
  for (const name of ["a", "b"]) await world.add(pod(name, WHOLE_NODE, { nodeSelector: { [HOSTNAME]: name } }));
  const barred = await world.churnUntil((name) => world.messages.get(name)?.includes("and 1 more"));
  expect(barred).toBeDefined();
});

it("among 64 nodes, two are kept for waiters that could use any", async () => {
  const world = new BusyWorld(Array.from({ length: 64 }, (_, index) => `node-${index}`));
  const half = { containers: [container({ cpu: "2" })] };
  await world.fill(128, half);
  for (const name of ["first", "second", "third"]) await world.add(pod(name, WHOLE_NODE));
  for (let round = 0; round < ENOUGH_ROUNDS; round++) {
    await world.end(`small-${round}`);
    await world.addSmall(half);
  }
  await world.add(pod("last", WHOLE_NODE));
  expect(world.messages.get("last")).toContain("Room is kept for default/first and 1 more");
});

it("a pod of higher priority takes kept room, and one that is starved takes over the keeping", async () => {
  const { world } = await keeping();
  await world.add(pod("quick", { cpu: "1" }, { priority: 1 }));
  expect(world.bound.has("quick")).toBe(true);
  await world.end("quick");
  await world.add(pod("urgent", WHOLE_NODE, { priority: 1 }));
  await world.churnUntil(() => world.bound.has("urgent") || world.bound.has("large"));
  expect([...world.bound.keys()]).toEqual(["urgent"]);
});

it("a pod is not barred from the node to which it is nominated", async () => {
  const { world } = await keeping();
  const nominee = await world.addSmall({ status: { nominatedNodeName: "only" } });
  expect(world.bound.has(nominee)).toBe(true);
});

it("a pod that evicts another elsewhere is still barred, and takes its victim's room", async () => {
  const onA = { nodeSelector: { [HOSTNAME]: "a" } };
  const world = new BusyWorld(["a", "b"], { poddisruptionbudgets: [] }, { preempt: true });
  await world.add(pod("victim", WHOLE_NODE, { nodeName: "b", priority: -1 }));
  await world.fill(4, onA);
  await world.add(pod("large", WHOLE_NODE, onA));
  await world.untilBarred(onA);
  await world.add(pod("late", { cpu: "1" }));
  expect([world.evicted, world.bound.has("late")]).toEqual([["victim"], false]);
  await world.end("victim");
  expect(world.bound.get("late")).toBe("b");
});

it("a host port is kept too", async () => {
  const world = new BusyWorld(["only"]);
  const on = (hostIP) => ({ containers: [container({}, { ports: [{ hostPort: 80, hostIP }] })] });
  let address = 0;
  const another = () => world.addSmall(on(`10.0.0.${++address}`));
  let last = await another();
  await world.add(pod("large", {}, on("0.0.0.0")));
  for (let round = 0; round < ENOUGH_ROUNDS && !world.bound.has("large"); round++) {
    // Each comes before the last one goes, so the port is never free on every address.
    const next = await another();
    await world.end(last);
    last = next;
  }
  expect([...world.bound.keys()]).toEqual(["large"]);
});

it.each([
  ["is larger than any node", (world) => world.fill(4), { cpu: "5" }],
  ["waits for a pod that was there first", (world) => world.add(pod("service", { cpu: "1" })), WHOLE_NODE],
])("nothing is kept for a pod that %s", async (_, prepare, requests) => {
  const world = new BusyWorld(["only"]);
  await prepare(world);
  await world.fill(4 - world.bound.size);
  await world.add(pod("large", requests));
  expect(await world.churnUntil((name) => !world.bound.has(name))).toBeUndefined();
});

it("room is kept while passers go on leaving it, however slowly", async () => {
  const { world, barred } = await keeping();
  for (const name of [...world.bound.keys()]) {
    await vi.advanceTimersByTimeAsync(PERIOD_MS - 1);
    expect(world.bound.has(barred)).toBe(false);
    await world.end(name);
  }
  expect([...world.bound.keys()]).toEqual(["large"]);
});

it("a passer that does not end is waited for once, and room is kept again when it has ended", async () => {
  const world = new BusyWorld(["only"]);
  await world.fill(4);
  await world.add(pod("large", WHOLE_NODE));
  await world.end("small-0");
  await world.add(pod("service", { cpu: "1" }));
  const barred = await world.untilBarred();
  await vi.advanceTimersByTimeAsync(PERIOD_MS);
  await world.settle();
  expect(world.bound.has(barred)).toBe(true);
  expect(await world.churnUntil((name) => !world.bound.has(name))).toBeUndefined();
  await world.end("service");
  await world.addSmall();
  await world.churnUntil(() => world.bound.has("large"));
  expect([...world.bound.keys()]).toEqual(["large"]);
});

it("pods that each outlast the period starve nobody, since the period grows with the wait", async () => {
  const world = new BusyWorld(["only"]);
  await world.fill(4);
  await world.add(pod("large", WHOLE_NODE));
  for (let round = 0; round < ENOUGH_ROUNDS && !world.bound.has("large"); round++) {
    await vi.advanceTimersByTimeAsync(3_600_000);
    await world.end([...world.bound.keys()][0]);
    await world.addSmall();
  }
  expect([...world.bound.keys()]).toEqual(["large"]);
});

it.each([
  ["its pod is deleted", (world) => world.end("large")],
  ["the node shrinks below it", (world) => world.send("nodes", "MODIFIED", node("only", { cpu: "3999m" }))],
])("kept room is given up when %s", async (_, change) => {
  const { world, barred } = await keeping();
  await world.end([...world.bound.keys()][0]);
  await change(world);
  expect(world.bound.has(barred)).toBe(true);
});

it("waiters that nothing helps do not keep the search from one behind them", async () => {
  const world = new BusyWorld(["only"]);
  await world.fill(4);
  for (let index = 0; index < 100; index++) await world.add(pod(`vast-${index}`, { cpu: String(5 + index) }));
  await world.add(pod("large", WHOLE_NODE));
  expect(await world.churnUntil(() => world.bound.has("large"))).toBeDefined();
});

it("a pod that has waited for days idles its node for two hours, not for days", async () => {
  const world = new BusyWorld(["only"]);
  await world.fill(4);
  await world.add(pod("large", WHOLE_NODE));
  vi.advanceTimersByTime(3 * 24 * 3_600_000);
  const barred = await world.untilBarred();
  await vi.advanceTimersByTimeAsync(2 * 3_600_000 - 1000);
  await world.settle();
  expect(world.bound.has(barred)).toBe(false);
  await vi.advanceTimersByTimeAsync(2000);
  await world.settle();
  expect(world.bound.has(barred)).toBe(true);
});
