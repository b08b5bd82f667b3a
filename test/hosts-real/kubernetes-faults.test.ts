import { describe, expect, it } from "vitest";
import { Random } from "../../apps/support/random.js";
import { antiAffinity, node, pod } from "../hosts/kubernetes/objects.js";
import { objectionsTo } from "./kubernetes/judge.js";
import { conditionOf, PODS, resident, several, useScene } from "./kubernetes/scene.js";

const BIND = "create pods/binding";
const WHOLE_NODE = { cpu: "4" };

const scene = useScene();
const { plane } = scene;

const statusOf = async (path) => (await fetch(scene.taskfit.url + path)).status;

/** 100 pods, of which 80 fit. Room that leaks shows as too few bound, and room given twice fails the audit. */
async function crowd() {
  await plane.addNodes(several(20, (index) => node(`node-${index}`)));
  await plane.addPods(several(100, (index) => pod(`pod-${index}`, { cpu: "1" })));
}

/** Lets 20 bindings through, and gives the 32 that are then under way. */
function stallMidway() {
  scene.proxy.divert(BIND, 20, (exchange) => exchange.forward());
  return Promise.all(several(32, () => scene.proxy.hold(BIND)));
}

describe("it neither leaks nor overcommits after", () => {
  it("a kill and restart", async () => {
    await crowd();
    const stalled = stallMidway();
    await scene.startBehindProxy();
    const unanswered = await stalled;
    await scene.taskfit.program.stop("SIGKILL");
    await Promise.all(unanswered.slice(0, 16).map((exchange) => exchange.deliver()));
    await scene.start();
    await scene.settlesAt(80);
  });

  it("a restart of the API server", async () => {
    await crowd();
    const stalled = stallMidway();
    await scene.startBehindProxy();
    const unanswered = await stalled;
    await Promise.all(unanswered.slice(0, 16).map((exchange) => exchange.deliver()));
    await plane.killApiServer();
    for (const exchange of unanswered) exchange.cut();
    await scene.until("it to be unready", async () => (await statusOf("/readyz")) === 503);
    expect(await statusOf("/healthz")).toBe(200);
    await plane.startApiServer();
    await scene.settlesAt(80);
    expect(await statusOf("/readyz")).toBe(200);
  });

  it("watches that missed changes and expired", async () => {
    await plane.addNodes([node("freed"), node("taken"), node("deleted")]);
    await plane.addPods([resident("leaver", "freed", WHOLE_NODE)]);
    await scene.startBehindProxy();
    const watches = [...scene.proxy.seen("watch nodes"), ...scene.proxy.seen("watch pods")];
    for (const watch of watches) watch.mute();
    await scene.deletePod("leaver");
    await plane.call("DELETE", "/api/v1/nodes/deleted");
    await plane.addNodes([node("added")]);
    await plane.addPods([resident("comer", "taken", WHOLE_NODE)]);
    for (const watch of watches) {
      // The real server then says that the version is too old.
      scene.proxy.divert(watch.action, 1, (next) => {
        next.url.searchParams.set("resourceVersion", "1");
        return next.forward();
      });
      watch.end();
    }
    await scene.logged("Cannot watch nodes, and will list them again: 410");
    await scene.logged("Cannot watch pods, and will list them again: 410");
    await plane.addPods(several(3, (index) => pod(`pod-${index}`, WHOLE_NODE)));
    await scene.settlesAt(3);
    expect(Object.values(await scene.outcome()).sort()).toEqual(["added", "freed", null]);
  });

  it("throttling of every kind of request", async () => {
    const throttle = (exchange) => exchange.refuse(429, { "retry-after": "1" });
    await crowd();
    for (const action of ["list pods", "watch nodes", "patch pods/status", "create events"]) {
      scene.proxy.divert(action, 1, throttle);
    }
    scene.proxy.divert(BIND, 40, throttle);
    await scene.startBehindProxy();
    await scene.settlesAt(80);
    expect(await scene.taskfit.metric('taskfit_bindings_total{result="throttled"}')).toBe(40);
  });

  it("bindings that fail, are refused, are cut off or lose their answer", async () => {
    await crowd();
    scene.proxy.divert(BIND, 10, (exchange) => exchange.refuse(500));
    scene.proxy.divert(BIND, 10, (exchange) => exchange.refuse(403));
    scene.proxy.divert(BIND, 10, (exchange) => exchange.cut());
    scene.proxy.divert(BIND, 10, (exchange) => exchange.deliver().then(() => exchange.cut()));
    scene.proxy.divert("patch pods/status", 10, (exchange) => exchange.refuse(500));
    await scene.startBehindProxy();
    await scene.settlesAt(80);
    await scene.until("40 failures", async () => {
      return (await scene.taskfit.metric('taskfit_bindings_total{result="failed"}')) >= 40;
    });
  });

  it("a binding that times out, and then reaches the server", async () => {
    await plane.addNodes([node("only")]);
    await plane.addPods([pod("slow", WHOLE_NODE)]);
    const held = [scene.proxy.hold(BIND), scene.proxy.hold(BIND)];
    await scene.startBehindProxy();
    const first = await held[0];
    await plane.addPods([pod("rival", WHOLE_NODE)]);
    await scene.refusalOf("rival");
    const retry = await held[1];
    expect(conditionOf(await scene.pod("slow")).message).toContain("no answer in 15 s");
    expect(await first.deliver()).toBe(409);
    await retry.forward();
    await scene.settlesAt(1);
    expect(await scene.outcome()).toEqual({ slow: "only", rival: null });
  });

  it("a pod that is deleted mid-decision, and a larger one that takes its name", async () => {
    await plane.addNodes([node("only")]);
    await plane.addPods([pod("reused", WHOLE_NODE)]);
    const held = scene.proxy.hold(BIND);
    await scene.startBehindProxy();
    const binding = await held;
    await scene.deletePod("reused");
    await plane.addPods([pod("reused", { cpu: "5" }), pod("next", WHOLE_NODE)]);
    expect(await binding.forward()).toBe(409);
    await scene.settlesAt(1);
    expect(await scene.outcome()).toEqual({ reused: null, next: "only" });
  });

  it("a node that is deleted mid-decision", async () => {
    await plane.addNodes([node("doomed"), node("roomy", { cpu: "64" })]);
    await plane.addPods([pod("mover", WHOLE_NODE)]);
    const held = scene.proxy.hold(BIND);
    await scene.startBehindProxy();
    const binding = await held;
    await plane.call("DELETE", "/api/v1/nodes/doomed");
    expect(await scene.nodeOf("mover")).toBe("roomy");
    expect(await binding.forward()).toBe(409);
    await scene.settlesAt(1);
  });

  it("a node that is deleted and comes back with its pods", async () => {
    await plane.addNodes([node("flaky")]);
    await plane.addPods([resident("stayer", "flaky", { cpu: "3" })]);
    await scene.start();
    await plane.call("DELETE", "/api/v1/nodes/flaky");
    await plane.addNodes([node("flaky")]);
    await plane.addPods(several(2, (index) => pod(`pod-${index}`, { cpu: "1" })));
    await scene.settlesAt(2);
  });
});

/** Whether the judge finds no node for any pod that waits, and room is held for the bound pods alone. */
async function isFullyPacked() {
  const nodes = new Map((await plane.list("nodes")).map((node) => [node.metadata.name, node]));
  const pods = await plane.list("pods?fieldSelector=status.phase=Pending");
  const waiting = pods.filter(({ spec }) => !spec.nodeName);
  const fitsOn = (pod, nodeName) => objectionsTo({ ...pod, spec: { ...pod.spec, nodeName } }, nodes, pods).length === 0;
  if (waiting.some((pod) => [...nodes.keys()].some((name) => fitsOn(pod, name)))) return false;
  return (await scene.taskfit.metric("taskfit_held_pods")) === pods.length - waiting.length;
}

it("while pods come, change and go and bindings fail, it binds all that fit and no more", async () => {
  const random = new Random(1);
  const mishaps = [
    (exchange) => exchange.forward(),
    (exchange) => exchange.forward(),
    (exchange) => exchange.refuse(503),
    (exchange) => exchange.deliver().then(() => exchange.cut()),
    (exchange) => Promise.all([exchange.cut(), exchange.deliver()]),
  ];
  for (const mishap of several(150, () => random.pick(mishaps))) scene.proxy.divert(BIND, 1, mishap);
  const changes = [
    (name) => scene.deletePod(name),
    (name) => plane.call("PATCH", `${PODS}/${name}/status`, { status: { phase: "Failed" } }),
    (name) => plane.call("PATCH", `${PODS}/${name}`, { metadata: { annotations: { edited: "yes" } } }),
  ];
  const anyPod = (name) => {
    const labels = { app: random.pick(["web", "db", "cache"]) };
    const affinity = random.chance(0.2) ? antiAffinity(labels) : undefined;
    return pod(name, { cpu: `${random.between(1, 8) * 250}m` }, { labels, affinity });
  };
  await scene.startBehindProxy();
  for (let round = 0; round < 15; round++) {
    const names = several(16, (index) => `pod-${round}-${index}`);
    await Promise.all([plane.addNodes([node(`node-${round}`, { cpu: "8" })]), plane.addPods(names.map(anyPod))]);
    await Promise.all(names.slice(0, 10).map((name) => random.pick(changes)(name)));
  }
  await scene.until("every pod that fits to be bound", isFullyPacked);
  expect(await scene.taskfit.metric('taskfit_bindings_total{result="failed"}')).toBeGreaterThan(0);
});

it("a pod of higher priority that comes mid-burst gets room that was decided but not yet bound", async () => {
  const pending = (count) =>
    scene.until(`${count} pending pods`, async () => (await scene.taskfit.metric("taskfit_pending_pods")) === count);
  await crowd();
  const stalled = stallMidway();
  await scene.startBehindProxy();
  const underWay = await stalled;
  await pending(80);
  await plane.addPods([pod("urgent", { cpu: "1" }, { priorityClassName: "high" })]);
  await pending(81);
  await Promise.all(underWay.map((exchange) => exchange.forward()));
  await scene.nodeOf("urgent");
  await scene.settlesAt(80);
});

it("a pod whose binding worked, but lost its answer, gets its event", async () => {
  await plane.addNodes([node("only")]);
  await plane.addPods([pod("unanswered")]);
  scene.proxy.divert(BIND, 1, (exchange) => exchange.deliver().then(() => exchange.cut()));
  await scene.startBehindProxy();
  expect((await scene.eventOf("unanswered", "Scheduled")).message).toContain("to only");
});

it("waits as long as Retry-After says", async () => {
  await plane.addNodes([node("only")]);
  await plane.addPods([pod("patient")]);
  scene.proxy.divert(BIND, 1, (exchange) => exchange.refuse(429, { "retry-after": "2" }));
  await scene.startBehindProxy();
  await scene.nodeOf("patient");
  const [first, second] = scene.proxy.seen(BIND);
  expect(second.arrived - first.arrived).toBeGreaterThanOrEqual(2000);
});

describe("on SIGTERM, it ends with status 0", () => {
  it("after the bindings under way, and starts no more", async () => {
    await crowd();
    const stalled = stallMidway();
    await scene.startBehindProxy();
    const underWay = await stalled;
    const ended = scene.taskfit.program.stop("SIGTERM");
    await scene.until("it to be unready", async () => (await statusOf("/readyz")) === 503);
    await Promise.all(underWay.map((exchange) => exchange.forward()));
    expect(await ended).toBe(0);
    expect(scene.proxy.seen(BIND)).toHaveLength(52);
  });

  it("even if the server never answers", async () => {
    await crowd();
    const stalled = stallMidway();
    await scene.startBehindProxy();
    await stalled;
    expect(await scene.taskfit.program.stop("SIGTERM")).toBe(0);
    expect(scene.taskfit.program.output).toMatch(/Stopped\n$/);
  });
});
