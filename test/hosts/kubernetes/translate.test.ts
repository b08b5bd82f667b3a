import { Engine, parseQuantity } from "taskfit";
import { describe, expect, it } from "vitest";
import { decimalsFor, toTaskSpec, toWorkerSpec } from "../../../apps/manifests/index.js";
import { antiAffinity, container, is, node, nodeAffinity, PREFERRED, pod, REQUIRED, spreadOver } from "./objects.js";

function engineOf(nodes) {
  const workers = nodes.map(toWorkerSpec);
  const engine = new Engine({ decimals: decimalsFor(workers) });
  for (const worker of workers) engine.addWorker(worker);
  return engine;
}

function requests(spec) {
  const { resources } = toTaskSpec(pod("p", {}, spec)).task;
  return Object.fromEntries(Object.entries(resources).map(([name, amount]) => [name, parseQuantity(amount)]));
}

function fitting(nodes, spec) {
  const { task } = toTaskSpec(pod("p", {}, spec));
  return engineOf(nodes)
    .candidates(task)
    .map(({ worker }) => worker);
}

function placeEach(nodes, pods) {
  return engineOf(nodes)
    .placeAll(pods.map((each) => toTaskSpec(each).task))
    .map((placed) => placed?.worker);
}

const cpu = (amount, more) => container({ cpu: amount }, more);
const sidecar = (amount) => cpu(amount, { restartPolicy: "Always" });

describe("a pod's requests", () => {
  it.each([
    ["containers add up", { containers: [cpu("100m"), cpu("200m")] }, 0.3],
    ["the largest init container counts", { containers: [cpu("1")], initContainers: [cpu("3"), cpu("2")] }, 3],
    ["a sidecar runs beside the containers", { containers: [cpu("1")], initContainers: [sidecar("2")] }, 3],
    ["and beside later init containers", { containers: [cpu("1")], initContainers: [sidecar("2"), cpu("3")] }, 5],
    ["but not earlier ones", { containers: [cpu("1")], initContainers: [cpu("4"), sidecar("2")] }, 4],
    ["overhead is added last", { initContainers: [cpu("2")], overhead: { cpu: "250m" } }, 2.25],
    ["a limit stands in for a request", { containers: [{ resources: { limits: { cpu: 2 } } }] }, 2],
    ["a request beats a limit", { containers: [{ resources: { limits: { cpu: 2 }, requests: { cpu: 0 } } }] }, 0],
    ["the pod's own request wins", { containers: [cpu("1")], resources: { requests: { cpu: "3" } } }, 3],
    ["with overhead too", { resources: { requests: { cpu: "3" } }, overhead: { cpu: "1" } }, 4],
    ["its limit does not beat its containers", { containers: [cpu("1")], resources: { limits: { cpu: "3" } } }, 1],
    ["CPUs round up to a thousandth", { containers: [cpu("100u")] }, 0.001],
  ])("%s", (_, spec, expected) => {
    expect(requests(spec)).toEqual({ cpu: expected });
  });

  it("takes each resource's peak apart", () => {
    const spec = {
      containers: [container({ cpu: "2", memory: "1Gi" })],
      initContainers: [container({ memory: "3G" })],
    };
    expect(requests(spec)).toEqual({ cpu: 2, memory: 3e9 });
  });

  it("rounds bytes up once, after adding", () => {
    const containers = Array(5).fill(container({ memory: "1288490188800m" }));
    expect(requests({ containers })).toEqual({ memory: 6 * 2 ** 30 });
    expect(requests({ containers: containers.slice(4) })).toEqual({ memory: 1288490189 });
  });

  it.each([
    ["growing", "3", "1", [], 3],
    ["shrinking", "1", "3", [], 3],
    ["deferred", "3", "1", [{ type: "PodResizePending", reason: "Deferred" }], 3],
    ["infeasible", "3", "1", [{ type: "PodResizePending", reason: "Infeasible" }], 1],
  ])("counts a resize that is %s", (_, wanted, held, conditions, expected) => {
    const status = { conditions, containerStatuses: [{ name: "main", resources: { requests: { cpu: held } } }] };
    expect(requests({ containers: [cpu(wanted)], status })).toEqual({ cpu: expected });
  });
});

describe("a node", () => {
  it("offers what is allocatable, for as many pods as it says", () => {
    const small = node("n", { cpu: "3900m", pods: "2", "nvidia.com/gpu": "8" });
    small.status.capacity = { cpu: "4" };
    const { resources, maxTasks } = toWorkerSpec(small);
    expect({ resources, maxTasks }).toEqual({
      resources: { cpu: 3.9, memory: "16Gi", "nvidia.com/gpu": 8 },
      maxTasks: 2,
    });
  });

  it.each(["ephemeral-storage", "example.com/disk"])("may have hundreds of TiB of %s, exact to the byte", (name) => {
    const pods = ["900Ti", "1"].map((amount) => pod(`p${amount}`, { [name]: amount }));
    expect(placeEach([node("n", { [name]: "900Ti" })], pods)).toEqual(["n", undefined]);
  });
});

describe("selectors and affinity", () => {
  const nodes = [
    node("a", {}, { labels: { zone: "a", cores: "8" } }),
    node("b", {}, { labels: { zone: "b", cores: "16" } }),
    node("c", {}, { labels: { cores: "12.5" } }),
  ];

  it.each([
    [[[is("zone", "In", "a", "b"), is("zone", "In", "b", "c")]], ["b"]],
    [[[is("zone", "In", "a", "b"), is("zone", "NotIn", "a")]], ["b"]],
    [[[is("zone", "NotIn", "a"), is("zone", "NotIn", "b")]], ["c"]],
    [[[is("zone", "Exists"), is("zone", "NotIn", "a")]], ["b"]],
    [[[is("zone", "Exists"), is("zone", "DoesNotExist")]], []],
    [[[is("zone", "DoesNotExist"), is("zone", "In", "a")]], []],
    [[[is("cores", "Gt", "10")]], ["b"]],
    [[[is("cores", "Lt", "16"), is("cores", "In", "8", "16")]], ["a"]],
    [[[is("cores", "Gt", "ten")]], []],
    [
      [[is("zone", "In", "a")], [is("zone", "DoesNotExist")]],
      ["a", "c"],
    ],
    [[[]], []],
    [[], []],
  ])("matches %j", (terms, expected) => {
    expect(fitting(nodes, { affinity: nodeAffinity(...terms) })).toEqual(expected);
  });

  it("needs the node selector and one term both", () => {
    const affinity = nodeAffinity([is("zone", "In", "a")], [is("cores", "Gt", "9")]);
    expect(fitting(nodes, { affinity, nodeSelector: { zone: "b" } })).toEqual(["b"]);
  });

  it("matches a node's name", () => {
    const nodeSelectorTerms = [{ matchFields: [is("metadata.name", "NotIn", "b")] }];
    expect(fitting(nodes, { affinity: { nodeAffinity: { [REQUIRED]: { nodeSelectorTerms } } } })).toEqual(["a", "c"]);
  });

  it("ranks by preferred terms", () => {
    const prefer = (weight, ...matchExpressions) => ({ weight, preference: { matchExpressions } });
    const terms = [prefer(10, is("zone", "In", "b")), prefer(20, is("zone", "DoesNotExist")), prefer(100)];
    expect(fitting(nodes, { affinity: { nodeAffinity: { [PREFERRED]: terms } } })).toEqual(["c", "b", "a"]);
  });
});

describe("taints", () => {
  const tainted = (name, key, value, effect) => node(name, {}, { taints: [{ key, value, effect }] });
  const nodes = [
    tainted("soft", "gpu", "a", "PreferNoSchedule"),
    tainted("schedule", "gpu", "a", "NoSchedule"),
    tainted("execute", "gpu", "b", "NoExecute"),
    tainted("longer", "gpus", undefined, "NoSchedule"),
    node("cordoned", {}, { unschedulable: true }),
  ];

  it.each([
    [{ key: "gpu", value: "a" }, ["schedule"]],
    [{ key: "gpu", value: "a", effect: "NoExecute" }, []],
    [{ key: "gpu", operator: "Exists" }, ["schedule", "execute"]],
    [{ key: "gpus", operator: "Equal" }, ["longer"]],
    [{ operator: "Exists", effect: "NoExecute" }, ["execute"]],
    [{ key: "node.kubernetes.io/unschedulable", operator: "Exists" }, ["cordoned"]],
    [{ operator: "Exists" }, ["schedule", "execute", "longer", "cordoned"]],
  ])("are tolerated by %j", (toleration, expected) => {
    expect(fitting(nodes, { tolerations: [toleration] })).toEqual(["soft", ...expected]);
  });
});

describe("rules among pods", () => {
  const nodes = ["a1", "a2", "b1"].map((name) => node(name, {}, { labels: { zone: name[0] } }));
  const labels = { app: "web" };
  const replicas = (spec) => [0, 1, 2, 3].map((index) => pod(`p${index}`, {}, { labels, ...spec }));

  it.each([
    ["anti-affinity", { affinity: antiAffinity(labels, "zone") }, ["a1", "b1", undefined, undefined]],
    ["topology spread", { topologySpreadConstraints: [spreadOver("zone", labels)] }, ["a1", "b1", "a1", "b1"]],
    ["host ports", { containers: [{ ports: [{ hostPort: 80 }] }] }, ["a1", "a2", "b1", undefined]],
  ])("turns %s into spread rules", (_, spec, expected) => {
    expect(placeEach(nodes, replicas(spec))).toEqual(expected);
  });

  it.each([
    [{ volumes: [{ emptyDir: {} }, { persistentVolumeClaim: {} }] }, "spec.volumes[1].persistentVolumeClaim"],
    [{ resourceClaims: [{ name: "gpu" }] }, "spec.resourceClaims"],
    [{ schedulingGates: [{ name: "quota" }] }, "spec.schedulingGates"],
    [{ affinity: { podAffinity: antiAffinity(labels).podAntiAffinity } }, `spec.affinity.podAffinity.${REQUIRED}`],
    [{ affinity: antiAffinity({ app: "db" }) }, `spec.affinity.podAntiAffinity.${REQUIRED}[0].labelSelector`],
    [
      { topologySpreadConstraints: [spreadOver("zone", labels, { minDomains: 3 })] },
      "spec.topologySpreadConstraints[0].minDomains",
    ],
    [{ volumes: [{ configMap: {} }], resourceClaims: [] }, undefined],
  ])("names the field that it leaves out of %j", (spec, field) => {
    expect(toTaskSpec(pod("p", {}, { labels, ...spec })).unsupported).toBe(field);
  });
});

describe("objects from a file", () => {
  it("says where a pod is, and whether it has finished", () => {
    const done = pod("p", {}, { namespace: "jobs", nodeName: "n", priority: 7, status: { phase: "Failed" } });
    expect(toTaskSpec(done)).toMatchObject({ task: { id: "jobs/p", priority: 7 }, node: "n", isFinished: true });
  });

  it("reads null as absent", () => {
    const spec = { affinity: null, tolerations: null, initContainers: null, nodeSelector: null, priority: null };
    expect(placeEach([node("n", {}, { taints: null })], [pod("p", { cpu: 1 }, spec)])).toEqual(["n"]);
  });

  it.each([
    [toTaskSpec, pod("p", { cpu: "two" }), "spec.containers[0].resources.requests.cpu: expected a quantity"],
    [toTaskSpec, pod("p", {}, { containers: {} }), "spec.containers: expected a list"],
    [toTaskSpec, pod("p", {}, { affinity: nodeAffinity([is("a", "in")]) }), "matchExpressions[0].operator: expected"],
    [toTaskSpec, { metadata: { name: "p" } }, "spec: expected an object"],
    [toWorkerSpec, { metadata: {} }, "metadata.name: expected non-empty text"],
    [toWorkerSpec, node("n", { cpu: "-1" }), "status.allocatable.cpu: expected a quantity"],
  ])("names the field with the mistake (%#)", (translate, object, message) => {
    expect(() => translate(object)).toThrow(message);
  });
});
