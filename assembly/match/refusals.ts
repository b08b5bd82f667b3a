// Learning from workers that had the room for a task, but that its spread rules or the caller's gate turned down.

import { workers } from "../ledger/workers";
import { Decision } from "./decision";
import { columnCount, findColumn } from "./index/columns";
import { firstUnmet } from "./index/needs";
import { addColumn } from "./index/upkeep";
import { addVacancyRows } from "./index/vacancies";

/** Every column slows every change, so needs get none past this many. */
const MOST_COLUMNS = 12;

/** How many of those there have been in searches that met many, since the index last learned from one. */
let refusals = 0;

/** A new row or column costs a visit to every worker, so one is made only when the lack of it has cost as much. */
export function noteRefusals(decision: Decision): void {
  refusals += decision.refusals;
  if (refusals <= workers.length) return;
  refusals = 0;
  const refused = decision.lastRefused;
  const need = firstUnmet(decision.needs, refused);
  if (!need) addVacancyRows(decision.shape, refused, decision.refusals);
  else if (columnCount < MOST_COLUMNS && !findColumn(need.resource, need.metric)) addColumn(need.resource, need.metric);
}
