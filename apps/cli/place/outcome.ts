// Where each task went or why it did not, and that as programs read it.

import type { Assignments } from "../../analysis/place/assignments.js";
import type { Refusal } from "../../analysis/place/reasons.js";
import { CsvWriter } from "../csv.js";

/** Each field has one entry for each task. */
export interface Outcome {
  ids: readonly string[];
  assignments: Assignments;
  refusals: readonly (Refusal | undefined)[];
}

export function* placedEntries({ ids, assignments }: Outcome): Generator<object> {
  for (const [index, task] of ids.entries()) {
    for (const { worker, devices } of assignments.of(index)) yield { task, worker, devices: devices?.numbers };
  }
}

function writeRows(csv: CsvWriter, { ids, assignments, refusals }: Outcome, index: number): void {
  const task = ids[index] as string;
  const refusal = refusals[index];
  if (refusal) csv.cell(task).cell("").cell("").repeatedCell(refusal.reason).endRow();
  for (const { worker, devices } of assignments.of(index)) {
    csv.cell(task).cell(worker);
    csv.cell(devices?.text ?? "");
    csv.cell("").endRow();
  }
}

export function* csvOf(outcome: Outcome): Generator<Uint8Array> {
  const csv = new CsvWriter(process.stdout.isTTY === true);
  csv.cell("task").cell("worker").cell("devices").cell("reason").endRow();
  for (let index = 0; index < outcome.ids.length; index++) {
    writeRows(csv, outcome, index);
    if (csv.hasPiece) yield csv.takePiece();
  }
  yield csv.takePiece();
}
