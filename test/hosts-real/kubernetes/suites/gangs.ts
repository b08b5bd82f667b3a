import { expect, it } from "vitest";
import { antiAffinity, memberOf, node, pod, podGroup } from "../../../hosts/kubernetes/objects.js";
import { claim, storageClass, using, volume } from "../../../hosts/kubernetes/storage-objects.js";
import { provisionerOf, selectedNodeOf } from "../provisioner.js";
import { PODS, several } from "../scene.js";

const BIND = "create pods/binding";
const GPU = "example.com/gpu";

const members = (group, count, more) =>
  several(count, (index) => pod(`${group}-${index}`, { [GPU]: "1" }, { labels: memberOf(group), ...more }));

const boundIn = (outcome) => Object.keys(outcome).filter((name) => outcome[name]);

export function gangTests(scene) {
  const { plane } = scene;
  const addGpus = (nodes, each) => plane.addNodes(several(nodes, (index) => node(`node-${index}`, { [GPU]: each })));

  // This one comes first, and defines the kind for the others.
  it("members go one by one while the cluster has no PodGroups, and together once it has", async () => {
    await addGpus(1, "3");
    await plane.addPods(members("early", 1));
    await scene.start();
    await scene.nodeOf("early-0");
    await plane.definePodGroups();
    await scene.create(podGroup("late", { minMember: 3 }));
    await plane.addPods(members("late", 3));
    await scene.refusedFor("late-0", "needs room for 3 at once, and there is room for 2");
    expect(boundIn(await scene.outcome())).toEqual(["early-0"]);
  });

  it("of two gangs of three on four GPUs, one runs and then the other", async () => {
    await addGpus(2, "2");
    await scene.create(podGroup("a", { minMember: 3 }), podGroup("b", { minMember: 3 }));
    await scene.start();
    for (const index of [0, 1, 2]) await plane.addPods([members("a", 3)[index], members("b", 3)[index]]);
    await scene.settlesAt(3);
    const first = boundIn(await scene.outcome());
    expect(new Set(first.map(([group]) => group)).size).toBe(1);
    for (const name of first) await scene.deletePod(name);
    await scene.settlesAt(3);
  });

  it("a gang waits for its PodGroup and its members, and later members go singly", async () => {
    const [first, second, ...later] = members("job", 4);
    await addGpus(1, "3");
    await plane.addPods([first]);
    await scene.start();
    await scene.refusedFor("job-0", "The PodGroup default/job does not exist");
    await scene.create(podGroup("job", { minMember: 2 }));
    await scene.refusedFor("job-0", "has 1 of its 2 members");
    await plane.addPods([second]);
    await scene.settlesAt(2);
    await plane.addPods(later);
    await scene.settlesAt(3);
  });

  it("a member that has succeeded counts for a retry of one that failed, even after a restart", async () => {
    const [first, second, retry, nextRetry] = members("job", 4);
    const end = (name, phase) => plane.call("PATCH", `${PODS}/${name}/status`, { status: { phase } });
    await addGpus(1, "2");
    await scene.create(podGroup("job", { minMember: 2 }));
    await plane.addPods([first, second]);
    await scene.start();
    await scene.settlesAt(2);
    await end("job-0", "Succeeded");
    await end("job-1", "Failed");
    await plane.addPods([retry]);
    expect((await scene.outcome())["job-2"]).toBe("node-0");
    await scene.taskfit.program.stop("SIGKILL");
    await end("job-2", "Failed");
    await plane.addPods([nextRetry]);
    await scene.start();
    expect((await scene.outcome())["job-3"]).toBe("node-0");
  });

  it("taskfit/within keeps a gang, and its later members, in one rack", async () => {
    const inRack = (name, gpus) => node(name, { [GPU]: gpus }, { labels: { rack: name[0] } });
    const [first, second, third, late] = members("job", 4);
    await plane.addNodes([inRack("a1", "2"), inRack("b1", "2")]);
    await scene.create(podGroup("job", { minMember: 3 }, { "taskfit/within": "rack" }));
    await plane.addPods([first, second, third]);
    await scene.start();
    await scene.refusedFor("job-0", "needs room for 3 at once, and there is room for 2");
    await plane.addNodes([inRack("b2", "1")]);
    await scene.settlesAt(3);
    expect(Object.values(await scene.outcome()).sort()).toEqual(["b1", "b1", "b2"]);
    await plane.addPods([late]);
    await scene.refusedFor("job-3", "its PodGroup allows 1 value of rack");
  });

  it("members keep their rules about each other", async () => {
    await addGpus(2, "4");
    await scene.create(podGroup("shy", { minMember: 3 }));
    await plane.addPods(members("shy", 3, { affinity: antiAffinity(memberOf("shy")) }));
    await scene.start();
    await scene.refusedFor("shy-0", "there is room for 2");
    await plane.addNodes([node("third", { [GPU]: "1" })]);
    await scene.settlesAt(3);
  });

  it("a PodGroup that makes no sense, or asks for more than is free, holds up only its own pods", async () => {
    const cases = {
      words: [{ minMember: "three" }, 'spec.minMember: expected a whole number of 0 or more, got "three"'],
      negative: [{ minMember: -1 }, "spec.minMember"],
      amount: [{ minMember: 1, minResources: { cpu: "plenty" } }, "spec.minResources.cpu: expected a quantity"],
      list: [{ minMember: 1, minResources: ["cpu"] }, "spec.minResources: expected an object"],
      greedy: [{ minMember: 1, minResources: { cpu: "4001m" } }, "needs more cpu than is free"],
    };
    await addGpus(1, "8");
    await scene.create(podGroup("modest", { minMember: 1, minResources: { cpu: "4", pods: "3" } }));
    await scene.create(...Object.entries(cases).map(([name, [spec]]) => podGroup(name, spec)));
    await plane.addPods([...Object.keys(cases), "modest"].flatMap((name) => members(name, 1)));
    await scene.start();
    await scene.nodeOf("modest-0");
    for (const [name, [, message]] of Object.entries(cases)) {
      expect(await scene.refusalOf(`${name}-0`)).toContain(message);
      expect((await scene.eventOf(`${name}-0`, "FailedScheduling")).message).toContain(message);
    }
  });

  it("minResources counts the room of a nominee of lower priority as free", async () => {
    const status = { nominatedNodeName: "node-0" };
    await addGpus(1, "2");
    await plane.addPods([pod("nominee", { [GPU]: "2" }, { schedulerName: "other", status })]);
    await plane.addPods([pod("equal", { [GPU]: "1" })]);
    await scene.create(podGroup("job", { minMember: 1, minResources: { [GPU]: "2" } }));
    await scene.start();
    await scene.refusalOf("equal");
    await plane.addPods(members("job", 1, { priorityClassName: "high" }));
    expect((await scene.outcome())["job-0"]).toBe("node-0");
  });

  it.each([0, 1, 2])("after a kill with %i of its two claims written, a gang is bound whole", async (delivered) => {
    const names = ["job-0", "job-1"];
    await addGpus(2, "1");
    await scene.create(podGroup("job", { minMember: 2 }), storageClass("fast"));
    await scene.create(...names.map((name) => claim(name, "fast")));
    await plane.addPods(names.map((name) => pod(name, { [GPU]: "1" }, { labels: memberOf("job"), ...using(name) })));
    const writes = names.map(() => scene.proxy.hold("update persistentvolumeclaims"));
    await scene.startBehindProxy();
    const held = await Promise.all(writes);
    await scene.taskfit.program.stop("SIGKILL");
    for (const exchange of held.toReversed().slice(0, delivered)) expect(await exchange.deliver()).toBe(200);
    await plane.addPods([pod("rival", { [GPU]: "1" })]);
    await scene.start();
    await scene.refusalOf("rival");
    const provision = provisionerOf(scene);
    await scene.until("the gang", () => provision().then(async () => (await scene.pod("job-0")).spec.nodeName));
    await scene.settlesAt(2);
    expect(boundIn(await scene.outcome())).toEqual(names);
  });

  it("no member is bound until every member has its volumes", async () => {
    const [worker] = members("job", 1);
    await addGpus(1, "2");
    await scene.create(podGroup("job", { minMember: 2 }), storageClass("fast"), claim("data", "fast"));
    await plane.addPods([worker, pod("leader", { [GPU]: "1" }, { labels: memberOf("job"), ...using("data") })]);
    await scene.start();
    await plane.addPods([pod("rival", { [GPU]: "1" }), pod("bystander")]);
    await Promise.all([scene.refusalOf("rival"), scene.nodeOf("bystander")]);
    expect((await scene.pod("job-0")).spec.nodeName).toBeUndefined();
    const provision = provisionerOf(scene);
    await scene.until("the leader to be bound", () =>
      provision().then(async () => (await scene.pod("leader")).spec.nodeName),
    );
    await scene.settlesAt(3);
  });

  it("members on two nodes share a claim that has no volume yet, even across a kill", async () => {
    const accessModes = ["ReadWriteMany"];
    await addGpus(2, "1");
    await scene.create(podGroup("job", { minMember: 2 }), storageClass("files"));
    await scene.create(claim("shared", "files", { accessModes }));
    await plane.addPods(members("job", 2, using("shared")));
    await scene.start();
    const asking = async () => (await plane.list("persistentvolumeclaims")).find(selectedNodeOf);
    const { namespace, name, uid } = (await scene.until("a node for the claim", asking)).metadata;
    await scene.taskfit.program.stop("SIGKILL");
    await scene.start();
    await scene.until("their room", async () => (await scene.taskfit.metric("taskfit_held_pods")) === 2);
    await scene.create(volume("made", "files", { accessModes, claimRef: { namespace, name, uid } }));
    await scene.settlesAt(2);
    expect(await plane.list("events?fieldSelector=reason=FailedScheduling")).toEqual([]);
  });

  it.each([0, 1, 2])("after a kill with %i of three bound, no gang is left in part", async (delivered) => {
    await addGpus(2, "2");
    await scene.create(podGroup("begun", { minMember: 3 }), podGroup("urgent", { minMember: 2 }));
    await plane.addPods(members("begun", 3));
    const bindings = several(3, () => scene.proxy.hold(BIND));
    await scene.startBehindProxy();
    const held = await Promise.all(bindings);
    await scene.taskfit.program.stop("SIGKILL");
    for (const exchange of held.slice(0, delivered)) await exchange.deliver();
    await plane.addPods(members("urgent", 2, { priorityClassName: "high" }));
    await scene.start();
    const whole = delivered > 0 ? ["begun-0", "begun-1", "begun-2"] : ["urgent-0", "urgent-1"];
    await scene.settlesAt(whole.length);
    expect(boundIn(await scene.outcome())).toEqual(whole);
  });

  it("a member whose binding keeps failing keeps its room", async () => {
    await addGpus(1, "3");
    await scene.create(podGroup("job", { minMember: 3 }));
    await plane.addPods([...members("job", 3, { priorityClassName: "middle" }), pod("rival", { [GPU]: "1" })]);
    const statuses = [500, 429, 403, 500];
    scene.proxy.divert(BIND, Infinity, (exchange) =>
      exchange.name === "job-1" && statuses.length > 0 ? exchange.refuse(statuses.shift()) : exchange.forward(),
    );
    await scene.startBehindProxy();
    await scene.settlesAt(3);
    expect(boundIn(await scene.outcome())).toEqual(["job-0", "job-1", "job-2"]);
    expect(statuses).toEqual([]);
  });
}
