// Pods that each fill a node, and share a claim for which a volume has yet to be made.

import { expect, it } from "vitest";
import { reserveGang } from "../../../apps/manifests/cluster/gang.js";
import { Cluster, requestOf } from "../../../apps/manifests/index.js";
import { node, pod } from "./objects.js";
import { claim, storageClass, using } from "./storage-objects.js";

function reserveTwo(accessMode, startsWithGang) {
  const cluster = new Cluster();
  cluster.known.storage = true;
  for (const name of ["a", "b"]) cluster.setNode(node(name));
  cluster.storage.classes.set(storageClass("files"));
  cluster.storage.claims.set(claim("shared", "files", { accessModes: [accessMode] }));
  const request = (name) => ({ ...requestOf(pod(name, { cpu: "4" }, using("shared"))), startsWithGang });
  reserveGang(cluster, [request("x"), request("y")], 1);
  return ["a", "b"].flatMap((name) => [...cluster.heldOn(name)]);
}

it.each(["ReadWriteMany", "ReadOnlyMany"])("a gang's members spread out, and ask for one %s volume", (mode) => {
  const selected = reserveTwo(mode, true).map(({ choices }) => choices[0].node);
  expect(selected).toEqual([selected[0], selected[0]]);
});

it.each([
  ["a gang's members", "ReadWriteOnce", true],
  ["lone pods", "ReadWriteMany", false],
])("%s keep to the node that a %s claim has selected", (_, mode, startsWithGang) => {
  expect(reserveTwo(mode, startsWithGang)).toHaveLength(1);
});
