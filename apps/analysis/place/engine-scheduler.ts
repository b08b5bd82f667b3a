// Tasks as the engine takes them, with no rules but their own.

import type { Engine, Explanation, Policy, Task, TaskSpec, WorkerState } from "taskfit";
import { locateInFile } from "../../files/index.js";
import type { Inputs } from "../inputs.js";
import { translationNotes } from "../pods.js";
import { poolOf, workerStates } from "../pool.js";
import type { Gang } from "../tasks.js";
import type { Assignments } from "./assignments.js";
import { gangRefusal, type Refusal, refusalsOf } from "./reasons.js";
import type { Scheduler } from "./scheduler.js";

export const FITS_NOW = "there was no room at its turn, but there is now";

/** Equal rows share a spec, which is prepared once. A file with more shapes than this repeats few of them. */
const MAX_PREPARED = 4096;

export class EngineScheduler implements Scheduler {
  readonly #engine: Engine;
  readonly #inputs: Inputs;
  readonly #assignments: Assignments;
  readonly #prepared = new Map<TaskSpec, Task>();

  constructor(inputs: Inputs, policy: Policy, assignments: Assignments) {
    this.#engine = poolOf(inputs.workers, policy);
    this.#inputs = inputs;
    this.#assignments = assignments;
  }

  adopt(index: number, worker: string): void {
    try {
      this.#assignments.record(index, this.#engine.adopt(this.#specAt(index), worker));
    } catch (error) {
      throw locateInFile(this.#inputs.tasks, error, index);
    }
  }

  offer(indices: readonly number[]): void {
    const { gangs } = this.#inputs.tasks;
    let start = 0;
    for (let at = 0; gangs.size > 0 && at < indices.length; at++) {
      const gang = gangs.get(indices[at] as number);
      if (!gang) continue;
      this.#placeAll(indices.slice(start, at), false);
      this.#placeGang(indices[at] as number, gang);
      start = at + 1;
    }
    this.#placeAll(indices.slice(start), false);
  }

  /** The search knows nothing of gangs, so they go first. */
  optimize(indices: readonly number[]): void {
    const { gangs } = this.#inputs.tasks;
    this.offer(indices.filter((index) => gangs.has(index)));
    this.#placeAll(
      indices.filter((index) => !gangs.has(index)),
      true,
    );
  }

  /** As in `placeAll`, each task has one turn. */
  retry(): void {}

  explain(index: number): Explanation {
    const explanation = this.#engine.explain(this.#specAt(index));
    const gang = this.#inputs.tasks.gangs.get(index);
    if (!gang || explanation.verdict !== "now") return explanation;
    return { ...explanation, verdict: "later", message: gangRefusal(gang).reason };
  }

  refusalsOf(indices: readonly number[], onProgress?: (share: number) => void): (Refusal | undefined)[] {
    // Only a spread rule can be eased by placing other tasks.
    const mayFit = (task: TaskSpec): boolean => task.spread !== undefined;
    return refusalsOf(this.#engine, this.#inputs, indices, { ifItFits: FITS_NOW, mayFit, onProgress });
  }

  workers(ids?: ReadonlySet<string>): WorkerState[] {
    return workerStates(this.#engine, ids);
  }

  notes(): string[] {
    return translationNotes(this.#inputs.tasks);
  }

  #specAt(index: number): TaskSpec {
    return this.#inputs.tasks.specs[index] as TaskSpec;
  }

  #taskAt(index: number): Task {
    const spec = this.#specAt(index);
    if (this.#prepared.size === MAX_PREPARED) return spec;
    try {
      const task = this.#prepared.get(spec) ?? this.#engine.prepare(spec);
      this.#prepared.set(spec, task);
      return task;
    } catch (error) {
      throw locateInFile(this.#inputs.tasks, error, index);
    }
  }

  #placeGang(index: number, { members, strategy }: Gang): void {
    const { tasks } = this.#inputs;
    try {
      this.#assignments.recordGang(index, this.#engine.placeGroup(members, strategy));
    } catch (error) {
      throw locateInFile({ ...tasks, placeOf: () => tasks.placeOf(index) }, error);
    }
  }

  #placeAll(indices: readonly number[], optimize: boolean): void {
    const { tasks } = this.#inputs;
    const batch = indices.map((index) => this.#taskAt(index));
    try {
      const placements = this.#engine.placeAll(batch, { optimize });
      for (let at = 0; at < placements.length; at++)
        this.#assignments.record(indices[at] as number, placements[at] ?? null);
    } catch (error) {
      throw locateInFile({ ...tasks, placeOf: (at) => tasks.placeOf(indices[at] as number) }, error);
    }
  }
}
