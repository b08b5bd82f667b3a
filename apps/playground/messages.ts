// What travels between the page and the Web Worker that runs taskfit.

import type { Explanation, Policy, WorkerState } from "taskfit";
import type { Note } from "../analysis/inputs.js";
import type { Rebalancing, RebalancingOptions } from "../analysis/rebalance/rebalancing.js";
import type { Choices } from "../files/index.js";

export type Pair<T> = [T, T];
export type FileKind = "workers" | "tasks" | "types";

export interface Source extends Choices {
  file: File;
}

/** A kind of input that has no file is generated. */
export interface Sources {
  files: Partial<Record<FileKind, Source>>;
  workers: number;
  tasksPerWorker: number;
  /** Of the generated tasks. The generated workers are always the same. */
  seed: number;
}

export interface Counts {
  workers: number;
  tasks: number;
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
  notes: Note[];
}

export interface MovesSummary {
  /** What the moves gain, in the command's words. */
  gain: string;
  measure: string;
  sides: Pair<{ value: number; usage: PoolUsage }>;
  /** A long plan is cut short here, and `moves` counts it all. */
  firstMoves: Rebalancing["moves"];
  moves: number;
  notes: Note[];
}

export interface Methods {
  load(sources: Sources): Promise<Counts>;
  /** Returns what was left out or assumed. */
  compare(policies: Pair<Policy>): Note[];
  frame(offered: number, focus: Pair<Focus>): Frame;
  /** `costs` replaces those of the types that it names. */
  plan(costs: Map<string, number>): PlanSummary;
  viewPlan(focus: Focus): PoolView;
  planMoves(options: RebalancingOptions): MovesSummary;
  /** One worker, before the moves and after them. */
  movedWorker(position: number): Pair<WorkerState | undefined>;
}

export interface Call {
  method: keyof Methods;
  params: unknown[];
}

/** Choices with which a file that was refused could be read. */
export interface Offer {
  kind: FileKind;
  choices: Choices;
}

export type Reply = { result: unknown } | { error: string; offers: Offer[] };

/** An error with offers. Each side of the Web Worker makes its own, since a message keeps no error's fields. */
export class Refused extends Error {
  constructor(
    message: string,
    readonly offers: Offer[],
  ) {
    super(message);
  }
}
