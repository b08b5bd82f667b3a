// The model of a cluster, with no server. test/hosts-real compares its verdicts with kube-scheduler's.

import { describe, expect, it } from "vitest";
import { reserveGang } from "../../../apps/manifests/cluster/gang.js";
import { planPreemption } from "../../../apps/manifests/cluster/preemption.js";
import { Cluster, idOf, requestOf } from "../../../apps/manifests/index.js";
import {
  affinityTo,
  antiAffinity,
  budget,
  container,
  HOSTNAME,
  is,
  node,
  pod,
  preferring,
  spreadOver,
} from "./objects.js";
import { boundPair, claim, csiNode, NO_PROVISIONER, storageClass, using, volume } from "./storage-objects.js";

const WEB = { app: "web" };
const TABLES = {
  PersistentVolumeClaim: "claims",
  PersistentVolume: "volumes",
  StorageClass: "classes",
  CSINode: "csiNodes",
};

const zoned = (...names) => names.map((name) => node(name, {}, { labels: { zone: name[0] } }));
const cpus = (name, cpu, more) => pod(name, { cpu: String(cpu) }, more);
const placeEach = (cluster, pods) => pods.map((each) => cluster.reserve(requestOf(each)));

/** `bound` has pods by node. */
function clusterOf(nodes, bound = {}, options = {}) {
  const cluster = new Cluster(options);
  for (const each of nodes) cluster.setNode(each);
  for (const [name, pods] of Object.entries(bound)) for (const each of pods) cluster.setBound(each, name);
  return cluster;
}

it("places pods that have no uid, around those that are bound", () => {
  const running = pod("running", {}, { labels: WEB });
  const cluster = clusterOf([node("a"), node("b")], { a: [running] });
  const [first, second] = ["first", "second"].map((name) =>
    requestOf(cpus(name, 1, { labels: WEB, affinity: antiAffinity(WEB) })),
  );
  expect([cluster.reserve(first), cluster.reserve(second)]).toEqual(["b", undefined]);
  expect(cluster.explain(second).message).toContain("podAntiAffinity");
  expect(cluster.workers().map(({ free }) => free.cpu)).toEqual([4, 3]);
  cluster.release(idOf(running));
  expect(cluster.reserve(second)).toBe("a");
});

it("refuses a pod with a constraint that it cannot check, unless told to ignore those", () => {
  const request = requestOf(pod("claimant", {}, { resourceClaims: [{ name: "gpu" }], ...using("data") }));
  const strict = clusterOf([node("only")]);
  expect(strict.reserve(request)).toBeUndefined();
  expect(strict.explain(request).message).toContain("spec.resourceClaims");
  expect(clusterOf([node("only")], {}, { ignoreUnchecked: true }).reserve(request)).toBe("only");
});

describe("affinity", () => {
  const web = (name, more) => pod(name, {}, { labels: WEB, ...more });

  it("lets the first of a series go anywhere that has the key, and keeps the rest in its domain", () => {
    const cluster = clusterOf([node("zoneless"), ...zoned("a1", "b1", "a2")]);
    const series = [0, 1, 2].map((index) =>
      cpus(`web-${index}`, 4, { labels: WEB, affinity: affinityTo(WEB, "zone") }),
    );
    expect(placeEach(cluster, series)).toEqual(["a1", "a2", undefined]);
  });

  it("draws a pod to the domain with the most matches", () => {
    const cluster = clusterOf(zoned("a", "b", "c"), { b: [web("one")], c: [web("two"), web("three")] });
    expect(placeEach(cluster, [pod("cache", {}, { affinity: preferring("podAffinity", WEB, "zone") })])).toEqual(["c"]);
  });

  it.each([
    ["podAffinity", "b", "b"],
    ["podAntiAffinity", "a", "b"],
  ])("heeds the preferred %s of a pod that is there already", (kind, where, expected) => {
    const cluster = clusterOf(zoned("a", "b"), { [where]: [pod("other", {}, { affinity: preferring(kind, WEB) })] });
    expect(placeEach(cluster, [web("new")])).toEqual([expected]);
  });

  it("spreads softly over zones and over the nodes in each, and last to a node with no zone", () => {
    const topologySpreadConstraints = ["zone", HOSTNAME].map((key) =>
      spreadOver(key, WEB, { whenUnsatisfiable: "ScheduleAnyway" }),
    );
    const cluster = clusterOf([node("zoneless"), ...zoned("a1", "a2", "b1", "b2")]);
    const replicas = Array.from({ length: 9 }, (_, index) =>
      cpus(`web-${index}`, 2, { labels: WEB, topologySpreadConstraints }),
    );
    expect(placeEach(cluster, replicas)).toEqual(["a1", "b1", "a2", "b2", "a1", "b1", "a2", "b2", "zoneless"]);
  });
});

it("a nominee's rules close its own node, and not its zone", () => {
  const cluster = clusterOf(zoned("a1", "a2"));
  cluster.nominations.set(pod("nominee", {}, { affinity: antiAffinity(WEB, "zone") }), "a1");
  const pods = [pod("equal", {}, { labels: WEB }), pod("higher", {}, { labels: WEB, priority: 1 })];
  expect(placeEach(cluster, pods)).toEqual(["a2", "a1"]);
});

describe("volumes", () => {
  function withStorage(nodes, objects) {
    const cluster = clusterOf(nodes);
    cluster.known.storage = true;
    for (const object of objects) {
      if (object.spec?.volumeName) object.metadata.annotations = { "pv.kubernetes.io/bind-completed": "yes" };
      cluster.storage[TABLES[object.kind]].set({ ...object, status: { phase: "Available" } });
    }
    return cluster;
  }
  const local = (name, size) => volume(name, "local", { size, terms: [[is(HOSTNAME, "In", name[0])]] });
  const chosenBy = (cluster, name) =>
    cluster.held(`default/${name}`).choices.map(({ volume }) => volume?.metadata.name);

  it("gives a pod's claims a volume each on one node, and offers those to no other pod until it lets go", () => {
    const claims = [
      claim("large", "local", { size: "5Gi" }),
      claim("small", "local"),
      claim("third", "local", { size: "2Gi" }),
    ];
    const volumes = [local("a9", "9Gi"), local("b9", "9Gi"), local("b5", "5Gi")];
    const cluster = withStorage([node("a"), node("b")], [storageClass("local", NO_PROVISIONER), ...claims, ...volumes]);
    const onB = pod("second", {}, { ...using("third"), nodeSelector: { [HOSTNAME]: "b" } });
    expect(placeEach(cluster, [pod("first", {}, using("large", "small")), onB])).toEqual(["b", undefined]);
    expect(chosenBy(cluster, "first")).toEqual(["b5", "b9"]);
    cluster.release("default/first");
    expect(placeEach(cluster, [onB])).toEqual(["b"]);
  });

  it.each([
    ["found", [storageClass("local", NO_PROVISIONER), local("a", "1Gi"), local("b", "1Gi")]],
    ["provisioned", [storageClass("local")]],
  ])("keeps pods that share a claim on the node where its volume is to be %s", (_, objects) => {
    const cluster = withStorage([node("a"), node("b")], [...objects, claim("data", "local")]);
    const sharers = [2, 2, 1].map((cpu, index) => cpus(`pod-${index}`, cpu, using("data")));
    expect(placeEach(cluster, sharers)).toEqual(["a", "a", undefined]);
  });

  it("counts a built-in kind of disk against the limit of the driver that now serves it", () => {
    const disk = (name) => boundPair(name, { csi: undefined, awsElasticBlockStore: { volumeID: name } });
    const cluster = withStorage([node("a")], [csiNode("a", 1, "ebs.csi.aws.com"), ...disk("one"), ...disk("two")]);
    expect(
      placeEach(
        cluster,
        ["one", "two"].map((name) => pod(name, {}, using(name))),
      ),
    ).toEqual(["a", undefined]);
  });
});

describe("a gang", () => {
  function reserve(cluster, pods, needed = pods.length) {
    const result = reserveGang(cluster, pods.map(requestOf), needed);
    return result.message ?? Object.fromEntries(Array.from(result, ([{ pod }, node]) => [pod.metadata.name, node]));
  }

  it("fits where placing its members in turn would not", () => {
    const cluster = clusterOf([node("a", { cpu: "6" }), node("b", { cpu: "5" })]);
    const members = [cpus("x", 3), cpus("y", 3), cpus("z", 5)];
    expect(reserve(cluster, members)).toEqual({ x: "a", y: "a", z: "b" });
  });

  it("makes its quorum of the small members, if a large one would leave no room for it", () => {
    const members = [cpus("large", 4), cpus("nowhere", 0, { nodeSelector: WEB }), cpus("x", 2), cpus("y", 2)];
    expect(reserve(clusterOf([node("a")]), members, 2)).toEqual({ x: "a", y: "a" });
  });

  it("may have members that require a later one", () => {
    const members = [pod("worker", {}, { affinity: affinityTo(WEB) }), pod("leader", {}, { labels: WEB })];
    expect(reserve(clusterOf([node("a")]), members)).toEqual({ leader: "a", worker: "a" });
  });

  it("holds nothing when it does not fit", () => {
    const cluster = clusterOf([node("a"), node("b")]);
    const containers = [container({ cpu: "1" }, { ports: [{ hostPort: 80 }] })];
    const members = ["x", "y", "z"].map((name) => pod(name, {}, { containers }));
    expect(reserve(cluster, members)).toMatch(/there is room for 2\. For default\/z: .*hostPort/);
    expect([cluster.heldPods, cluster.totals().free.cpu]).toEqual([0, 8]);
  });
});

describe("preemption", () => {
  const at = (priority, name, cpu, more) => cpus(name, cpu, { priority, ...more });
  const since = (year) => ({ status: { startTime: `${year}-01-01T00:00:00Z` } });
  const guard = { ...budget("guard", WEB, 1), status: { disruptionsAllowed: 0 } };

  it.each([
    ["no budget broken", { a: [at(1, "x", 4, { labels: WEB })], b: [at(5, "y", 4)] }, ["y"]],
    ["the lowest top priority", { a: [at(3, "x", 4)], b: [at(2, "y", 2), at(2, "z", 2)] }, ["y", "z"]],
    ["the fewest, though priorities are negative", { a: [at(-5, "x", 2), at(-5, "y", 2)], b: [at(-5, "z", 4)] }, ["z"]],
    ["the lowest sum", { a: [at(3, "w", 2), at(2, "x", 2)], b: [at(3, "y", 2), at(1, "z", 2)] }, ["y", "z"]],
    ["the latest start", { a: [at(1, "x", 4, since(2021))], b: [at(1, "y", 4, since(2020))] }, ["x"]],
    ["only those in the way", { a: [at(1, "x", 3), at(2, "y", 1), at(0, "z", 0)], b: [at(9, "high", 4)] }, ["x"]],
    ["none of the same priority", { a: [at(9, "x", 4)], b: [at(9, "y", 2), at(1, "z", 2)] }, undefined],
  ])("chooses victims for %s, and changes nothing", (_, bound, expected) => {
    const cluster = clusterOf([node("a"), node("b")], bound);
    const before = cluster.workers();
    const plan = planPreemption(cluster, requestOf(at(9, "urgent", 3)), [guard]);
    expect(plan?.victims.map(({ pod }) => pod.metadata.name)).toEqual(expected);
    expect(cluster.workers()).toEqual(before);
  });
});
