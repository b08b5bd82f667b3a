// A program that uses every public type that release 1.1.0 adds. It is compiled, and never run.
// The shapes are spelled out here, so that they do not follow the package's as those change.

/// <reference types="node" />

import type * as Taskfit from "taskfit";
import { AsyncQueue, Engine, POLICIES, planCapacity, Queue, TaskfitError } from "taskfit";
import type * as BullMq from "taskfit/bullmq";
import { Dispatcher, Runner } from "taskfit/bullmq";
import core from "taskfit/taskfit.wasm";

/** Any value of the type. */
declare function some<T>(): T;
/** Compiles if the value is a T, and its type has not decayed to `any`. */
declare function gives<T>(): <Value extends T>(value: Value, ...check: 0 extends 1 & Value ? [never] : []) => void;

type Numbers = Record<string, number>;
type Devices = Record<string, number[]>;
type Quantity = number | string;
type Placement = { lease: number; worker: string; task?: string; devices?: Devices };
type ErrorCode = "invalid-input" | "duplicate-id" | "unknown-worker" | "limit" | "bad-snapshot";
type EngineOptions = { policy?: Taskfit.Policy; decimals?: Numbers; module?: WebAssembly.Module };
type PlanOptions = { ordered?: boolean; decimals?: Numbers; module?: WebAssembly.Module };
type GroupOptions = { within?: string; near?: readonly string[] };
type NewTaskFields = { minimize?: string; movable?: boolean; duration?: number; preempt?: boolean };
type TenantOptions = { weight?: number; quota?: Record<string, Quantity> };
type PlacedColumns = { placed: number; leases: Float64Array; workers: Int32Array; workerIds: readonly string[] };
type Move = { lease: number; task?: string; from: string; to: string; devices?: Devices };
type Grant = Placement & Disposable & { signal: AbortSignal; release(): void };
type Reason = "ready" | "busy" | "quota" | "held-room" | "handover" | "infeasible";

/** The reasons may grow. */
type WaitStatus<Why> = { position: number; waited: number; reason: Why; message: string; expectedStart?: number };

type TaskColumns = {
  shapes?: readonly Taskfit.Task[];
  shape?: ArrayLike<number>;
  resources?: Record<string, ArrayLike<number>>;
};

type MoveGoal =
  | { goal: "drain"; workers: readonly string[] }
  | { goal: "fit"; tasks: readonly Taskfit.Task[] }
  | { goal: "consolidate"; cost?: string }
  | { goal: "balance" };

type NewQueueOptions = {
  defaultTenant?: TenantOptions;
  order?: "submitted" | "shortest";
  handover?: boolean;
  clock?: () => number;
};

type QueueStats = {
  waiting: number;
  running: number;
  started: number;
  evicted: number;
  tenants: Record<string, { waiting: number; running: number; share: number; used: Numbers }>;
};

// What a program made, the package's types still take.

gives<Taskfit.ErrorCode>()(some<ErrorCode>());
gives<Taskfit.EngineOptions>()(some<EngineOptions>());
gives<Taskfit.PlanOptions>()(some<PlanOptions>());
gives<Taskfit.GroupOptions>()(some<GroupOptions>());
gives<Taskfit.TaskSpec>()(some<NewTaskFields>());
gives<Taskfit.TaskColumns>()(some<TaskColumns>());
gives<Taskfit.PlacedColumns>()(some<PlacedColumns>());
gives<Taskfit.MoveGoal>()(some<MoveGoal>());
gives<Taskfit.Move>()(some<Move>());
gives<Taskfit.TenantOptions>()(some<TenantOptions>());
gives<Taskfit.QueueOptions>()(some<NewQueueOptions>());
gives<Taskfit.QueueStats>()(some<QueueStats>());
gives<Taskfit.WaitStatus>()(some<WaitStatus<Reason>>());
gives<Taskfit.Grant>()(some<Grant>());

// What a program read, they still have.

gives<string>()(some<Taskfit.ErrorCode>());
gives<NewTaskFields>()(some<Taskfit.TaskSpec>());
gives<PlacedColumns>()(some<Taskfit.PlacedColumns>());
gives<Move>()(some<Taskfit.Move>());
gives<QueueStats>()(some<Taskfit.QueueStats>());
gives<WaitStatus<string>>()(some<Taskfit.WaitStatus>());
gives<Grant>()(some<Taskfit.Grant>());

// Assignment overlooks an optional field that has gone, so those are checked by name.

gives<keyof Taskfit.EngineOptions>()(some<keyof EngineOptions>());
gives<keyof Taskfit.PlanOptions>()(some<keyof PlanOptions>());
gives<keyof Taskfit.GroupOptions>()(some<keyof GroupOptions>());
gives<keyof Taskfit.TaskSpec>()(some<keyof NewTaskFields>());
gives<keyof Taskfit.TaskColumns>()(some<keyof TaskColumns>());
gives<keyof Taskfit.Move>()(some<keyof Move>());
gives<keyof Taskfit.TenantOptions>()(some<keyof TenantOptions>());
gives<keyof Taskfit.QueueOptions>()(some<keyof NewQueueOptions>());
gives<keyof Taskfit.WaitStatus>()(some<keyof WaitStatus<Reason>>());
export const mixedDevices: Taskfit.Amount = { devices: 2, sizes: ["80Gi", 0] };
export const byPrice: Taskfit.MoveGoal = { goal: "consolidate", cost: "price" };

const tasks = some<readonly Taskfit.Task[]>();
const leaseOrId = some<number | string>();

export function useEngine(): void {
  const engine = new Engine(some<EngineOptions>());
  gives<{ workers: number; tasks: number; capacity: Numbers; free: Numbers }>()(engine.totals());
  gives<{ resources: Numbers; priority: number; tenant: string } | undefined>()(engine.task(leaseOrId));
  gives<PlacedColumns>()(engine.placeColumns(some<TaskColumns>()));
  gives<number>()(engine.releaseAll(some<ArrayLike<number | string>>()));
  gives<Float32Array>()(engine.scoreAll(tasks, { into: some<Float32Array>() }));
  gives<Float64Array>()(engine.scoreAll(tasks, { into: some<Float64Array>() }));
  gives<Placement[] | null>()(engine.placeGroup(tasks, undefined, some<GroupOptions>()));
  gives<Placement | null>()(engine.move(leaseOrId));
  gives<Placement | null>()(engine.move(leaseOrId, "a", some<Devices | undefined>()));
  gives<{ moves: Move[]; emptied: string[] }>()(engine.planMoves(some<MoveGoal>()));
  engine.planMoves({ goal: "balance", maxMoves: 1 });
}

export function useFunctions(error: unknown): void {
  gives<readonly Taskfit.Policy[]>()(POLICIES);
  gives<number[] | undefined>()(planCapacity([], [], some<PlanOptions>()).order);
  gives<Error>()(new TaskfitError(some<ErrorCode>(), "a message", ["tasks", 3]));
  if (error instanceof TaskfitError) gives<(string | number)[]>()(error.path);
}

export function useEitherQueue(queue: Queue | AsyncQueue): void {
  gives<WaitStatus<string> | undefined>()(queue.status("a"));
  gives<QueueStats>()(queue.stats());
  queue.setTenant("red", some<TenantOptions>());
  gives<boolean>()(queue.setPriority(leaseOrId, 1));
}

export function useQueue(): void {
  const queue = new Queue(new Engine(), some<NewQueueOptions>());
  gives<Engine>()(queue.engine);
  queue.submitGroup([], "pack", some<GroupOptions>());
  gives<Placement | null>()(queue.next("a"));
  gives<Uint8Array>()(queue.snapshot());
  gives<Queue>()(Queue.restore(some<Uint8Array>()));
  gives<Queue>()(Queue.restore(some<Uint8Array>(), { module: core, clock: Date.now }));
}

export async function useAsyncQueue(): Promise<void> {
  const queue = new AsyncQueue(new Engine(), some<NewQueueOptions>());
  gives<Grant | undefined>()(queue.grant(leaseOrId));
  using grant = await queue.acquire({});
  gives<Grant>()(grant);
}

type Needs = Pick<Taskfit.TaskSpec, "resources" | "selector" | "tolerations" | "prefer" | "minimize" | "spread">;
type Connection = { connection: { host: string; port: number }; prefix?: string };
type DispatcherOptions = Connection &
  Pick<Taskfit.QueueOptions, "tenants" | "defaultTenant" | "order" | "patience"> & {
    needs?: (job: { id: string; name: string; data: { size: number } }) => Needs | undefined;
    policy?: Taskfit.Policy;
    heartbeatTimeout?: number;
  };

gives<BullMq.Needs>()(some<Needs & { tenant?: string; duration?: number }>());
gives<BullMq.DispatcherOptions<{ size: number }>>()(some<DispatcherOptions>());
const dispatcher = new Dispatcher("queue", some<DispatcherOptions>());
dispatcher.on("error", (error) => gives<Error>()(error)).on("leading", () => gives<boolean>()(dispatcher.isLeading));
gives<WaitStatus<string> | undefined>()(dispatcher.status("id"));
gives<BullMq.DispatcherStats | undefined>()(dispatcher.stats());
gives<{ runners: number; waiting: number; running: number; tenants: object }>()(some<BullMq.DispatcherStats>());
gives<Promise<void>>()(dispatcher.close());

type RunnerOptions = Connection &
  Pick<Taskfit.WorkerSpec, "resources" | "labels" | "taints"> & { concurrency?: number };
gives<BullMq.RunnerOptions>()(some<RunnerOptions>());
gives<{ id?: string; data: { size: number }; devices: Devices }>()(some<BullMq.PlacedJob<{ size: number }>>());
new Runner<{ size: number }, number>("queue", async ({ data }) => data.size, some<RunnerOptions>());
new Runner("queue", async (job, _token, signal) => [job.data.size, job.devices.GPU, signal], some<RunnerOptions>());
gives<Promise<void>>()(new Runner("queue", "processor.js", some<RunnerOptions>()).close());
