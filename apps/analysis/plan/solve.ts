// `planCapacity` for files: its errors name the place in the file, and amounts may be as large as for `place`.

import { type Plan, planCapacity, TaskfitError } from "taskfit";
import { locateInFile, type TaskFile, type TypeFile } from "../../files/index.js";
import { decimalsFor } from "../../support/amounts.js";
import { withoutNoise } from "../../support/format.js";
import { poolOf } from "../pool.js";
import { workersOf } from "./worker-types.js";

export function planFor(types: TypeFile, tasks: TaskFile): Required<Plan> {
  // This checks the types as `place` would, before their amounts are read for the decimals.
  poolOf(workersOf(types), "first-fit");
  const decimals = decimalsFor(types.specs);
  try {
    const plan = planCapacity(tasks.specs, types.specs, { ordered: true, decimals });
    return { ...plan, cost: withoutNoise(plan.cost), lowerBound: withoutNoise(plan.lowerBound) };
  } catch (error) {
    if (!(error instanceof TaskfitError)) throw error;
    const [list, index] = error.path;
    throw typeof index === "number" ? locateInFile(list === "types" ? types : tasks, error) : error;
  }
}
