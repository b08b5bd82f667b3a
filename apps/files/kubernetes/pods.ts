// Pods as tasks: those that a file lists, and those that its workloads would make.

import { checkPod, type Pod, toTaskSpec } from "../../manifests/index.js";
import { plural } from "../../support/format.js";
import type { Fields } from "../../support/objects.js";
import type { Collector, Entry, Remark } from "../collector.js";
import { inEntry, inside } from "../errors.js";
import { Timeline } from "../times.js";
import type { PodFacts } from "../types.js";
import { dig, keyOf, type Located, listAt, nameOf, namespaceOf, ownersOf } from "./objects.js";
import { autoscaledMinimums, isIdle, isWorkload, ownerKeys, replicasOf, templateOf } from "./workloads.js";

/** One entry, or a workload's replicas, which are numbered from `first`. */
interface Batch {
  entry: Entry;
  replicas?: { count: number; first: number };
}

const FINISHED: Remark = (count) => `left out ${plural(count, "finished pod")}`;
const TEST_HOOKS: Remark = (count) => `left out ${plural(count, "hook")} for Helm's tests`;
const OTHER_HOOKS: Remark = (count) => `counted ${plural(count, "Helm hook")} as running beside the rest`;
const IDLE: Remark = (count) => `left out ${plural(count, "finished or suspended job")}`;
const OWNERS: Remark = (count) => `did not count again ${plural(count, "workload")} whose pods are in the file`;
const SCALED: Remark = (count) => `counted ${plural(count, "autoscaled workload")} at minReplicas`;
const CRON_JOBS: Remark = (count) => `counted one run of ${plural(count, "CronJob")}`;
const NO_REQUESTS: Remark = (count) => `the pods of ${plural(count, "workload")} request no resources`;

/** A pod lasts from its start to the end of its last container. */
function timesOf(pod: Fields, isFinished: boolean, timeline: Timeline): Pick<Entry, "arrival" | "duration"> {
  const read = (field: string, value: unknown): number | undefined =>
    value === undefined ? undefined : inside(field, () => timeline.moment(String(value)));
  const arrival = read("metadata.creationTimestamp", dig(pod, "metadata", "creationTimestamp"));
  if (!isFinished) return { arrival };
  const start = read("status.startTime", dig(pod, "status", "startTime")) ?? arrival;
  if (start === undefined) return { duration: 0 };
  const ends = listAt(pod, "status", "containerStatuses").map(
    (status) => read("status.containerStatuses", dig(status, "state", "terminated", "finishedAt")) ?? start,
  );
  return { arrival, duration: Math.max(start, ...ends) - start };
}

function isStatic(pod: Fields): boolean {
  const isMirror = dig(pod, "metadata", "annotations", "kubernetes.io/config.mirror") !== undefined;
  return isMirror || ownersOf(pod).some(({ kind }) => kind === "Node");
}

function entryOf(pod: Pod, facts: Partial<PodFacts>): Entry {
  const { task, unsupported, node } = toTaskSpec(pod);
  const { id, ...spec } = task;
  const defaults = { object: pod, node, daemonSet: undefined, isStatic: false, isOnEachNode: false };
  const isPinned = facts.isStatic && node !== undefined;
  return {
    id,
    spec: isPinned ? { ...spec, worker: node } : spec,
    pod: { ...defaults, unchecked: unsupported, ...facts },
  };
}

function hooksOf({ object }: Located): string[] {
  const hooks = dig(object, "metadata", "annotations", "helm.sh/hook");
  return typeof hooks === "string" ? hooks.split(",").map((hook) => hook.trim()) : [];
}

function isFinishedPod({ object, kind }: Located): boolean {
  return kind === "Pod" && ["Succeeded", "Failed"].includes(String(dig(object, "status", "phase")));
}

/** The names that a workload's pods would share with another workload's, or with a pod. */
function clashingNames(objects: readonly Located[]): Set<string> {
  const kinds = new Map<string, string>();
  const clashing = new Set<string>();
  for (const { object, kind } of objects) {
    const name = `${namespaceOf(object)}/${nameOf(object)}`;
    const stem = kind === "Pod" ? name.replace(/-\d+$/, "") : name;
    if ((kinds.get(stem) ?? kind) !== kind) clashing.add(stem);
    kinds.set(stem, kind);
  }
  return clashing;
}

class PodReader {
  readonly #collector: Collector;
  readonly #timeline = new Timeline();
  readonly #owners: Set<string>;
  readonly #minimums: Map<string, number>;
  readonly #clashing: Set<string>;

  constructor(objects: readonly Located[], collector: Collector) {
    const runnable = objects.filter(isRunnable);
    const counted = runnable.filter((each) =>
      isWorkload(each) ? !isIdle(each) : collector.options.times || !isFinishedPod(each),
    );
    this.#collector = collector;
    this.#owners = ownerKeys(counted);
    this.#minimums = autoscaledMinimums(objects);
    this.#clashing = clashingNames(counted);
  }

  batchOf(located: Located): Batch | undefined {
    const name = `${namespaceOf(located.object)}/${nameOf(located.object)}`;
    const reason = this.#reasonToLeaveOut(located);
    if (reason) {
      this.#collector.tally(reason, name);
      return undefined;
    }
    if (hooksOf(located).length > 0) this.#collector.tally(OTHER_HOOKS, name);
    return isWorkload(located) ? this.#replicasOf(located, name) : { entry: this.#podOf(located) };
  }

  #reasonToLeaveOut(located: Located): Remark | undefined {
    const { object, kind } = located;
    const hooks = hooksOf(located);
    if (hooks.length > 0 && hooks.every((hook) => hook.startsWith("test"))) return TEST_HOOKS;
    if (!isWorkload(located)) return isFinishedPod(located) && !this.#collector.options.times ? FINISHED : undefined;
    if (this.#owners.has(keyOf(object, kind, nameOf(object)))) return OWNERS;
    return isIdle(located) ? IDLE : undefined;
  }

  #podOf(located: Located): Entry {
    const { object } = located;
    const name = nameOf(object);
    const named = name === undefined ? object : { ...object, metadata: { ...(object.metadata as Fields), name } };
    const owner = ownersOf(object).find(({ kind }) => kind === "DaemonSet");
    const daemonSet = owner && `${namespaceOf(object)}/${owner.name}`;
    const entry = entryOf(checkPod(named), { daemonSet, isStatic: isStatic(object) });
    if (!this.#collector.options.times) return entry;
    return { ...entry, ...timesOf(object, isFinishedPod(located), this.#timeline) };
  }

  #replicasOf(workload: Located, name: string): Batch {
    const { object, kind } = workload;
    const isDaemon = kind === "DaemonSet";
    const entry = entryOf(templateOf(workload), isDaemon ? { daemonSet: name, isOnEachNode: true } : {});
    if (this.#clashing.has(name)) entry.id = `${namespaceOf(object)}/${kind.toLowerCase()}/${nameOf(object)}`;
    const stated = replicasOf(workload);
    const minimum = this.#minimums.get(keyOf(object, kind, nameOf(object)));
    const isScaled = minimum !== undefined && stated !== 0 && minimum > (stated ?? 0);
    const count = isScaled ? minimum : (stated ?? 1);
    if (isScaled) this.#collector.tally(SCALED, name);
    if (kind === "CronJob") this.#collector.tally(CRON_JOBS, name);
    if (count > 0 && !Object.values(entry.spec.resources ?? {}).some(Boolean)) this.#collector.tally(NO_REQUESTS, name);
    return isDaemon ? { entry } : { entry, replicas: { count, first: kind === "StatefulSet" ? 0 : 1 } };
  }
}

export function isRunnable(located: Located): boolean {
  return located.kind === "Pod" || isWorkload(located);
}

export function readPods(objects: readonly Located[], collector: Collector): void {
  const reader = new PodReader(objects, collector);
  let total = 0;
  // All are counted before any replica is made, so that too many are refused at once.
  const batches = objects.map((located, origin) => {
    if (!isRunnable(located)) return undefined;
    let batch: Batch | undefined;
    try {
      batch = reader.batchOf(located);
    } catch (error) {
      throw inEntry(located.place, error);
    }
    total += batch ? (batch.replicas?.count ?? 1) : 0;
    collector.checkRoom(total, origin);
    return batch;
  });
  for (const [origin, batch] of batches.entries()) {
    if (!batch) continue;
    const { entry, replicas } = batch;
    if (!replicas) collector.add(entry, origin);
    for (let copy = 0; replicas && copy < replicas.count; copy++)
      collector.add({ ...entry, id: `${entry.id}-${replicas.first + copy}` }, origin);
  }
}
