// The search for an ordered plan: draft with even shares in place of `maxSkew`, rehearse the draft, and keep the best.

import { Engine } from "../engine.js";
import { MAX_SPREAD_RULES } from "../limits.js";
import { type Plan, type PlannedWorker, settleBound, solve, type WorkerType } from "../solve.js";
import type { EngineOptions } from "../types.js";
import { groupsOf } from "./groups.js";
import { rehearse } from "./rehearse.js";
import { limitsSkew, type PlanTask, withEvenShares, withoutSkew } from "./shares.js";

const MAX_DRAFTS = 8;
/** No worker takes it. It stands in for a task that a draft is to leave out, so that the others keep their indices. */
const NOWHERE: PlanTask = { selector: [], spread: [] };

/** Tasks come before cost. */
function better(plan: Plan, other: Plan): Plan {
  return (other.unplaceable.length - plan.unplaceable.length || other.cost - plan.cost) < 0 ? other : plan;
}

function without(tasks: PlanTask[], plan: Plan): PlanTask[] {
  const leftOut = new Set(plan.unplaceable);
  return tasks.map((task, index) => (leftOut.has(index) ? NOWHERE : task));
}

/** Set up as a caller would to carry a plan out. */
function poolOf(types: WorkerType[], options: EngineOptions): Engine {
  const pool = new Engine(options);
  for (const { cost, max, overhead, maxTasks = Infinity, ...worker } of types) {
    pool.addWorker({ ...worker, maxTasks: max === 0 ? 0 : maxTasks + 1 });
    pool.adopt({ resources: overhead }, worker.id);
  }
  return pool;
}

/** The draft's workers, with their positions as their ids. */
function boughtIn({ workers }: Plan, types: WorkerType[]): WorkerType[] {
  return workers.map(({ type }, position) => ({ ...types.find(({ id }) => id === type), id: `${position}` }));
}

/** The plan that a rehearsal of the draft gives. A worker that gets no task is not bought, which can only ease a skew. */
function carryOut(draft: Plan, bought: WorkerType[], tasks: PlanTask[], options: EngineOptions): Plan {
  const taken = rehearse(draft, tasks, poolOf(bought, options));
  const order = [...taken.keys()];
  let cost = 0;
  const workers = groupsOf(order, (index) => taken.get(index)).map((load) => {
    const position = +(taken.get(load[0] as number) as string);
    cost += (bought[position] as WorkerType).cost ?? 1;
    return { ...(draft.workers[position] as PlannedWorker), tasks: load };
  });
  return { ...draft, workers, cost, unplaceable: [...tasks.keys()].filter((index) => !taken.has(index)), order };
}

/**
 * The first draft has loose shares. Each later one shares tasks among as many workers as the last one bought, and once
 * that number has stopped rising, does without the tasks that found no turn.
 */
function bestOfDrafts(tasks: PlanTask[], types: WorkerType[], options: EngineOptions, bySelector: boolean): Plan {
  const offered = poolOf(types, options);
  let wanted = tasks.map((task) => (offered.candidates(task, 1)[0] ? task : NOWHERE));
  let bought: WorkerType[] = [];
  const plans: Plan[] = [];
  for (let round = 0; round < MAX_DRAFTS; round++) {
    const countBefore = bought.length;
    const shared = withEvenShares(wanted, offered, poolOf(bought, options), bySelector, round === 0);
    const draft = solve(shared, types, options);
    bought = boughtIn(draft, types);
    const plan = carryOut(draft, bought, tasks, options);
    plans.push(plan);
    if (plan.unplaceable.length === draft.unplaceable.length) break;
    if (bought.length <= countBefore) wanted = without(wanted, plan);
  }
  return plans.reduce(better);
}

/** `plain` keeps `maxSkew` while it fills one worker after another. The result is never worse than it. */
export function planInOrder(plain: Plan, tasks: PlanTask[], types: WorkerType[], options: EngineOptions): Plan {
  plain.order = plain.workers.flatMap((worker) => worker.tasks);
  if (!tasks.some(({ spread }) => spread.some(limitsSkew))) return plain;
  // A draft may give a task a second rule for each of its own.
  if (tasks.some(({ spread }) => spread.length > MAX_SPREAD_RULES / 2)) return plain;
  let even = bestOfDrafts(tasks, types, options, false);
  // The tasks of one group may select different domains, and then cannot all have the same share.
  if (even.unplaceable.length > 0 && tasks.some((task) => task.selector))
    even = better(even, bestOfDrafts(tasks, types, options, true));
  const best = better(plain, even);
  // A draft's own bound counts on its shares, which are stricter than the rules.
  const holdsSame = `${best.unplaceable}` === `${plain.unplaceable}`;
  const { lowerBound } = holdsSame ? plain : solve(without(tasks, best).map(withoutSkew), types, options);
  return { ...best, lowerBound: settleBound(lowerBound, best.cost) };
}
