import { expect, it, onTestFinished } from "vitest";
import { budget, memberOf, node, pod, podGroup } from "../../../hosts/kubernetes/objects.js";
import { claim, NO_PROVISIONER, storageClass, using, volume } from "../../../hosts/kubernetes/storage-objects.js";
import { selectedNodeOf } from "../provisioner.js";
import { conditionOf, resident, several } from "../scene.js";
import { startKubeScheduler } from "../schedulers.js";

const GPU = "example.com/gpu";
const WHOLE_NODE = { cpu: "4" };
const RUNNING = { phase: "Running", conditions: [{ type: "Ready", status: "True" }] };

const urgent = (requests, more) => pod("urgent", requests, { priorityClassName: "high", ...more });

function replicaSet(name, replicas, requests) {
  const labels = { app: name };
  const template = { metadata: { labels }, spec: pod(name, requests).spec };
  const spec = { replicas, selector: { matchLabels: labels }, template };
  return { apiVersion: "apps/v1", kind: "ReplicaSet", metadata: { name, namespace: "default" }, spec };
}

export function preemptionTests(scene) {
  const { plane } = scene;
  const nominationOf = (name) =>
    scene.until(`${name} to be nominated`, async () => (await scene.pod(name)).status.nominatedNodeName);

  /** Waits for so many pods to be terminating, and then for the pod that they make room for to be told to wait. */
  async function victims(count, preemptor = "urgent") {
    await scene.until(`${count} victims`, async () => (await scene.terminating()).length >= count);
    await scene.refusalOf(preemptor);
    return scene.terminating();
  }

  it.each(["default-scheduler", "taskfit"])(
    "room that %s frees one pod at a time is not refilled, so four pods are killed",
    async (schedulerName) => {
      await plane.addNodes([node("only", { [GPU]: "8" })]);
      await scene.startWith(...(schedulerName === "taskfit" ? ["--preempt"] : []));
      await scene.create(replicaSet("small", 4, { [GPU]: "2" }));
      await scene.settlesAt(4);
      const other = schedulerName === "taskfit" ? undefined : await startKubeScheduler(plane);
      onTestFinished(() => other?.program.stop());
      await plane.addPods([urgent({ [GPU]: "8" }, { schedulerName })]);
      const killed = await victims(4);
      await scene.until("their replacements", async () => (await plane.list("pods")).length === 9);
      for (const [index, name] of killed.entries()) {
        await scene.deletePod(name);
        // This is decided after the room was seen to be free.
        await plane.addPods([pod(`marker-${index}`, {}, { priorityClassName: "lowest" })]);
        await scene.nodeOf(`marker-${index}`);
      }
      expect(await scene.nodeOf("urgent")).toBe("only");
      expect([killed.length, await scene.terminating()]).toEqual([4, []]);
    },
  );

  it("a nomination holds back no pod of higher priority, and ends with its pod", async () => {
    const status = { nominatedNodeName: "only" };
    await plane.addNodes([node("only")]);
    await plane.addPods([pod("nominee", WHOLE_NODE, { schedulerName: "other", priorityClassName: "middle", status })]);
    await plane.addPods([pod("equal", { cpu: "1" }, { priorityClassName: "middle" }), urgent({ cpu: "1" })]);
    await scene.start();
    await scene.nodeOf("urgent");
    await scene.refusedFor("equal", "kept for nominated pods");
    await scene.deletePod("nominee");
    await scene.nodeOf("equal");
  });

  it("a victim gets its condition, its event and its own grace period", async () => {
    await plane.addNodes([node("only")]);
    await plane.addPods([resident("victim", "only", WHOLE_NODE, { terminationGracePeriodSeconds: 77 })]);
    await plane.addPods([urgent(WHOLE_NODE)]);
    await scene.startWith("--preempt");
    expect(await victims(1)).toEqual(["victim"]);
    const [{ metadata, status }, preemptor] = await Promise.all([scene.pod("victim"), scene.pod("urgent")]);
    expect(metadata.deletionGracePeriodSeconds).toBe(77);
    expect(status.conditions).toContainEqual(
      expect.objectContaining({ type: "DisruptionTarget", status: "True", reason: "PreemptionByScheduler" }),
    );
    expect(preemptor.status.nominatedNodeName).toBe("only");
    expect(conditionOf(preemptor).observedGeneration).toBe(preemptor.metadata.generation);
    expect((await scene.eventOf("victim", "Preempted")).message).toContain(preemptor.metadata.uid);
    await scene.deletePod("victim");
    await scene.nodeOf("urgent");
    expect(await scene.taskfit.metric("taskfit_evictions_total")).toBe(1);
  });

  it("nothing is evicted without the flag, in vain, or for a gang that needs more than one pod", async () => {
    await plane.definePodGroups();
    await plane.addNodes([node("only")]);
    await plane.addPods([resident("settled", "only", WHOLE_NODE), urgent(WHOLE_NODE)]);
    await scene.start();
    await scene.refusalOf("urgent");
    await scene.taskfit.program.stop();
    await scene.deletePod("urgent");
    await scene.create(podGroup("job", { minMember: 2 }));
    const member = (index) => pod(`job-${index}`, WHOLE_NODE, { labels: memberOf("job"), priorityClassName: "high" });
    await plane.addPods([urgent({ cpu: "5" }), pod("equal", WHOLE_NODE), ...several(2, member)]);
    await scene.startWith("--preempt");
    await scene.outcome();
    expect(await scene.terminating()).toEqual([]);
    await scene.create(podGroup("solo", { minMember: 1 }));
    await plane.addPods([pod("driver", WHOLE_NODE, { labels: memberOf("solo"), priorityClassName: "high" })]);
    expect(await victims(1, "driver")).toEqual(["settled"]);
  });

  it("a disruption budget turns it to another node, and gives way when there is none", async () => {
    const labels = { app: "guarded" };
    await plane.addNodes([node("a"), node("b")]);
    await plane.addPods([
      resident("guarded", "a", WHOLE_NODE, { labels, priorityClassName: "lowest", status: RUNNING }),
      resident("exposed", "b", WHOLE_NODE),
    ]);
    await scene.create(budget("guard", labels, 1));
    await scene.startWith("--preempt");
    await plane.addPods([urgent(WHOLE_NODE)]);
    expect(await victims(1)).toEqual(["exposed"]);
    await plane.addPods([pod("second", WHOLE_NODE, { priorityClassName: "high" })]);
    expect(await victims(2, "second")).toEqual(["exposed", "guarded"]);
  });

  it("a higher pod takes over a nomination, and the lower one loses it", async () => {
    await plane.addNodes([node("only")]);
    await plane.addPods([
      resident("victim", "only", WHOLE_NODE),
      pod("early", WHOLE_NODE, { priorityClassName: "middle" }),
    ]);
    await scene.startWith("--preempt");
    await victims(1, "early");
    await plane.addPods([urgent(WHOLE_NODE)]);
    await nominationOf("urgent");
    await scene.until("early to lose it", async () => !(await scene.pod("early")).status.nominatedNodeName);
    await scene.deletePod("victim");
    await scene.settlesAt(1);
    expect(await scene.outcome()).toEqual({ urgent: "only", early: null });
    expect(await scene.taskfit.metric("taskfit_evictions_total")).toBe(1);
  });

  it("a pod that only waits for its volume gives up its room, and is not deleted", async () => {
    await plane.addNodes([node("only")]);
    await scene.create(storageClass("fast"), claim("data", "fast"));
    await plane.addPods([pod("database", WHOLE_NODE, using("data"))]);
    await scene.startWith("--preempt");
    await scene.until("a node for its claim", async () =>
      (await plane.list("persistentvolumeclaims")).some(selectedNodeOf),
    );
    await plane.addPods([urgent(WHOLE_NODE)]);
    await scene.nodeOf("urgent");
    await scene.refusalOf("database");
  });

  it("a deletion that is denied is logged, told to the pod, and tried again", async () => {
    let isDenied = true;
    await plane.addNodes([node("only")]);
    await plane.addPods([resident("protected", "only", WHOLE_NODE), urgent(WHOLE_NODE)]);
    // This is the status with which a ValidatingAdmissionPolicy denies.
    scene.proxy.divert("delete pods", Infinity, (exchange) => (isDenied ? exchange.refuse(422) : exchange.forward()));
    await scene.startBehindProxy("--preempt");
    await scene.logged("Cannot preempt for default/urgent: 422 refused on purpose");
    await scene.refusedFor("urgent", "Its last preemption failed: 422 refused on purpose");
    expect((await scene.eventOf("urgent", "FailedScheduling")).message).toContain("refused on purpose");
    isDenied = false;
    await scene.until("the failure to be over", async () => !(await scene.refusalOf("urgent")).includes("422"));
    expect(await scene.terminating()).toEqual(["protected"]);
  });

  it("a victim whose name another pod has taken is no failure", async () => {
    await plane.addNodes([node("only")]);
    await plane.addPods([resident("victim", "only", WHOLE_NODE), urgent(WHOLE_NODE)]);
    scene.proxy.divert("patch pods/status", 1, (nomination) => nomination.forward());
    const condition = scene.proxy.hold("patch pods/status");
    await scene.startBehindProxy("--preempt");
    const held = await condition;
    await plane.addPods([resident("blocker", "only", WHOLE_NODE, { priorityClassName: "high" })]);
    await scene.deletePod("victim");
    await plane.addPods([resident("victim", "only")]);
    expect(await held.forward()).toBe(422);
    await scene.refusalOf("urgent");
    expect([await scene.terminating(), scene.taskfit.program.output.includes("Cannot")]).toEqual([[], false]);
  });

  const STEPS = ["the nomination", "a victim's condition", "a deletion", "the next condition", "the last deletion"];

  it.each(STEPS)("after a kill just past %s, the same two pods go and no others", async (step) => {
    const names = ["a", "b", "c", "d"];
    await plane.addNodes(names.map((name) => node(name)));
    await plane.addPods(
      names.flatMap((name) => several(2, (index) => resident(`${name}-${index}`, name, { cpu: "2" }))),
    );
    await plane.addPods([urgent(WHOLE_NODE)]);
    let writes = 0;
    const reached = new Promise((resolve) => {
      const pass = (exchange) => (writes++ < STEPS.indexOf(step) ? exchange.forward() : resolve(exchange));
      for (const action of ["patch pods/status", "delete pods"]) scene.proxy.divert(action, Infinity, pass);
    });
    await scene.startBehindProxy("--preempt");
    const last = await reached;
    await scene.taskfit.program.stop("SIGKILL");
    await last.deliver();

    await scene.startWith("--preempt");
    const nominated = await nominationOf("urgent");
    const killed = [];
    await scene.until("it to be bound", async () => {
      for (const name of await scene.terminating()) killed.push((await scene.deletePod(name)).metadata.name);
      return (await scene.pod("urgent")).spec.nodeName;
    });
    expect(killed.sort()).toEqual([`${nominated}-0`, `${nominated}-1`]);
  });

  it("the example's role grants what the scheduler uses, and no more", async () => {
    await plane.definePodGroups();
    await plane.addNodes([node("only")]);
    await scene.create(storageClass("fast"), storageClass("local", NO_PROVISIONER), volume("disk", "local"));
    await scene.create(claim("made", "fast"), claim("found", "local"));
    await plane.addPods([
      resident("victim", "only", WHOLE_NODE),
      pod("small"),
      pod("database", {}, using("made", "found")),
    ]);
    await scene.startBehindProxy("--preempt", "--leader-elect");
    await plane.addPods([urgent(WHOLE_NODE)]);
    const roles = ["clusterroles", "namespaces/kube-system/roles"].map((path) =>
      plane.call("GET", `/apis/rbac.authorization.k8s.io/v1/${path}/taskfit`),
    );
    const granted = (await Promise.all(roles))
      .flatMap(({ rules }) => rules)
      .flatMap(({ verbs, resources }) => verbs.flatMap((verb) => resources.map((resource) => `${verb} ${resource}`)));
    await scene.until("each to be used", () => granted.every((action) => scene.proxy.seen(action).length > 0));
    // Every account may ask what it is allowed.
    const used = new Set(scene.proxy.exchanges.map(({ action }) => action));
    expect(used).toEqual(new Set([...granted, "create selfsubjectaccessreviews"]));
    expect(scene.taskfit.program.output).not.toContain("lacks");
  });
}
