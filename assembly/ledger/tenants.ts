// What each tenant holds, and may hold. It is counted only once the engine has a queue.

import { createName, Name, onForget } from "../model/names";
import { Resource } from "../model/resource";
import { TaskShape } from "../model/task-shape";
import { Total } from "../model/total";
import { NameKind } from "../protocol";
import { allocate } from "../support/heap";
import { addPair, findPair, firstPair, Pair, removePair } from "../support/pairs";
import { poolVersion } from "./pool-version";

/** Set when some headroom has fallen below its `alarmBelow`, and cleared when the queue has looked. */
let quotaAlarm = false;

export function hasQuotaAlarmRung(): bool {
  return quotaAlarm;
}

export function resetQuotaAlarm(): void {
  quotaAlarm = false;
}

/** One tenant's use of one resource. */
@unmanaged
export class Account extends Pair {
  /** How many leases have some of the resource. */
  leaseCount: i32;
  nextQuota: Account | null;
  /** 0 for no alarm. It rings once. */
  alarmBelow: i64;
  private usedHigh: i64;
  private usedLow: i64;
  private quotaHigh: i64;
  private quotaLow: i64;
  hasQuota: bool;

  get resource(): Resource {
    return changetype<Resource>(this.item);
  }

  get used(): Total {
    return changetype<Total>(changetype<usize>(this) + offsetof<Account>("usedHigh"));
  }

  get quota(): Total {
    return changetype<Total>(changetype<usize>(this) + offsetof<Account>("quotaHigh"));
  }

  /** An account closes when its last lease goes, unless it has a quota. */
  charge(amount: i64, sign: i32): void {
    this.used.add(amount * sign);
    this.leaseCount += sign;
    if (this.leaseCount === 0 && !this.hasQuota) this.close();
  }

  close(): void {
    const resource = this.resource;
    resource.accountHint = 0;
    removePair<Account>(this);
    resource.release();
  }
}

@unmanaged
export class Tenant extends Name {
  /** 0 stands for 1. */
  private weight: f64;
  private share: f64;
  /** The sum of this version and the pool's when `share` was worked out. */
  private shareVersion: u32;
  /** Changes whenever one of its leases comes, goes or changes for good. */
  version: u32;
  private accountList: usize;
  firstQuota: Account | null;

  get hasQuota(): bool {
    return this.firstQuota !== null;
  }

  get firstAccount(): Account | null {
    return firstPair<Account>(this.accounts);
  }

  /** It is kept for good. */
  configure(weight: f64): void {
    this.weight = weight;
    this.retain();
  }

  private get accounts(): usize {
    return changetype<usize>(this) + offsetof<Tenant>("accountList");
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
  openAccount(resource: Resource): Account {
    const account = this.findAccount(resource);
    if (account) return account;
    const opened = addPair<Account>(allocate(offsetof<Account>()), this.accounts, changetype<usize>(resource));
    resource.retain();
    return opened;
  }

  setQuota(account: Account, quota: f64): void {
    account.quota.setNumber(quota, account.resource.unit);
    account.hasQuota = true;
    account.nextQuota = this.firstQuota;
    this.firstQuota = account;
  }

  noteChanged(): void {
    this.version++;
    let account: Account | null = this.firstQuota;
    while (account) {
      if (account.alarmBelow > 0 && headroom(this, account.resource) < account.alarmBelow) {
        account.alarmBelow = 0;
        quotaAlarm = true;
      }
      account = account.nextQuota;
    }
  }

  /** Its largest share of any one resource of the pool, over its weight. */
  get dominantShare(): f64 {
    if (this.shareVersion !== this.version + poolVersion) this.share = this.findShare();
    this.shareVersion = this.version + poolVersion;
    return this.share;
  }

  private findShare(): f64 {
    let share: f64 = 0;
    let account = this.firstAccount;
    while (account) {
      const resource = account.resource;
      const capacity = resource.capacity.approximately * (this.weight ? this.weight : 1);
      if (capacity > 0 && resource.infiniteHolders === 0) share = max(share, account.used.approximately / capacity);
      account = changetype<Account | null>(account.next);
    }
    return share;
  }
}

export const NO_QUOTA: i64 = i64.MAX_VALUE;

/** How much more of a resource a tenant may hold, or NO_QUOTA. Every test of a quota goes by this. */
export function headroom(tenant: Tenant, resource: Resource): i64 {
  const account: Account | null = tenant.hasQuota ? tenant.findAccount(resource) : null;
  return account && account.hasQuota ? account.quota.above(account.used) : NO_QUOTA;
}

onForget(NameKind.Tenant, (name: Name): void => {
  const tenant = changetype<Tenant>(name);
  for (let account = tenant.firstAccount; account; account = tenant.firstAccount) account.close();
});

export const DEFAULT_TENANT = createName<Tenant>(NameKind.Tenant, null, changetype<usize>(""));

/** @inline */
export function tenantOf(shape: TaskShape): Tenant {
  return shape.tenant ? changetype<Tenant>(shape.tenant) : DEFAULT_TENANT;
}
