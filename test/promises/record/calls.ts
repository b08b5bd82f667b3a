// The runs of calls that are recorded, each from an empty engine.

import type { Policy } from "taskfit";
import type { Library } from "../player.js";
import type { Transcript } from "../transcript.js";
import { EXACT_POLICIES, listPool, openPool, promisedUnder } from "./engine-calls.js";
import { makeMistakes } from "./mistakes.js";
import {
  ASYNC,
  anchorShares,
  BY_PRIORITY_BESIDE_PLACE,
  BY_SHARE,
  evictTheOnlyVictims,
  fillVaults,
  QUEUE_OPTIONS,
} from "./queue-calls.js";
import { SCENES } from "./scenes.js";
import { type Run, Tape } from "./tape.js";

/** The index has 32 workers to a node, so these pools give it one, two and three levels. */
const POOLS = [1, 3, 8, 16, 70, 1100];
const CALLS = 400;

function engineRun(policy: Policy, workers: number): Run {
  const record = (tape: Tape): void => {
    openPool(tape, policy, workers);
    tape.play(promisedUnder(policy), workers > 32 ? 2 * CALLS : CALLS);
    if (workers < 100) listPool(tape);
  };
  return [`${policy} on ${workers} workers`, record];
}

function queueRuns(policy: Policy, workers: number): Run[] {
  const byPriority = (tape: Tape): void => {
    openPool(tape, policy, workers);
    tape.call("newTimedQueue", QUEUE_OPTIONS);
    tape.play(BY_PRIORITY_BESIDE_PLACE, CALLS);
    tape.call("pending");
  };
  const byShare = (tape: Tape): void => {
    openPool(tape, policy, workers);
    anchorShares(tape);
    tape.call("newTimedQueue", QUEUE_OPTIONS);
    tape.play(BY_SHARE, CALLS);
    tape.call("pending");
  };
  return [
    [`a queue's priorities and quotas, ${policy} on ${workers} workers`, byPriority],
    [`a queue's shares, ${policy} on ${workers} workers`, byShare],
  ];
}

function asyncRun(policy: Policy): Run {
  const record = async (tape: Tape): Promise<void> => {
    openPool(tape, policy, 6);
    tape.call("newTimedAsyncQueue", QUEUE_OPTIONS);
    for (let burst = 0; burst < CALLS / 4; burst++) {
      tape.play(ASYNC, 1 + tape.dice.below(6));
      await tape.settle();
    }
  };
  return [`an AsyncQueue under ${policy}`, record];
}

function preempt(tape: Tape): void {
  tape.call("newEngine");
  fillVaults(tape);
  evictTheOnlyVictims(tape);
}

const RUNS: Run[] = [
  ...EXACT_POLICIES.flatMap((policy) => POOLS.map((workers) => engineRun(policy, workers))),
  ...[3, 16, 70].map((workers) => engineRun("min-fragmentation", workers)),
  ...EXACT_POLICIES.flatMap((policy) => [...queueRuns(policy, 3), ...queueRuns(policy, 12), asyncRun(policy)]),
  ["preemption with no choice of victims", preempt],
  ...SCENES,
  ["mistakes", makeMistakes],
];

export async function recordCalls(library: Library): Promise<Transcript[]> {
  const transcripts: Transcript[] = [];
  for (const [seed, [title, record]] of RUNS.entries()) {
    const tape = new Tape(library, seed);
    await record(tape);
    transcripts.push(tape.finish(`seed ${seed}: ${title}`));
  }
  return transcripts;
}
