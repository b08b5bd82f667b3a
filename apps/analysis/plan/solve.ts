// `planCapacity` for files: its errors name the place in the file, and amounts may be as large as for `place`.

import { type Plan, parseQuantity, planCapacity, type Quantity, TaskfitError } from "taskfit";
import { locateInFile, type TaskFile, type TypeFile } from "../../files/index.js";
import { DECIMALS, decimalsFor } from "../../support/amounts.js";
import { withoutNoise } from "../../support/format.js";
import { isObject } from "../../support/objects.js";
import { poolOf } from "../pool.js";
import { workersOf } from "./worker-types.js";

/** An invalid amount is returned unchanged, so that the engine reports it. */
function divided(amount: unknown, divisor: number): unknown {
  if (isObject(amount)) return { ...amount, size: divided(amount.size, divisor) };
  try {
    return parseQuantity(amount as Quantity) / divisor;
  } catch {
    return amount;
  }
}

/** A plan has no `decimals` option. A unit ten times as large gives the range that one decimal fewer would. */
function inLargerUnits<Spec extends object>(specs: Spec[], decimals: Record<string, number>): Spec[] {
  const divisors = new Map(Object.entries(decimals).map(([name, kept]) => [name, 10 ** (DECIMALS - kept)]));
  if (divisors.size === 0) return specs;
  const convert = ([name, amount]: [string, unknown]): [string, unknown] => {
    const divisor = divisors.get(name);
    return [name, divisor ? divided(amount, divisor) : amount];
  };
  const convertField = ([field, value]: [string, unknown]): [string, unknown] => {
    const holdsAmounts = (field === "resources" || field === "overhead") && isObject(value);
    return [field, holdsAmounts ? Object.fromEntries(Object.entries(value).map(convert)) : value];
  };
  return specs.map((spec) => Object.fromEntries(Object.entries(spec).map(convertField)) as Spec);
}

export function planFor(types: TypeFile, tasks: TaskFile): Plan {
  // This checks the types before their units change, so that an error quotes the amount as the user wrote it.
  poolOf(workersOf(types), "first-fit");
  const decimals = decimalsFor(types.specs);
  try {
    const plan = planCapacity(inLargerUnits(tasks.specs, decimals), inLargerUnits(types.specs, decimals));
    return { ...plan, cost: withoutNoise(plan.cost), lowerBound: withoutNoise(plan.lowerBound) };
  } catch (error) {
    if (!(error instanceof TaskfitError)) throw error;
    const [list, index] = error.path;
    throw typeof index === "number" ? locateInFile(list === "types" ? types : tasks, error) : error;
  }
}
