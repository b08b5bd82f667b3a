// Taking jobs by their ids, where a BullMQ worker can only take the next.

import type { JobJson } from "bullmq";
import * as bullmq from "bullmq";
import { TaskfitError } from "taskfit";
import type { Claim } from "../protocol.js";
import type { Connection } from "./connection.js";

const DELAY_WHILE_DOWN = 100;

type Claimant = Pick<bullmq.Worker, "id" | "opts">;

export interface Claimed {
  /** For the first so many claims: the job, or why it could not be had. */
  outcomes: (JobJson | "gone" | "changed")[];
  /** If the queue is paused or at a limit, the milliseconds until the rest are worth another try. */
  delay: number;
  isQueueEmpty: boolean;
}

export function checkBullMq(): void {
  if (!("RedisQueueBackend" in bullmq)) throw new TaskfitError("invalid-input", "taskfit/bullmq needs BullMQ 6");
}

/** The lock that a worker holds on a job. */
export function tokenOf(worker: Claimant, { ticket }: Claim): string {
  return `${worker.id}:${ticket}`;
}

/** Makes the jobs active and locks them for the worker, in order, as far as the queue's limits allow. */
export async function claimJobs(
  connection: Connection,
  worker: Claimant,
  claims: Claim[],
  ignoresLimits = false,
): Promise<Claimed> {
  if (connection.isDown) return { outcomes: [], delay: DELAY_WHILE_DOWN, isQueueEmpty: false };
  const { lockDuration, name, limiter } = worker.opts;
  const terms = JSON.stringify({ lockDuration, name, ...limiter, ignoresLimits });
  const args = claims.flatMap((claim) => [claim.jobId, claim.version, tokenOf(worker, claim)]);
  const [json, delay, jobsLeft] = await connection.run<[string, number, number]>("CLAIM", [Date.now(), terms, ...args]);
  const outcomes: (string[] | "gone" | "changed")[] = JSON.parse(json);
  return {
    outcomes: outcomes.map((each) => (typeof each === "string" ? each : bullmq.raw2NextJobData([each])[0])),
    delay,
    isQueueEmpty: jobsLeft === 0,
  };
}
