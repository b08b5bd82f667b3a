// A program that uses every public type of release 1.0.0. It is compiled, and never run.
// The shapes are spelled out here, so that they do not follow the package's as those change.

import type * as Taskfit from "taskfit";
import { AsyncQueue, Engine, parseQuantity, planCapacity, Queue, TaskfitError } from "taskfit";
import * as dask from "taskfit/dask";
import * as lapis from "taskfit/lapis";
import * as ray from "taskfit/ray";
import * as scaler from "taskfit/scaler";
import core from "taskfit/taskfit.wasm";

/** Any value of the type. */
declare function some<T>(): T;
/** Compiles if the value is a T, and its type has not decayed to `any`. */
declare function gives<T>(): <Value extends T>(value: Value, ...check: 0 extends 1 & Value ? [never] : []) => void;

type Numbers = Record<string, number>;
type Quantity = number | string;
type Amount = Quantity | { devices: number; size?: Quantity };
type Resources = Record<string, Amount | undefined>;
type LabelValue = string | number | boolean;
type Tests = {
  not?: LabelValue | LabelValue[];
  exists?: boolean;
  gt?: number;
  gte?: number;
  lt?: number;
  lte?: number;
};
type Condition = LabelValue | LabelValue[] | Tests;
type Selector = Record<string, Condition | undefined> | Record<string, Condition | undefined>[];
type Spread = { group: string; by?: string; maxSkew?: number; maxPerDomain?: number };
type Policy = "best-fit" | "first-fit" | "least-loaded" | "cost-fit" | "min-fragmentation";
type GroupStrategy = "pack" | "spread" | "strict-pack" | "strict-spread";
type ReasonKind = "worker" | "selector" | "taint" | "capacity" | "draining" | "max-tasks" | "busy" | "spread";
type ErrorCode = "invalid-input" | "duplicate-id" | "unknown-worker" | "limit" | "bad-snapshot";
type Placement = { lease: number; worker: string; task?: string; devices?: Record<string, number[]> };
type Plan = { workers: { type: string; tasks: number[] }[]; cost: number; lowerBound: number; unplaceable: number[] };
type WorkerType = WorkerSpec & { cost?: number; overhead?: Record<string, Quantity | undefined>; max?: number };
type Task = TaskSpec | Taskfit.PreparedTask;

type WorkerSpec = {
  id: string;
  resources?: Resources;
  labels?: Record<string, LabelValue | undefined>;
  taints?: string[];
  maxTasks?: number;
  draining?: boolean;
};

type TaskSpec = {
  id?: string;
  resources?: Resources;
  selector?: Selector;
  tolerations?: (string | { prefix: string })[];
  worker?: string;
  prefer?: { selector: Selector; weight?: number }[];
  spread?: Spread | Spread[];
  priority?: number;
  tenant?: string;
};

type WorkerState = {
  id: string;
  labels: Record<string, string>;
  taints: string[];
  draining: boolean;
  tasks: number;
  maxTasks: number;
  capacity: Numbers;
  free: Numbers;
  devices: Record<string, number[]>;
};

/** The kinds of reason may grow. */
type Explanation<Kind> = {
  verdict: "now" | "later" | "infeasible";
  message: string;
  reasons: { kind: Kind; name?: string; workers: number }[];
};

type QueueOptions = {
  tenants?: Record<string, { weight?: number; quota?: Record<string, Quantity> }>;
  patience?: number;
  preempt?: boolean;
};

// What a program made, the package's types still take.

gives<Taskfit.Quantity>()(some<Quantity>());
gives<Taskfit.Amount>()(some<Amount>());
gives<Taskfit.Resources>()(some<Resources>());
gives<Taskfit.LabelValue>()(some<LabelValue>());
gives<Taskfit.Condition>()(some<Condition>());
gives<Taskfit.Selector>()(some<Selector>());
gives<Taskfit.Spread>()(some<Spread>());
gives<Taskfit.Policy>()(some<Policy>());
gives<Taskfit.GroupStrategy>()(some<GroupStrategy>());
gives<Taskfit.ReasonKind>()(some<ReasonKind>());
gives<Taskfit.WorkerSpec>()(some<WorkerSpec>());
gives<Taskfit.WorkerType>()(some<WorkerType>());
gives<Taskfit.TaskSpec>()(some<TaskSpec>());
gives<Taskfit.Task>()(some<Task>());
gives<Taskfit.QueueOptions>()(some<QueueOptions>());
gives<Taskfit.Placement>()(some<Placement>());
gives<Taskfit.WorkerState>()(some<WorkerState>());
gives<Taskfit.Explanation>()(some<Explanation<ReasonKind>>());
gives<Taskfit.Plan>()(some<Plan>());

// What a program read, they still have.

gives<Placement>()(some<Taskfit.Placement>());
gives<WorkerState>()(some<Taskfit.WorkerState>());
gives<Explanation<string>>()(some<Taskfit.Explanation>());
gives<Plan>()(some<Taskfit.Plan>());
gives<Quantity>()(some<Taskfit.Quantity>());
gives<Amount>()(some<Taskfit.Amount>());
gives<TaskSpec>()(some<Taskfit.TaskSpec>());
gives<WorkerSpec>()(some<Taskfit.WorkerSpec>());

// Assignment overlooks an optional field that has gone, so those are checked by name.

gives<keyof Taskfit.TaskSpec>()(some<keyof TaskSpec>());
gives<keyof Taskfit.WorkerSpec>()(some<keyof WorkerSpec>());
gives<keyof Taskfit.WorkerType>()(some<keyof WorkerType>());
gives<keyof Taskfit.Spread>()(some<keyof Spread>());
gives<keyof Taskfit.Placement>()(some<keyof Placement>());
gives<keyof Taskfit.QueueOptions>()(some<keyof QueueOptions>());
gives<keyof Taskfit.Explanation["reasons"][number]>()("name");
export const everyTest: Taskfit.Condition = { not: "a", exists: true, gt: 1, gte: 1, lt: 2, lte: 2 };
export const sizedDevices: Taskfit.Amount = { devices: 2, size: "80Gi" };
export const weighted: Taskfit.TaskSpec = { prefer: [{ selector: {}, weight: 2 }] };
export const limited: Taskfit.QueueOptions = { tenants: { red: { weight: 2, quota: { CPU: "1" } } } };

const task = some<Task>();
const tasks = some<readonly Task[]>();
const leaseOrId = some<number | string>();

export function useEngine(): void {
  const engine = new Engine({ policy: some<Policy>(), decimals: some<Numbers>(), module: core });
  gives<Engine>()(new Engine());
  gives<WebAssembly.Module>()(core);
  engine.addWorker(some<WorkerSpec>());
  engine.updateWorker("a", some<Partial<Omit<WorkerSpec, "id">>>());
  gives<Placement[]>()(engine.removeWorker("a"));
  gives<WorkerState | undefined>()(engine.worker("a"));
  gives<WorkerState[]>()(engine.workers());
  gives<Taskfit.PreparedTask>()(engine.prepare(some<Omit<TaskSpec, "id">>()));
  gives<Placement | null>()(engine.place(task));
  gives<(Placement | null)[]>()(engine.placeAll(tasks));
  gives<(Placement | null)[]>()(engine.placeAll(tasks, { optimize: some<boolean | undefined>() }));
  gives<Placement[] | null>()(engine.placeGroup(tasks));
  gives<Placement[] | null>()(engine.placeGroup(tasks, some<GroupStrategy>()));
  gives<Placement>()(engine.adopt(task, "a"));
  gives<Placement>()(engine.adopt(task, "a", { GPU: [0] }));
  gives<Placement | null>()(engine.resize(leaseOrId, some<Resources>()));
  gives<boolean>()(engine.release(leaseOrId));
  gives<Placement | undefined>()(engine.placement(leaseOrId));
  gives<Placement[]>()(engine.placements());
  gives<Placement[]>()(engine.placements("a"));
  gives<{ worker: string; score: number }[]>()(engine.candidates(task));
  gives<{ worker: string; score: number }[]>()(engine.candidates(task, 3));
  gives<Float64Array>()(engine.scoreAll(tasks));
  gives<Explanation<Taskfit.ReasonKind>>()(engine.explain(task));
  gives<Uint8Array>()(engine.snapshot());
  gives<Engine>()(Engine.restore(some<Uint8Array>()));
  gives<Engine>()(Engine.restore(some<Uint8Array>(), { module: core }));
}

export function useFunctions(error: unknown): void {
  gives<number>()(parseQuantity(some<Quantity>()));
  gives<Plan>()(planCapacity(some<readonly TaskSpec[]>(), some<readonly WorkerType[]>()));
  gives<Error>()(new TaskfitError(some<ErrorCode>(), "a message"));
  if (error instanceof TaskfitError) gives<string>()(error.code);
}

export function useQueue(): void {
  const queue = new Queue(new Engine(), some<QueueOptions>());
  gives<Queue>()(new Queue(new Engine()));
  queue.submit(some<TaskSpec & { id: string }>());
  queue.submitGroup(some<readonly (TaskSpec & { id: string })[]>());
  queue.submitGroup([], some<GroupStrategy>());
  gives<boolean>()(queue.cancel("a"));
  gives<{ started: Placement[]; evicted: Placement[] }>()(queue.dispatch());
  gives<string[]>()(queue.pending());
}

export async function useAsyncQueue(): Promise<void> {
  const queue = new AsyncQueue(new Engine(), some<QueueOptions>());
  gives<Promise<Placement>>()(new AsyncQueue(new Engine()).acquire(task));
  using grant = await queue.acquire(task, { signal: some<AbortSignal | undefined>() });
  gives<Placement & { signal: AbortSignal; release(): void }>()(grant);
}

export function useRay(): void {
  type Acquired = { bundles: Numbers[]; strategy: string; headBundleIsEmpty: boolean };
  type Launch = { numCpus: number; numGpus: number; memory: number; resources: Numbers };
  const total: ray.Resources = some<Numbers>();
  const request: ray.ResourceRequest = { bundles: some<Numbers[]>(), strategy: some<string | undefined>() };
  const lease: ray.AcquiredResources = some<Acquired>();
  const manager = new ray.FixedResourceManager(total, { allowStrictPack: true });
  gives<ray.FixedResourceManager>()(new ray.FixedResourceManager(total));
  manager.requestResources(request);
  manager.cancelResourceRequest({ bundles: [] });
  manager.freeResources(lease);
  manager.clear();
  gives<boolean>()(manager.hasResourcesReady(request));
  gives<Acquired | null>()(manager.acquireResources(request));
  gives<Numbers>()(manager.availableResources());
  gives<Acquired & { headCpus: number; requiredResources: Numbers }>()(manager.describeRequest(request));
  gives<Launch[]>()(manager.annotate(lease, 2));
  gives<ray.LaunchOptions>()(some<Launch>());
  gives<Numbers>()(ray.parseResources("{}"));
  gives<Taskfit.Selector>()(ray.toSelector({ zone: "a" }));
  gives<boolean>()(ray.matchesLabels({ zone: "a" }, { zone: "b" }));
}

export function useScaler(): void {
  const capabilities: scaler.Capabilities = some<Numbers>();
  const policy = new scaler.SimplePolicy("allocate=even_load; scaling=no");
  const state = { tasks: [capabilities], workerCount: 1, managedWorkerCount: 1, maxTaskConcurrency: 1 };
  gives<boolean>()(policy.addWorker("a", capabilities, 10));
  gives<string[]>()(policy.removeWorker("a"));
  gives<string[]>()(policy.getWorkerIds());
  gives<string | null>()(policy.assignTask({ taskId: "t", capabilities }));
  gives<string | null>()(policy.removeTask("t"));
  gives<string | null>()(policy.getWorkerByTaskId("t"));
  gives<boolean>()(policy.hasAvailableWorker());
  gives<boolean>()(policy.hasAvailableWorker(capabilities));
  gives<Record<string, string[]>>()(policy.balance());
  gives<Record<string, { free: number; sent: number }>>()(policy.statistics());
  gives<string[] | undefined>()(policy.statistics().a?.capabilities);
  gives<{ capabilities: Numbers; taskConcurrency: number }[] | null>()(policy.getScalingCommands(state));
  gives<Numbers>()(new scaler.WorkerCapabilities("gpu").toObject());
  gives<string>()(new scaler.WorkerCapabilities("gpu").toString());
  gives<Taskfit.WorkerSpec>()(scaler.toWorkerSpec("a", capabilities));
  gives<Taskfit.WorkerSpec>()(scaler.toWorkerSpec("a", capabilities, 10));
  gives<Taskfit.TaskSpec & { id: string }>()(scaler.toTaskSpec({ taskId: "t", capabilities }));
}

export function useLapis(): void {
  const resources: lapis.Resources = some<Numbers>();
  const scheduler = new lapis.CondorJobScheduler();
  scheduler.registerDrone("d", resources);
  scheduler.updateDrone("d");
  scheduler.updateDrone("d", resources);
  scheduler.unregisterDrone("d");
  scheduler.submitJob("j", resources);
  scheduler.jobFinished("j", true);
  gives<number>()(scheduler.interval);
  gives<string | null>()(scheduler.scheduleJob(resources));
  gives<{ job: string; drone: string }[]>()(scheduler.runCycle());
  gives<string[][]>()(scheduler.droneClusters());
  gives<string[]>()(scheduler.droneList());
  gives<string[]>()(scheduler.jobQueue());
  gives<Numbers>()(scheduler.availableResources("d"));
}

export function useDask(): void {
  const log = some<(message: string) => void>();
  const env = some<Record<string, string | undefined>>();
  const host: dask.Host = { env, cpuCount: 8, memoryLimit: 1e9, logger: { info: log, warn: log } };
  const count = some<number | null | undefined>();
  const memory = some<string | number | null | undefined>();
  const spec = some<string | Record<string, number | string | boolean> | null | undefined>();
  gives<number>()(dask.parseBytes(some<string | number>()));
  gives<Numbers>()(dask.parseDaskResourceSpec());
  gives<Numbers>()(dask.parseDaskResourceSpec(spec, host));
  gives<[number, number]>()(dask.nprocessesNthreads());
  gives<[number, number]>()(dask.nprocessesNthreads(8));
  gives<[number, number, number]>()(dask.resolveWorkerConfiguration());
  gives<[number, number, number]>()(dask.resolveWorkerConfiguration(count, count, memory, host));
  gives<number>()(dask.getUsableCpusPerNode());
  gives<number>()(dask.getUsableCpusPerNode({}));
  gives<number>()(dask.getUsableMemoryPerNode());
  gives<number>()(dask.getUsableMemoryPerNode(host));
  gives<Taskfit.WorkerSpec[]>()(dask.toWorkerSpecs());
  gives<Taskfit.WorkerSpec[]>()(
    dask.toWorkerSpecs(
      { node: "n", workersPerNode: count, threadsPerWorker: count, memoryPerWorker: memory, resources: spec },
      host,
    ),
  );
}
