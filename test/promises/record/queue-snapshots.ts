// Snapshots of queues with a past, and runs of calls that start from each.

import type { Policy, QueueOptions } from "taskfit";
import type { Library } from "../player.js";
import type { Transcript } from "../transcript.js";
import { EXACT_POLICIES, listPool, openPool } from "./engine-calls.js";
import { BY_PRIORITY, QUEUE_OPTIONS } from "./queue-calls.js";
import { beginHandover, endHandover } from "./scenes.js";
import { POLICIES } from "./specs.js";
import { Tape } from "./tape.js";

const FIRST_SEED = 2000;

/** These fill the parts of the format for held room and evictions. What such a queue does next may improve. */
const EAGER_OPTIONS: QueueOptions = { ...QUEUE_OPTIONS, patience: 1, preempt: true, handover: true, order: "shortest" };

/** What a random past leaves waiting is mostly what can never run. */
function submitFeasible(tape: Tape): void {
  const shapes = tape.shapes.filter((shape) => tape.engine.explain(shape).verdict !== "infeasible");
  for (const shape of [...shapes, ...shapes, ...shapes]) {
    tape.call("submit", { ...shape, id: tape.newName("q"), priority: tape.dice.fraction() });
    tape.call("dispatch");
  }
}

function startFromBusyQueue(tape: Tape, policy: Policy, options: QueueOptions): void {
  openPool(tape, policy, 6);
  tape.call("newTimedQueue", options);
  tape.play(BY_PRIORITY, 400);
  submitFeasible(tape);
  tape.startFrom(tape.queueSnapshot(), "restoreQueue");
  tape.passTime();
}

function listQueue(tape: Tape, fields: string[]): void {
  listPool(tape);
  tape.call("roundedStats");
  for (const id of tape.call<string[]>("pending")) tape.call("statusFields", id, fields);
}

function runAll(tape: Tape): void {
  tape.call("runAll");
  tape.call("pending");
}

function plainQueue(tape: Tape, policy: Policy): void {
  startFromBusyQueue(tape, policy, QUEUE_OPTIONS);
  listQueue(tape, ["position", "waited"]);
  if (EXACT_POLICIES.includes(policy)) tape.play(BY_PRIORITY, 150);
  runAll(tape);
}

function eagerQueue(tape: Tape, policy: Policy): void {
  startFromBusyQueue(tape, policy, EAGER_OPTIONS);
  listQueue(tape, ["waited"]);
  runAll(tape);
}

function queueInHandover(tape: Tape): void {
  beginHandover(tape);
  tape.startFrom(tape.queueSnapshot(), "restoreQueue");
  endHandover(tape);
}

export function recordQueueSnapshots(library: Library): Transcript[] {
  let seed = FIRST_SEED;
  function record(title: string, run: (tape: Tape) => void): Transcript {
    const tape = new Tape(library, seed);
    run(tape);
    return tape.finish(`seed ${seed++}: ${title}`);
  }
  return [
    ...POLICIES.flatMap((policy) => [
      record(`a queue under ${policy} keeps its order, ages and quotas`, (tape) => plainQueue(tape, policy)),
      record(`a queue under ${policy} that holds room and evicts loses no task`, (tape) => eagerQueue(tape, policy)),
    ]),
    record("a handover goes on", queueInHandover),
  ];
}
