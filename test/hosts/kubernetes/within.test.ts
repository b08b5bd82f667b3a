import { describe, expect, it } from "vitest";
import { Gangs } from "../../../apps/kubernetes/gangs.js";
import { Cluster, requestOf } from "../../../apps/manifests/index.js";
import { is, memberOf, node, pod, podGroup } from "./objects.js";

const withUid = (made) => ({ ...made, metadata: { ...made.metadata, uid: made.metadata.name } });

const KEY = "default/job";

/** Nodes of 4 CPUs, each in the rack of its first letter, but for "spare". */
function gangOn(names, within = "rack") {
  const cluster = new Cluster();
  const gangs = new Gangs(cluster);
  for (const name of names) cluster.setNode(node(name, {}, { labels: name === "spare" ? {} : { rack: name[0] } }));
  gangs.groups.set(podGroup("job", { minMember: 2 }, { "taskfit/within": within }));
  const member = (name, more) => {
    const made = withUid(pod(name, { cpu: "3" }, { labels: memberOf("job"), ...more }));
    gangs.setMember(made);
    return { ...requestOf(made), within: gangs.domainOf(KEY) };
  };
  const reserve = (members, needed = 2) => {
    const result = gangs.reserve(KEY, members, needed);
    return result.message ?? [...result.values()].sort();
  };
  return { cluster, gangs, member, reserve };
}

describe("a PodGroup with taskfit/within", () => {
  it("takes the rack with the least room that is enough, whatever its members prefer", () => {
    const { member, reserve } = gangOn(["spare", "a1", "b1", "b2", "b3", "c1", "c2"]);
    const wish = { weight: 100, preference: { matchExpressions: [is("rack", "In", "a")] } };
    const affinity = { nodeAffinity: { preferredDuringSchedulingIgnoredDuringExecution: [wish] } };
    expect(reserve([member("x", { affinity }), member("y")])).toEqual(["c1", "c2"]);
  });

  it("holds nothing when no rack is enough", () => {
    const { cluster, member, reserve } = gangOn(["spare", "a1", "b1"]);
    expect(reserve([member("x"), member("y")])).toMatch(/there is room for 1\..*its PodGroup allows 1 value of rack/);
    expect(cluster.heldPods).toBe(0);
  });

  it("leaves members past its quorum waiting, rather than in another rack", () => {
    const { cluster, member, reserve } = gangOn(["a1", "b1", "b2"]);
    expect(reserve([member("x"), member("y"), member("z")])).toEqual(["b1", "b2"]);
    expect(cluster.reserve(member("late"))).toBeUndefined();
  });

  it("finishes where a member is bound already", () => {
    const { cluster, gangs, member, reserve } = gangOn(["a1", "b1", "b2", "b3"]);
    const bound = withUid(pod("bound", { cpu: "3" }, { labels: memberOf("job"), nodeName: "b1" }));
    cluster.setBound(bound, "b1");
    gangs.setMember(bound);
    expect(reserve([member("x")], 1)).toEqual(["b2"]);
  });

  it.each(["", "two words"])("is not valid with %j", (within) => {
    expect(gangOn(["a1"], within).gangs.neededOf(KEY, []).message).toMatch(
      /annotations.taskfit\/within: expected the key/,
    );
  });
});
