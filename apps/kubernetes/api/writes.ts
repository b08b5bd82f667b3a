// The three things that the scheduler writes. A write to a pod names the version that was read, and the API server
// refuses it if the pod has changed since.

import { randomBytes } from "node:crypto";
import { namespaceOf, type Pod, type PodCondition } from "../../manifests/objects.js";
import type { ApiClient } from "./client.js";

const LONGEST_EVENT_MESSAGE = 1024;

export interface PodEvent {
  pod: Pick<Pod["metadata"], "name" | "namespace" | "uid">;
  reason: "Scheduled" | "FailedScheduling";
  message: string;
  time: Date;
}

function pathOf(pod: Pod): string {
  return `/api/v1/namespaces/${namespaceOf(pod)}/pods/${pod.metadata.name}`;
}

export function bind(client: ApiClient, pod: Pod, node: string): Promise<void> {
  const { name, uid, resourceVersion } = pod.metadata;
  const binding = { metadata: { name, uid, resourceVersion }, target: { kind: "Node", name: node } };
  return client.write("POST", `${pathOf(pod)}/binding`, { apiVersion: "v1", kind: "Binding", ...binding });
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
  const lastTransitionTime = scheduledConditionOf(pod)?.lastTransitionTime ?? new Date().toISOString();
  return client.write("PATCH", `${pathOf(pod)}/status`, {
    metadata: { resourceVersion: pod.metadata.resourceVersion },
    status: { conditions: [{ type: "PodScheduled", status: "False", reason, message, lastTransitionTime }] },
  });
}

export function createEvent(client: ApiClient, component: string, event: PodEvent): Promise<void> {
  const { pod, reason, message, time } = event;
  const stem = pod.name.slice(0, 200).replace(/[.-]+$/, "");
  return client.write("POST", `/api/v1/namespaces/${pod.namespace}/events`, {
    apiVersion: "v1",
    kind: "Event",
    metadata: { name: `${stem}.${randomBytes(8).toString("hex")}` },
    involvedObject: { apiVersion: "v1", kind: "Pod", ...pod },
    type: reason === "Scheduled" ? "Normal" : "Warning",
    reason,
    message: message.slice(0, LONGEST_EVENT_MESSAGE),
    source: { component },
    reportingComponent: component,
    firstTimestamp: time,
    lastTimestamp: time,
    count: 1,
  });
}
