import type { ConnectionOptions, Job, WorkerOptions } from "bullmq";
import type { Policy, QueueOptions, QueueStats, TaskSpec, WorkerSpec } from "taskfit";

/** What a job asks of its runner. Its id and its priority are BullMQ's. */
export type Needs = Omit<TaskSpec, "id" | "priority" | "worker" | "movable" | "preempt">;

/** A job, as its processor gets it. */
export interface PlacedJob<Data = Job["data"], Result = Job["returnvalue"], Name extends string = string>
  extends Job<Data, Result, Name> {
  /** The device numbers by resource, such as `{ GPU: [2] }`. It is empty if the job holds none. */
  devices: Record<string, number[]>;
}

export interface RunnerOptions extends WorkerOptions, Pick<WorkerSpec, "resources" | "labels" | "taints"> {
  /** The most jobs at once, however little they need. The default is 1,000. */
  concurrency?: number;
}

export interface DispatcherOptions<Data = Job["data"]>
  extends Pick<QueueOptions, "tenants" | "defaultTenant" | "order" | "patience"> {
  connection: ConnectionOptions;
  /** Of the queue's keys. The default is BullMQ's. */
  prefix?: string;
  /** The default gives `job.data.needs`. */
  needs?: (job: { id: string; name: string; data: Data }) => Needs | undefined;
  policy?: Policy;
  /** For how many milliseconds a runner, or the leading dispatcher, may be silent. The default is 10,000. */
  heartbeatTimeout?: number;
}

/** A job counts as running from when it is given room. */
export interface DispatcherStats extends Pick<QueueStats, "waiting" | "running" | "tenants"> {
  runners: number;
}
