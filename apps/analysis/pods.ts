// What Kubernetes' pods need before they meet a pool.

import { TaskfitError, type TaskSpec } from "taskfit";
import { locateInFile, type PodFacts, type TaskFile, type WorkerFile } from "../files/index.js";
import { describeExcess } from "../support/errors.js";
import { plural } from "../support/format.js";
import { MAX_BATCH } from "../support/limits.js";
import { showName } from "../support/text.js";
import { poolOf } from "./pool.js";
import { type DerivedTask, deriveTasks } from "./tasks.js";

/** Gives each DaemonSet a pod for every node that it selects and tolerates. They come first, as on a new node. */
export function withDaemonPods(workers: WorkerFile, tasks: TaskFile): TaskFile {
  const templates = new Set([...tasks.pods].flatMap(([index, { isOnEachNode }]) => (isOnEachNode ? index : [])));
  if (templates.size === 0) return tasks;
  const pool = poolOf(workers, "first-fit");
  let total = tasks.specs.length - templates.size;
  const daemons = [...templates].flatMap((from): DerivedTask[] => {
    const spec = tasks.specs[from] as TaskSpec;
    try {
      const hosts = pool.candidates({ selector: spec.selector, tolerations: spec.tolerations });
      total += hosts.length;
      if (total > MAX_BATCH) throw new TaskfitError("limit", describeExcess(total, MAX_BATCH, "tasks"));
      return hosts.map(({ worker }) => ({ from, id: `${tasks.ids[from]}-${worker}`, spec: { ...spec, worker } }));
    } catch (error) {
      throw locateInFile(tasks, error, from);
    }
  });
  const others = [...tasks.specs.keys()].flatMap((from) => (templates.has(from) ? [] : { from }));
  return deriveTasks(tasks, [...daemons, ...others]);
}

/** A note on the pods for which `fieldOf` names a constraint that nothing checks. */
export function uncheckedNotes(
  { pods, ids }: TaskFile,
  fieldOf: (pod: PodFacts, index: number) => string | undefined,
): string[] {
  let count = 0;
  let example = "";
  for (const [index, pod] of pods) {
    const field = fieldOf(pod, index);
    if (field !== undefined && count++ === 0) example = `${field} of ${showName(ids[index] as string)}`;
  }
  return count > 0 ? [`not checked: a constraint in ${plural(count, "pod")}, such as ${example}`] : [];
}

/** For pods that go to an engine one by one, where no model of the cluster counts them as Kubernetes does. */
export function translationNotes(tasks: TaskFile): string[] {
  const hasRules = tasks.pods.size > 0 && tasks.specs.some(({ spread }) => spread !== undefined);
  const rough =
    "anti-affinity and spread count only the pods that have the same rule, and host ports have no addresses";
  return [...uncheckedNotes(tasks, ({ unchecked }) => unchecked), ...(hasRules ? [rough] : [])];
}
