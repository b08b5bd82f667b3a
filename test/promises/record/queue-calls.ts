// Calls on a queue whose answers are promised. Held room, ties between tenants' shares, draining workers' part in
// shares, and the choice among victims may all be corrected, so no answer here depends on them.

import type { QueueOptions, TaskSpec } from "taskfit";
import { addWorker, pinnedGroup, place, release, removeWorker, updateWorker } from "./engine-calls.js";
import { STRATEGIES, TENANTS } from "./specs.js";
import type { Action, Mix, Tape } from "./tape.js";

/** No two tenants' weighted shares are equal unless both are 0, as no ratio of these weights is a fraction. */
export const QUEUE_OPTIONS: QueueOptions = {
  patience: Infinity,
  defaultTenant: { quota: { CPU: 40 } },
  tenants: {
    red: { weight: Math.SQRT2, quota: { CPU: 12, GPU: 2.5 } },
    blü: { weight: Math.PI, quota: { memory: "40Gi" } },
  },
};

type Terms = Pick<TaskSpec, "priority" | "tenant">;
type DrawTerms = (tape: Tape) => Terms;

/** Tenants never meet at one priority, so shares decide nothing. */
const tenantsApart: DrawTerms = ({ dice }) => {
  const position = dice.below(TENANTS.length);
  return { tenant: TENANTS[position], priority: position + dice.pick([-3, 0, 3]) };
};

const tenantsTogether: DrawTerms = ({ dice }) => ({ tenant: dice.pick(TENANTS), priority: dice.pick([0, 0, 0, 1]) });

/** The id of a task that waits, runs or has gone. */
function recentId(tape: Tape): string {
  const next = Number(tape.newName(""));
  return `q${next - 1 - tape.dice.below(12)}`;
}

const setTenant: Action = (tape) => {
  const weight = tape.dice.pick([Math.E, Math.LN2]);
  return tape.call("setTenant", "red", { weight, quota: tape.dice.maybe(0.7, [{ CPU: 6 }, { GPU: "1500m" }]) });
};

/** To a priority that no other task has. */
const setPriority: Action = (tape) => tape.call("setPriority", recentId(tape), 10 * tape.dice.fraction() - 4);

const ON_EITHER_QUEUE: Mix = [
  [1, setTenant],
  [2, setPriority],
  [3, (tape) => tape.passTime()],
  [1, (tape) => tape.call("roundedStats")],
];

function waitingCalls(terms: DrawTerms): Mix {
  const submit: Action = (tape) => tape.call("submit", { ...tape.someTask(), ...terms(tape), id: tape.newName("q") });
  const submitGroup: Action = (tape) => {
    const shared = terms(tape);
    const tasks = pinnedGroup(tape).map((task) => ({ ...task, ...shared, id: tape.newName("q") }));
    return tape.call("submitGroup", tasks, tape.dice.maybe(0.5, STRATEGIES));
  };
  return [
    [30, submit],
    [4, submitGroup],
    [14, (tape) => tape.call("dispatch")],
    [6, (tape) => tape.call("cancel", recentId(tape))],
    [1, (tape) => tape.call("pending")],
    [4, (tape) => tape.call("next", tape.someWorker())],
    [1, (tape) => tape.call("reopenQueue")],
    ...ON_EITHER_QUEUE,
    [1, (tape) => tape.call("submit", { ...terms(tape), id: recentId(tape) })],
    [1, (tape) => tape.call("fits", { id: recentId(tape) })],
  ];
}

const POOL_CHANGES: Mix = [
  [2, addWorker],
  [1, removeWorker],
  [3, updateWorker],
];

/** What fits, priorities, ages and quotas, in a pool that changes. */
export const BY_PRIORITY: Mix = [
  ...waitingCalls(tenantsApart),
  ...POOL_CHANGES,
  [22, release],
  [4, (tape) => tape.call("statusFields", recentId(tape), ["position", "waited"])],
];
export const BY_PRIORITY_BESIDE_PLACE: Mix = [...BY_PRIORITY, [3, place]];

/** Ends the draining, and gives every tenant a share for good, so that none is ever 0. */
export function anchorShares(tape: Tape): void {
  for (const { id, draining } of tape.engine.workers()) {
    if (draining) tape.call("updateWorker", id, { draining: false });
  }
  tape.call("addWorker", { id: "anchor", resources: { CPU: 1 }, maxTasks: 0 });
  for (const tenant of TENANTS) tape.call("adopt", { tenant, resources: { CPU: 0.1 } }, "anchor");
}

const releaseAllButAnchors: Action = (tape) => {
  const others = tape.engine.placements().filter(({ worker }) => worker !== "anchor");
  return tape.call("release", tape.someHandle(others));
};

/** Fair shares, after `anchorShares`. */
export const BY_SHARE: Mix = [...waitingCalls(tenantsTogether), [22, releaseAllButAnchors]];

export const ASYNC: Mix = [
  [24, (tape) => tape.call("acquire", tape.newName("q"), { ...tape.someTask(), ...tenantsApart(tape) })],
  [1, (tape) => tape.call("acquire", tape.newName("q"), { resources: { CPU: -1 } })],
  [5, (tape) => tape.call("abort", recentId(tape))],
  [10, (tape) => tape.call("releaseGrant", recentId(tape))],
  [12, release],
  ...ON_EITHER_QUEUE,
  ...POOL_CHANGES,
];

/** Two workers that only the tasks of `evictTheOnlyVictims` can use, full of a gang and a task that outranks it. */
export function fillVaults(tape: Tape): void {
  const member = { resources: { vault: 1 }, priority: 1.5 };
  tape.call("addWorker", { id: "vault-a", resources: { vault: 2 } });
  tape.call("addWorker", { id: "vault-b", resources: { vault: 1 } });
  tape.call("place", { id: "senior", resources: { vault: 1 }, priority: 7, worker: "vault-a" });
  tape.call("placeGroup", [
    { ...member, id: "member-a", worker: "vault-a" },
    { ...member, id: "member-b", worker: "vault-b" },
  ]);
}

/** Preemption where there is no choice of victims. It shows each held task's priority, and who is in a gang. */
export function evictTheOnlyVictims(tape: Tape): void {
  tape.call("newQueue", { patience: Infinity, preempt: true });
  const attempts: [id: string, vault: number, priority: number][] = [
    ["equal to the gang", 1, 1.5],
    ["equal to the senior", 2, 7],
    ["above the gang", 1, 1.75],
    ["above all", 2, 7.5],
  ];
  for (const [id, vault, priority] of attempts) {
    tape.call("submit", { id, resources: { vault }, priority, worker: "vault-a" });
    tape.call("evictions");
    tape.call("pending");
    tape.call("cancel", id);
  }
  tape.call("release", "above all");
  tape.call("dispatch");
}
