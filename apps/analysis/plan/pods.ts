// Adapts Kubernetes pods, whose rules refer to existing nodes, for a plan of new nodes.

import type { Spread, TaskSpec, WorkerType } from "taskfit";
import type { TaskFile, TypeFile } from "../../files/index.js";
import { NODE_NAME } from "../../manifests/node-rules.js";
import { totalOf } from "../../support/amounts.js";
import { plural } from "../../support/format.js";
import { groupBy } from "../../support/objects.js";
import { type DerivedTask, deriveTasks, withNotes } from "../tasks.js";
import { poolOfTypes } from "./worker-types.js";

export const HOST_NAME = "kubernetes.io/hostname";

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

/** The static pods that every node has, as some clusters run kube-proxy: their name without the node's, by index. */
function ubiquitousStaticPods({ pods, ids }: TaskFile): Map<number, string> {
  const nodes = new Set([...pods.values()].flatMap(({ node }) => node ?? []));
  const statics = [...pods].filter(([, { isStatic }]) => isStatic);
  const groups = groupBy(statics, ([index, { node }]) => (ids[index] as string).replace(`-${node}`, ""));
  const everywhere = [...groups].filter(([, copies]) => copies.length === nodes.size);
  return new Map(everywhere.flatMap(([name, copies]) => copies.map(([index]): [number, string] => [index, name])));
}

/** Takes DaemonSets' pods out of the tasks, and adds one of each to the overhead of every type that it would run on. */
export function forNewNodes(types: TypeFile, tasks: TaskFile): { types: TypeFile; tasks: TaskFile } {
  if (tasks.format !== "kubernetes") return { types, tasks };
  const ubiquitous = ubiquitousStaticPods(tasks);
  const daemons = new Map<string, TaskSpec>();
  const kept: DerivedTask[] = [];
  let statics = 0;
  for (const [from, task] of tasks.specs.entries()) {
    const pod = tasks.pods.get(from);
    const daemon = pod?.daemonSet ?? ubiquitous.get(from);
    if (daemon !== undefined) daemons.set(daemon, onAnyNode(task));
    else if (pod?.isStatic) statics++;
    else kept.push({ from, spec: spreadOverWorkers(task) });
  }
  const sorts = plural(daemons.size, ubiquitous.size > 0 ? "DaemonSet or static pod" : "DaemonSet");
  const notes = [
    ...(daemons.size > 0 ? [`counted ${sorts} as each worker's overhead`] : []),
    ...(statics > 0 ? [`left out ${plural(statics, "static pod")}, which no new node would run`] : []),
  ];
  return { types: typesWithDaemons(types, daemons.values()), tasks: withNotes(deriveTasks(tasks, kept), notes) };
}
