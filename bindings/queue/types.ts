import type { Quantity } from "../engine/types.js";

export interface TenantOptions {
  /** A tenant of weight 2 gets twice the share. The default is 1. */
  weight?: number;
  /** The most that its held tasks may have in all, by resource, with devices summed. */
  quota?: Record<string, Quantity>;
}

export interface QueueOptions {
  tenants?: Record<string, TenantOptions>;
  /** For each tenant that is not listed. Without it, they have a weight of 1 and no quota. */
  defaultTenant?: TenantOptions;
  /** How many later tasks may pass the first before room is held for it. 0 is strict. By default the queue judges. */
  patience?: number;
  /** Whether a blocked task evicts tasks of lower priority. The default is false. */
  preempt?: boolean;
  /** Whether an evicted task keeps its room until it is released. The default is false. */
  handover?: boolean;
  /** Within a priority and a tenant. "shortest" favours short tasks, and starves none. The default is "submitted". */
  order?: "submitted" | "shortest";
  /** The time, in the unit of the tasks' durations. The default is `Date.now`. */
  clock?: () => number;
}

export interface WaitStatus {
  /** From 0, in the order in which the queue would try them now. A gang takes one. */
  position: number;
  /** In the clock's unit. */
  waited: number;
  /** "infeasible" includes a task that is larger than its quota. */
  reason: "ready" | "busy" | "quota" | "held-room" | "handover" | "infeasible";
  message: string;
  /** What the clock will show then, where durations tell. */
  expectedStart?: number;
}

export interface QueueStats {
  waiting: number;
  running: number;
  /** Since the queue was made. */
  started: number;
  evicted: number;
  /** Those that have tasks, or terms of their own. `share` is the largest part of any one resource that a tenant holds. */
  tenants: Record<string, { waiting: number; running: number; share: number; used: Record<string, number> }>;
}
