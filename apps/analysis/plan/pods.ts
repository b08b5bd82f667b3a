// Adapts Kubernetes pods, whose rules refer to existing nodes, for a plan of new nodes.

import type { Spread, TaskSpec, WorkerType } from "taskfit";
import type { TaskFile, TypeFile } from "../../files/index.js";
import { HOST_NAME } from "../../files/kubernetes.js";
import { NODE_NAME } from "../../manifests/node-rules.js";
import { totalOf } from "../../support/amounts.js";
import { poolOfTypes } from "./worker-types.js";

/** A type has no host name label, so spreading by host name becomes spreading by worker. */
function spreadOverWorkers(task: TaskSpec): TaskSpec {
  if (task.spread === undefined) return task;
  const byWorker = (rule: Spread): Spread => (rule.by === HOST_NAME ? { ...rule, by: undefined } : rule);
  return { ...task, spread: [task.spread].flat().map(byWorker) };
}

/** Drops the condition that ties a DaemonSet's pod to one node. */
function onAnyNode({ resources, selector, tolerations }: TaskSpec): TaskSpec {
  const terms = selector && [selector].flat().map((term) => ({ ...term, [NODE_NAME]: undefined }));
  return { resources, selector: terms, tolerations };
}

function withDaemon(type: WorkerType, { resources = {} }: TaskSpec): WorkerType {
  const overhead = new Map(Object.entries(type.overhead ?? {}));
  for (const [name, amount] of Object.entries(resources))
    overhead.set(name, totalOf(overhead.get(name)) + totalOf(amount));
  const maxTasks = type.maxTasks === undefined ? undefined : Math.max(0, type.maxTasks - 1);
  return { ...type, overhead: Object.fromEntries(overhead), maxTasks };
}

function typesWithDaemons(types: TypeFile, daemons: Iterable<TaskSpec>): TypeFile {
  const pool = poolOfTypes(types);
  let { specs } = types;
  for (const daemon of daemons) {
    const hosts = new Set(pool.candidates(daemon).map(({ worker }) => worker));
    specs = specs.map((type) => (hosts.has(type.id) ? withDaemon(type, daemon) : type));
  }
  return { ...types, specs };
}

/** Takes DaemonSets' pods out of the tasks, and adds one of each to the overhead of every type that it would run on. */
export function forNewNodes(
  types: TypeFile,
  tasks: TaskFile,
): { types: TypeFile; tasks: TaskFile; daemonSets: number } {
  if (tasks.format !== "kubernetes") return { types, tasks, daemonSets: 0 };
  const daemons = new Map<string, TaskSpec>();
  const kept: number[] = [];
  for (const [index, task] of tasks.specs.entries()) {
    const daemonSet = tasks.pods.get(index)?.daemonSet;
    if (daemonSet === undefined) kept.push(index);
    else daemons.set(daemonSet, onAnyNode(task));
  }
  const others: TaskFile = {
    ...tasks,
    ids: kept.map((index) => tasks.ids[index] as string),
    specs: kept.map((index) => spreadOverWorkers(tasks.specs[index] as TaskSpec)),
    pods: new Map(),
    placeOf: (index) => tasks.placeOf(kept[index] as number),
  };
  return { types: typesWithDaemons(types, daemons.values()), tasks: others, daemonSets: daemons.size };
}
