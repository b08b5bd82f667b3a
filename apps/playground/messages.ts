// What travels between the page and the Web Worker that runs taskfit.

import type { Explanation, Policy, WorkerState } from "taskfit";

export type Pair<T> = [T, T];
export type FileKind = "workers" | "tasks" | "types";

/** A kind of input that has no file is generated. */
export interface Sources {
  files: Partial<Record<FileKind, File>>;
  workers: number;
  tasksPerWorker: number;
  seed: number;
}

export interface Loaded {
  workers: number;
  tasks: number;
  /** What the readers left out or assumed. */
  notes: string[];
}

export interface ResourceUse {
  name: string;
  capacity: number;
  used: number;
  /** The most devices that one worker has. 0 for a plain resource. */
  maxDevices: number;
  /** What is free on partly used devices. */
  slivers: number;
}

/**
 * A pool, for drawing. Each resource of each worker has a slot, numbered `worker * resources.length + resource`. The
 * slot's cells run from `starts[slot]` up to `starts[slot + 1]`.
 */
export interface PoolUsage {
  workers: number;
  busyWorkers: number;
  /** Empty for a pool so large that its tiles have no room for them. */
  ids: string[];
  resources: ResourceUse[];
  /** How many more resources the pool has. */
  hiddenResources: number;
  starts: Uint32Array;
  /** By slot: 1 if its cells are devices. */
  isDevices: Uint8Array;
  /** The share in use of each device or plain resource. */
  cells: Float32Array;
}

export interface TaskSummary {
  index: number;
  id: string;
  asks: string;
}

/** What the user has picked in one pool. */
export interface Focus {
  worker: number | undefined;
  task: number | undefined;
  /** How many of the refused tasks to list. */
  listed: number;
}

export interface PoolView {
  usage: PoolUsage;
  placed: number;
  refused: number;
  firstRefused: TaskSummary[];
  worker: WorkerState | undefined;
  reason: (TaskSummary & Explanation & { remark: string }) | undefined;
}

export interface Frame {
  /** It may fall short of what was asked for, so that a frame never takes long. */
  offered: number;
  sides: Pair<PoolView & { decisionsPerSecond: number }>;
}

export interface PlanSummary {
  types: { id: string; has: string; cost: number; count: number }[];
  cost: number;
  lowerBound: number;
  /** The resource that sets how many workers it takes. */
  limit: string | undefined;
  caption: string;
}

export interface Methods {
  load(sources: Sources): Promise<Loaded>;
  compare(policies: Pair<Policy>): void;
  frame(offered: number, focus: Pair<Focus>): Frame;
  /** `costs` replaces those of the types that it names. */
  plan(costs: Map<string, number>): PlanSummary;
  viewPlan(focus: Focus): PoolView;
}

export interface Call {
  method: keyof Methods;
  params: unknown[];
}

export type Reply = { result: unknown } | { error: string };
