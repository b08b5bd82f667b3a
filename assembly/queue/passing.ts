// Counting the passes of a start, and holding room for a line that has had enough of them.

import { endings } from "../ledger/endings";
import { leaseCount } from "../ledger/leases";
import { Worker } from "../ledger/worker";
import { TaskShape } from "../model/task-shape";
import { Members } from "../search/members";
import { scratchRecord } from "../support/scratch";
import { Slice } from "../support/slice";
import { Line } from "./line";
import { isQuiet, reserve } from "./reserve";
import { ownRivalForShare, ownRivalForWorker, rivalForDomains, rivalForQuota, rivalForWorker } from "./rivals";
import { rules } from "./rules";
import { shield, shieldThoseThatStayFirst } from "./strict";
import { turnCount } from "./turns";
import { openVigil, vigilOf } from "./vigil";

/** With durations, held room is seldom idle, so it can be held sooner. */
const PATIENCE_WITH_DURATIONS = 4;
/** The first task changes more often in that order, and each change wastes what was held. */
const PATIENCE_FAVOURING_SHORT = 8;
const PATIENCE_WITHOUT = 16;
const STARTS_PER_PASS_BY_SHARE: u64 = 8;
/** 2^64 over the golden ratio. Its multiples fall in step with no pattern of turns. */
const GOLDEN_STEP: u64 = 0x9e37_79b9_7f4a_7c15;

function patience(): f64 {
  if (rules.patience >= 0) return rules.patience;
  if (!endings.first) return PATIENCE_WITHOUT;
  return rules.favoursShort ? PATIENCE_FAVOURING_SHORT : PATIENCE_WITH_DURATIONS;
}

/** A tenant's small tasks keep its share up, so its large one may never be first of all. They pass it all the same. */
function hidesOwn(rival: Line | null, starter: Line): bool {
  return rival !== null && rival.tenant !== starter.tenant;
}

/** True of one turn in so many: those whose multiple of the step lands in the top part of the range. */
function isOneTurnIn(count: u64): bool {
  return turnCount * GOLDEN_STEP > u64.MAX_VALUE - u64.MAX_VALUE / count;
}

/**
 * A tenant's starts raise its share even on workers that its first task cannot use, while other tenants take those that
 * it can. That is a lesser wrong, so only some of them count as passes.
 */
function passesByShare(starter: Line): bool {
  const sharesPool = starter.tenant.leaseCount < leaseCount();
  return sharesPool && isOneTurnIn(STARTS_PER_PASS_BY_SHARE);
}

/** The lines that one start would pass. */
@unmanaged
export class Passing {
  private lines: Slice<Line>;

  /** Null if that has made the queue hold more room, or changed who is first. The start must then be planned again. */
  static of(starter: Line, plan: Members, isPulled: bool = false): Passing | null {
    const passing = scratchRecord<Passing>();
    passing.lines = Slice.inScratch<Line>(2 * plan.length + 4);
    // One that starts in the room held for it has had its turn coming.
    if (rules.patience === Infinity || (starter.reservation && !rules.isStrict)) return passing;
    for (let i = 0; i < plan.length; i++) {
      const member = plan.at(i);
      const worker = changetype<Worker>(member.worker);
      if (i > 0 && plan.at(i - 1).worker === worker && plan.at(i - 1).kind === member.kind) continue;
      if (passing.objectsOn(worker, starter, member.shape)) return null;
    }
    if (passesByShare(starter) && passing.objects(ownRivalForShare(starter), null)) return null;
    if (starter.tenant.hasQuota && passing.objects(rivalForQuota(starter), null)) return null;
    if (!starter.hasSpreadRules) return passing;
    const rival = rivalForDomains(starter, false, isPulled);
    if (passing.objects(rival, null)) return null;
    return hidesOwn(rival, starter) && passing.objects(rivalForDomains(starter, true, isPulled), null) ? null : passing;
  }

  /** Once the start is final. */
  count(): void {
    for (let i = 0; i < this.lines.length; i++) vigilOf(this.lines.at(i)).passes++;
  }

  private objectsOn(worker: Worker, starter: Line, shape: TaskShape): bool {
    const rival = rivalForWorker(starter, shape, worker);
    if (this.objects(rival, worker)) return true;
    if (hidesOwn(rival, starter) && this.objects(ownRivalForWorker(starter, shape, worker), worker)) return true;
    return rules.isStrict && shieldThoseThatStayFirst(starter, worker);
  }

  private objects(rival: Line | null, worker: Worker | null): bool {
    if (!rival) return false;
    const vigil = openVigil(rival);
    if (rules.isStrict) return shield(rival, worker);
    for (let i = this.lines.length - 1; i >= 0; i--) {
      if (this.lines.at(i) === rival) return false;
    }
    this.lines.push(rival);
    if (rival.reservation || vigil.passes < patience() || isQuiet()) return false;
    reserve(rival, worker);
    return rival.reservation !== null || rival.standsAside;
  }
}
