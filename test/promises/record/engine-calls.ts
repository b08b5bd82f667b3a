// Calls on an engine whose answers are promised.

import type { GroupOptions, MoveGoal, Policy, TaskSpec } from "taskfit";
import { DECIMALS, STRATEGIES, taskResources, workerFields } from "./specs.js";
import type { Action, Mix, Tape } from "./tape.js";

export const EXACT_POLICIES: Policy[] = ["best-fit", "first-fit", "least-loaded", "cost-fit"];

/** `scoreAll` and its like answer for every worker, which in a large pool would swell the files. */
const SMALL_POOL = 20;

export function openPool(tape: Tape, policy: Policy, workers: number): void {
  tape.call("newEngine", { policy, decimals: tape.dice.maybe(0.5, [DECIMALS]) });
  for (let count = 0; count < workers; count++) addWorker(tape);
}

export function listPool(tape: Tape): void {
  tape.call("workers");
  tape.call("placements");
  tape.call("totals");
}

function inSmallPools(action: Action): Action {
  return (tape) => tape.engine.workers().length <= SMALL_POOL && action(tape);
}

function taskOrPrepared(tape: Tape): unknown {
  return tape.prepared.length > 0 && tape.dice.chance(0.2) ? tape.dice.pick(tape.prepared) : tape.someTask();
}

/** With a named worker, no devices and no spread rule, a group's member has one possible place. */
export function pinnedMember(tape: Tape, worker: string): TaskSpec {
  const task = tape.someTask();
  return { ...task, worker, spread: undefined, resources: { ...task.resources, GPU: undefined, VRAM: undefined } };
}

export function pinnedGroup(tape: Tape): TaskSpec[] {
  const workers = tape.dice.several(3, () => tape.someWorker());
  return tape.dice.several(3, () => pinnedMember(tape, tape.dice.pick(workers)));
}

export const addWorker: Action = (tape) => tape.call("addWorker", tape.newWorker());
export const removeWorker: Action = (tape) => tape.call("removeWorker", tape.someWorker());
export const release: Action = (tape) => tape.call("release", tape.someHandle());
export const place: Action = (tape) => tape.call("place", taskOrPrepared(tape));

export const updateWorker: Action = (tape) => {
  const fields = Object.entries(workerFields(tape.dice)).filter(() => tape.dice.chance(0.4));
  return tape.call("updateWorker", tape.someWorker(), Object.fromEntries(fields));
};

const prepare: Action = (tape) => tape.prepared.push(tape.call("prepare", tape.dice.pick(tape.shapes)));

const placeAll: Action = (tape) => {
  const tasks = tape.dice.several(8, () => taskOrPrepared(tape));
  return tape.call("placeAll", tasks);
};

const placeHeldId: Action = (tape) => tape.call("place", { id: String(tape.someHandle()) });

const adopt: Action = (tape) => {
  const devices = tape.dice.maybe(0.3, [{ GPU: [0] }, { GPU: [1] }, { GPU: [1, 0] }, { GPU: [] }]);
  return tape.call("adopt", taskOrPrepared(tape), tape.someWorker(), devices);
};

/** Up to 8 tasks without spread rules are placed whenever they can be. Where they go may improve. */
const tryGroup: Action = (tape) => {
  const tasks = tape.dice.several(4, () => ({ ...tape.someTask(), spread: undefined }));
  return tape.call("groupFits", tasks, tape.dice.maybe(0.8, STRATEGIES));
};

const TOPOLOGIES: GroupOptions[] = [{ within: "zone" }, { near: ["rack"] }, { within: "zone", near: ["rack"] }];

/** Members that are alike, with no devices and no spread rules, find a domain if any has room. */
const tryDomain: Action = (tape) => {
  const member = { ...pinnedMember(tape, ""), id: undefined, worker: undefined };
  const tasks = tape.dice.several(5, () => member);
  return tape.call("groupIsTogether", tasks, tape.dice.pick(STRATEGIES), tape.dice.pick(TOPOLOGIES));
};

const placeRows: Action = (tape) => {
  const { dice } = tape;
  const shapes = dice.several(3, () => dice.pick([...tape.shapes, ...tape.prepared]));
  const shape = dice.several(6, () => dice.below(shapes.length));
  const resources = dice.maybe(0.6, [{ CPU: shape.map(() => dice.pick([0, 0.25, 1, 3])) }]);
  return tape.call("placeRows", { shapes, shape, resources });
};

const releaseAll: Action = (tape) => tape.call("releaseAll", [0, ...tape.dice.several(4, () => tape.someHandle())]);

const scoreInto: Action = (tape) => {
  const length = tape.engine.workers().length + tape.dice.pick([-1, 0, 2]);
  return tape.call("scoreInto", [taskOrPrepared(tape)], tape.dice.pick([32, 64]), Math.max(length, 0));
};

const move: Action = (tape) => {
  const worker = tape.dice.maybe(0.5, [tape.someWorker()]);
  const devices = worker && tape.dice.maybe(0.2, [{ GPU: [0] }, { GPU: [1] }]);
  return tape.call("move", tape.someHandle(), worker, devices);
};

const checkMoves: Action = (tape) => {
  const goal = tape.dice.pick<MoveGoal>([
    { goal: "drain", workers: [tape.someWorker()] },
    { goal: "fit", tasks: [tape.dice.pick(tape.shapes)] },
    { goal: "consolidate", cost: tape.dice.maybe(0.5, ["rack"]) },
    { goal: "balance" },
  ]);
  return tape.call("checkMoves", { ...goal, maxMoves: tape.dice.maybe(0.5, [0, 1, 3]) });
};

/** Fills the pool where this release would, by a call that leaves a later policy no choice. */
const placeByAdopting: Action = (tape) => {
  const task = tape.someTask();
  const placement = tape.copyOfEngine().place(task);
  tape.call("fits", task);
  if (placement) tape.call("adopt", task, placement.worker, placement.devices);
};

const UNDER_ANY_POLICY: Mix = [
  [22, release],
  [2, addWorker],
  [1, removeWorker],
  [4, updateWorker],
  [2, tryGroup],
  [3, (tape) => tape.call("placeGroup", pinnedGroup(tape), tape.dice.maybe(0.5, STRATEGIES))],
  [5, (tape) => tape.call("resize", tape.someHandle(), taskResources(tape.dice))],
  [4, (tape) => tape.call("explain", taskOrPrepared(tape))],
  [2, (tape) => tape.call("worker", tape.someWorker())],
  [2, (tape) => tape.call("placement", tape.someHandle())],
  [1, (tape) => tape.call("placements", tape.someWorker())],
  [1, (tape) => tape.call("reopen")],
  [2, releaseAll],
  [2, tryDomain],
  [1, inSmallPools(checkMoves)],
  [2, inSmallPools((tape) => tape.call("moveFits", tape.someHandle(), tape.someWorker()))],
  [2, (tape) => tape.call("task", tape.someHandle())],
  [1, (tape) => tape.call("totals")],
];

const UNDER_EXACT_POLICIES: Mix = [
  ...UNDER_ANY_POLICY,
  [36, place],
  [3, placeAll],
  [3, placeRows],
  [6, move],
  [1, inSmallPools(scoreInto)],
  [1, placeHeldId],
  [1, prepare],
  [4, adopt],
  [3, (tape) => tape.call("candidates", taskOrPrepared(tape), tape.dice.pick([0, 1, 3]))],
  [1, inSmallPools((tape) => tape.call("candidates", taskOrPrepared(tape)))],
  [1, inSmallPools((tape) => tape.call("scoreAll", [taskOrPrepared(tape), taskOrPrepared(tape)]))],
];

const WHAT_FITS: Mix = [
  ...UNDER_ANY_POLICY,
  [36, placeByAdopting],
  [6, inSmallPools((tape) => tape.call("workersThatFit", tape.someTask()))],
];

export function promisedUnder(policy: Policy): Mix {
  return EXACT_POLICIES.includes(policy) ? UNDER_EXACT_POLICIES : WHAT_FITS;
}
