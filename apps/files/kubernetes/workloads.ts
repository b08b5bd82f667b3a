// The pods that a Deployment, a Job or the like would make.

import { TaskfitError } from "taskfit";
import { checkPod, type Pod } from "../../manifests/index.js";
import { invalidField, type Path, withPath } from "../../support/errors.js";
import { type Fields, isObject } from "../../support/objects.js";
import { dig, keyOf, type Located, listAt, nameOf, namespaceOf, ownersOf } from "./objects.js";

const JOB_OF_CRON = ["spec", "jobTemplate", "spec"];
/** Where each kind has its `template`. */
const SPECS = new Map([
  ...["Deployment", "StatefulSet", "ReplicaSet", "ReplicationController", "DaemonSet", "Job"].map(
    (kind): [string, string[]] => [kind, ["spec"]],
  ),
  ["CronJob", JOB_OF_CRON],
]);

/** The DaemonSet controller adds these, so that its pods run on nodes that are cordoned or unwell. */
const DAEMON_TOLERATIONS = [
  "not-ready",
  "unreachable",
  "disk-pressure",
  "memory-pressure",
  "pid-pressure",
  "unschedulable",
].map((name) => ({ key: `node.kubernetes.io/${name}`, operator: "Exists" }));

export function isWorkload({ kind }: Located): boolean {
  return SPECS.has(kind);
}

function countAt(object: Fields, path: string[]): number | undefined {
  const value = dig(object, ...path);
  if (value === undefined) return undefined;
  const count = typeof value === "string" && /^\d+$/.test(value) ? Number(value) : value;
  if (typeof count === "number" && Number.isInteger(count) && count >= 0) return count;
  throw invalidField(path, "a whole number, 0 or more", value);
}

/** How many of its pods run at once, if it says. A Job runs no more than it has left to complete. */
export function replicasOf({ object, kind }: Located): number | undefined {
  const spec = SPECS.get(kind) as string[];
  if (kind !== "Job" && kind !== "CronJob") return countAt(object, [...spec, "replicas"]);
  const left =
    (countAt(object, [...spec, "completions"]) ?? Infinity) - (countAt(object, ["status", "succeeded"]) ?? 0);
  return Math.max(0, Math.min(countAt(object, [...spec, "parallelism"]) ?? 1, left));
}

/** A Job that is over, or a Job or CronJob that is suspended. */
export function isIdle({ object }: Located): boolean {
  const isOver = (condition: unknown): boolean =>
    ["Complete", "Failed"].includes(String(dig(condition, "type"))) && dig(condition, "status") === "True";
  return dig(object, "spec", "suspend") === true || listAt(object, "status", "conditions").some(isOver);
}

/** The least replicas that each autoscaler allows, by its target's key. A chart leaves `replicas` out for one. */
export function autoscaledMinimums(objects: readonly Located[]): Map<string, number> {
  const scalers = objects.filter(({ kind }) => kind === "HorizontalPodAutoscaler");
  return new Map(
    scalers.map(({ object }) => {
      const target = dig(object, "spec", "scaleTargetRef");
      const least = Number(dig(object, "spec", "minReplicas"));
      return [
        keyOf(object, dig(target, "kind"), dig(target, "name")),
        Number.isInteger(least) && least >= 0 ? least : 1,
      ];
    }),
  );
}

/** The keys of the workloads that these objects belong to. `kubectl get all` lists a pod three times over. */
export function ownerKeys(objects: readonly Located[]): Set<string> {
  const keys = new Set<string>();
  for (const { object } of objects) {
    const hash = dig(object, "metadata", "labels", "pod-template-hash");
    for (const { kind, name } of ownersOf(object)) {
      keys.add(keyOf(object, kind, name));
      // The ReplicaSet between a pod and its Deployment need not be in the file.
      if (kind === "ReplicaSet" && name.endsWith(`-${hash}`))
        keys.add(keyOf(object, "Deployment", name.slice(0, -`-${hash}`.length)));
    }
  }
  return keys;
}

/** With what its controller adds to each pod. */
function withAdditions(pod: Pod, { object, kind }: Located): Pod {
  const { tolerations, volumes } = pod.spec;
  if (kind === "DaemonSet")
    return { ...pod, spec: { ...pod.spec, tolerations: [...(tolerations ?? []), ...DAEMON_TOLERATIONS] } };
  const claims = listAt(object, "spec", "volumeClaimTemplates").map(() => ({ persistentVolumeClaim: {} }));
  return claims.length > 0 ? { ...pod, spec: { ...pod.spec, volumes: [...(volumes ?? []), ...claims] } } : pod;
}

/** Its pod, checked, under the workload's own name. */
export function templateOf(workload: Located): Pod {
  const { object, kind } = workload;
  const path = [...(SPECS.get(kind) as string[]), "template"];
  const template = dig(object, ...path);
  const name = nameOf(object);
  if (name === undefined) throw invalidField(["metadata", "name"], "non-empty text", dig(object, "metadata", "name"));
  if (!isObject(template)) throw invalidField(path, "an object", template);
  const metadata = { name, namespace: namespaceOf(object), labels: dig(template, "metadata", "labels") };
  try {
    return withAdditions(checkPod({ metadata, spec: template.spec }), workload);
  } catch (error) {
    throw error instanceof TaskfitError ? withPath(error, [...path, ...error.path] as Path) : error;
  }
}
