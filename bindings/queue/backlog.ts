import { MAX_NAME_LENGTH, type Strategy } from "../../assembly/protocol.js";
import { pastLimit, TaskfitError } from "../core/errors.js";
import type { Address } from "../core/exports.js";
import type { Channel } from "../engine/channel.js";
import { MAX_WAITING } from "../engine/limits.js";
import type { Placement } from "../engine/types.js";

/** A task or a gang that has just started. */
export interface Start {
  /** What `submit` returned for it. */
  submission: Address;
  placements: Placement[];
  /** What was evicted to make room. */
  victims: Placement[];
}

/** The calls to the core's queue that `Queue` and `AsyncQueue` share. */
export class Backlog {
  readonly #channel: Channel;

  constructor(channel: Channel) {
    this.#channel = channel;
  }

  /** Makes the tasks just sent wait, as one. What it returns stands for them until they start or are cancelled. */
  submit(count: number, strategy: Strategy): Address {
    const calls = this.#channel.core.calls;
    const waiting = calls.countWaiting() + count;
    if (waiting > MAX_WAITING) throw pastLimit("task", waiting, MAX_WAITING, "waiting tasks");
    return calls.submit(count, strategy);
  }

  /** The submission that an id waits in, or 0. */
  find(id: string): Address {
    const core = this.#channel.core;
    if (id.length > MAX_NAME_LENGTH) return 0;
    core.begin();
    core.inbox.writeText(id);
    return core.calls.submissionOfId();
  }

  /** It is safe at any time, even while a getter of another call's runs. */
  cancel(submission: Address): void {
    this.#channel.core.calls.cancel(submission);
  }

  /** Starts the next submission in the order that can start, if there is one. */
  startNext(): Start | undefined {
    const channel = this.#channel;
    const { calls, outbox } = channel.core;
    channel.core.begin();
    const submission = calls.startNext();
    if (submission === 0) return undefined;
    const victims = channel.readNamedPlacements(outbox.read());
    return { submission, placements: channel.readNamedPlacements(outbox.read()), victims };
  }
}

/** Whether an error says that the engine is full, which a later release may cure. */
export function isLimit(error: unknown): boolean {
  return error instanceof TaskfitError && error.code === "limit";
}
