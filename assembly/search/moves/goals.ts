// Drain, fit and consolidate, each as a list of aims.

import { addCheckpoint, Checkpoint } from "../../ledger/transaction";
import { Worker } from "../../ledger/worker";
import { rescoreWorkers } from "../../match/index/upkeep";
import { noteIndexReshaped } from "../../match/index/version";
import { clearEstimates } from "../../match/lane-bounds";
import { roomLeft } from "../../match/points";
import { Policy, policy } from "../../match/policy";
import { Key } from "../../model/label";
import { scratch } from "../../support/scratch";
import { Slice } from "../../support/slice";
import { Aim, addAim, pursue } from "./aims";
import { Host, Layout } from "./layout";

function canBeEmptied(host: Host): bool {
  return host.nativeCount === host.worker.tasks;
}

/** For hosts that are closed. It empties as many as it can, and then takes what single tasks it can from the rest. */
export function drain(layout: Layout): void {
  const aims = Slice.inScratch<Aim>(layout.movers.length);
  for (let i = 0; i < layout.hosts.length; i++) {
    const host = layout.hosts.at(i);
    if (host.worker.isExcluded && host.firstResident && canBeEmptied(host))
      addAim(aims, host.nativesStart, host.nativesEnd, 1);
  }
  pursue(layout, aims);
  aims.length = 0;
  for (let i = 0; i < layout.movers.length; i++) {
    if (layout.movers.at(i).knownPlace.worker.isExcluded) addAim(aims, i, i + 1, 1);
  }
  pursue(layout, aims);
}

/** For the layout's newcomers. */
export function makeRoomFor(layout: Layout): void {
  const aims = Slice.inScratch<Aim>(layout.newcomerCount);
  for (let i = 0; i < layout.newcomerCount; i++) addAim(aims, i, i + 1, 1);
  pursue(layout, aims);
}

function restorePolicy(checkpoint: Checkpoint, _isRolledBack: bool): void {
  memory.copy(changetype<usize>(policy), changetype<usize>(checkpoint) + offsetof<Checkpoint>(), offsetof<Policy>());
  rescoreWorkers();
  noteIndexReshaped();
}

/** Until the transaction is rolled back, the index ranks by best fit. */
function rankByBestFit(): void {
  const saved = changetype<Checkpoint>(scratch(offsetof<Checkpoint>() + offsetof<Policy>()));
  memory.copy(changetype<usize>(saved) + offsetof<Checkpoint>(), changetype<usize>(policy), offsetof<Policy>());
  saved.end = restorePolicy;
  addCheckpoint(saved);
  policy.baseScore = roomLeft;
  policy.scorerFor = null;
  policy.boundsFor = null;
  policy.offerWorkers = null;
  clearEstimates();
  rescoreWorkers();
  noteIndexReshaped();
}

/** NaN where the label is no number. */
function costOf(worker: Worker, key: Key | null): f64 {
  if (!key) return 1;
  const label = worker.labelOf(key);
  return label ? label.number : 0;
}

/** A worker that is empty already counts as an aim that is met, so it takes tasks only to empty more than it costs. */
export function consolidate(layout: Layout, costKey: Key | null): void {
  const aims = Slice.inScratch<Aim>(layout.hosts.length);
  rankByBestFit();
  for (let i = 0; i < layout.hosts.length; i++) {
    const host = layout.hosts.at(i);
    const cost = costOf(host.worker, costKey);
    if (!(cost > 0 && canBeEmptied(host))) continue;
    const aim = addAim(aims, host.nativesStart, host.nativesEnd, min(cost, f32.MAX_VALUE));
    aim.host = host;
    if (!host.firstResident) aim.toggle();
  }
  pursue(layout, aims);
}
