import { dump } from "js-yaml";
import { describe, expect, it } from "vitest";
import { antiAffinity, node, pod } from "../hosts/kubernetes/objects.js";
import { place, plan, tasksIn } from "./helpers.js";

const HOST = "kubernetes.io/hostname";
const APP = { app: "web" };

function host(name, labels = {}, spec = {}) {
  const made = node(name, { cpu: "4" });
  return { ...made, metadata: { name, labels: { [HOST]: name, ...labels } }, spec };
}

function workload(kind, name, spec = {}, podSpec = {}) {
  const containers = [{ name: "main", resources: { requests: { cpu: "1" } } }];
  const template = { metadata: { labels: APP }, spec: { containers, ...podSpec } };
  return { apiVersion: "apps/v1", kind, metadata: { name }, spec: { template, ...spec } };
}

function ownedBy(object, kind, name, labels = {}) {
  return { ...object, metadata: { ...object.metadata, labels, ownerReferences: [{ kind, name }] } };
}

const manifest = (...objects) => objects.map((object) => dump(JSON.parse(JSON.stringify(object)))).join("---\n");
const list = (...items) => ({ apiVersion: "v1", kind: "List", items });
const TAINTED = { taints: [{ key: "special", effect: "NoSchedule" }] };

describe("workloads", () => {
  const job = workload("Job", "j", { parallelism: 5, completions: 2 });
  const cron = {
    apiVersion: "batch/v1",
    kind: "CronJob",
    metadata: { name: "c" },
    spec: { jobTemplate: { spec: job.spec } },
  };
  const scaler = { apiVersion: "autoscaling/v2", kind: "HorizontalPodAutoscaler", metadata: { name: "h" } };
  const replicaSet = ownedBy(workload("ReplicaSet", "d-abc", { replicas: 2 }), "Deployment", "d");
  const replica = ownedBy(pod("d-abc-x"), "ReplicaSet", "d-abc", { "pod-template-hash": "abc" });

  it.each([
    [
      "one replica by default, and none if scaled down",
      [workload("Deployment", "d"), workload("ReplicaSet", "r", { replicas: 0 })],
      "d-1",
    ],
    ["a StatefulSet's ordinals", [workload("StatefulSet", "s", { replicas: 2 })], "s-0 s-1"],
    ["no more of a Job than its completions", [job, cron], "j-1 j-2 c-1 c-2"],
    [
      "nothing for a finished or suspended job",
      [
        { ...job, status: { conditions: [{ type: "Complete", status: "True" }] } },
        { ...cron, spec: { ...cron.spec, suspend: true } },
      ],
      "",
    ],
    [
      "an autoscaler's minimum",
      [
        workload("Deployment", "d"),
        { ...scaler, spec: { minReplicas: 2, scaleTargetRef: { kind: "Deployment", name: "d" } } },
      ],
      "d-1 d-2",
    ],
    ["each pod of kubectl get all once", [replica, replicaSet, workload("Deployment", "d")], "d-abc-x"],
    ["a Deployment's pods once without their ReplicaSet", [replica, workload("Deployment", "d")], "d-abc-x"],
    [
      "names that differ for kinds that share one",
      [workload("Deployment", "a"), workload("Job", "a")],
      "deployment/a-1 job/a-1",
    ],
    [
      "nothing for another group's Job",
      [{ ...job, apiVersion: "batch.volcano.sh/v1alpha1" }, workload("Deployment", "d")],
      "d-1",
    ],
  ])("give %s", (_, objects, ids) => {
    for (const file of [manifest(...objects), list(...objects)])
      expect(tasksIn(file).ids.join(" ").replaceAll("default/", "")).toBe(ids);
  });

  it("take the last of a label that a chart repeats", () => {
    const text = manifest(workload("Deployment", "d")).replace(/( +)app: web\n/, "$1app: old\n$&");
    expect(tasksIn(text).pods.get(0).object.metadata.labels).toEqual(APP);
  });

  it.each([
    [manifest(workload("Deployment", "d", { replicas: -1 })), /^jobs: Deployment d: spec\.replicas: .*-1/],
    [
      manifest(workload("Deployment", "d", { replicas: 3e6 }), workload("Job", "j", { parallelism: 3e6 })),
      /Job j: more than the limit/,
    ],
    [
      list(workload("Job", "j", {}, { overhead: { cpu: "lots" } })),
      /^jobs: items\[0\]\.spec\.template\.spec\.overhead\.cpu: .*"lots"/,
    ],
    ["apiVersion: v1\nkind: Service\nmetadata: { name: s }\n", /expected pods or workloads, got Service$/],
    ["apiVersion: v1\n{{- if .Values.on }}\nkind: Pod\n", /helm template/],
  ])("are refused with their place: %#", (file, message) => {
    expect(() => tasksIn(file)).toThrow(message);
  });

  it("put a DaemonSet first, on each node that it tolerates, cordoned or not", () => {
    const nodes = list(host("a"), host("b", {}, { unschedulable: true }), host("c", {}, TAINTED));
    const { on } = place(nodes, manifest(workload("Deployment", "d", { replicas: 4 }), workload("DaemonSet", "ds")));
    expect(Object.entries(on).map((entry) => entry.join(" ").replace("default/", ""))).toEqual([
      "ds-a a",
      "ds-b b",
      "d-1 a",
      "d-2 a",
      "d-3 a",
      "d-4 ",
    ]);
  });

  it("count a DaemonSet as overhead in a plan", () => {
    expect(
      plan(list(host("a")), manifest(workload("Deployment", "d", { replicas: 4 }), workload("DaemonSet", "ds"))).cost,
    ).toBe(2);
  });
});

describe("place, like kube-scheduler,", () => {
  const spread = [
    { topologyKey: HOST, maxSkew: 1, whenUnsatisfiable: "DoNotSchedule", labelSelector: { matchLabels: APP } },
  ];

  it.each([false, true])("counts a tainted node as an empty domain (optimize: %s)", (optimize) => {
    const pods = manifest(workload("Deployment", "d", { replicas: 6 }, { topologySpreadConstraints: spread }));
    expect(place(list(host("a"), host("b"), host("c", {}, TAINTED)), pods, { optimize }).placed).toBe(2);
  });

  it("keeps a pod from a running one that has no rule of its own", () => {
    const running = pod("old", { cpu: "1" }, { labels: APP, nodeName: "a" });
    const { placed, refusals } = place(list(host("a")), list(running, pod("new", {}, { affinity: antiAffinity(APP) })));
    expect(placed).toBe(1);
    expect(refusals[0].cause).toContain("rules on other pods");
  });

  it("lets two addresses have the same host port", () => {
    const on = (name, hostIP) =>
      workload("Deployment", name, {}, { containers: [{ ports: [{ hostPort: 80, hostIP }] }] });
    const result = place(list(host("a")), manifest(on("x", "10.0.0.1"), on("y", "10.0.0.2"), on("z", "10.0.0.2")));
    expect(Object.values(result.on)).toEqual(["a", "a", ""]);
  });
});

it("says that a list with metadata.continue is only a page", () => {
  expect(tasksIn({ ...list(pod("a")), metadata: { continue: "abc" } }).notes).toEqual([
    expect.stringContaining("one page"),
  ]);
});

it("tells types apart by a label only if a task asks about it", () => {
  const nodes = list(host("a", { zone: "x" }), host("b", { zone: "y" }));
  expect(plan(nodes, list(pod("p"))).types).toHaveLength(1);
  expect(plan(nodes, list(pod("p", {}, { nodeSelector: { zone: "y" } }))).buy).toEqual(["b"]);
});

it("says that the pods in a file of nodes take no room", () => {
  expect(
    place(list(host("a"), pod("old", { cpu: "4" }, { nodeName: "a" })), list(pod("new", { cpu: "4" }))),
  ).toMatchObject({
    placed: 1,
    notes: expect.stringContaining("took its nodes as empty"),
  });
});

it("tells objects from specs by the entries, and not by what stands beside their list", () => {
  expect(tasksIn({ metadata: { author: "x" }, tasks: [{ id: "a" }] }).ids).toEqual(["a"]);
  expect(tasksIn({ workers: [host("n")], tasks: [pod("a")] }).ids).toEqual(["default/a"]);
});

it("does not take a workload that has lost its kind for a node", () => {
  expect(tasksIn(list(pod("a"), workload(undefined, "d"))).notes).toEqual([expect.stringContaining("(no kind)")]);
});
