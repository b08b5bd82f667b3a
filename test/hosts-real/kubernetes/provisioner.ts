// Plays the part of a CSI provisioner.

import { is } from "../../hosts/kubernetes/objects.js";
import { SELECTED_NODE, volume } from "../../hosts/kubernetes/storage-objects.js";

export const selectedNodeOf = ({ metadata }) => metadata.annotations?.[SELECTED_NODE];

/** A volume for the claim, which only this node can reach. */
export function volumeFor(claim, node = selectedNodeOf(claim)) {
  const { namespace, name, uid } = claim.metadata;
  const { storageClassName, accessModes, volumeMode, resources } = claim.spec;
  return volume(`made-${uid}`, storageClassName, {
    size: resources.requests.storage,
    accessModes,
    volumeMode,
    claimRef: { namespace, name, uid },
    terms: [[is("kubernetes.io/hostname", "In", node)]],
  });
}

/** Gives a function that makes a volume for each claim that has asked for one since it was last called. */
export function provisionerOf(scene) {
  const served = new Set();
  return async () => {
    const claims = await scene.plane.list("persistentvolumeclaims");
    const asking = claims.filter((claim) => selectedNodeOf(claim) && !served.has(claim.metadata.uid));
    for (const { metadata } of asking) served.add(metadata.uid);
    await scene.create(...asking.map((claim) => volumeFor(claim)));
  };
}
