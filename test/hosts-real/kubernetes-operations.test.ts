// Signing in, leading, and reporting, over the time that these take.

import { chmodSync, existsSync, mkdirSync, readFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { describe, expect, it, onTestFinished } from "vitest";
import { node, pod } from "../hosts/kubernetes/objects.js";
import { using } from "../hosts/kubernetes/storage-objects.js";
import { conditionOf, PODS, several, useScene } from "./kubernetes/scene.js";
import { launchTaskfit } from "./kubernetes/schedulers.js";
import { until } from "./program.js";

const BIND = "create pods/binding";
const LEASE = "/apis/coordination.k8s.io/v1/namespaces/kube-system/leases/taskfit";
const ADMISSION_VERSION = "admissionregistration.k8s.io/v1";
const EXEC_VERSION = "client.authentication.k8s.io/v1";

const scene = useScene();
const { plane } = scene;

async function bindsNewPod(name) {
  await plane.addPods([pod(name)]);
  await scene.nodeOf(name);
}

describe("it takes a kubeconfig that kubectl takes", () => {
  const configWith = (user, server) => ({
    ...JSON.parse(readFileSync(plane.kubeconfig("", server), "utf8")),
    users: [{ name: "test", user }],
  });

  /** In a folder of its own, so that a path is wrong unless it is taken from the kubeconfig's. */
  function script(name, lines) {
    mkdirSync(join(plane.folder, "bin"), { recursive: true });
    chmodSync(plane.file(`bin/${name}`, ["#!/bin/sh", ...lines].join("\n")), 0o755);
    return { apiVersion: EXEC_VERSION, command: `./bin/${name}`, interactiveMode: "Never" };
  }

  function credential(token) {
    const status = { token, expirationTimestamp: "2999-01-01T00:00:00Z" };
    return plane.file("credential.json", { apiVersion: EXEC_VERSION, kind: "ExecCredential", status });
  }

  async function expectBothToSignIn(...files) {
    const KUBECONFIG = files.join(delimiter);
    await plane.addNodes([node("only")]);
    expect(await plane.kubectlWith(KUBECONFIG, "get", "nodes", "--output=name")).toBe("node/only\n");
    await scene.start([], { KUBECONFIG });
    await bindsNewPod("signed-in");
  }

  it("with a tokenFile", async () => {
    plane.file("token", `${plane.schedulerToken}\n`);
    await expectBothToSignIn(plane.file("config", configWith({ tokenFile: "token" })));
  });

  it("in several files, of which the first to have a name wins", async () => {
    const { users, ...withoutUsers } = configWith({ token: plane.schedulerToken });
    const later = { ...configWith({ token: "wrong" }, "https://127.0.0.1:1"), "current-context": "other" };
    const files = ["# nothing\n", { users }, withoutUsers, later].map((contents, index) =>
      plane.file(`part-${index}`, contents),
    );
    await expectBothToSignIn(join(plane.folder, "missing"), ...files);
  });

  it("with a command beside it, which reads KUBERNETES_EXEC_INFO", async () => {
    const told = join(plane.folder, "told.jsonl");
    const exec = script("sign-in", [
      `printenv KUBERNETES_EXEC_INFO >> '${told}'`,
      `cat '${credential(plane.schedulerToken)}'`,
    ]);
    await expectBothToSignIn(plane.file("config", configWith({ exec: { ...exec, provideClusterInfo: true } })));
    const [toKubectl, toTaskfit] = readFileSync(told, "utf8")
      .trim()
      .split(/\n+/)
      .map((line) => JSON.parse(line));
    expect(toTaskfit.spec.cluster.server).toBe(plane.url);
    expect(toKubectl).toMatchObject(toTaskfit);
  });

  it("and runs the command again when its token is turned away, or when it fails", async () => {
    const [ran, failed] = ["ran", "failed"].map((name) => join(plane.folder, name));
    const failOnce = `if [ -e '${ran}' ] && [ ! -e '${failed}' ]; then touch '${failed}'; exit 1; fi`;
    const exec = script("rotating", [failOnce, `cat '${credential("revoked")}'`, `touch '${ran}'`]);
    await plane.addNodes([node("only")]);
    scene.taskfit = await launchTaskfit(["--kubeconfig", plane.file("config", configWith({ exec }))]);
    await scene.logged("401");
    credential(plane.schedulerToken);
    await bindsNewPod("signed-in");
    expect(existsSync(failed)).toBe(true);
  });
});

describe("a watch", () => {
  it.each([
    ["is throttled", (exchange) => exchange.refuse(429)],
    ["cannot connect", (exchange) => exchange.cut()],
  ])("that %s resumes without a new list, and misses nothing", async (_, fail) => {
    await plane.addNodes([node("only")]);
    await scene.startBehindProxy();
    scene.proxy.divert("watch pods", 2, fail);
    scene.proxy.seen("watch pods")[0].cut();
    await bindsNewPod("meanwhile");
    expect(scene.proxy.seen("watch pods")).toHaveLength(4);
    expect(scene.proxy.seen("list pods")).toHaveLength(1);
  });

  it("of claims that keeps failing holds up no pod that has none", async () => {
    await plane.addNodes([node("only")]);
    scene.proxy.divert("list persistentvolumeclaims", Infinity, (exchange) => exchange.refuse(500));
    await scene.startBehindProxy();
    await bindsNewPod("plain");
    expect(
      await scene.taskfit.metric('taskfit_watch_failures_total{resource="persistentvolumeclaims"}'),
    ).toBeGreaterThan(0);
  });
});

it.each(["list pods", BIND])("waits as long as Retry-After says on a 503 to %s", async (action) => {
  await plane.addNodes([node("only")]);
  await plane.addPods([pod("patient")]);
  scene.proxy.divert(action, 1, (exchange) => exchange.refuse(503, { "retry-after": "2" }));
  await scene.startBehindProxy();
  await scene.nodeOf("patient");
  const [first, second] = scene.proxy.seen(action);
  expect(second.arrived - first.arrived).toBeGreaterThanOrEqual(2000);
});

/** Until the test ends. */
async function forbidBindings() {
  const typed = (kind, spec) => ({ apiVersion: ADMISSION_VERSION, kind, metadata: { name: "closed" }, spec });
  const rule = { apiGroups: [""], apiVersions: ["v1"], operations: ["CREATE"], resources: ["pods/binding"] };
  const validations = [{ expression: "!request.name.startsWith('denied')", message: "closed for repairs" }];
  await scene.create(
    typed("ValidatingAdmissionPolicy", { matchConstraints: { resourceRules: [rule] }, validations }),
    typed("ValidatingAdmissionPolicyBinding", { policyName: "closed", validationActions: ["Deny"] }),
  );
  const probe = { metadata: { name: "denied" }, target: { name: "only" } };
  const answerToProbe = () => plane.call("POST", `${PODS}/denied/binding`, probe).catch(({ message }) => message);
  await until("the policy to apply", async () => (await answerToProbe()).includes("closed for repairs"), 200);
}

it("a reason has one event, however often it is met, and a new one once that has expired", async () => {
  const eventsOf = (name) => plane.list(`events?fieldSelector=involvedObject.name=${name}`);
  const attemptsOf = (name) => scene.proxy.seen(BIND).filter((exchange) => exchange.name === name).length;
  await plane.addNodes([node("only")]);
  await plane.addPods([pod("large", { cpu: "5" }), ...several(5, (index) => pod(`denied-${index}`))]);
  await forbidBindings();
  await scene.startBehindProxy();
  const { metadata } = await scene.eventOf("large", "FailedScheduling");
  // The server does the same at the end of an event's time to live.
  await plane.call("DELETE", `/api/v1/namespaces/default/events/${metadata.name}`);
  expect((await scene.eventOf("large", "FailedScheduling")).message).toBe(
    conditionOf(await scene.pod("large")).message,
  );
  for (const name of several(5, (index) => `denied-${index}`)) {
    expect(attemptsOf(name)).toBeGreaterThan(4);
    expect(await eventsOf(name)).toMatchObject([{ message: expect.stringContaining("closed for repairs") }]);
  }
  await plane.call("DELETE", `/apis/${ADMISSION_VERSION}/validatingadmissionpolicybindings`);
  await scene.settlesAt(5);
});

it("a role of 1.0 that is upgraded takes effect without a restart", async () => {
  await plane.kubectl("apply", "-f", "test/hosts-real/kubernetes/role-1.0.0.yaml");
  await plane.addNodes([node("only")]);
  await plane.addPods([pod("database", {}, using("data"))]);
  await scene.start(["--kubeconfig", plane.kubeconfig(await plane.tokenOf("release-1"))]);
  await scene.refusedFor("database", "cannot check spec.volumes[0]");
  const grant = ["--clusterrole=taskfit", "--serviceaccount=taskfit:release-1"];
  await plane.kubectl("create", "clusterrolebinding", "upgrade", ...grant);
  await scene.refusedFor("database", "The claim default/data does not exist");
  expect(scene.taskfit.program.output.match(/Pods with volume claims will stay pending/g)).toHaveLength(1);
});

it("of two replicas one schedules, hands over on SIGTERM, and writes nothing after it was stopped past its lease", async () => {
  async function replica(kubeconfig = plane.kubeconfig()) {
    const launched = await launchTaskfit(["--leader-elect", "--kubeconfig", kubeconfig], {}, scene.command);
    onTestFinished(() => launched.program.stop());
    await until("it to be ready", async () => (await fetch(`${launched.url}/readyz`)).ok);
    return launched;
  }
  const boundBy = ({ metric }) => metric('taskfit_bindings_total{result="bound"}');
  await plane.addNodes([node("only")]);
  const first = await replica();
  const second = await replica(plane.kubeconfig(plane.schedulerToken, scene.proxy.url));
  scene.taskfit = second;
  await bindsNewPod("by-first");
  expect([await first.metric("taskfit_leader"), await second.metric("taskfit_leader")]).toEqual([1, 0]);
  expect(new Set(scene.proxy.exchanges.map(({ action }) => action))).toEqual(new Set(["get leases"]));

  const takeover = scene.proxy.hold("update leases");
  expect(await first.program.stop("SIGTERM")).toBe(0);
  expect((await plane.call("GET", LEASE)).spec).toMatchObject({ holderIdentity: "", leaseDurationSeconds: 1 });
  await (await takeover).forward();
  await bindsNewPod("by-second");
  await scene.eventOf("by-second", "Scheduled");
  expect(await boundBy(second)).toBe(1);

  scene.taskfit = await replica();
  second.program.signal("SIGSTOP");
  await bindsNewPod("by-third");
  expect((await plane.call("GET", LEASE)).spec.leaseTransitions).toBe(2);
  const requestsBefore = scene.proxy.exchanges.length;
  await scene.taskfit.program.stop("SIGKILL");
  await plane.addPods([pod("tempting")]);
  second.program.signal("SIGCONT");
  expect(await second.program.ended).toBe(1);
  expect(second.program.output).toContain("Lost the Lease");
  const since = scene.proxy.exchanges.slice(requestsBefore).map(({ action }) => action);
  expect(since.filter((action) => !/^(get|list|watch) /.test(action))).toEqual([]);
});
