import { expect, it } from "vitest";
import { Cluster, idOf, requestOf } from "../../../apps/manifests/index.js";
import { antiAffinity, node, pod } from "./objects.js";

const WEB = { app: "web" };

function clusterOf(nodes, options) {
  const cluster = new Cluster(options);
  for (const each of nodes) cluster.setNode(each);
  return cluster;
}

it("places pods that have no uid, around those that are bound", () => {
  const cluster = clusterOf([node("a"), node("b")]);
  const running = pod("running", {}, { labels: WEB });
  cluster.setBound(running, "a");
  const [first, second] = ["first", "second"].map((name) =>
    requestOf(pod(name, { cpu: "1" }, { labels: WEB, affinity: antiAffinity(WEB) })),
  );
  expect([cluster.reserve(first), cluster.reserve(second)]).toEqual(["b", undefined]);
  expect(cluster.explain(second).message).toContain("podAntiAffinity");
  expect(cluster.workers().map(({ free }) => free.cpu)).toEqual([4, 3]);
  cluster.release(idOf(running));
  expect(cluster.reserve(second)).toBe("a");
});

it("refuses a pod with a constraint that it cannot check, unless told to ignore those", () => {
  const request = requestOf(pod("claimant", {}, { resourceClaims: [{ name: "gpu" }] }));
  const strict = clusterOf([node("only")]);
  expect(strict.reserve(request)).toBeUndefined();
  expect(strict.explain(request).message).toContain("spec.resourceClaims");
  expect(clusterOf([node("only")], { ignoreUnchecked: true }).reserve(request)).toBe("only");
});
