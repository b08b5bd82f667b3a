// Snapshots of pools with a past, and runs of calls that start from each and bring out all that it holds.

import type { Policy } from "taskfit";
import type { Library } from "../player.js";
import type { Transcript } from "../transcript.js";
import { addWorker, EXACT_POLICIES, listPool, promisedUnder } from "./engine-calls.js";
import { BY_PRIORITY, evictTheOnlyVictims, fillVaults, QUEUE_OPTIONS } from "./queue-calls.js";
import { recordQueueSnapshots } from "./queue-snapshots.js";
import { DECIMALS, POLICIES } from "./specs.js";
import { Tape } from "./tape.js";

type Sequel = [title: string, record: (tape: Tape, policy: Policy) => void];

const FIRST_SEED = 1000;
/** Enough for min-fragmentation to renew its forecast several times. */
const LESSONS = 600;

function teach({ engine, dice, shapes }: Tape): void {
  for (let count = 0; count < LESSONS; count++) {
    const placement = engine.place(dice.pick(shapes));
    if (placement) engine.release(placement.lease);
  }
}

/** What a random past may lack: debts, a resource taken away while held, vast amounts, and names in any script. */
function addRarities({ engine }: Tape): void {
  const resources = { CPU: 2, GPU: { devices: 64 }, disk: 9e18, licence: 1, memory: Infinity };
  engine.addWorker({ id: "größe 🚀", resources, labels: { rack: -2.5 }, taints: ["spot"], maxTasks: 9 });
  engine.adopt({ id: "in debt \ud800", resources: { CPU: 5, absent: 3, licence: 0.25 }, tenant: "red" }, "größe 🚀");
  engine.adopt({ resources: { GPU: 2, disk: 4e18, memory: "3Gi" }, tenant: "blü" }, "größe 🚀", { GPU: [31, 63] });
  engine.updateWorker("größe 🚀", { resources: { ...resources, licence: undefined }, draining: true });
}

function livedInPool(tape: Tape, policy: Policy, workers: number): string {
  tape.call("newEngine", { policy, decimals: DECIMALS });
  for (let count = 0; count < workers; count++) addWorker(tape);
  teach(tape);
  tape.play(promisedUnder(policy), 200 + 4 * workers);
  addRarities(tape);
  fillVaults(tape);
  // The last lease issued is then one that no task holds.
  tape.call("fits", {});
  return tape.snapshot();
}

function releaseEach(tape: Tape): void {
  listPool(tape);
  for (const { lease, task, worker } of tape.engine.placements()) {
    tape.call("task", lease);
    tape.call("release", lease % 2 === 0 ? lease : (task ?? lease));
    tape.call("worker", worker);
  }
  tape.call("placements");
}

function goOn(tape: Tape, policy: Policy): void {
  tape.play(promisedUnder(policy), 200);
}

function goOnWithQueue(tape: Tape): void {
  tape.call("newTimedQueue", QUEUE_OPTIONS);
  tape.play(BY_PRIORITY, 150);
}

const SEQUELS: Sequel[] = [
  ["each lease releases its task", releaseEach],
  ["later calls get the same answers", goOn],
  ["priorities and gangs hold", evictTheOnlyVictims],
];
const EXACT_SEQUELS: Sequel[] = [...SEQUELS, ["held tasks count toward quotas", goOnWithQueue]];

function recordSequels(library: Library, seed: number, policy: Policy, workers: number): Transcript[] {
  const tape = new Tape(library, seed);
  const snapshot = livedInPool(tape, policy, workers);
  const transcripts: Transcript[] = [];
  for (const [title, record] of EXACT_POLICIES.includes(policy) ? EXACT_SEQUELS : SEQUELS) {
    tape.startFrom(snapshot);
    record(tape, policy);
    transcripts.push(tape.finish(`seed ${seed}: ${policy} on ${workers} workers: ${title}`));
  }
  return transcripts;
}

/** The scores of min-fragmentation may improve, so this pins only that its past still bears on them. */
function recordLearning(library: Library, seed: number): Transcript {
  const tape = new Tape(library, seed);
  tape.call("newEngine", { policy: "min-fragmentation" });
  for (let count = 0; count < 16; count++) addWorker(tape);
  const untaught = tape.snapshot();
  teach(tape);
  tape.startFrom(tape.snapshot());
  if (!tape.call("scoresDifferFrom", untaught, tape.shapes)) throw new Error("The policy has learned nothing");
  return tape.finish(`seed ${seed}: min-fragmentation keeps what it has learned`);
}

export function recordSnapshots(library: Library): Transcript[] {
  const transcripts: Transcript[] = [];
  let seed = FIRST_SEED;
  for (const policy of POLICIES) {
    for (const workers of [6, 40]) transcripts.push(...recordSequels(library, seed++, policy, workers));
  }
  return [...transcripts, recordLearning(library, seed), ...recordQueueSnapshots(library)];
}
