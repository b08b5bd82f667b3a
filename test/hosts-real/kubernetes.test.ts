import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { describe, expect, it } from "vitest";
import {
  affinityTo,
  antiAffinity,
  container,
  HOSTNAME,
  is,
  memberOf,
  node,
  nodeAffinity,
  PREFERRED,
  pod,
  preferring,
  spreadOver,
} from "../hosts/kubernetes/objects.js";
import { temporaryFolder, writeFiles } from "../support/programs.js";
import { PODS, resident, several, useScene } from "./kubernetes/scene.js";
import { BUILT_COMMAND } from "./kubernetes/schedulers.js";
import { until } from "./program.js";

const WHOLE_NODE = { cpu: "4" };
const WEB = { app: "web" };

const scene = useScene();
const { plane } = scene;

async function schedule(nodes, pods) {
  await plane.addNodes(nodes);
  await plane.addPods(pods);
  await scene.start();
  return scene.outcome();
}

const boundIn = (outcome) => Object.values(outcome).filter(Boolean).sort();

it("the audit objects to bindings that the API server accepts", async () => {
  const port = { containers: [container({}, { ports: [{ containerPort: 80, hostPort: 80 }] })] };
  await plane.addNodes([node("plain"), node("cordoned", {}, { unschedulable: true }), node("full", { pods: "0" })]);
  await plane.addPods([resident("host", "plain", {}, { ...port, labels: WEB })]);
  const wrongs = [
    ["cpu", "plain", { containers: [container({ cpu: "4001m" })] }],
    ["selector", "plain", { nodeSelector: { zone: "a" } }],
    ["host port", "plain", port],
    ["topology key", "plain", { topologySpreadConstraints: [spreadOver("zone", WEB)] }],
    ["skew", "plain", { labels: WEB, topologySpreadConstraints: [spreadOver(HOSTNAME, WEB)] }],
    ["anti-affinity", "plain", { affinity: antiAffinity(WEB) }],
    ["taint", "cordoned"],
    ["pod count", "full"],
    ["no such node", "missing"],
  ];
  for (const [index, [rule, name, spec]] of wrongs.entries()) {
    const metadata = { name: `wrong-${index}` };
    await plane.addPods([pod(metadata.name, {}, spec)]);
    await plane.call("POST", `${PODS}/${metadata.name}/binding`, { metadata, target: { name } });
    scene.expectedFaults.push(`${metadata.name} on ${name}: ${rule}`);
  }
});

describe("the example", () => {
  it("is accepted by the API server, and its pod is bound", async () => {
    await plane.kubectl("apply", "--validate=strict", "-k", "examples/kubernetes");
    await plane.kubectl("apply", "--validate=strict", "-f", "examples/kubernetes/pod.yaml");
    await plane.addNodes([node("only")]);
    const [deployment] = (await plane.call("GET", "/apis/apps/v1/deployments")).items;
    expect(deployment.spec).toMatchObject({ replicas: 2, template: { spec: { priorityClassName: "taskfit" } } });
    const [command, ...args] = deployment.spec.template.spec.containers[0].args;
    expect(command).toBe("kubernetes");
    const onLoopback = args.map((arg) => arg.replace(/^0\.0\.0\.0:\d+$/, "127.0.0.1:0"));
    await scene.start([...onLoopback, "--kubeconfig", plane.kubeconfig()]);
    expect(await scene.nodeOf("hello-taskfit")).toBe("only");
    expect(await scene.eventOf("hello-taskfit", "Scheduled")).toMatchObject({
      message: "Successfully assigned default/hello-taskfit to only",
      source: { component: "taskfit" },
    });
  });

  it("has its requests served at kube-scheduler's levels", async () => {
    await plane.kubectl("apply", "-k", "examples/kubernetes");
    const levels = (await plane.call("GET", "/apis/flowcontrol.apiserver.k8s.io/v1/prioritylevelconfigurations")).items;
    const levelOf = async (path) => {
      const response = await plane.send("GET", path, undefined, { authorization: `Bearer ${plane.schedulerToken}` });
      const uid = response.resume().headers["x-kubernetes-pf-prioritylevel-uid"];
      return levels.find(({ metadata }) => metadata.uid === uid).metadata.name;
    };
    await until("the schemas to apply", async () => (await levelOf("/api/v1/pods")) === "workload-high");
    expect(await levelOf("/apis/coordination.k8s.io/v1/namespaces/kube-system/leases/taskfit")).toBe("leader-election");
  });
});

describe("starting", () => {
  const root = temporaryFolder();

  it("in a pod, it signs in with the service account", async () => {
    const client = pathToFileURL("node_modules/@kubernetes/client-node/dist/index.js");
    writeFiles(root, {
      "var/run/secrets/kubernetes.io/serviceaccount/token": plane.schedulerToken,
      "var/run/secrets/kubernetes.io/serviceaccount/ca.crt": readFileSync(plane.certificate),
      // The client then looks for a pod's files under this folder, and not under /.
      "reroot.mjs": `
        import { KubeConfig } from "${client}";
        const { loadFromCluster } = KubeConfig.prototype;
        KubeConfig.prototype.loadFromCluster = function () { loadFromCluster.call(this, ${JSON.stringify(root)}); };`,
    });
    await plane.addNodes([node("only")]);
    await plane.addPods([pod("inside")]);
    const variables = {
      KUBERNETES_SERVICE_HOST: "127.0.0.1",
      KUBERNETES_SERVICE_PORT: String(plane.port),
      NODE_OPTIONS: `--import=${pathToFileURL(join(root, "reroot.mjs"))}`,
    };
    await scene.start([], variables, BUILT_COMMAND);
    expect(await scene.nodeOf("inside")).toBe("only");
  });

  it("gets a token from the kubeconfig's command, as managed clusters have it do", async () => {
    const config = JSON.parse(readFileSync(plane.kubeconfig(), "utf8"));
    const apiVersion = "client.authentication.k8s.io/v1";
    const credential = plane.file("credential.json", { apiVersion, status: { token: plane.schedulerToken } });
    config.users[0].user = { exec: { apiVersion, command: "cat", args: [credential] } };
    await plane.addNodes([node("only")]);
    await plane.addPods([pod("managed")]);
    await scene.start(["--kubeconfig", plane.file("managed.kubeconfig", config)]);
    expect(await scene.nodeOf("managed")).toBe("only");
  });

  it("signs in with a client certificate, inline or in files beside the kubeconfig", async () => {
    const subject = "/CN=system:serviceaccount:taskfit:taskfit";
    const selfSigned = "req -x509 -newkey rsa:2048 -nodes -keyout client.key -out client.crt".split(" ");
    execFileSync("openssl", [...selfSigned, "-subj", subject], { cwd: plane.folder, stdio: "pipe" });
    await plane.killApiServer();
    await plane.startApiServer([`--client-ca-file=${join(plane.folder, "client.crt")}`]);
    await plane.addNodes([node("only")]);
    const inline = (name) => readFileSync(join(plane.folder, name), "base64");
    const users = {
      inline: { "client-certificate-data": inline("client.crt"), "client-key-data": inline("client.key") },
      files: { "client-certificate": "client.crt", "client-key": "client.key" },
    };
    for (const [name, user] of Object.entries(users)) {
      const config = { ...JSON.parse(readFileSync(plane.kubeconfig(), "utf8")), users: [{ name: "test", user }] };
      await plane.addPods([pod(name)]);
      await scene.start(["--kubeconfig", plane.file(`${name}.kubeconfig`, config)]);
      expect(await scene.nodeOf(name)).toBe("only");
      await scene.taskfit.program.stop();
    }
  });

  it("takes KUBECONFIG, a name and a policy, and leaves other pods alone", async () => {
    await plane.addNodes([node("a"), node("b")]);
    await plane.addPods([pod("foreign")]);
    await plane.addPods(several(2, (index) => pod(`own-${index}`, { cpu: "1" }, { schedulerName: "even" })));
    await scene.start(["--scheduler-name", "even", "--policy", "least-loaded"], { KUBECONFIG: plane.kubeconfig() });
    expect(boundIn(await scene.outcome("even"))).toEqual(["a", "b"]);
    expect((await scene.pod("foreign")).status.conditions).toBeUndefined();
  });

  it("serves health checks and metrics", async () => {
    await schedule([node("a"), node("b")], [pod("small"), pod("large", { cpu: "5" })]);
    await scene.eventOf("small", "Scheduled");
    const get = (path) => fetch(scene.taskfit.url + path);
    const answers = await Promise.all(["/healthz", "/readyz", "/other"].map(get));
    expect(answers.map(({ status }) => status)).toEqual([200, 200, 404]);
    const lines = (await (await get("/metrics")).text()).trimEnd().split("\n");
    for (const line of lines) expect(line).toMatch(/^# (HELP|TYPE) \w+ .+$|^\w+(\{\w+="[^"]+"\})? [\d.e+-]+$/);
    expect(lines).toEqual(
      expect.arrayContaining([
        "taskfit_nodes 2",
        "taskfit_held_pods 1",
        "taskfit_unschedulable_pods 1",
        'taskfit_bindings_total{result="bound"} 1',
      ]),
    );
  });
});

describe("choosing", () => {
  it("gives scarce room to the higher priority, though it came last", async () => {
    await plane.addPods(several(5, (index) => pod(`low-${index}`, WHOLE_NODE)));
    const outcome = await schedule([node("only")], [pod("urgent", WHOLE_NODE, { priorityClassName: "high" })]);
    expect(outcome.urgent).toBe("only");
  });

  it("follows preferences over the policy, and gives them up when it must", async () => {
    const soft = { taints: [{ key: "spot", effect: "PreferNoSchedule" }] };
    const wish = (weight, name) => ({ weight, preference: { matchExpressions: [is(HOSTNAME, "In", name)] } });
    const affinity = { nodeAffinity: { [PREFERRED]: [wish(10, "good"), wish(50, "best")] } };
    const sized = (name, cpu, more) => node(name, { cpu, pods: "1" }, more);
    await schedule([sized("spot", "1", soft), sized("plain", "2"), sized("good", "4"), sized("best", "8")], []);
    for (const expected of ["best", "good", "plain", "spot"]) {
      await plane.addPods([pod(`for-${expected}`, { cpu: "1" }, { affinity })]);
      expect(await scene.nodeOf(`for-${expected}`)).toBe(expected);
    }
  });

  it("counts hundreds of TiB to the byte", async () => {
    const storage = (amount) => ({ "ephemeral-storage": amount, "example.com/flash": amount });
    const halves = several(2, (index) => pod(`half-${index}`, storage("400Ti")));
    expect(boundIn(await schedule([node("vast", storage("800Ti"))], halves))).toEqual(["vast", "vast"]);
    await plane.addPods([pod("byte", { "ephemeral-storage": "1" }), pod("unit", { "example.com/flash": "1" })]);
    expect(await scene.refusalOf("byte")).toContain("ephemeral-storage");
    expect(await scene.refusalOf("unit")).toContain("example.com/flash");
  });

  it("goes on past amounts that the API server accepts and no machine has", async () => {
    const status = { containerStatuses: [{ name: "main", resources: { requests: { cpu: "-1" } } }] };
    await plane.addNodes([node("only")]);
    await plane.addPods([resident("negative", "only", { cpu: "3" }, { status })]);
    await scene.start();
    await plane.addPods([pod("vast", { memory: "1e400" }), pod("large", { cpu: "2" }), pod("small", { cpu: "1" })]);
    expect(await scene.outcome()).toEqual({ vast: null, large: null, small: "only" });
  });

  it("spreads a burst of pods over zones, up to the skew that a small zone allows", async () => {
    const nodes = ["a", "b", "c"].map((zone) => node(zone, { pods: zone === "c" ? "2" : "9" }, { labels: { zone } }));
    const spec = { labels: WEB, topologySpreadConstraints: [spreadOver("zone", WEB)] };
    const pods = several(12, (index) => pod(`web-${index}`, {}, spec));
    expect(boundIn(await schedule([...nodes, node("zoneless")], pods)).join("")).toBe("aaabbbcc");
  });

  it("lands twelve replicas on three nodes 4, 4 and 4, under each kind of soft rule", async () => {
    const anyway = { whenUnsatisfiable: "ScheduleAnyway" };
    const rules = {
      "shy-by-host": (labels) => ({ affinity: preferring("podAntiAffinity", labels) }),
      "shy-by-zone": (labels) => ({ affinity: preferring("podAntiAffinity", labels, "zone", 100) }),
      "even-by-host": (labels) => ({ topologySpreadConstraints: [spreadOver(HOSTNAME, labels, anyway)] }),
      "even-by-zone": (labels) => ({
        topologySpreadConstraints: [spreadOver("zone", labels, { ...anyway, maxSkew: 5 })],
      }),
    };
    const nodes = ["a", "b", "c"].map((zone) => node(zone, {}, { labels: { zone } }));
    const tainted = node("d", {}, { labels: { zone: "d" }, taints: [{ key: "repair", effect: "NoSchedule" }] });
    const replicasOf = ([app, rule]) =>
      several(12, (index) => pod(`${app}-${index}`, { cpu: "10m" }, { labels: { app }, ...rule({ app }) }));
    const outcome = await schedule([...nodes, tainted], Object.entries(rules).flatMap(replicasOf));
    for (const app of Object.keys(rules)) {
      expect(boundIn(several(12, (index) => outcome[`${app}-${index}`])).join(""), app).toBe("aaaabbbbcccc");
    }
  });

  it("binds a pod beside the one that it requires, once that is there and its namespace is selected", async () => {
    const label = (team) => plane.call("PATCH", "/api/v1/namespaces/taskfit", { metadata: { labels: { team } } });
    const affinity = affinityTo(WEB, HOSTNAME, { namespaceSelector: { matchLabels: { team: "web" } } });
    await schedule([node("small"), node("large", { cpu: "8" })], [pod("cache", {}, { affinity })]);
    await scene.refusedFor("cache", "podAffinity");
    await plane.addPods([resident("web", "large", {}, { namespace: "taskfit", labels: WEB })]);
    await label("web");
    expect(await scene.nodeOf("cache")).toBe("large");
    await label(null);
  });

  it("keeps a burst of pods apart, by anti-affinity and by host port", async () => {
    const ports = [{ containerPort: 80, hostPort: 80 }];
    const pods = [
      ...several(3, (index) => pod(`shy-${index}`, {}, { labels: WEB, affinity: antiAffinity(WEB) })),
      ...several(3, (index) => pod(`port-${index}`, {}, { containers: [container({}, { ports })] })),
    ];
    expect(boundIn(await schedule([node("a"), node("b")], pods)).join("")).toBe("aabb");
  });
});

describe("a waiting pod is bound once", () => {
  const patchNode = (path, change) => plane.call("PATCH", `/api/v1/nodes/only${path}`, change);
  const patchPod = (path, change) => plane.call("PATCH", `${PODS}/${path}`, change);

  it.each([
    ["a pod is deleted", () => scene.deletePod("hog")],
    ["a pod finishes", () => patchPod("hog/status", { status: { phase: "Succeeded" } })],
    ["a node is added", () => plane.addNodes([node("new")])],
    ["a node grows", () => patchNode("/status", { status: { allocatable: { cpu: "5" } } })],
  ])("%s", async (_, change) => {
    await schedule([node("only")], [resident("hog", "only", WHOLE_NODE), pod("waiter", { cpu: "1" })]);
    const message = await scene.refusalOf("waiter");
    expect(message).toContain("cpu");
    expect(await scene.eventOf("waiter", "FailedScheduling")).toMatchObject({ type: "Warning", message });
    await change();
    await scene.nodeOf("waiter");
  });

  it("its node is uncordoned, untainted and labelled", async () => {
    const closed = node("only", {}, { unschedulable: true, taints: [{ key: "repair", effect: "NoExecute" }] });
    await schedule([closed], [pod("waiter", {}, { affinity: nodeAffinity([is("disk", "In", "ssd")]) })]);
    const waitsFor = (cause) => scene.until(cause, async () => (await scene.refusalOf("waiter")).includes(cause));
    await waitsFor("disk");
    await patchNode("", { metadata: { labels: { disk: "ssd" } } });
    await waitsFor("repair");
    await patchNode("", { spec: { taints: null } });
    await waitsFor("unschedulable");
    await patchNode("", { spec: { unschedulable: false } });
    await scene.nodeOf("waiter");
  });

  it("the kubelet has shrunk a pod, and not when that is asked for", async () => {
    const granted = (cpu) => ({ containerStatuses: [{ name: "main", resources: { requests: { cpu } } }] });
    await schedule([node("only")], [resident("hog", "only", WHOLE_NODE, { status: granted("4") })]);
    await patchPod("hog/resize", { spec: { containers: [container({ cpu: "1" })] } });
    await plane.addPods([pod("waiter", { cpu: "3" })]);
    await scene.refusalOf("waiter");
    await patchPod("hog/status", { status: granted("1") });
    await scene.nodeOf("waiter");
  });

  it("its gate is lifted, and holds no room until then", async () => {
    await plane.addNodes([node("only")]);
    await plane.addPods([pod("gated", WHOLE_NODE, { schedulingGates: [{ name: "wait" }], priorityClassName: "high" })]);
    await plane.addPods([pod("free", WHOLE_NODE)]);
    await scene.start();
    await scene.nodeOf("free");
    await scene.deletePod("free");
    await patchPod("gated", { spec: { schedulingGates: null } });
    await scene.nodeOf("gated");
  });
});

describe("a pod with a hard constraint that cannot be checked stays pending, and is told which", () => {
  async function expectRefusals(specsByField) {
    const cases = Object.entries(specsByField);
    await plane.addPods(cases.map(([, spec], index) => pod(`pod-${index}`, {}, spec)));
    for (const [index, [field]] of cases.entries()) {
      expect(await scene.refusalOf(`pod-${index}`)).toContain(field);
      expect((await scene.eventOf(`pod-${index}`, "FailedScheduling")).message).toContain(field);
    }
  }

  it("under any role", async () => {
    await schedule([node("only")], []);
    await expectRefusals({
      "spec.resourceClaims": { resourceClaims: [{ name: "gpu", resourceClaimName: "c" }] },
      "spec.volumes[0].gcePersistentDisk": { volumes: [{ name: "data", gcePersistentDisk: { pdName: "disk" } }] },
    });
  });

  it("under the role of 1.0, which still serves every pod that it did", async () => {
    await plane.kubectl("apply", "-f", "test/hosts-real/kubernetes/role-1.0.0.yaml");
    await plane.addNodes([node("only")]);
    await scene.start(["--preempt", "--kubeconfig", plane.kubeconfig(await plane.tokenOf("release-1"))]);
    const elsewhere = { namespaceSelector: { matchLabels: { a: "b" } } };
    await expectRefusals({
      "spec.volumes[0].persistentVolumeClaim": {
        volumes: [{ name: "data", persistentVolumeClaim: { claimName: "c" } }],
      },
      namespaceSelector: { affinity: antiAffinity(WEB, HOSTNAME, elsewhere) },
    });
    const anywhere = { affinity: antiAffinity(WEB, HOSTNAME, { namespaceSelector: {} }) };
    await plane.addPods([pod("member", {}, { labels: memberOf("job") }), pod("shy", WHOLE_NODE, anywhere)]);
    await Promise.all([scene.nodeOf("member"), scene.nodeOf("shy")]);
    await plane.addPods([pod("urgent", WHOLE_NODE, { priorityClassName: "high" })]);
    await scene.refusalOf("urgent");

    const lacks = scene.taskfit.program.output.match(/(?<=Z ).* the role lacks: .*/g).sort();
    expect(lacks).toEqual([
      "A PodGroup's pods will be scheduled one by one, as the role lacks: list, watch podgroups.scheduling.x-k8s.io",
      "No pod will be preempted, as the role lacks: list, watch poddisruptionbudgets.policy; delete pods",
      "Pods that require a namespaceSelector will stay pending, as the role lacks: list, watch namespaces",
      expect.stringMatching(/^Pods with volume claims will stay pending, .* list, watch, update persistentvolumes; /),
    ]);
    expect(scene.taskfit.program.output).not.toContain("Cannot");
  });
});
