import { expect, it } from "vitest";
import { HOSTNAME, is, node, pod } from "../../../hosts/kubernetes/objects.js";
import {
  attachment,
  boundPair,
  claim,
  csiNode,
  NO_PROVISIONER,
  SELECTED_NODE,
  storageClass,
  using,
  volume,
} from "../../../hosts/kubernetes/storage-objects.js";
import { provisionerOf, selectedNodeOf, volumeFor } from "../provisioner.js";
import { conditionOf, several } from "../scene.js";

const CLAIMS = "/api/v1/namespaces/default/persistentvolumeclaims";
const WHOLE_NODE = { cpu: "4" };

const on = (name) => [[is(HOSTNAME, "In", name)]];

export function volumeTests(scene) {
  const { plane } = scene;
  const claimNamed = (name) => plane.call("GET", `${CLAIMS}/${name}`);

  /** Waits for a node to be selected for the claim. */
  const asked = (name) =>
    scene.until(`a node for the claim ${name}`, async () => {
      const latest = await claimNamed(name);
      return selectedNodeOf(latest) && latest;
    });

  it("a pod waits for its claim to exist and be bound, and then goes where the volume is", async () => {
    await plane.addNodes(["a", "b", "c"].map((zone) => node(zone, {}, { labels: { zone } })));
    await plane.addPods([pod("database", {}, using("data"))]);
    await scene.start();
    await scene.refusedFor("database", "The claim default/data does not exist");
    await scene.create(claim("data", ""));
    await scene.refusedFor("database", "is not bound yet");
    await scene.create(volume("disk", "", { terms: [[is("zone", "In", "b")]] }));
    expect(await scene.nodeOf("database")).toBe("b");
  });

  it("a burst of pods gets one local volume each, the smallest that suits", async () => {
    const local = (name, size) => volume(`${name}-${size}`.toLowerCase(), "local", { size, terms: on(name) });
    const volumes = [local("a", "1Gi"), local("a", "9Gi"), local("a", "5Gi"), local("b", "5Gi")];
    await plane.addNodes([node("diskless"), node("a", { pods: "1" }), node("b")]);
    await scene.create(storageClass("local", NO_PROVISIONER), ...volumes);
    await scene.create(...several(3, (index) => claim(`data-${index}`, "local", { size: "2Gi" })));
    await scene.untilVolumesSettle();
    await plane.addPods(several(3, (index) => pod(`pod-${index}`, {}, using(`data-${index}`))));
    await scene.start();
    await scene.settlesAt(2);
    const outcome = await scene.outcome();
    for (const index of [0, 1, 2]) {
      const nodeName = outcome[`pod-${index}`];
      expect((await claimNamed(`data-${index}`)).spec.volumeName).toBe(nodeName ? `${nodeName}-5gi` : undefined);
    }
  });

  it("room is kept while a volume is provisioned, and chosen again if that fails", async () => {
    await plane.addNodes([node("only")]);
    await scene.create(storageClass("fast"), claim("data", "fast"));
    await plane.addPods([pod("database", WHOLE_NODE, using("data"))]);
    await scene.start();
    await asked("data");
    await plane.addPods([pod("rival", WHOLE_NODE, { nodeSelector: { [HOSTNAME]: "only" } })]);
    await scene.refusalOf("rival");
    await plane.addNodes([node("spare", { cpu: "8" })]);
    await plane.call("PATCH", `${CLAIMS}/data`, { metadata: { annotations: { [SELECTED_NODE]: null } } });
    expect((await scene.eventOf("database", "FailedScheduling")).message).toContain("no volume was provisioned");
    expect(await scene.nodeOf("rival")).toBe("only");
    const again = await asked("data");
    expect((await scene.pod("database")).spec.nodeName).toBeUndefined();
    await scene.create(volumeFor(again));
    expect(await scene.nodeOf("database")).toBe("spare");
  });

  it("a pod follows a volume that was made elsewhere than asked", async () => {
    await plane.addNodes([node("small"), node("large", { cpu: "8" })]);
    await scene.create(storageClass("fast"), claim("data", "fast"));
    await plane.addPods([pod("database", WHOLE_NODE, using("data"))]);
    await scene.start();
    const request = await asked("data");
    expect(selectedNodeOf(request)).toBe("small");
    await scene.create(volumeFor(request, "large"));
    expect(await scene.nodeOf("database")).toBe("large");
  });

  it("an ephemeral volume is provisioned, unless its claim is someone else's", async () => {
    const volumes = [{ name: "scratch", ephemeral: { volumeClaimTemplate: { spec: claim("", "fast").spec } } }];
    await plane.addNodes([node("only")]);
    await scene.create(storageClass("fast"), claim("impostor-scratch", "fast"));
    await plane.addPods([pod("owner", {}, { volumes }), pod("impostor", {}, { volumes })]);
    await scene.start();
    await scene.refusedFor("impostor", "was not made for this pod");
    await scene.until("its claim", async () => (await plane.list("persistentvolumeclaims")).length === 2);
    await scene.create(volumeFor(await asked("owner-scratch")));
    await scene.nodeOf("owner");
  });

  it("a ReadWriteOncePod claim serves one pod at a time", async () => {
    await plane.addNodes([node("a"), node("b")]);
    await scene.create(...boundPair("single", { accessModes: ["ReadWriteOncePod"] }));
    await scene.untilVolumesSettle();
    await plane.addPods([pod("first", {}, { ...using("single"), priorityClassName: "high" })]);
    await plane.addPods([pod("second", {}, using("single"))]);
    await scene.start();
    await scene.nodeOf("first");
    await scene.refusedFor("second", "ReadWriteOncePod");
    await scene.deletePod("first");
    await scene.nodeOf("second");
  });

  it("a node attaches no more than its limit, and a shared volume counts once", async () => {
    await plane.addNodes([node("only")]);
    await scene.create(csiNode("only", 2), attachment("lingering", "only"));
    await scene.create(...["lingering", "shared", "other"].flatMap((name) => boundPair(name)));
    await scene.untilVolumesSettle();
    await plane.addPods(
      several(2, (index) => pod(`sharer-${index}`, {}, { ...using("shared"), priorityClassName: "high" })),
    );
    await plane.addPods([pod("late", {}, using("other"))]);
    await scene.start();
    await scene.settlesAt(2);
    await scene.refusedFor("late", "attachments left");
    await plane.call("DELETE", "/apis/storage.k8s.io/v1/volumeattachments/lingering-on-only");
    await scene.nodeOf("late");
  });

  it("a refused write is reported on the pod, and tried again", async () => {
    await plane.addNodes([node("only")]);
    await scene.create(storageClass("fast"), claim("data", "fast"));
    await plane.addPods([pod("database", {}, using("data"))]);
    scene.proxy.divert("update persistentvolumeclaims", 2, (exchange) => exchange.refuse(403));
    await scene.startBehindProxy();
    const request = await asked("data");
    expect(conditionOf(await scene.pod("database"))).toMatchObject({ reason: "SchedulerError" });
    await scene.create(volumeFor(request));
    await scene.nodeOf("database");
  });

  it.each([
    ["before any write arrives", 0],
    ["between a pod's two writes", 1],
    ["after both", 2],
  ])("a kill %s leaves no claim stuck", async (_, delivered) => {
    await plane.addNodes([node("a"), node("b")]);
    await scene.create(storageClass("local", NO_PROVISIONER), storageClass("fast"));
    await scene.create(...["a", "b"].map((name) => volume(name, "local", { terms: on(name) })));
    await scene.create(claim("found", "local"), claim("made", "fast"));
    await scene.untilVolumesSettle();
    await plane.addPods([pod("database", WHOLE_NODE, using("found", "made"))]);
    const writes = ["persistentvolumeclaims", "persistentvolumes"].map((kind) => scene.proxy.hold(`update ${kind}`));
    await scene.startBehindProxy();
    const held = await Promise.all(writes);
    await scene.taskfit.program.stop("SIGKILL");
    for (const exchange of held.slice(0, delivered)) expect(await exchange.deliver()).toBe(200);
    await plane.addPods([pod("rival", WHOLE_NODE)]);

    const provision = provisionerOf(scene);
    await scene.start();
    const nodeName = await scene.until("the pod to be bound", async () => {
      await provision();
      return (await scene.pod("database")).spec.nodeName;
    });
    expect((await claimNamed("found")).spec.volumeName).toBe(nodeName);
    expect(selectedNodeOf(await claimNamed("made"))).toBe(nodeName);
    await scene.settlesAt(2);
  });
}
