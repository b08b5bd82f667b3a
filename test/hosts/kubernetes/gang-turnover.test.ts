// A gang of two on two nodes, whose members end and are replaced.

import { afterEach, beforeEach, expect, it, vi } from "vitest";
import { memberOf, node, pod, podGroup } from "./objects.js";
import { World } from "./world.js";

const WHOLE_NODE = { cpu: "4" };
const SUCCEEDED = { nodeName: "a", status: { phase: "Succeeded" } };

beforeEach(() => void vi.spyOn(console, "error").mockImplementation(() => {}));
afterEach(() => vi.restoreAllMocks());

const member = (index, more) => pod(`job-${index}`, WHOLE_NODE, { labels: memberOf("job"), ...more });
const urgent = () => pod("urgent", WHOLE_NODE, { priority: 10 });

async function worldOf(pods, minMember = 2) {
  const world = new World({ nodes: [node("a"), node("b")], pods, podgroups: [podGroup("job", { minMember })] });
  await world.settle();
  return world;
}

it.each(["succeed", "end"])("a gang that has been whole passes no higher priority when members %s", async (how) => {
  const world = await worldOf([member(0), member(1)]);
  await world.add(urgent());
  await world.add(member(2));
  await world[how]("job-0");
  expect([...world.bound.keys()]).toEqual(["job-1", "urgent"]);
});

it("nor after a restart, if a member has succeeded", async () => {
  const world = await worldOf([member(0, SUCCEEDED), member(1, { nodeName: "b" }), member(2), urgent()], 3);
  expect([...world.bound.keys()]).toEqual(["urgent"]);
});

it("a gang that has ended, and is then bound in part, goes first again", async () => {
  const world = await worldOf([member(0), member(1)]);
  for (const name of ["job-0", "job-1"]) await world.end(name);
  await world.add(pod("blocker", WHOLE_NODE, { nodeName: "b" }));
  for (const made of [member(2, { nodeName: "a" }), member(3), urgent()]) await world.add(made);
  await world.end("blocker");
  expect([...world.bound.keys()]).toEqual(["job-3"]);
});

it("a member that has succeeded counts towards the quorum", async () => {
  const world = await worldOf([member(0), member(1)]);
  await world.succeed("job-0");
  await world.end("job-1");
  await world.add(member(2));
  expect([...world.bound.keys()]).toEqual(["job-2"]);
});

it("but not once its pod is deleted", async () => {
  const world = await worldOf([member(0, SUCCEEDED), member(1, { nodeSelector: { disk: "ssd" } })]);
  await world.untilTold("job-1", "disk");
  await world.end("job-0");
  await world.untilTold("job-1", "has 1 of its 2 members");
});

it("nor for a later Job that uses the same PodGroup", async () => {
  function ofJob(uid, made) {
    made.metadata.ownerReferences = [{ kind: "Job", name: uid, uid, controller: true }];
    return made;
  }
  const lastRun = [0, 1].map((index) => ofJob("monday", member(index, SUCCEEDED)));
  const thisRun = [2, 3].map((index) => ofJob("tuesday", member(index)));
  const world = await worldOf([...lastRun, pod("blocker", WHOLE_NODE, { nodeName: "b" }), ...thisRun]);
  await world.untilTold("job-2", "needs room for 2 at once");
  expect([...world.bound.keys()]).toEqual([]);
});
