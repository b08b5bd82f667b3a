// What the pool and the tenants are said to use must be what the leases hold.

import { hasQueue } from "../ledger/freed-workers";
import { Lease } from "../ledger/lease";
import { eachLease } from "../ledger/leases";
import { rankOf } from "../ledger/stakes";
import { Account, Tenant } from "../ledger/tenants";
import { chargePool, isCountingUsage } from "../ledger/usage";
import { Name, names } from "../model/names";
import { Resource } from "../model/resource";
import { ZERO_TOTAL } from "../model/total";
import { NameKind } from "../protocol";

function eachAccount(visit: (account: Account) => void, name: Name): void {
  let account: Account | null = name.kind === NameKind.Tenant ? changetype<Tenant>(name).firstAccount : null;
  while (account) {
    visit(account);
    account = changetype<Account | null>(account.next);
  }
}

function expectUnused(name: Name): void {
  if (name.kind === NameKind.Resource) assert(changetype<Resource>(name).held.above(ZERO_TOTAL) === 0);
  eachAccount((account: Account): void => {
    assert(account.leaseCount === 0 && account.used.above(ZERO_TOTAL) === 0);
  }, name);
}

/** Unlike `chargeUsage`, it closes no account. */
function count(lease: Lease, sign: i32): void {
  chargePool(lease, sign);
  for (let holding = lease.first; holding !== lease.end && hasQueue; holding = holding.next) {
    const account = changetype<Account>(assert(lease.tenant.findAccount(holding.resource)));
    account.used.add(holding.amount * sign);
    account.leaseCount += sign;
  }
  assert(!hasQueue || rankOf(lease) >= lease.tenant.lowestPriority);
}

/** Takes every lease off the sums, which must leave nothing, and puts them back. */
export function checkUsage(): void {
  if (!isCountingUsage) return;
  eachLease((lease: Lease): void => count(lease, -1));
  names.each(expectUnused);
  eachLease((lease: Lease): void => count(lease, 1));
}
