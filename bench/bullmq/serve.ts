// What one process of the benchmark does: dispatch, or run jobs in one of three ways.

import { setTimeout as delay } from "node:timers/promises";
import { DelayedError, type Job, Worker } from "bullmq";
import { Engine, type Resources } from "taskfit";
import { Dispatcher, type Needs, Runner } from "taskfit/bullmq";

export interface JobData {
  needs: Needs;
  milliseconds: number;
}

export interface Role {
  kind: "dispatcher" | "runner" | "worker" | "bouncer";
  queue: string;
  connection: { host: string; port: number };
  resources?: Resources;
  concurrency?: number;
  /** For a bouncer: how long a job that does not fit is put off. */
  bounceDelay?: number;
}

async function work({ data }: Job<JobData>): Promise<void> {
  if (data.milliseconds > 0) await delay(data.milliseconds);
}

/** It takes any job, and puts back one for which it has no room. */
function bouncing({ resources, bounceDelay = 0 }: Role): (job: Job<JobData>, token?: string) => Promise<void> {
  const engine = new Engine();
  engine.addWorker({ id: "self", resources });
  return async (job, token) => {
    const placement = engine.place(job.data.needs);
    if (!placement) {
      await job.moveToDelayed(Date.now() + bounceDelay, token);
      throw new DelayedError();
    }
    await work(job);
    engine.release(placement.lease);
  };
}

export function serve(role: Role): void {
  const { kind, queue, connection, resources, concurrency } = role;
  const ready = (): void => console.log("ready");
  if (kind === "dispatcher") new Dispatcher(queue, { connection }).on("leading", ready);
  else if (kind === "runner") new Runner(queue, work, { connection, resources, concurrency }).once("ready", ready);
  else new Worker(queue, kind === "worker" ? work : bouncing(role), { connection, concurrency }).once("ready", ready);
}
