// Choosing whom to evict. `choice.ts` says which way is the cheapest.

import { logEnd } from "../../ledger/freed-workers";
import { Waiter } from "../../ledger/reservations";
import { rollBackTo, savepoint } from "../../ledger/transaction";
import { Worker } from "../../ledger/worker";
import { updateScales } from "../../match/index/upkeep";
import { List } from "../../support/list";
import { Attempt } from "../attempt";
import { suspendAll } from "../suspend";
import { chooseAcrossWorkers } from "./across";
import { Choice, cheaper } from "./choice";
import { findExceptions, noteFutility } from "./futility";
import { Floor, HostSearch } from "./hosts";
import { fitsNow } from "./selection";

function chooseForLoneTask(attempt: Attempt, below: f64, floor: Floor): Choice | null {
  const shape = changetype<Waiter>(attempt.waiter).shapes.at(0);
  const exceptions = findExceptions(shape);
  const since = exceptions ? shape.futileSince : logEnd;
  if (exceptions) {
    const choice = HostSearch.of(attempt, min(below, shape.futileBelow), floor).among(exceptions);
    if (choice || below <= shape.futileBelow) return choice;
  }
  const search = HostSearch.of(attempt, below, floor);
  const choice = search.fromRank(exceptions ? shape.futileBelow : -Infinity);
  // A limit, or a label that they lack, may have kept it from workers that have the room.
  if (!attempt.hasMetLimit && !attempt.within) noteFutility(shape, choice ? choice.rank : below, since);
  return choice;
}

function chooseOnWorkers(attempt: Attempt, below: f64, among: List<Worker> | null, floor: Floor): Choice | null {
  if (!attempt.needsOneWorker) return chooseAcrossWorkers(attempt, below, false);
  if (among) return HostSearch.of(attempt, below, floor).among(among);
  if (attempt.members.length === 1) return chooseForLoneTask(attempt, below, floor);
  return HostSearch.of(attempt, below, floor).fromRank(-Infinity);
}

/** `near` has no say in who goes, so a topology that has nothing else is set aside. */
function choose(attempt: Attempt, below: f64, among: List<Worker> | null, floor: Floor): Choice | null {
  const topology = attempt.topology;
  if (!attempt.within) attempt.topology = null;
  let choice = chooseOnWorkers(attempt, below, among, floor);
  if (attempt.hasMetLimit) choice = cheaper(choice, chooseAcrossWorkers(attempt, below, true));
  attempt.topology = topology;
  return choice;
}

/**
 * Whether a waiter's members, which do not fit in free room, fit once some leases below a rank are evicted.
 * `among` has the only workers that could be their one host, if that is known.
 */
export function planEviction(attempt: Attempt, below: f64, among: List<Worker> | null, floor: Floor): bool {
  assert(attempt.members.isArranged);
  updateScales();
  const choice = choose(attempt, below, among, floor);
  if (!choice) return false;

  const start = savepoint();
  floor.note(choice);
  suspendAll(choice.leaving);
  suspendAll(choice.victims);
  attempt.victims = choice.victims;
  attempt.members.setWorkers(choice.workers);
  // What a smaller budget has found must be found again.
  attempt.searched = 0;
  const fits = fitsNow(attempt, attempt.needsOneWorker ? choice.workers.at(0) : null);
  rollBackTo(start);
  return fits;
}
