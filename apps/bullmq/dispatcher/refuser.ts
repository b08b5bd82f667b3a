// Fails the jobs whose needs are malformed. It does so as a worker, so that BullMQ tells their parents and listeners.

import { type JobJson, UnrecoverableError, Worker, type WorkerOptions } from "bullmq";
import type { Claim } from "../protocol.js";
import { claimJobs, tokenOf } from "../redis/claim.js";
import { Connection } from "../redis/connection.js";

export interface Refusal extends Claim {
  error: Error;
}

export class Refuser extends Worker {
  /** The dispatcher has no other. */
  readonly connection = new Connection(this.backend);

  constructor(queueName: string, options: Pick<WorkerOptions, "connection" | "prefix">) {
    super(queueName, null, { ...options, name: "taskfit-dispatcher", autorun: false });
  }

  async refuse(refusals: Refusal[]): Promise<void> {
    const { outcomes } = await claimJobs(this.connection, this, refusals, true);
    const failures = outcomes.map(
      (job, index) => typeof job !== "string" && this.#fail(job, refusals[index] as Refusal),
    );
    await Promise.all(failures);
  }

  async #fail(json: JobJson, refusal: Refusal): Promise<void> {
    const token = tokenOf(this, refusal);
    // Its data may be what is malformed. Failing a job does not write the data back.
    const job = await this.nextJobFromJobData(json.repeatJobKey ? json : { ...json, data: "{}" }, refusal.jobId, token);
    await job?.moveToFailed(new UnrecoverableError(refusal.error.message), token, false);
  }
}
