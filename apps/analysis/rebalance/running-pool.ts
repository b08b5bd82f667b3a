// An engine that has a file's tasks where they run.

import type { Engine, Placement, TaskSpec, WorkerState } from "taskfit";
import { locateInFile } from "../../files/index.js";
import { plural } from "../../support/format.js";
import type { Inputs } from "../inputs.js";
import { translationNotes } from "../pods.js";
import { checkTasks, poolOf } from "../pool.js";

function groupsOf({ spread = [] }: TaskSpec): string[] {
  return [spread].flat().map(({ group }) => group);
}

export class RunningPool {
  readonly engine: Engine;
  /** By lease, the task's id in the file. */
  readonly ids = new Map<number, string>();
  /** The leases of the tasks that may not move. */
  readonly pinned = new Set<number>();
  /** The indices of the tasks that are on no worker. */
  readonly waiting: number[] = [];
  /** On the tasks' file. */
  readonly notes: string[] = [];
  readonly #inputs: Inputs;
  /** The spread groups of the pods that belong to their nodes. The engine may not be counting those pods. */
  readonly #nodeGroups = new Set<string>();

  /** With `foldsNodePods`, static pods and DaemonSets' only make their nodes smaller, so that a node can be emptied. */
  constructor(inputs: Inputs, foldsNodePods: boolean) {
    const { workers, tasks } = inputs;
    this.#inputs = inputs;
    this.engine = poolOf(workers, "best-fit");
    checkTasks(tasks);
    const indices = [...tasks.specs.keys()];
    const nodePods = indices.filter((index) => this.#belongsToNode(index));
    for (const index of nodePods) this.#adopt(index);
    if (foldsNodePods) this.#foldIntoWorkers();
    for (const index of indices) {
      if (!this.#belongsToNode(index)) this.#adopt(index);
    }
    const notes = translationNotes(tasks);
    this.notes.push(...notes.map((note) => note.replace(/^not checked: a constraint/, "not moved: an unchecked rule")));
    const strays = indices.filter((index) => this.#isStray(index)).length;
    if (strays > 0) this.notes.push(`left out ${plural(strays, "pod")} on nodes that are not in ${workers.name}`);
  }

  /** A worker that is listed twice counts once. */
  leasesOn(workers: readonly string[]): number[] {
    return [...new Set(workers)].flatMap((id) => this.engine.placements(id)).map(({ lease }) => lease);
  }

  #belongsToNode(index: number): boolean {
    const pod = this.#inputs.tasks.pods.get(index);
    return pod !== undefined && (pod.isStatic || pod.daemonSet !== undefined);
  }

  #isStray(index: number): boolean {
    const node = this.#inputs.tasks.pods.get(index)?.node;
    return node !== undefined && this.engine.worker(node) === undefined;
  }

  #mayMove(index: number, spec: TaskSpec): boolean {
    const isBound = this.#belongsToNode(index) || this.#inputs.tasks.pods.get(index)?.unchecked !== undefined;
    return !isBound && !groupsOf(spec).some((group) => this.#nodeGroups.has(group));
  }

  #adopt(index: number): void {
    const { tasks } = this.#inputs;
    const { worker, ...spec } = tasks.specs[index] as TaskSpec;
    const pod = tasks.pods.get(index);
    const home = pod?.node ?? worker;
    if (home === undefined || (pod && pod.node === undefined && !pod.isOnEachNode)) this.waiting.push(index);
    else if (!this.#isStray(index)) {
      try {
        const task = { ...spec, movable: spec.movable ?? this.#mayMove(index, spec) };
        const { lease } = this.engine.adopt(task, home, tasks.devices.get(index));
        this.ids.set(lease, tasks.ids[index] as string);
        if (!task.movable) this.pinned.add(lease);
      } catch (error) {
        throw locateInFile(tasks, error, index);
      }
      for (const group of this.#belongsToNode(index) ? groupsOf(spec) : []) this.#nodeGroups.add(group);
    }
  }

  /** Releases every task, and takes what it held off its worker's capacity. Devices stay as they are described. */
  #foldIntoWorkers(): void {
    const { engine } = this;
    for (const { id, resources } of this.#inputs.workers.specs) {
      const { free, devices, tasks, maxTasks } = engine.worker(id) as WorkerState;
      if (tasks === 0) continue;
      engine.releaseAll(engine.placements(id).map(({ lease }: Placement) => lease));
      const left = Object.entries(resources ?? {}).map(([name, amount]) => [
        name,
        Object.hasOwn(devices, name) ? amount : Math.max(free[name] ?? 0, 0),
      ]);
      engine.updateWorker(id, { resources: Object.fromEntries(left), maxTasks: Math.max(maxTasks - tasks, 0) });
    }
  }
}
