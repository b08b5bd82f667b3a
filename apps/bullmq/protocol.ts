// What the dispatcher and the runners tell each other. Any message may be lost or repeated.
//
// A job never leaves BullMQ's queue. The dispatcher offers it to a runner, which checks its own room and claims the job
// in one step. So a wrong offer costs time, and can neither overcommit a runner nor run a job twice.

import { randomUUID } from "node:crypto";
import type { TaskSpec, WorkerSpec } from "taskfit";

/** For so many milliseconds after an offer has come, its followers may start. */
export const FOLLOWING_TIME = 50;

export interface Claim {
  /** The task's id. A job that is offered again gets a new one, since it may still hold room under the last. */
  ticket: string;
  jobId: string;
  /** It changes when the job is edited or started, which makes the claim void. */
  version: string;
}

export interface Offer extends Claim {
  task: TaskSpec;
  devices?: Record<string, number[]>;
  /** Jobs that need the same, to run in the same room one after another. */
  followers: Claim[];
}

/** From the dispatcher to one runner. */
export interface Message {
  /** One dispatcher's time in the lead. */
  term: string;
  /** It rises through a term. */
  sequence: number;
  offers: Offer[];
  wantsState: boolean;
}

export interface RunnerState {
  worker: WorkerSpec;
  held: Offer[];
}

/** From a runner to the dispatcher. */
export interface Report {
  runner: string;
  /** Of the last message that it has acted on. */
  term: string;
  sequence: number;
  /** Tickets whose jobs have run, or are gone. */
  ended: string[];
  /** Tickets whose jobs may still wait. */
  returned: string[];
  state?: RunnerState;
}

const RAW = randomUUID();
const RAW_NUMBERS = new RegExp(`"${RAW}([^"]+)"`, "g");

function markInfinite(_key: string, value: unknown): unknown {
  if (value === Infinity) return `${RAW}1e999`;
  return value === -Infinity ? `${RAW}-1e999` : value;
}

/** JSON has no Infinity, but `JSON.parse` reads 1e999 as that. */
export function encode(message: Message | Report): string {
  return JSON.stringify(message, markInfinite).replace(RAW_NUMBERS, "$1");
}
