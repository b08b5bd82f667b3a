// Objects that the API server accepts, and that no one could serve.

import { expect, it } from "vitest";
import { memberOf, node, pod, podGroup } from "../../../hosts/kubernetes/objects.js";
import {
  boundPair,
  claim,
  NO_PROVISIONER,
  SELECTED_NODE,
  storageClass,
  using,
  volume,
} from "../../../hosts/kubernetes/storage-objects.js";
import { resident, several } from "../scene.js";

/** Longer than the library reads, and with no zeros for the server to fold into a suffix. */
const ENDLESS = "7".repeat(5000);

export function nonsenseTests(scene) {
  const { plane } = scene;

  async function expectConditionsAndEvents(reasonsByPod) {
    for (const [name, reason] of Object.entries(reasonsByPod)) {
      expect(await scene.refusalOf(name)).toContain(reason);
      expect((await scene.eventOf(name, "FailedScheduling")).message).toContain(reason);
    }
  }

  it("such a pod gets a condition and an event, and the others are scheduled", async () => {
    const many = Object.fromEntries(several(300, (index) => [`example.com/kind-${index}`, "1"]));
    await plane.definePodGroups();
    await plane.addNodes([node("only"), node("crushed")]);
    await plane.addPods([resident("crusher", "crushed", { memory: ENDLESS })]);
    await scene.create(podGroup("job", { minMember: 1 }));
    await plane.addPods([
      pod("endless", { memory: ENDLESS }, { priorityClassName: "high" }),
      pod("manifold", many, { priorityClassName: "high" }),
      pod("member", many, { labels: memberOf("job") }),
      pod("sensible", { memory: "1Gi" }),
    ]);
    await scene.startWith("--preempt");
    expect(await scene.nodeOf("sensible")).toBe("only");
    await expectConditionsAndEvents({ endless: "memory", manifold: "cannot place", member: "cannot place" });
    expect(await scene.terminating()).toEqual([]);
  });

  it("such a claim's pod gets a condition and an event, and the others are scheduled", async () => {
    const [orphan, gone] = boundPair("orphan");
    const reasons = {
      classless: "names the class missing, which does not exist",
      endless: "the claim default/endless allows 0 nodes",
      astray: "the claim default/astray allows",
      orphan: "has lost its volume orphan",
    };
    await plane.addNodes([node("only")]);
    await scene.create(
      storageClass("local", NO_PROVISIONER),
      storageClass("vast", NO_PROVISIONER),
      storageClass("fast"),
    );
    await scene.create(orphan, gone, volume("disk", "local"), volume("boundless", "vast", { size: ENDLESS }));
    await scene.create(
      claim("classless", "missing"),
      claim("endless", "local", { size: ENDLESS }),
      claim("astray", "fast", { metadata: { annotations: { [SELECTED_NODE]: "no-such-node" } } }),
      claim("sensible", "vast"),
    );
    await scene.untilVolumesSettle();
    await plane.call("DELETE", "/api/v1/persistentvolumes/orphan");
    await plane.addPods([...Object.keys(reasons), "sensible"].map((name) => pod(name, {}, using(name))));
    await scene.start();
    await expectConditionsAndEvents(reasons);
    await scene.nodeOf("sensible");
  });
}
