// A blocked gang is not tried again until the freed workers could have made up the places that it lacked.

import { freedWorkers } from "../ledger/freed-workers";
import { holdClaimedRoom } from "../ledger/held-room";
import { timesFitting } from "../ledger/room";
import { rollBackTo, savepoint } from "../ledger/transaction";
import { Worker } from "../ledger/worker";
import { workers } from "../ledger/workers";
import { isAllowed } from "../match/fit";
import { bestWorkers } from "../match/search";
import { TaskShape } from "../model/task-shape";
import { Strategy } from "../protocol";
import { withoutSpreadRules } from "../search/group";
import { suspendBelow } from "../search/suspend";
import { Line } from "./line";
import { firstLeafOf, Leaf } from "./line-tree";
import { mayEvict } from "./rules";

function countOf(line: Line, shape: TaskShape): i32 {
  let count = 0;
  for (let i = 0; i < line.shapes.length; i++) count += <i32>(line.shapes.at(i) === shape);
  return count;
}

function evicts(line: Line): bool {
  return line.preempts && mayEvict(line.priority);
}

/** No more of a gang's tasks of one shape than this could start on a worker. */
function placesOn(worker: Worker, line: Line, shape: TaskShape): i32 {
  if (!isAllowed(worker, shape)) return 0;
  const start = savepoint();
  if (evicts(line)) suspendBelow(worker, line.priority);
  if (worker.claims) holdClaimedRoom(worker, line);
  const places = timesFitting(worker, shape.demands);
  rollBackTo(start);
  const strategy = <Strategy>line.request.strategy;
  if (strategy === Strategy.StrictPack && places > 0 && places < countOf(line, shape)) return 0;
  return strategy === Strategy.StrictSpread ? min(places, 1) : places;
}

/** How many more places its tasks of one shape need, at least. */
function shortfallOf(line: Line, shape: TaskShape): i32 {
  let lacking = countOf(line, shape);
  if (evicts(line)) {
    for (let i = 0; i < workers.length && lacking > 0; i++) lacking -= placesOn(workers.at(i), line, shape);
    return lacking;
  }
  const asked = lacking;
  const candidates = bestWorkers(withoutSpreadRules(shape), asked, null);
  for (let i = 0; i < candidates.length; i++) lacking -= placesOn(candidates.at(i).worker, line, shape);
  // A full list may have left out workers with places.
  return candidates.length < asked ? lacking : 0;
}

/** The leaf of the kind of task that lacks the most places, if any lacks some. It leaves how many in the line. */
export function findBottleneck(line: Line): Leaf | null {
  let bottleneck: Leaf | null = null;
  let most = 0;
  let leaf = firstLeafOf(line);
  while (leaf && leaf.audience.sample) {
    const shortfall = shortfallOf(line, line.shapes.at(leaf.member));
    if (shortfall > most) bottleneck = leaf;
    most = max(most, shortfall);
    leaf = leaf.nextOfLine;
  }
  line.shortfall = most;
  return bottleneck;
}

/** For a gang with a bottleneck. It counts every place on a freed worker as new, so it errs toward another try. */
export function isStillShort(line: Line): bool {
  const shape = line.shapes.at(changetype<Leaf>(line.bottleneck).member);
  for (let i = 0; i < freedWorkers.length && line.shortfall > 0; i++) {
    line.shortfall -= placesOn(freedWorkers.at(i), line, shape);
  }
  return line.shortfall > 0;
}
