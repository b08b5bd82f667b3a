// What the bulk calls mean, in terms of the calls for one task.

import assert from "node:assert/strict";

function taskAt({ shapes = [{}], shape, resources = {} }, row) {
  const task = shapes[shape ? shape[row] : 0];
  const amounts = Object.entries(resources).map(([name, column]) => [name, column[row]]);
  return { ...task, resources: { ...task.resources, ...Object.fromEntries(amounts) } };
}

/** The task that each row stands for. The shapes must be plain. */
export function tasksOf(columns) {
  const length = (columns.shape ?? Object.values(columns.resources ?? {})[0] ?? []).length;
  return Array.from({ length }, (_, row) => taskAt(columns, row));
}

/** What `placeColumns` returns for these placements. */
export function asColumns(placements, workerIds) {
  return {
    placed: placements.filter(Boolean).length,
    leases: Float64Array.from(placements, (placement) => placement?.lease ?? 0),
    workers: Int32Array.from(placements, (placement) => (placement ? workerIds.indexOf(placement.worker) : -1)),
    workerIds,
  };
}

/** Each row's placement, or null. It checks that the columns agree with each other, and with what the engine holds. */
export function placementsOf(engine, result) {
  const placements = Array.from(result.leases, (lease) => engine.placement(lease) ?? null);
  assert.deepEqual(result, asColumns(placements, result.workerIds));
  assert(
    placements.every((placement, row) => !placement || result.workers[row] >= 0),
    "a worker is missing from workerIds",
  );
  return placements;
}

export function releaseEach(engine, leasesOrIds) {
  return Array.from(leasesOrIds).filter((leaseOrId) => engine.release(leaseOrId)).length;
}
