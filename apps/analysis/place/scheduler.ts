import type { Explanation, WorkerState } from "taskfit";
import type { Refusal } from "./reasons.js";

/** Puts a file's tasks, which it knows by their indices, on a file's workers, and records where each went. */
export interface Scheduler {
  /** Counts a pod that already runs there, whether or not it fits. */
  adopt(index: number, worker: string): void;
  offer(indices: readonly number[]): void;
  /** Like `offer`, but free to reorder and search. */
  optimize(indices: readonly number[]): void;
  /** Offers again those of the refused tasks that later ones may have made room for. */
  retry(indices: readonly number[]): void;
  explain(index: number): Explanation;
  /** Indexed by task. */
  refusalsOf(indices: readonly number[], onProgress?: (share: number) => void): (Refusal | undefined)[];
  /** All of them in the file's order, or only these. */
  workers(ids?: ReadonlySet<string>): WorkerState[];
  /** On the rules that it cannot apply. `isKept` tells the pods that it is never asked to place. */
  notes(isKept: (index: number) => boolean): string[];
}
