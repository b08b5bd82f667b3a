// What `taskfit place` does, a stretch of tasks at a time, so that the playground can show it under way.

import type { Policy } from "taskfit";
import type { PodFacts } from "../../files/index.js";
import { plural } from "../../support/format.js";
import type { Inputs } from "../inputs.js";
import { Assignments } from "./assignments.js";
import { ClusterScheduler } from "./cluster-scheduler.js";
import { EngineScheduler } from "./engine-scheduler.js";
import type { Scheduler } from "./scheduler.js";

export interface PlacingOptions {
  policy: Policy;
  /** Whether pods that already run are placed afresh. */
  repack?: boolean | undefined;
}

function belongsToNode({ isStatic, daemonSet }: PodFacts): boolean {
  return isStatic || daemonSet !== undefined;
}

export class Placing {
  readonly scheduler: Scheduler;
  readonly assignments: Assignments;
  /** On the tasks' file. */
  readonly notes: string[] = [];
  /** The indices of the tasks offered so far that have no worker. */
  refused: number[] = [];
  offered = 0;

  constructor(inputs: Inputs, { policy, repack = false }: PlacingOptions) {
    const { devices } = inputs.tasks;
    const isCluster = inputs.workers.nodes !== undefined && inputs.tasks.format === "kubernetes";
    this.assignments = new Assignments(inputs.tasks.specs.length);
    this.scheduler = new (isCluster ? ClusterScheduler : EngineScheduler)(inputs, policy, this.assignments);
    if (inputs.tasks.pods.size > 0) this.#keepRunning(inputs, repack);
    if (devices.size > 0) this.notes.push(`chose afresh the devices of ${plural(devices.size, "task")}`);
    this.notes.push(...this.scheduler.notes((index) => this.assignments.isPlaced(index)));
  }

  /** Offers the tasks before this index that have not had their turn. */
  offerUpTo(end: number, { optimize = false } = {}): void {
    const waiting: number[] = [];
    for (; this.offered < end; this.offered++) {
      if (!this.assignments.isPlaced(this.offered)) waiting.push(this.offered);
    }
    if (optimize) this.scheduler.optimize(waiting);
    else this.scheduler.offer(waiting);
    for (const index of waiting) {
      if (!this.assignments.isPlaced(index)) this.refused.push(index);
    }
    if (end < this.assignments.workers.length) return;
    this.scheduler.retry(this.refused);
    this.refused = this.refused.filter((index) => !this.assignments.isPlaced(index));
  }

  #keepRunning({ workers, tasks }: Inputs, repack: boolean): void {
    const known = new Set(workers.specs.map(({ id }) => id));
    let kept = 0;
    let elsewhere = 0;
    for (const [index, pod] of tasks.pods) {
      if (pod.node === undefined || (repack && !belongsToNode(pod))) continue;
      if (known.has(pod.node)) {
        this.scheduler.adopt(index, pod.node);
        kept++;
      } else if (!belongsToNode(pod)) elsewhere++;
    }
    const remark = repack ? ", as each is static or a DaemonSet's" : ". --repack places them afresh";
    if (kept > 0) this.notes.push(`kept ${plural(kept, "pod")} where they run${remark}`);
    if (elsewhere > 0) this.notes.push(`placing afresh ${plural(elsewhere, "pod")} from nodes not in ${workers.name}`);
  }
}
