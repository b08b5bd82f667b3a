// A pod as the model of a cluster keeps it, before and after it has a node.

import type { TaskSpec } from "taskfit";
import { requestsOf } from "../amounts.js";
import { idOf, type Pod, priorityOf } from "../objects.js";
import { type HostPort, hostPortsOf } from "../pod-rules.js";
import { taskOf } from "../specs.js";
import { type PodVolumes, volumesOf } from "../volumes/objects.js";
import type { VolumeChoice, VolumeUser } from "../volumes/storage.js";
import type { AssignedPod } from "./assigned-pods.js";
import type { Allocation } from "./node-pool.js";

/** A node label, and once the gang has a domain, its value. */
export interface GangDomain {
  key: string;
  value: string | undefined;
}

/** A pending pod, translated once. */
export interface PodRequest {
  readonly pod: Pod;
  readonly task: TaskSpec;
  readonly ports: HostPort[];
  readonly volumes: PodVolumes;
  /** For a member of a gang that keeps to one domain. It is set afresh before each decision. */
  within?: GangDomain | undefined;
  /** It must get room together with others of its gang. This too is set afresh. */
  startsWithGang?: boolean;
}

/** A pod that holds room on a node. Its `pod` has only the fields that later decisions need. */
export interface HeldPod extends Allocation, AssignedPod, VolumeUser {
  readonly id: string;
  readonly priority: number;
  /** Rises with each pod that gets room. */
  serial: number;
  /** False while its room is only reserved. */
  isBound: boolean;
  startTime: string | undefined;
  /** A scheduler has deleted it to make room, and it has yet to end. */
  isPreempted: boolean;
}

const NO_RULES: Pod["spec"] = {};
const NO_CHOICES: VolumeChoice[] = [];

export function requestOf(pod: Pod): PodRequest {
  return { pod, task: taskOf(pod), ports: hostPortsOf(pod), volumes: volumesOf(pod) };
}

/** A cluster has too many pods to keep them whole. */
function essentialsOf(pod: Pod): Pod {
  const { name, namespace, uid, generation, labels, deletionTimestamp } = pod.metadata;
  const { podAffinity, podAntiAffinity } = pod.spec.affinity ?? {};
  const spec = podAffinity || podAntiAffinity ? { affinity: { podAffinity, podAntiAffinity } } : NO_RULES;
  return { metadata: { name, namespace, uid, generation, labels, deletionTimestamp }, spec };
}

function isPreempted({ metadata, status }: Pod): boolean {
  if (!metadata.deletionTimestamp) return false;
  const target = status?.conditions?.find(({ type }) => type === "DisruptionTarget");
  return target?.status === "True" && target.reason === "PreemptionByScheduler";
}

export function reservedPod({ pod, task, ports, volumes }: PodRequest, node: string, choices = NO_CHOICES): HeldPod {
  return {
    id: idOf(pod),
    pod: essentialsOf(pod),
    node,
    resources: task.resources,
    lease: undefined,
    ports,
    volumes,
    choices,
    priority: priorityOf(pod),
    serial: 0,
    isBound: false,
    startTime: pod.status?.startTime,
    isPreempted: isPreempted(pod),
  };
}

/** The pod on the node, without translating the rules by which a node is chosen. */
export function heldPod(pod: Pod, node: string): HeldPod {
  const task = { resources: requestsOf(pod) };
  return reservedPod({ pod, task, ports: hostPortsOf(pod), volumes: volumesOf(pod) }, node);
}

/** Whether they bear alike on where other pods fit. */
export function holdSame(a: HeldPod, b: HeldPod): boolean {
  const fingerprintOf = ({ node, resources, pod }: HeldPod): string => JSON.stringify([node, resources, pod.metadata]);
  return fingerprintOf(a) === fingerprintOf(b);
}
