import type { Policy } from "../core/policies.js";
import type { PreparedTask } from "./prepared-task.js";

/** A number, or text such as `"64Gi"` or `"500m"`. */
export type Quantity = number | string;
/** A plain quantity, or separate devices. A worker's are of `size` 1 unless it says otherwise, or lists `sizes`, one for each. */
export type Amount = Quantity | { devices: number; size?: Quantity; sizes?: Quantity[] };
export type Resources = Record<string, Amount | undefined>;

/** Values compare as text: `8` equals `"8"`. */
export type LabelValue = string | number | boolean;
/** One value, any of a list, or tests that must all pass. */
export type Condition =
  | LabelValue
  | LabelValue[]
  | { not?: LabelValue | LabelValue[]; exists?: boolean; gt?: number; gte?: number; lt?: number; lte?: number };
/** Conditions by label key, which must all hold. A list means any of these. */
export type Selector = Record<string, Condition | undefined> | Record<string, Condition | undefined>[];

export type GroupStrategy = "pack" | "spread" | "strict-pack" | "strict-spread";

export interface GroupOptions {
  /** A label's key. The whole group goes on workers that have one value of it, or nowhere. */
  within?: string;
  /** Keys of labels to try that with first, the tightest first. */
  near?: readonly string[];
}

export interface EngineOptions {
  /** How to choose among the workers that fit. The default is `"best-fit"`. */
  policy?: Policy;
  /** Fewer decimals than 5 for a resource, each worth ten times the range. */
  decimals?: Record<string, number>;
  /** `taskfit/taskfit.wasm`, for hosts that must compile it themselves. */
  module?: WebAssembly.Module;
}

export interface WorkerSpec {
  id: string;
  resources?: Resources;
  labels?: Record<string, LabelValue | undefined>;
  /** It takes only tasks that tolerate all of these. */
  taints?: string[];
  maxTasks?: number;
  /** It keeps its tasks, and takes no more. */
  draining?: boolean;
}

export interface TaskSpec {
  /** Names the task for as long as it is held. */
  id?: string;
  resources?: Resources;
  selector?: Selector;
  /** `{ prefix: "" }` tolerates every taint. */
  tolerations?: (string | { prefix: string })[];
  /** Only this worker. */
  worker?: string;
  /** Among the workers that fit, the highest sum of weights wins, ahead of the policy. A weight is 1 by default. */
  prefer?: { selector: Selector; weight?: number }[];
  /** All must hold. */
  spread?: Spread | Spread[];
  /** A numeric label, such as a price. After the preferences, its lowest value wins. A worker without one comes last. */
  minimize?: string;
  /** The engine remembers its rules, so that it can be moved. */
  movable?: boolean;
  /** For the queues: higher starts first. The default is 0. */
  priority?: number;
  /** For the queues' shares and quotas. The default is "". */
  tenant?: string;
  /** For the queues: how long it is expected to run at most, in the unit of their clock. It is not ended if it runs longer. */
  duration?: number;
  /** For the queues: false keeps its priority, but it evicts nobody. */
  preempt?: boolean;
}

/** Limits on how many held tasks of a group each domain has. */
export interface Spread {
  group: string;
  /** The label whose values are the domains. Without it, each worker is one. */
  by?: string;
  /** At most this many more than the emptiest domain. */
  maxSkew?: number;
  maxPerDomain?: number;
}

export type Task = TaskSpec | PreparedTask;

export interface Placement {
  /** Pass it to `release`. An engine never issues the same one twice. */
  lease: number;
  worker: string;
  /** The task's id, if it has one. */
  task?: string;
  /** The device numbers that it holds, by resource, in rising order. */
  devices?: Record<string, number[]>;
}

/** Many tasks, as columns of one length. Row `i` is a shape, with that row's amounts in place of its own. */
export interface TaskColumns {
  /** Tasks without ids. The default is `[{}]`. */
  shapes?: readonly Task[];
  /** Each row's position in `shapes`. Without it, every row has the first. */
  shape?: ArrayLike<number>;
  resources?: Record<string, ArrayLike<number>>;
}

export interface PlacedColumns {
  /** How many rows fitted. */
  placed: number;
  /** 0 where the row did not fit. */
  leases: Float64Array;
  /** Positions in `workerIds`, and -1 where the row did not fit. */
  workers: Int32Array;
  /** Results share it until the workers change, and it stays valid after that. */
  workerIds: readonly string[];
}

export interface WorkerState {
  id: string;
  labels: Record<string, string>;
  taints: string[];
  draining: boolean;
  tasks: number;
  maxTasks: number;
  /** Summed over devices. */
  capacity: Record<string, number>;
  /** Summed over devices. Negative where tasks hold more than there is. */
  free: Record<string, number>;
  /** What is free on each device. */
  devices: Record<string, number[]>;
}

export interface HeldTask {
  /** Summed over devices. */
  resources: Record<string, number>;
  priority: number;
  tenant: string;
}

export interface Totals {
  workers: number;
  tasks: number;
  /** The sums of every worker's `capacity` and `free`, draining or not. */
  capacity: Record<string, number>;
  free: Record<string, number>;
}

export type ReasonKind = "worker" | "selector" | "taint" | "capacity" | "draining" | "max-tasks" | "busy" | "spread";

export interface Explanation {
  /** "later": some worker would take it if nothing were held or draining. "infeasible": none would. */
  verdict: "now" | "later" | "infeasible";
  message: string;
  /** Each worker that refuses is counted once. `name` is the resource, label key or taint. */
  reasons: { kind: ReasonKind; name?: string; workers: number }[];
}

export type MoveGoal =
  /** Empty these workers. */
  | { goal: "drain"; workers: readonly string[] }
  /** Make room for as many of these tasks as it can. */
  | { goal: "fit"; tasks: readonly Task[] }
  /** Empty the most workers, or the most of a numeric label. */
  | { goal: "consolidate"; cost?: string }
  /** Even out utilisation. */
  | { goal: "balance" };

/** Carry it out with `engine.move(lease, to, devices)`. */
export interface Move {
  lease: number;
  /** The task's id, if it has one. */
  task?: string;
  from: string;
  to: string;
  /** The device numbers that it is to hold there. */
  devices?: Record<string, number[]>;
}
