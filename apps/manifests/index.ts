// Kubernetes' nodes and pods, as `kubectl get -o json` prints them, turned into workers and tasks. It runs in browsers.
//
// `Cluster` is the scheduler's own model, with every rule among pods. It does no I/O:
//
//   const cluster = new Cluster({ policy });
//   cluster.setNode(checkNode(node));
//   cluster.setBound(checkPod(running), nodeName);  // any pod that has a node and has not finished
//   const request = requestOf(checkPod(pending));
//   cluster.reserve(request);                       // its node, which now holds it; or undefined, and then
//   cluster.explain(request);                       // why not
//   cluster.release(idOf(pod));
//
// `toWorkerSpec` and `toTaskSpec` translate one object alone, for callers that have no cluster yet, such as a plan.

import type { TaskSpec, WorkerSpec } from "taskfit";
import { MAX_SPREAD_RULES } from "../support/limits.js";
import { checkNode, checkPod } from "./check.js";
import { fullNameOf, isFinished } from "./objects.js";
import { taskOf, workerOf } from "./specs.js";
import { antiAffinityRules, portRules, topologyRules } from "./spread-rules.js";
import { uncheckedOf } from "./unsupported.js";

export { checkNode, checkPod } from "./check.js";
export { Cluster, type ClusterOptions } from "./cluster/cluster.js";
export type { Refusal } from "./cluster/refusal.js";
export { type PodRequest, requestOf } from "./cluster/request.js";
export { idOf, type Node, type Pod } from "./objects.js";
export { decimalsFor } from "./specs.js";

export interface TranslatedPod {
  /** Its id is `namespace/name`. */
  task: TaskSpec & { id: string };
  /** The path of a hard constraint that `task` leaves out. Such a task may be adopted, but must not be placed. */
  unsupported: string | undefined;
  /** The node that it is already bound to. */
  node: string | undefined;
  /** It has succeeded or failed, and holds nothing. */
  isFinished: boolean;
}

/** Give the engine `decimalsFor` the workers, or it will refuse one that has over 81 TiB of anything. */
export function toWorkerSpec(node: object): WorkerSpec {
  return workerOf(checkNode(node));
}

/**
 * Translates one pod without knowing the others. So its spread rules count only pods that have a rule with the same
 * selector, and skew is measured over the nodes whose taints it tolerates. The scheduler, which sees every pod, counts
 * as Kubernetes does.
 */
export function toTaskSpec(value: object): TranslatedPod {
  const pod = checkPod(value);
  const expressed = [...antiAffinityRules(pod), ...topologyRules(pod), ...portRules(pod)];
  const rules = expressed.filter((rule) => typeof rule !== "string");
  const spread = rules.length > 0 ? rules.slice(0, MAX_SPREAD_RULES) : undefined;
  const leftOut = [
    pod.spec.schedulingGates?.length ? "spec.schedulingGates" : undefined,
    uncheckedOf(pod)?.field,
    ...expressed,
    rules.length > MAX_SPREAD_RULES ? "spec.containers[].ports" : undefined,
  ];
  return {
    task: { id: fullNameOf(pod), ...taskOf(pod), spread, priority: pod.spec.priority ?? undefined },
    unsupported: leftOut.find((field) => typeof field === "string"),
    node: pod.spec.nodeName || undefined,
    isFinished: isFinished(pod),
  };
}
