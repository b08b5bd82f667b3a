import type { TaskSpec, WorkerSpec, WorkerType } from "taskfit";

/** What a file is read as. */
export type Kind = "workers" | "types" | "tasks";

/** "list" is specs in JSON, JSON Lines or YAML. */
export type Format = "list" | "kubernetes" | "openb" | "table";

export interface SpecFile<Spec> {
  /** As messages show it. */
  name: string;
  format: Format;
  /** The engine has yet to check them. Pass what it throws through `locateInFile`. */
  specs: Spec[];
  /** What was left out or assumed, for the user to see. */
  notes: string[];
  /** Where a spec came from: "row 7", "line 3" or "tasks[2]". */
  placeOf(index: number): string;
}

export type WorkerFile = SpecFile<WorkerSpec>;
export type TypeFile = SpecFile<WorkerType>;

/** The specs have no ids, so that equal rows can share one object. The lists line up with them. */
export interface TaskFile extends SpecFile<TaskSpec> {
  /** A task that has no id goes by its position. */
  ids: string[];
  /** In seconds. Empty unless times were asked for. */
  arrivals: number[];
  /** In seconds, and Infinity for a task that never ends. Empty unless times were asked for. */
  durations: number[];
  /** For Kubernetes' pods, by the task's index. */
  pods: Map<number, PodFacts>;
}

export interface PodFacts {
  /** The node that it already runs on. */
  node: string | undefined;
  /** The DaemonSet that made it. */
  daemonSet: string | undefined;
}

export interface ReadOptions {
  /** Whether to read arrivals and durations, and keep the pods that have finished. */
  times?: boolean;
  /** Called now and then while a long table is read, with a share from 0 to 1. */
  onProgress?: (share: number) => void;
}
