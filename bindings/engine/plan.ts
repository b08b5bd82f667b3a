import { checkBoolean, checkFields, checkList, copyFields, type Fields } from "./check.js";
import { Prepared } from "./encode-task.js";
import { MAX_BATCH, MAX_TYPES } from "./limits.js";
import { planInOrder } from "./ordered/search.js";
import type { PlanTask } from "./ordered/shares.js";
import { type Plan, solve, TYPE_FIELDS, type WorkerType } from "./solve.js";
import type { EngineOptions, TaskSpec } from "./types.js";

export type { Plan, WorkerType };

export interface PlanOptions extends Pick<EngineOptions, "decimals" | "module"> {
  /** Gives the plan an `order` to place its tasks in, so that `maxSkew` costs less. The default is false. */
  ordered?: boolean;
}

/** Without its id, since one task may stand for several of its rules in one probe. */
function copyTask(task: unknown): PlanTask {
  const spec: TaskSpec = Prepared.specOf(task);
  return { ...spec, id: undefined, spread: [spec.spread ?? []].flat() };
}

/** Works out which workers to buy so that as many of the tasks as possible run at once, for the least cost. */
export function planCapacity(
  tasks: readonly TaskSpec[],
  types: readonly WorkerType[],
  options: PlanOptions & { ordered: true },
): Required<Plan>;
export function planCapacity(tasks: readonly TaskSpec[], types: readonly WorkerType[], options?: PlanOptions): Plan;
export function planCapacity(
  tasks: readonly TaskSpec[],
  types: readonly WorkerType[],
  options: PlanOptions = {},
): Plan {
  const { ordered = false, decimals, module } = checkFields(options, "", ["ordered", "decimals", "module"], "options");
  checkBoolean(ordered, "ordered");
  const engineOptions = { decimals, module } as EngineOptions;
  const taskList = checkList(tasks, "tasks", MAX_BATCH);
  const typeList = checkList(types, "types", MAX_TYPES);
  // This checks every task and type, too.
  const plain = solve(taskList, typeList, engineOptions);
  if (!ordered) return plain;
  const typeCopies = typeList.map((type) => copyFields(type as Fields, TYPE_FIELDS) as unknown as WorkerType);
  return planInOrder(plain, taskList.map(copyTask), typeCopies, engineOptions);
}
