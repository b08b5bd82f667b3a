// Where a file of types meets a file of tasks, for `taskfit plan` and the playground alike.

import type { TaskFile, TypeFile } from "../../files/index.js";
import { reconcile } from "../inputs.js";
import { withGangs } from "../job-logs.js";
import { translationNotes } from "../pods.js";
import { type DerivedTask, deriveTasks, type Jobs, withNotes } from "../tasks.js";
import { catalogueOf } from "./catalogue.js";
import { forNewNodes } from "./pods.js";
import { planFor } from "./solve.js";

export interface PlanInputs {
  types: TypeFile;
  tasks: TaskFile;
}

/** A plan runs everything at once, so a gang is just its members, kept apart if each needs a worker of its own. */
function withMembers(jobs: Jobs): TaskFile {
  if (jobs.gangs.size === 0) return jobs;
  const derived = jobs.ids.flatMap((id, from): DerivedTask[] => {
    const gang = jobs.gangs.get(from);
    if (!gang) return [{ from }];
    const spread = gang.strategy === "strict-spread" ? { group: id, maxPerDomain: 1 } : undefined;
    return gang.members.map((member, number) => ({
      from,
      id: `${id}/${number + 1}`,
      spec: spread ? { ...member, spread } : member,
    }));
  });
  return deriveTasks(jobs, derived);
}

/** Throws for a mistake in the types. The tasks are checked when the plan is made. */
export function planInputsOf(readTypes: TypeFile, readTasks: TaskFile): PlanInputs {
  const { workers, tasks } = reconcile(readTypes, readTasks);
  const types = catalogueOf(workers, tasks);
  // A plan for no tasks checks the types, which the next steps rely on.
  planFor(types, { ...tasks, specs: [] });
  return forNewNodes(types, withMembers(withGangs(types, withNotes(tasks, translationNotes(tasks)), true)));
}
