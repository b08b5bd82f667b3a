// A gang of three waits on two nodes, so its members are bound only if the scheduler gives up on PodGroups.

import { setTimeout as delay } from "node:timers/promises";
import { afterEach, beforeEach, expect, it, vi } from "vitest";
import { memberOf, node, pod, podGroup } from "./objects.js";
import { until, World } from "./world.js";

const NO_ROOM = "needs room for 3 at once";
const UNREADABLE = "cannot read PodGroups at present";
const REVIEWS = "selfsubjectaccessreviews";
const LACKS = "one by one, as the role lacks";

let logged = [];
let skippedMs = 0;

beforeEach(() => {
  const now = performance.now.bind(performance);
  logged = [];
  skippedMs = 0;
  vi.spyOn(console, "error").mockImplementation((line) => logged.push(line));
  vi.spyOn(performance, "now").mockImplementation(() => now() + skippedMs);
});

afterEach(() => vi.restoreAllMocks());

const timesLogged = (text) => logged.filter((line) => line.includes(text)).length;
const untilRefused = (times) => until(() => expect(timesLogged("refused on purpose")).toBeGreaterThanOrEqual(times));

function newWorld() {
  const pods = [0, 1, 2].map((index) => pod(`job-${index}`, { cpu: "4" }, { labels: memberOf("job") }));
  return new World({ nodes: [node("a"), node("b")], pods, podgroups: [podGroup("job", { minMember: 3 })] });
}

/** Its watches have been steady, so one that ends is renewed at once. */
async function waitingGang() {
  const world = newWorld();
  await world.untilTold("job-0", NO_ROOM);
  skippedMs += 5000;
  return world;
}

async function expectGangToHold(world) {
  await world.untilTold("job-0", NO_ROOM);
  expect([world.bound.size, timesLogged(LACKS)]).toEqual([0, 0]);
}

it.each([403, 404])("a %i that passes binds no gang in part", async (status) => {
  const world = await waitingGang();
  world.fail("podgroups", status);
  await world.untilTold("job-0", UNREADABLE);
  await untilRefused(2);
  world.restore();
  await expectGangToHold(world);
});

function denyEverything({ role, failures }) {
  role.clear();
  failures.set("nodes", 403);
}

it.each([
  ["from a server that denies even nodes", denyEverything],
  ["that an access review contradicts", () => {}],
])("a 403 %s is not believed, however long it lasts", async (_, prepare) => {
  const world = await waitingGang();
  prepare(world.server);
  world.fail("podgroups", 403);
  await untilRefused(2);
  skippedMs += 60_000;
  await untilRefused(3);
  world.restore();
  await expectGangToHold(world);
});

it.each([
  ["refuses access reviews", (server) => server.failures.set(REVIEWS, 403)],
  ["answers access reviews with no", (server) => server.role.clear()],
])("a scheduler waits for a starting server that %s", async (_, deny) => {
  const world = newWorld();
  for (const resource of ["nodes", "pods", "podgroups"]) world.server.failures.set(resource, 403);
  deny(world.server);
  await delay(50);
  world.server.role.add("podgroups");
  world.restore();
  await expectGangToHold(world);
});

it("a role that loses PodGroups has members go one by one, and says so", async () => {
  const world = await waitingGang();
  world.server.role.delete("podgroups");
  world.fail("podgroups", 403);
  await until(() => expect([world.bound.size, timesLogged(LACKS)]).toEqual([2, 1]));
});

it.each([403, 404])("a %i that lasts has members go one by one, with no access review", async (status) => {
  const world = await waitingGang();
  world.server.failures.set(REVIEWS, 403);
  world.fail("podgroups", status);
  await untilRefused(2);
  expect(world.bound.size).toBe(0);
  skippedMs += 5000;
  await until(() => expect(world.bound.size).toBe(2));
});
