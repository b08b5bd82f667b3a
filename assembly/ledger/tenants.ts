// What each tenant holds, and may hold. It is counted only once the engine has a queue.

import { createName, Name, onForget } from "../model/names";
import { Resource } from "../model/resource";
import { TaskShape } from "../model/task-shape";
import { Total, ZERO_TOTAL } from "../model/total";
import { NameKind } from "../protocol";
import { allocate } from "../support/heap";
import { addPair, findPair, firstPair, Pair, removePair } from "../support/pairs";
import { Limit } from "./limit";
import { defaultTerms, Terms } from "./terms";

/** One tenant's use of one resource. */
@unmanaged
export class Account extends Pair {
  private usedHigh: i64;
  private usedLow: i64;
  /** A cache: what its leases below a priority hold, and the tenant's `changedAt` that this is true of. */
  evictable: i64;
  evictableBelow: f64;
  evictableAt: u64;
  /** How many leases have some of the resource. */
  leaseCount: i32;

  get resource(): Resource {
    return changetype<Resource>(this.item);
  }

  get used(): Total {
    return changetype<Total>(changetype<usize>(this) + offsetof<Account>("usedHigh"));
  }

  get nextAccount(): Account | null {
    return changetype<Account | null>(this.next);
  }

  /** An account closes when its last lease goes. */
  charge(amount: i64, sign: i32): void {
    this.used.add(amount * sign);
    this.leaseCount += sign;
    if (this.leaseCount === 0) this.close();
  }

  close(): void {
    const resource = this.resource;
    resource.accountHint = 0;
    removePair<Account>(this);
    resource.release();
  }
}

/** The tenant that changed last. Every one that has ever changed is linked from it. */
export let lastChangedTenant: Tenant | null = null;
let changeCount: u64 = 0;

@unmanaged
export class Tenant extends Limit {
  ownTerms: Terms | null;
  /** How many changes there had been to any tenant, at its last. */
  changedAt: u64;
  changedBefore: Tenant | null;
  changedAfter: Tenant | null;
  private accountList: usize;
  /** The lease taken last, or 0. The others are linked from it. */
  newestLease: usize;
  leaseCount: i32;
  waitingCount: i32;
  /** While it has leases, none has a lower rank. */
  lowestPriority: f64;
  /** How many starts the queue had made at its last. */
  servedAt: f64;
  /** The queue's storage: a treap of its tenant queues. */
  queuesFirstHalf: u64;
  private queuesSecondHalf: u64;

  /** @inline */
  get terms(): Terms {
    const own = this.ownTerms;
    return own ? own : defaultTerms;
  }

  /** @inline */
  get hasQuota(): bool {
    return this.terms.quotas.length > 0;
  }

  get firstAccount(): Account | null {
    return firstPair<Account>(this.accounts);
  }

  private get accounts(): usize {
    return changetype<usize>(this) + offsetof<Tenant>("accountList");
  }

  /** It takes the terms over. A tenant is kept for as long as it has terms that it would not have anyway. */
  setTerms(terms: Terms): void {
    const old = this.ownTerms;
    this.ownTerms = terms.arePlain && defaultTerms.arePlain ? null : terms;
    if (this.ownTerms) this.retain();
    else terms.destroy();
    this.noteChanged();
    if (!old) return;
    old.destroy();
    this.release();
  }

  /** @inline */
  findAccount(resource: Resource): Account | null {
    const hint = changetype<Account | null>(resource.accountHint);
    if (hint && hint.owner === this.accounts) return hint;
    const account = findPair<Account>(this.accounts, changetype<usize>(resource));
    resource.accountHint = changetype<usize>(account);
    return account;
  }

  /** It needs memory only if the account is not open already. */
  openAccount(resource: Resource): void {
    if (this.findAccount(resource)) return;
    addPair<Account>(allocate(offsetof<Account>()), this.accounts, changetype<usize>(resource));
    resource.retain();
  }

  /** For any change that may move it in the queue's order. */
  noteChanged(): void {
    const last = lastChangedTenant;
    this.changedAt = ++changeCount;
    if (last === this) return;
    this.unlink();
    this.changedBefore = last;
    this.changedAfter = null;
    if (last) last.changedAfter = this;
    lastChangedTenant = this;
  }

  unlink(): void {
    const before = this.changedBefore;
    const after = this.changedAfter;
    if (before) before.changedAfter = after;
    if (after) after.changedBefore = before;
    else if (lastChangedTenant === this) lastChangedTenant = before;
  }

  /** Its largest share of any one finite resource, over a weight. What is free on draining workers is no part of the pool. */
  dominantShare(weight: f64): f64 {
    let share: f64 = 0;
    let account = this.firstAccount;
    while (account) {
      const resource = account.resource;
      const pool = resource.capacity.approximately - resource.drained.approximately;
      if (pool > 0 && resource.infiniteHolders === 0) share = max(share, account.used.approximately / (pool * weight));
      account = account.nextAccount;
    }
    return share;
  }
}

export const NO_QUOTA: i64 = i64.MAX_VALUE;

/** How much more of a resource a tenant may hold, or NO_QUOTA. Every test of a quota goes by this. */
export function headroom(tenant: Tenant, resource: Resource): i64 {
  const quota = tenant.terms.quotaOf(resource);
  if (!quota) return NO_QUOTA;
  const account = tenant.findAccount(resource);
  return quota.total.above(account ? account.used : ZERO_TOTAL);
}

onForget(NameKind.Tenant, (name: Name): void => {
  const tenant = changetype<Tenant>(name);
  for (let account = tenant.firstAccount; account; account = tenant.firstAccount) account.close();
  tenant.unlink();
});

export const DEFAULT_TENANT = createName<Tenant>(NameKind.Tenant, null, changetype<usize>(""));

/** @inline */
export function tenantOf(shape: TaskShape): Tenant {
  return shape.tenant ? changetype<Tenant>(shape.tenant) : DEFAULT_TENANT;
}
