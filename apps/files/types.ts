import type { TaskSpec, WorkerSpec, WorkerType } from "taskfit";
import type { Node, Pod } from "../manifests/objects.js";

/** What a file is read as. */
export type Kind = "workers" | "types" | "tasks";

/** "list" is specs in JSON, JSON Lines or YAML, and "swf" the Standard Workload Format. */
export type Format = "list" | "kubernetes" | "openb" | "slurm" | "swf" | "table";

export interface SpecFile<Spec> {
  /** As messages show it. */
  name: string;
  format: Format;
  /** The engine has yet to check them. Pass what it throws through `locateInFile`. */
  specs: Spec[];
  /** What was left out or assumed, for the user to see. */
  notes: string[];
  /** For a plain table, the resources that its header names. */
  resourceTitles?: readonly string[];
  /** Where a spec came from: "row 7", "line 3" or "tasks[2]". */
  placeOf(index: number): string;
}

export interface WorkerFile extends SpecFile<WorkerSpec> {
  /** Kubernetes' own objects, which line up with the specs. */
  nodes?: Node[];
  /** Whether pods are listed beside those nodes. They take room only if the file also serves as the tasks. */
  hasPods?: boolean;
}

export type TypeFile = SpecFile<WorkerType>;

/** How many workers a job runs on at once. "any" is as many as its CPUs need. */
export type Width = number | "any";

/** The specs have no ids, so that equal rows can share one object. The lists line up with them. */
export interface TaskFile extends SpecFile<TaskSpec> {
  /** A task that has no id goes by its position. */
  ids: string[];
  /** In seconds. Empty unless times were asked for. */
  arrivals: number[];
  /** In seconds, and Infinity for a task that never ends. Empty unless times were asked for. */
  durations: number[];
  /** How long each was expected to run at most, in seconds, or NaN. Empty unless times were asked for. */
  estimates: number[];
  /** For Kubernetes' pods, by the task's index. */
  pods: Map<number, PodFacts>;
  /** The devices that a list says a task is on, by the task's index. They are unchecked. */
  devices: Map<number, Record<string, number[]>>;
  /** For jobs that may need several workers, by the task's index. The spec of such a job has its totals. */
  widths: Map<number, Width>;
}

/** The replicas of a workload share one of these. */
export interface PodFacts {
  object: Pod;
  /** The node that it already runs on. */
  node: string | undefined;
  /** The DaemonSet that it belongs to. */
  daemonSet: string | undefined;
  /** Its node's kubelet runs it, so it can run nowhere else. */
  isStatic: boolean;
  /** It is a DaemonSet's template, and stands for one pod on each node. */
  isOnEachNode: boolean;
  /** The path of a hard constraint that its spec leaves out. */
  unchecked: string | undefined;
}

/** What the user says about a file that does not speak for itself. */
export interface Choices {
  /** Which of a table's columns to read, and as what: "id=VM,memory (MiB)=Memory". */
  columns?: string;
  /** Which of a workbook's sheets to read. */
  sheet?: string;
}

export interface ReadOptions extends Choices {
  /** Whether to read arrivals and durations, and keep the pods that have finished. */
  times?: boolean;
  /** The workers that the tasks will meet. Their resources settle what some titles mean, and help to suggest `columns`. */
  pool?: readonly WorkerSpec[];
  /** Called now and then while a long table is read, with a share from 0 to 1. */
  onProgress?: (share: number) => void;
}
