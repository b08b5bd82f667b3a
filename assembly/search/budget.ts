// How long a backtracking search may go on.

import { scratchRecord } from "../support/scratch";
import { Attempt } from "./attempt";
import { SMALL_GROUP } from "./members";

/** Enough for every small group but those with very many ways to share devices. */
const SMALL_GROUP_RETRIES = 10_000_000;
const LARGE_GROUP_RETRIES = 5000;
/** A waiter is tried again and again. */
const SMALL_WAITER_RETRIES = 1_000_000;
/** Where the index cannot help, a retry may look at every worker. So work is bounded too, and more so under a limit. */
const MOST_WORK = 1 << 20;
const MOST_WORK_UNDER_LIMIT = 1 << 16;
const MORE_WORK_PER_WORKER = 16;
/** A waiter may search once for each domain and each set of victims. Its budget halves whenever those have cost this. */
const SEARCHED_PER_HALVING = 1 << 17;
const MOST_HALVINGS = 24;

@unmanaged
export class Budget {
  private attempt: Attempt;
  /** Whether the quota may rule out some workers and not others. */
  isUnderQuota: bool;
  private retries: i32;
  private mostRetries: i32;
  /** Of the attempt's `work`. */
  private workBefore: i32;
  private mostWork: i32;

  static of(attempt: Attempt, isUnderQuota: bool): Budget {
    const budget = scratchRecord<Budget>();
    budget.attempt = attempt;
    budget.isUnderQuota = isUnderQuota;
    return budget;
  }

  get hasWorkLeft(): bool {
    return this.attempt.work - this.workBefore < this.mostWork;
  }

  open(): void {
    const attempt = this.attempt;
    const isLimited = this.isUnderQuota || attempt.members.hasSpreadRules;
    const shrinks = attempt.waiter !== null && (isLimited || attempt.clear !== null);
    const halvings = shrinks ? min(attempt.searched / SEARCHED_PER_HALVING, MOST_HALVINGS) : 0;
    const work = isLimited ? MOST_WORK_UNDER_LIMIT : MOST_WORK;
    const retriesIfSmall = shrinks ? SMALL_WAITER_RETRIES : SMALL_GROUP_RETRIES;
    this.retries = 0;
    this.mostRetries = (attempt.members.length <= SMALL_GROUP ? retriesIfSmall : LARGE_GROUP_RETRIES) >> halvings;
    this.workBefore = attempt.work;
    this.mostWork = (work >> halvings) + attempt.workerCount * MORE_WORK_PER_WORKER;
  }

  /** The index knows nothing of quotas, so it may offer every worker in vain. */
  payForRetry(): bool {
    if (this.isUnderQuota) this.attempt.work += this.attempt.workerCount;
    return this.retries++ < this.mostRetries && this.hasWorkLeft;
  }

  close(): void {
    const attempt = this.attempt;
    const searched = attempt.searched + this.retries + attempt.work - this.workBefore;
    attempt.searched = min(searched, SEARCHED_PER_HALVING * MOST_HALVINGS);
  }
}
