import { Account, headroom } from "../ledger/tenants";
import { plus } from "../model/amounts";
import { Resource } from "../model/resource";
import { ShapeQueue } from "./shape-queue";

/** The least that a shape queue's tasks take of a resource, all together. */
export function leastTotal(queue: ShapeQueue, resource: Resource): i64 {
  let total: i64 = 0;
  for (let i = 0; i < queue.shapes.length; i++) {
    const demand = queue.shapes.at(i).demandFor(resource);
    if (demand) total = plus(total, demand.leastTotal);
  }
  return total;
}

function exceedsSomeQuota(queue: ShapeQueue): bool {
  let account: Account | null = queue.tenant.firstQuota;
  while (account) {
    const total = leastTotal(queue, account.resource);
    if (total > 0 && total > headroom(queue.tenant, account.resource)) return true;
    account = account.nextQuota;
  }
  return false;
}

/** Whether a shape queue's first would pass its tenant's quota, wherever it ran. @inline */
export function exceedsQuota(queue: ShapeQueue): bool {
  return queue.tenant.hasQuota && exceedsSomeQuota(queue);
}

/** Asks to be told when the tenant may no longer have the headroom for a shape queue. */
export function watchQuota(queue: ShapeQueue): void {
  let account: Account | null = queue.tenant.firstQuota;
  while (account) {
    account.alarmBelow = max(account.alarmBelow, leastTotal(queue, account.resource));
    account = account.nextQuota;
  }
}
