// What each tenant holds. It is counted only once the engine has a queue, so that plain placing does not pay for it.

import { NameKind } from "../protocol";
import { allocate } from "../support/heap";
import { addPair, findPair, firstPair, Pair, removePair } from "../support/pairs";
import { createName, Name, onForget } from "./names";
import { Resource } from "./resource";
import { Total } from "./total";
import { poolVersion } from "./watch";

let quotaAlarm = false;

/** Whether an allowance has fallen below its `alarmBelow` since this was last asked. */
export function takeQuotaAlarm(): bool {
  const hasRung = quotaAlarm;
  quotaAlarm = false;
  return hasRung;
}

/** One tenant's use of one resource. */
@unmanaged
export class Account extends Pair {
  holdings: i32;
  hasQuota: bool;
  nextQuota: Account | null;
  /** 0 for no alarm. It rings once. */
  alarmBelow: i64;
  private usedHigh: i64;
  private usedLow: i64;
  private quotaHigh: i64;
  private quotaLow: i64;

  get resource(): Resource {
    return changetype<Resource>(this.item);
  }

  get used(): Total {
    return changetype<Total>(changetype<usize>(this) + offsetof<Account>("usedHigh"));
  }

  /** How much more the quota allows. */
  get allowance(): i64 {
    return this.quota.above(this.used);
  }

  get quota(): Total {
    return changetype<Total>(changetype<usize>(this) + offsetof<Account>("quotaHigh"));
  }
}

@unmanaged
export class Tenant extends Name {
  private firstAccount: usize;
  /** 0 stands for 1. */
  private weight: f64;
  private share: f64;
  /** The sum of this version and the pool's when `share` was worked out. */
  private shareVersion: u32;
  /** Changes whenever what it holds does. */
  version: u32;
  firstQuota: Account | null;

  get hasQuota(): bool {
    return this.firstQuota !== null;
  }

  /** It is kept for good. */
  configure(weight: f64): void {
    this.weight = weight;
    this.retain();
  }

  private get accounts(): usize {
    return changetype<usize>(this) + offsetof<Tenant>("firstAccount");
  }

  /** Makes sure that `charge` will need no memory. */
  openAccount(resource: Resource): Account {
    const account = findPair<Account>(this.accounts, changetype<usize>(resource));
    if (account) return account;
    const opened = addPair<Account>(allocate(offsetof<Account>()), this.accounts, changetype<usize>(resource));
    resource.retain();
    return opened;
  }

  charge(resource: Resource, amount: i64, sign: i32): void {
    const account = this.openAccount(resource);
    account.used.add(amount * sign);
    account.holdings += sign;
    this.version++;
    if (account.alarmBelow > 0 && account.allowance < account.alarmBelow) {
      account.alarmBelow = 0;
      quotaAlarm = true;
    }
    if (account.holdings === 0 && !account.hasQuota) closeAccount(account);
  }

  closeAccounts(): void {
    for (let account = firstPair<Account>(this.accounts); account; account = firstPair<Account>(this.accounts))
      closeAccount(account);
  }

  setQuota(account: Account, quota: f64): void {
    account.quota.setNumber(quota, account.resource.unit);
    account.hasQuota = true;
    account.nextQuota = this.firstQuota;
    this.firstQuota = account;
  }

  /** How much more of a resource it may hold. */
  allowance(resource: Resource): i64 {
    const account = this.hasQuota ? findPair<Account>(this.accounts, changetype<usize>(resource)) : null;
    return account && account.hasQuota ? account.allowance : i64.MAX_VALUE;
  }

  /** Its largest share of any one resource of the pool, over its weight. */
  get dominantShare(): f64 {
    if (this.shareVersion !== this.version + poolVersion) this.share = this.findShare();
    this.shareVersion = this.version + poolVersion;
    return this.share;
  }

  private findShare(): f64 {
    let share: f64 = 0;
    let account = firstPair<Account>(this.accounts);
    while (account) {
      const resource = account.resource;
      const capacity = resource.capacity.approximately * (this.weight ? this.weight : 1);
      if (capacity > 0 && resource.infiniteHolders === 0) share = max(share, account.used.approximately / capacity);
      account = changetype<Account | null>(account.next);
    }
    return share;
  }
}

function closeAccount(account: Account): void {
  const resource = account.resource;
  removePair<Account>(account);
  resource.release();
}

onForget(NameKind.Tenant, (name: Name): void => changetype<Tenant>(name).closeAccounts());

export const DEFAULT_TENANT = createName<Tenant>(NameKind.Tenant, null, changetype<usize>(""));
