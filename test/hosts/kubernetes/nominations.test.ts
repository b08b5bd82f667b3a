// When a pod that has had others evicted keeps their room, and when it gives that up.

import { afterEach, beforeEach, describe, expect, it, vi } from "vitest";
import { antiAffinity, HOSTNAME, memberOf, node, pod, podGroup } from "./objects.js";
import { claim, storageClass, using } from "./storage-objects.js";
import { until, World } from "./world.js";

const WHOLE_NODE = { cpu: "4" };
const HIGH = { priority: 10 };
const PREEMPT = { preempt: true };
const IN_TEAM = { namespaceSelector: { matchLabels: { team: "a" } } };
const MEMBER = { ...HIGH, labels: memberOf("job") };

beforeEach(() => void vi.spyOn(console, "error").mockImplementation(() => {}));
afterEach(() => vi.restoreAllMocks());

const resident = (name, nodeName, more) => pod(name, WHOLE_NODE, { nodeName, ...more });

function worldOf(nodes, pods, more) {
  const storage = {
    persistentvolumeclaims: [claim("data", "fast")],
    persistentvolumes: [],
    storageclasses: [storageClass("fast")],
    csinodes: [],
    csidrivers: [],
    csistoragecapacities: [],
    volumeattachments: [],
  };
  const namespaces = [{ metadata: { name: "default" } }];
  return new World({ nodes, pods, namespaces, poddisruptionbudgets: [], ...storage, ...more }, PREEMPT);
}

describe("while a watch fails", () => {
  async function nominee(rules) {
    const world = worldOf(
      [node("only")],
      [resident("victim", "only"), pod("urgent", WHOLE_NODE, { ...HIGH, ...rules })],
    );
    await world.untilTold("urgent", "cpu");
    await world.add(pod("replacement", WHOLE_NODE));
    return world;
  }

  it.each([
    ["csidrivers", using("data")],
    ["namespaces", { affinity: antiAffinity({ app: "web" }, HOSTNAME, IN_TEAM) }],
  ])("a nominee that needs %s keeps its room", async (resource, rules) => {
    const world = await nominee(rules);
    world.fail(resource, 500);
    await world.untilTold("urgent", "cannot check");
    await world.end("victim");
    expect([world.nominated.get("urgent"), world.bound.size, world.evicted]).toEqual(["only", 0, ["victim"]]);
  });

  it("a nominee gives its room up once the role is found to lack the kind", async () => {
    const world = await nominee(using("data"));
    await until(() => expect(world.evicted).toEqual(["victim"]));
    world.server.role.delete("csidrivers");
    world.fail("csidrivers", 403);
    await world.end("victim");
    await until(() => expect([...world.bound.keys()]).toEqual(["replacement"]));
  });

  it("no pod is evicted for a namespaceSelector that only seems to match, and other pods still preempt", async () => {
    const affinity = antiAffinity({ app: "web" }, HOSTNAME, IN_TEAM);
    const world = worldOf([node("only")], [pod("shy", { cpu: "1" }, { nodeName: "only", affinity })]);
    await world.settle();
    world.fail("namespaces", 500);
    await world.settle();
    await world.add(pod("web", {}, { ...HIGH, labels: { app: "web" } }));
    await world.untilTold("web", "selector");
    expect(world.evicted).toEqual([]);
    await world.add(pod("plain", WHOLE_NODE, HIGH));
    expect(world.evicted).toEqual(["shy"]);
  });
});

describe("a gang's member that has preempted", () => {
  const GROUP = podGroup("job", { minMember: 2 });

  async function nominee() {
    const pods = [resident("job-0", "a", MEMBER), resident("victim", "b"), pod("job-1", WHOLE_NODE, MEMBER)];
    const world = worldOf([node("a"), node("b")], pods, { podgroups: [GROUP] });
    await world.untilTold("job-1", "cpu");
    expect(world.nominated.get("job-1")).toBe("b");
    return world;
  }

  it.each([
    ["has too few members", (world) => world.end("job-0")],
    ["is deleted", (world) => world.send("podgroups", "DELETED", GROUP)],
    [
      "needs room for two",
      async (world) => {
        await world.add(pod("job-2", { cpu: "5" }, MEMBER));
        await world.send("podgroups", "MODIFIED", podGroup("job", { minMember: 3 }));
      },
    ],
  ])("leaves no node idle when its PodGroup %s", async (_, change) => {
    const world = await nominee();
    await change(world);
    await world.end("victim");
    await world.add(pod("other", WHOLE_NODE, { nodeSelector: { [HOSTNAME]: "b" } }));
    await until(() => expect([world.bound.get("other"), world.nominated.size]).toEqual(["b", 0]));
    await world.untilTold("job-1", "The PodGroup default/job");
  });

  it("keeps its nomination while PodGroups cannot be read", async () => {
    const world = await nominee();
    world.fail("podgroups", 500);
    await world.untilTold("job-1", "cannot read PodGroups");
    expect(world.nominated.get("job-1")).toBe("b");
  });
});

describe("members of a gang with taskfit/within", () => {
  const NODES = ["a1", "a2", "b1", "b2"];

  /** The cheapest victims are in different racks. */
  function racks(...others) {
    const nodes = NODES.map((name) => node(name, {}, { labels: { rack: name[0] } }));
    const victims = NODES.map((name) => resident(name, name, { priority: Number(name[1]) }));
    const members = [0, 1].map((index) => pod(`job-${index}`, WHOLE_NODE, MEMBER));
    const podgroups = [podGroup("job", { minMember: 1 }, { "taskfit/within": "rack" })];
    return worldOf(nodes, [...victims, ...members, ...others], { podgroups });
  }

  it.each([
    ["before the gang has started", []],
    ["after its quorum has succeeded", [resident("done", "a1", { ...MEMBER, status: { phase: "Succeeded" } })]],
  ])("preempt in one rack %s", async (_, others) => {
    const world = racks(...others);
    await until(() => expect(world.messages.size).toBe(2));
    const evicted = world.evicted.toSorted();
    expect(evicted.join()).toMatch(/^(a1,a2|b1,b2)$/);
    for (const name of evicted) await world.end(name);
    await until(() => expect([...world.bound.values()].sort()).toEqual(evicted));
    expect(world.evicted).toHaveLength(2);
  });

  it("still take room that comes free in another rack first", async () => {
    const world = racks();
    await until(() => expect(world.messages.size).toBe(2));
    await world.send("nodes", "ADDED", node("c1", { cpu: "8" }, { labels: { rack: "c" } }));
    await until(() => expect([...world.bound.values()]).toEqual(["c1", "c1"]));
  });
});
