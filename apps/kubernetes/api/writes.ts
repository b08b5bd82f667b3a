// What the scheduler writes. Each write names the version that was read, or at least the uid, and the API server refuses
// it if that no longer holds.

import { createHash } from "node:crypto";
import type { Metadata, Pod, PodCondition } from "../../manifests/objects.js";
import { isKeptFor, SELECTED_NODE, selectedNodeOf } from "../../manifests/volumes/objects.js";
import type { VolumeChoice } from "../../manifests/volumes/storage.js";
import type { ApiClient } from "./client.js";
import { CLAIMS, EVENTS, PODS, pathOf, VOLUMES } from "./resources.js";

const LONGEST_EVENT_MESSAGE = 1024;
const BOUND_BY_CONTROLLER = "pv.kubernetes.io/bound-by-controller";

export interface PodEvent {
  pod: Pick<Metadata, "name" | "namespace" | "uid">;
  reason: "Scheduled" | "FailedScheduling" | "Preempted";
  /** A pod's events that agree in reason and key are one object, however often they are written. */
  key: string;
  message: string;
  time: Date;
}

function patchStatus(client: ApiClient, pod: Pod, precondition: Partial<Metadata>, status: object): Promise<void> {
  return client.write("PATCH", `${pathOf(PODS, pod.metadata)}/status`, { metadata: precondition, status });
}

export function bind(client: ApiClient, pod: Pod, node: string): Promise<void> {
  const { name, uid, resourceVersion } = pod.metadata;
  const binding = { metadata: { name, uid, resourceVersion }, target: { kind: "Node", name: node } };
  return client.write("POST", `${pathOf(PODS, pod.metadata)}/binding`, {
    apiVersion: "v1",
    kind: "Binding",
    ...binding,
  });
}

export function scheduledConditionOf({ status }: Pod): PodCondition | undefined {
  return status?.conditions?.find(({ type }) => type === "PodScheduled");
}

export function markUnscheduled(
  client: ApiClient,
  pod: Pod,
  reason: "Unschedulable" | "SchedulerError",
  message: string,
): Promise<void> {
  const { resourceVersion, generation: observedGeneration } = pod.metadata;
  const lastTransitionTime = scheduledConditionOf(pod)?.lastTransitionTime ?? new Date().toISOString();
  const condition = { type: "PodScheduled", status: "False", reason, message, lastTransitionTime, observedGeneration };
  return patchStatus(client, pod, { resourceVersion }, { conditions: [condition] });
}

/** Without a node, it clears the nomination. */
export function nominate(client: ApiClient, pod: Pod, node: string | undefined): Promise<void> {
  return patchStatus(client, pod, { uid: pod.metadata.uid }, { nominatedNodeName: node ?? null });
}

export function markPreempted(client: ApiClient, pod: Pod, message: string): Promise<void> {
  const { uid, generation: observedGeneration } = pod.metadata;
  const cause = { reason: "PreemptionByScheduler", message, lastTransitionTime: new Date(), observedGeneration };
  return patchStatus(client, pod, { uid }, { conditions: [{ type: "DisruptionTarget", status: "True", ...cause }] });
}

/** The pod gets its own grace period. */
export function deletePod(client: ApiClient, { metadata }: Pod): Promise<void> {
  const options = { apiVersion: "v1", kind: "DeleteOptions", preconditions: { uid: metadata.uid } };
  return client.write("DELETE", pathOf(PODS, metadata), options);
}

function annotated(metadata: Metadata, key: string, value: string): Metadata {
  return { ...metadata, annotations: { ...metadata.annotations, [key]: value } };
}

/** Asks the volume controller to bind the claim, or its provisioner to make a volume, unless that has been asked. */
export async function writeVolumeChoice(client: ApiClient, { claim, volume, node }: VolumeChoice): Promise<void> {
  if (!volume) {
    if (selectedNodeOf(claim) === node) return;
    const metadata = annotated(claim.metadata, SELECTED_NODE, node);
    return client.write("PUT", pathOf(CLAIMS, metadata), { ...claim, metadata });
  }
  if (isKeptFor(volume, claim)) return;
  const { namespace, name, uid, resourceVersion } = claim.metadata;
  const claimRef = { apiVersion: "v1", kind: "PersistentVolumeClaim", namespace, name, uid, resourceVersion };
  const metadata = annotated(volume.metadata, BOUND_BY_CONTROLLER, "yes");
  return client.write("PUT", pathOf(VOLUMES, metadata), { ...volume, metadata, spec: { ...volume.spec, claimRef } });
}

/** It fails with a conflict while the same event still exists. */
export function createEvent(client: ApiClient, component: string, event: PodEvent): Promise<void> {
  const { pod, reason, key, message, time } = event;
  const stem = pod.name.slice(0, 200).replace(/[.-]+$/, "");
  const digest = createHash("sha256").update(`${pod.uid} ${reason} ${key}`).digest("hex");
  return client.write("POST", pathOf(EVENTS, { namespace: pod.namespace }), {
    apiVersion: "v1",
    kind: "Event",
    metadata: { name: `${stem}.${digest.slice(0, 16)}` },
    involvedObject: { apiVersion: "v1", kind: "Pod", ...pod },
    type: reason === "FailedScheduling" ? "Warning" : "Normal",
    reason,
    message: message.slice(0, LONGEST_EVENT_MESSAGE),
    source: { component },
    reportingComponent: component,
    firstTimestamp: time,
    lastTimestamp: time,
    count: 1,
  });
}
