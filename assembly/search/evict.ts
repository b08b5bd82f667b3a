// Choosing whom to evict. Every lease that may go is suspended, and then each one that the tasks
// can do without is resumed, the most valuable first. So no victim is needless.

import { Lease, newestLease } from "../ledger/lease";
import { lowestPriority, setLowestPriority } from "../ledger/leases";
import { excludedSince, rollBackTo, Savepoint, savepoint, suspendedSince } from "../ledger/transaction";
import { Worker } from "../ledger/worker";
import { workers } from "../ledger/workers";
import { couldTake } from "../match/fit";
import { FEW_WORKERS } from "../match/index/upkeep";
import { Strategy } from "../protocol";
import { List } from "../support/list";
import { rewindScratch, scratchMark, scratchRecord } from "../support/scratch";
import { Slice } from "../support/slice";
import { sort } from "../support/sort";
import { Attempt } from "./attempt";
import { backtrack, chooseWorker } from "./backtrack";
import { planAcrossWorkers, planAsAssigned } from "./group";
import { SMALL_GROUP } from "./members";
import { Run } from "./one-worker";
import { setGangSuspended } from "./suspend";

/** Once so many workers have a plan, only victims of a lower priority make another's worth working out. */
const ENOUGH_PLANS = 16;

/** A higher priority, then a larger gang, then the one that has run longer. */
function isMoreValuable(a: Lease, b: Lease): bool {
  if (a.priority !== b.priority) return a.priority > b.priority;
  return a.details.gangSize !== b.details.gangSize ? a.details.gangSize > b.details.gangSize : a.number < b.number;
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

@unmanaged
class Eviction {
  attempt: Attempt;
  all: Run;
  /** Where the transaction stood before anything was suspended. */
  start: Savepoint;
  /** The one worker being tried, or null for any. */
  host: Worker | null;
  /** For a plan across workers: those that the members and the victims are on. */
  chosen: Slice<Worker>;

  get needsOneWorker(): bool {
    return this.attempt.members.length === 1 || this.attempt.strategy === Strategy.StrictPack;
  }

  planOnBestOf(among: List<Worker>): bool {
    const best = this.bestHost(among);
    if (!best || !this.planOn(best)) return false;
    if (!this.reachesFurther()) return true;
    const victims = this.attempt.victims;
    this.host = null;
    for (let i = 0; i < victims.length; i++) setGangSuspended(victims.at(i), true);
    const fit = this.reprieve();
    rollBackTo(this.start);
    return fit || this.planOn(best);
  }

  planAcross(): bool {
    const attempt = this.attempt;
    const members = attempt.members;
    if (!planAcrossWorkers(attempt)) return false;
    for (let i = 0; i < members.length; i++) this.choose(changetype<Worker>(members.at(i).worker));
    // No more may be suspended from here on.
    attempt.evictsBelow = -Infinity;
    const victims = this.findVictims();
    for (let i = 0; i < victims.length; i++) this.choose(victims.at(i).worker);
    this.chosen = excludedSince(this.start);
    const fit = this.reprieve();
    rollBackTo(this.start);
    return fit;
  }

  private choose(worker: Worker): void {
    if (!worker.isExcluded) chooseWorker(this.attempt, worker);
  }

  private findVictims(): Slice<Lease> {
    const victims = suspendedSince(this.start);
    sort<Lease>(victims.data, victims.length, isMoreValuable);
    return victims;
  }

  private stillFit(): bool {
    const attempt = this.attempt;
    const host = this.host;
    if (host) return this.all.fitsEntered(host);
    if (this.needsOneWorker) return this.fitAnyOneWorker();
    if (attempt.members.length > SMALL_GROUP) return planAsAssigned(attempt);
    return backtrack(attempt, attempt.strategy, this.chosen);
  }

  private fitAnyOneWorker(): bool {
    for (let i = 0; i < workers.length; i++) {
      if (this.all.fitsFreeRoom(workers.at(i))) return true;
    }
    return false;
  }

  /** Resumes each of these that the members can do without. Returns those that are left. */
  private resumeNeedless(victims: Slice<Lease>): Slice<Lease> {
    for (let i = 0; i < victims.length; i++) {
      if (i > 0 && victims.at(i).details.isInGangOf(victims.at(i - 1).details)) continue;
      const before = savepoint();
      setGangSuspended(victims.at(i), false);
      if (!this.stillFit()) rollBackTo(before);
    }
    return this.findVictims();
  }

  /** The members fit with every suspended lease gone. This resumes those that need not go, and notes the rest. */
  private reprieve(): bool {
    let before = this.findVictims();
    let victims = this.resumeNeedless(before);
    // Under a limit on skew, one task's staying can make room for another's.
    while (this.attempt.members.hasSpreadRules && victims.length < before.length) {
      before = victims;
      victims = this.resumeNeedless(before);
    }
    this.attempt.victims = victims;
    return this.stillFit();
  }

  private planOn(worker: Worker): bool {
    this.host = worker;
    this.attempt.enter(worker);
    const fit = this.stillFit() && this.reprieve();
    rollBackTo(this.start);
    return fit;
  }

  /** The worker whose most valuable victim has the lowest priority, then that has the fewest victims. */
  private bestHost(among: List<Worker>): Worker | null {
    const attempt = this.attempt;
    const first = among.length > FEW_WORKERS ? attempt.victimCursor : 0;
    const mark = scratchMark();
    let best: Worker | null = null;
    let bestPriority = attempt.evictsBelow;
    let bestCount = 0;
    let plans = 0;
    let lowestSeen = Infinity;
    for (let i = 0; i < among.length; i++) {
      const worker = among.at((first + i) % among.length);
      const lowest = lowestPriorityOn(worker);
      const mayHaveFewer = bestCount > 1 && (plans < ENOUGH_PLANS || among.length <= FEW_WORKERS);
      if (best && !mayHaveFewer && bestPriority <= lowestPriority) return best;
      const mayWin = lowest < bestPriority || (lowest === bestPriority && mayHaveFewer);
      lowestSeen = min(lowestSeen, lowest);
      rewindScratch(mark);
      if (!mayWin || !couldTake(worker, attempt.members.at(0).shape) || !this.planOn(worker)) continue;
      const victims = attempt.victims;
      const priority = victims.length > 0 ? victims.at(0).priority : -Infinity;
      plans++;
      if (priority > bestPriority || (priority === bestPriority && victims.length >= bestCount)) continue;
      best = worker;
      bestPriority = priority;
      bestCount = victims.length;
      attempt.victimCursor = (first + i) % among.length;
    }
    if (among === workers) setLowestPriority(lowestSeen);
    return best;
  }

  /** A victim's going frees other workers too, if it takes its gang with it or counts toward a spread rule. */
  private reachesFurther(): bool {
    const victims = this.attempt.victims;
    for (let i = 0; i < victims.length; i++) {
      if (victims.at(i).worker !== this.host) return true;
    }
    return this.attempt.members.hasSpreadRules;
  }
}

/**
 * Whether an attempt's arranged members fit once some leases below a priority are evicted.
 * Members that must share a worker look only among those given.
 */
export function planEviction(attempt: Attempt, below: f64, among: List<Worker>): bool {
  assert(attempt.members.isArranged);
  const eviction = scratchRecord<Eviction>();
  attempt.evictsBelow = below;
  eviction.attempt = attempt;
  eviction.all = Run.ofAll(attempt);
  eviction.start = savepoint();
  eviction.host = null;
  return eviction.needsOneWorker ? eviction.planOnBestOf(among) : eviction.planAcross();
}
