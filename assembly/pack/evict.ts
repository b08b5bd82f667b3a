// Choosing whom to evict. Every lease that may go is suspended, and then each one that the tasks
// can do without is resumed, the most valuable first. So no victim is needless.

import { couldTake } from "../match/fit";
import { FEW_WORKERS } from "../match/index/upkeep";
import { Lease, newestLease } from "../pool/lease";
import { lowestPriority, setLowestPriority } from "../pool/ledger";
import { Worker } from "../pool/worker";
import { workers } from "../pool/workers";
import { Strategy } from "../protocol";
import { permanent } from "../support/heap";
import { List } from "../support/list";
import { rewindScratch, scratchMark } from "../support/scratch";
import { sort } from "../support/sort";
import { backtrack, takeInHand } from "./backtrack";
import { admits, enter, ground } from "./ground";
import { planAcrossWorkers } from "./group";
import { Members, SMALL_GROUP } from "./members";
import { fitTogether, holdsAll } from "./one-worker";
import { listSuspended, setSuspended, trialMark, undoTo } from "./trial";

/** The result of the last plan, the most valuable first. */
export const victims = permanent<List<Lease>>();

/** Once so many workers have a plan, only victims of a lower priority make another's worth working out. */
const ENOUGH_PLANS = 16;

let members = changetype<Members>(0);
let strategy = Strategy.Pack;
/** The one worker being tried, or null for any. */
let host: Worker | null = null;
/** Where the last search of a long list of workers stopped. Those before it have most likely been cleared already. */
let resumeAt = 0;

function needsOneWorker(): bool {
  return members.length === 1 || strategy === Strategy.StrictPack;
}

function gangSize(lease: Lease): i32 {
  const terms = lease.terms;
  return terms ? terms.gangSize : 0;
}

/** A higher priority, then a larger gang, then the one that has run longer. */
function isMoreValuable(a: Lease, b: Lease): bool {
  if (a.priority !== b.priority) return a.priority > b.priority;
  return gangSize(a) !== gangSize(b) ? gangSize(a) > gangSize(b) : a.number < b.number;
}

function findVictims(): void {
  victims.length = 0;
  listSuspended(victims);
  sort<Lease>(victims.data, victims.length, isMoreValuable);
}

/** Whether the members fit the workers that they have. If so, they are left with grants for them. */
export function fitAsAssigned(group: Members): bool {
  const mark = trialMark();
  let position = 0;
  for (; position < group.length; position++) {
    const member = group.at(position);
    const worker = changetype<Worker>(member.worker);
    if (!admits(worker, member.request)) break;
    member.assign(worker);
    member.take();
  }
  undoTo(mark);
  return position === group.length;
}

function fitAnyOneWorker(): bool {
  let fit = false;
  for (let i = 0; i < workers.length && !fit; i++) fit = holdsAll(workers.at(i), members);
  return fit;
}

function stillFit(): bool {
  const worker = host;
  if (worker) return fitTogether(worker, members, 0, members.length);
  if (needsOneWorker()) return fitAnyOneWorker();
  if (members.length > SMALL_GROUP) return fitAsAssigned(members);
  return backtrack(members, strategy);
}

function isSameGang(a: Lease, b: Lease): bool {
  const terms = a.terms;
  const others = b.terms;
  return terms !== null && others !== null && terms.gangSize > 0 && terms.gangStart === others.gangStart;
}

/** The members fit with every lease suspended that is. Leaves `victims` with those that they cannot do without. */
function reprieve(): bool {
  let before = 0;
  findVictims();
  // Under a limit on skew, one task's staying can make room for another's.
  while (before === 0 ? victims.length > 0 : members.spreads && victims.length < before) {
    before = victims.length;
    for (let i = 0; i < before; i++) {
      if (i > 0 && isSameGang(victims.at(i), victims.at(i - 1))) continue;
      const mark = trialMark();
      setSuspended(victims.at(i), false);
      if (!stillFit()) undoTo(mark);
    }
    findVictims();
  }
  return stillFit();
}

function planOn(worker: Worker): bool {
  const scratch = scratchMark();
  host = worker;
  enter(worker);
  const fit = stillFit() && reprieve();
  undoTo(0);
  rewindScratch(scratch);
  return fit;
}

function lowestPriorityOn(worker: Worker): f64 {
  let lowest = Infinity;
  let lease = newestLease(worker);
  while (lease) {
    lowest = min(lowest, lease.priority);
    lease = lease.older;
  }
  return lowest;
}

/** The worker whose most valuable victim has the lowest priority, then that has the fewest victims. */
function bestHost(among: List<Worker>): Worker | null {
  const start = among.length > FEW_WORKERS ? resumeAt : 0;
  let best: Worker | null = null;
  let bestPriority = ground.evictsBelow;
  let bestCount = 0;
  let plans = 0;
  let lowestSeen = Infinity;
  for (let i = 0; i < among.length; i++) {
    const worker = among.at((start + i) % among.length);
    const lowest = lowestPriorityOn(worker);
    const mayHaveFewer = bestCount > 1 && (plans < ENOUGH_PLANS || among.length <= FEW_WORKERS);
    if (best && !mayHaveFewer && bestPriority <= lowestPriority) return best;
    const mayWin = lowest < bestPriority || (lowest === bestPriority && mayHaveFewer);
    lowestSeen = min(lowestSeen, lowest);
    if (!mayWin || !couldTake(worker, members.at(0).request) || !planOn(worker)) continue;
    const priority = victims.length > 0 ? victims.at(0).priority : -Infinity;
    plans++;
    if (priority > bestPriority || (priority === bestPriority && victims.length >= bestCount)) continue;
    best = worker;
    bestPriority = priority;
    bestCount = victims.length;
    resumeAt = (start + i) % among.length;
  }
  if (among === workers) setLowestPriority(lowestSeen);
  return best;
}

/** A victim's going frees other workers too, if it takes its gang with it or counts toward a spread rule. */
function reachesFurther(): bool {
  for (let i = 0; i < victims.length; i++) {
    if (victims.at(i).worker !== host) return true;
  }
  return members.spreads;
}

function planOnBest(among: List<Worker>): bool {
  const best = bestHost(among);
  if (!best || !planOn(best)) return false;
  if (!reachesFurther()) return true;
  host = null;
  for (let i = 0; i < victims.length; i++) setSuspended(victims.at(i), true);
  const fit = reprieve();
  undoTo(0);
  return fit || planOn(best);
}

function keepInHand(worker: Worker): void {
  if (!worker.isSetAside) takeInHand(worker);
}

function planAcross(): bool {
  host = null;
  if (!planAcrossWorkers(members, strategy)) return false;
  for (let i = 0; i < members.length; i++) keepInHand(changetype<Worker>(members.at(i).worker));
  // No more may be suspended from here on. The index does not know of the room that gangs leave elsewhere.
  ground.evictsBelow = -Infinity;
  findVictims();
  for (let i = 0; i < victims.length; i++) keepInHand(victims.at(i).worker);
  const fit = reprieve();
  undoTo(0);
  return fit;
}

/**
 * Whether arranged members fit once `victims` are evicted. If so, each is left with its worker and grant.
 * Members that must share a worker look only among those given.
 */
export function planEviction(group: Members, withStrategy: Strategy, among: List<Worker>): bool {
  members = group;
  strategy = withStrategy;
  return needsOneWorker() ? planOnBest(among) : planAcross();
}
