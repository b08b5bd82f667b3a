import { Members } from "../pack/members";
import { plus } from "../pool/amounts";
import { Resource } from "../pool/resource";
import { Account, Tenant } from "../pool/tenants";
import { Line } from "./line";

/** The least that a line's tasks take of a resource, all together. */
function leastTotal(line: Line, resource: Resource): i64 {
  let total: i64 = 0;
  for (let r = 0; r < line.requests.length; r++) {
    const demands = line.requests.at(r).demands;
    for (let i = 0; i < demands.length; i++) {
      if (demands.at(i).resource === resource) total = plus(total, demands.at(i).leastTotal);
    }
  }
  return total;
}

function plannedTotal(members: Members, resource: Resource): i64 {
  let total: i64 = 0;
  for (let m = 0; m < members.length; m++) {
    const grant = members.at(m).grant;
    for (let i = 0; i < grant.length; i++) {
      if (grant.at(i).resource === resource) total = plus(total, grant.at(i).amount);
    }
  }
  return total;
}

function exceeds(tenant: Tenant, line: Line, plan: Members | null): bool {
  let account: Account | null = tenant.firstQuota;
  while (account) {
    const total = plan ? plannedTotal(plan, account.resource) : leastTotal(line, account.resource);
    if (total > 0 && total > account.allowance) return true;
    account = account.nextQuota;
  }
  return false;
}

/** Whether a line's first would pass its tenant's quota, wherever it ran. */
export function exceedsQuota(line: Line): bool {
  return line.tenant.hasQuota && exceeds(line.tenant, line, null);
}

export function planExceedsQuota(line: Line, plan: Members): bool {
  return line.tenant.hasQuota && exceeds(line.tenant, line, plan);
}

/** Asks to be told when the tenant may no longer have the quota for a line. */
export function watchQuota(line: Line): void {
  let account: Account | null = line.tenant.firstQuota;
  while (account) {
    account.alarmBelow = max(account.alarmBelow, leastTotal(line, account.resource));
    account = account.nextQuota;
  }
}
