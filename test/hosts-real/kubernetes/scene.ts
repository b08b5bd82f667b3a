// A control plane for a test file, which each test finds empty. Every binding made in a test is audited after it.

import { afterAll, afterEach, beforeAll, beforeEach, expect } from "vitest";
import { pod } from "../../hosts/kubernetes/objects.js";
import { until } from "../program.js";
import { Audit } from "./audit.js";
import { ControlPlane, collectionOf } from "./control-plane.js";
import { OTHER_SCHEDULER } from "./judge.js";
import { FaultyProxy } from "./proxy.js";
import { copyOfCommand } from "./quick-start.js";
import { startTaskfit } from "./schedulers.js";

export const PODS = "/api/v1/namespaces/default/pods";

export const several = (count, make) => Array.from({ length: count }, (_, index) => make(index));

/** A pod that another scheduler has bound. */
export const resident = (name, nodeName, requests, more) =>
  pod(name, requests, { schedulerName: OTHER_SCHEDULER, nodeName, ...more });

const PRIORITY_CLASSES = Object.entries({ lowest: -20, low: -10, middle: 500, high: 1000 }).map(([name, value]) => ({
  apiVersion: "scheduling.k8s.io/v1",
  kind: "PriorityClass",
  metadata: { name },
  value,
}));

export const conditionOf = ({ status }) => status.conditions?.find(({ type }) => type === "PodScheduled");

const isDecided = (pod) => pod.spec.nodeName || conditionOf(pod)?.reason === "Unschedulable";

class Scene {
  plane = new ControlPlane();
  /** The bindings that the audit must object to. */
  expectedFaults = [];
  command;
  proxy;
  taskfit;
  #collections = new Set();

  /** Under the example's role, unless the arguments say otherwise. */
  async start(args = ["--kubeconfig", this.plane.kubeconfig()], variables = {}, command = this.command) {
    this.taskfit = await startTaskfit(args, variables, command);
  }

  startWith(...flags) {
    return this.start(["--kubeconfig", this.plane.kubeconfig(), ...flags]);
  }

  startBehindProxy(...flags) {
    return this.start(["--kubeconfig", this.plane.kubeconfig(this.plane.schedulerToken, this.proxy.url), ...flags]);
  }

  logged(text) {
    return this.until(`"${text}" in the log`, () => this.taskfit.program.output.includes(text));
  }

  /** Waits for the pod to be refused for this reason, and fails if it is bound instead. */
  refusedFor(name, reason) {
    return this.until(`${name} to wait for "${reason}"`, async () => (await this.refusalOf(name)).includes(reason));
  }

  /** Makes objects of other kinds than nodes and pods. All of those kinds go after the test. */
  create(...objects) {
    for (const object of objects) this.#collections.add(collectionOf(object));
    return this.plane.create(objects);
  }

  /** Waits for the volume controller to have seen every volume, and bound each claim that names one. */
  async untilVolumesSettle() {
    const areAll = (kind, test) =>
      until(`${kind} to settle`, async () => (await this.plane.list(kind)).every(test), 200);
    await areAll("persistentvolumes", ({ status }) => status.phase !== "Pending");
    await areAll("persistentvolumeclaims", ({ spec, status }) => !spec.volumeName || status.phase === "Bound");
  }

  /** The names of the pods that are being deleted. With no kubelet, they stay until the test ends them. */
  async terminating() {
    const pods = await this.plane.list("pods");
    return pods.filter(({ metadata }) => metadata.deletionTimestamp).map(({ metadata }) => metadata.name);
  }

  until(what, check, everyMs = 100) {
    return this.taskfit.program.until(what, check, everyMs);
  }

  pod(name) {
    return this.plane.call("GET", `${PODS}/${name}`);
  }

  deletePod(name) {
    return this.plane.call("DELETE", `${PODS}/${name}?gracePeriodSeconds=0`);
  }

  /** Waits for the pod to be bound. */
  nodeOf(name) {
    return this.until(`${name} to be bound`, async () => (await this.pod(name)).spec.nodeName);
  }

  /** Waits for the pod to be found unschedulable, and fails if it is bound instead. */
  async refusalOf(name) {
    await this.until(`a decision on ${name}`, async () => isDecided(await this.pod(name)));
    const decided = await this.pod(name);
    expect(decided.spec.nodeName, `the node of ${name}`).toBeUndefined();
    return conditionOf(decided).message;
  }

  /** Waits for a decision on each pod that names the scheduler. Gives their nodes by name, or null. */
  outcome(scheduler = "taskfit") {
    const look = async () => {
      const pods = await this.plane.list(`pods?fieldSelector=spec.schedulerName=${scheduler}`);
      const entries = pods.map(({ metadata, spec }) => [metadata.name, spec.nodeName ?? null]);
      return pods.every(isDecided) && Object.fromEntries(entries);
    };
    return until(`${scheduler} to decide on every pod`, look, 100);
  }

  /** Waits for an event with this reason about the pod. */
  async eventOf(name, reason) {
    const path = `events?fieldSelector=involvedObject.name=${name},reason=${reason}`;
    return await this.until(`an event about ${name}`, async () => (await this.plane.list(path))[0]);
  }

  /** Waits until this many pods are bound, and the scheduler holds room for those and no more. */
  async settlesAt(count) {
    const bound = async () => (await this.plane.list("pods?fieldSelector=spec.nodeName!=")).length;
    await this.until(`${count} pods to be bound`, async () => (await bound()) >= count);
    await this.outcome();
    await this.until(`room for ${count} pods`, async () => (await this.taskfit.metric("taskfit_held_pods")) === count);
    expect(await bound()).toBe(count);
  }

  async empty() {
    for (const path of this.#collections) await this.plane.call("DELETE", path);
    this.#collections.clear();
    for (const { metadata } of await this.plane.list("namespaces")) {
      await this.plane.call("DELETE", `/api/v1/namespaces/${metadata.name}/pods?gracePeriodSeconds=0`);
    }
    await this.plane.call("DELETE", "/api/v1/namespaces/default/events");
    await this.plane.call("DELETE", "/api/v1/nodes");
    await this.plane.call(
      "DELETE",
      "/apis/coordination.k8s.io/v1/namespaces/kube-system/leases?fieldSelector=metadata.name=taskfit",
    );
  }
}

/** With the real controllers of these names. */
export function useScene(controllers = []) {
  const scene = new Scene();
  let audit: Audit;
  beforeAll(async () => {
    [scene.command] = await Promise.all([copyOfCommand(), scene.plane.start({ isDurable: false })]);
    await scene.plane.create(PRIORITY_CLASSES);
    if (controllers.length > 0) scene.plane.startControllers(controllers);
  });
  afterAll(() => scene.plane.stop());
  beforeEach(async () => {
    await scene.empty();
    scene.expectedFaults = [];
    scene.proxy = new FaultyProxy();
    audit = new Audit(scene.plane);
    await Promise.all([scene.proxy.start(scene.plane), audit.start()]);
  });
  afterEach(async () => {
    await scene.taskfit?.program.stop();
    scene.proxy.stop();
    expect(await audit.finish()).toEqual(scene.expectedFaults);
  });
  return scene;
}
