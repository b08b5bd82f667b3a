// Small pools in which the rules leave one answer, for what random runs cannot pin.

import type { QueueOptions, TaskSpec } from "taskfit";
import { POLICIES } from "./specs.js";
import type { Run, Tape } from "./tape.js";

function taskOf(id: string, CPU: number, fields: TaskSpec = {}): TaskSpec {
  return { id, resources: { CPU }, ...fields };
}

function openQueue(tape: Tape, options: QueueOptions, kind = "newTimedQueue"): void {
  tape.call("newEngine");
  tape.call("addWorker", { id: "a", resources: { CPU: 4 } });
  tape.call(kind, { patience: Infinity, ...options });
}

function reasons(tape: Tape): void {
  openQueue(tape, { patience: 0, tenants: { red: { quota: { CPU: 1 } } } });
  tape.call("place", taskOf("running", 1, { tenant: "red" }));
  const tasks = [taskOf("ready", 1), taskOf("busy", 4), taskOf("vast", 5)];
  for (const task of [...tasks, taskOf("quota", 1, { tenant: "red" }), taskOf("past quota", 2, { tenant: "red" })]) {
    tape.call("submit", task);
    tape.call("statusFields", task.id, ["reason"]);
    tape.call("cancel", task.id);
  }
}

function strictOrder(tape: Tape): void {
  openQueue(tape, { patience: 0 });
  tape.call("place", taskOf("running", 1));
  tape.call("submit", taskOf("first", 4));
  tape.call("submit", taskOf("second", 1));
  tape.call("dispatch");
  tape.call("statusFields", "second", ["position", "reason"]);
  tape.call("release", "running");
  tape.call("dispatch");
}

function shortestFirst(tape: Tape): void {
  openQueue(tape, { order: "shortest" });
  for (const duration of [900, 1, 30]) tape.call("submit", taskOf(`lasts ${duration}`, 1, { duration }));
  tape.call("reopenQueue");
  tape.call("dispatch");
}

export function beginHandover(tape: Tape): void {
  openQueue(tape, { preempt: true, handover: true });
  tape.call("submit", taskOf("low", 3));
  tape.call("dispatch");
  tape.call("submit", taskOf("polite", 4, { priority: 1, preempt: false }));
  tape.call("dispatch");
  tape.call("submit", taskOf("urgent", 4, { priority: 2 }));
  tape.call("dispatch");
}

export function endHandover(tape: Tape): void {
  tape.call("statusFields", "urgent", ["reason"]);
  tape.call("dispatch");
  for (const id of ["low", "urgent", "polite"]) {
    tape.call("release", id);
    tape.call("dispatch");
    tape.call("pending");
  }
  tape.call("submit", taskOf("last", 4, { priority: 1 }));
  tape.call("dispatch");
  tape.call("roundedStats");
}

function handover(tape: Tape): void {
  beginHandover(tape);
  endHandover(tape);
}

async function asyncHandover(tape: Tape): Promise<void> {
  openQueue(tape, { preempt: true, handover: true }, "newTimedAsyncQueue");
  tape.call("adopt", taskOf("adopted", 3), "a");
  tape.call("takeGrant", "adopted", "adopted");
  tape.call("takeGrant", "nobody", "nobody");
  tape.call("acquire", "urgent", taskOf("urgent", 4, { priority: 1 }));
  await tape.settle();
  tape.call("setTime", 7);
  tape.call("statusFields", "urgent", ["position", "waited", "reason"]);
  tape.call("releaseGrant", "adopted");
  await tape.settle();
  tape.call("removeWorker", "a");
  await tape.settle();
}

/** Only rack 2 holds two members, and none holds three. */
function gangsInRacks(tape: Tape): void {
  tape.call("newEngine");
  tape.call("addWorker", { id: "a", resources: { CPU: 1 }, labels: { rack: 1 } });
  tape.call("addWorker", { id: "b", resources: { CPU: 2 }, labels: { rack: 2 } });
  tape.call("newQueue", { patience: Infinity });
  for (const ids of ["xyz", "pq"]) {
    const members = [...ids].map((id) => taskOf(id, 1));
    tape.call("submitGroup", members, "pack", { within: "rack" });
    tape.call("dispatch");
  }
}

/** Only "share" can move, and only to the one card of "b" that is in service. */
function theOnlyMove(tape: Tape): void {
  tape.call("newEngine");
  tape.call("addWorker", { id: "a", resources: { GPU: { devices: 1 } }, labels: { price: 9 } });
  tape.call("addWorker", { id: "b", resources: { GPU: { devices: 2, sizes: [0, 1] } } });
  tape.call("adopt", { id: "share", resources: { GPU: 0.5 }, movable: true }, "a");
  tape.call("adopt", { id: "fixed", resources: { GPU: 0.25 } }, "b");
  tape.call("planMoves", { goal: "drain", workers: ["a"] });
  tape.call("planMoves", { goal: "drain", workers: ["b"] });
  tape.call("planMoves", { goal: "fit", tasks: [{ resources: { GPU: 1 } }] });
  tape.call("planMoves", { goal: "consolidate", cost: "price" });
  tape.call("planMoves", { goal: "consolidate", maxMoves: 0 });
  tape.call("placements");
}

function plansAndPolicies(tape: Tape): void {
  const tasks = [taskOf("a", 1), taskOf("vast", 9), taskOf("b", 2)];
  const types = [{ id: "type", resources: { CPU: 2, disk: 1e15 } }];
  tape.call("tasksInPlan", tasks, types, { ordered: true, decimals: { disk: 0 } });
  for (const policy of POLICIES) tape.call("hasPolicy", policy);
}

export const SCENES: Run[] = [
  ["why a task waits", reasons],
  ["a patience of 0", strictOrder],
  ["the shortest first", shortestFirst],
  ["a handover", handover],
  ["an AsyncQueue's handover", asyncHandover],
  ["gangs within a rack", gangsInRacks],
  ["plans with no choice of moves", theOnlyMove],
  ["an ordered plan, and the policies' names", plansAndPolicies],
];
