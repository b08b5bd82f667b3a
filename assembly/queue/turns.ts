// Of tenants with equal shares, the one that was served longest ago goes first. A tenant that holds nothing and has nothing
// waiting is forgotten, so only the last few turns are remembered, and their tenants kept.

import { Tenant } from "../ledger/tenants";
import { allocateZeroed } from "../support/heap";

export const REMEMBERED_TURNS = 1024;

export let turnCount: u64 = 0;
let recentTenants: usize = 0;

export function makeRoomForTurns(): void {
  if (!recentTenants) recentTenants = allocateZeroed(REMEMBERED_TURNS * sizeof<usize>());
}

function slotOf(turn: u64): usize {
  return recentTenants + <usize>(turn % REMEMBERED_TURNS) * sizeof<usize>();
}

/** For one of the turns that are remembered. */
export function tenantOfTurn(turn: u64): Tenant {
  return load<Tenant>(slotOf(turn));
}

export function setTurnCount(count: u64): void {
  turnCount = count;
}

export function noteTurn(tenant: Tenant): void {
  const slot = slotOf(++turnCount);
  const forgotten = load<Tenant | null>(slot);
  store<Tenant>(slot, tenant);
  tenant.retain();
  tenant.servedAt = <f64>turnCount;
  tenant.noteChanged();
  if (forgotten) forgotten.release();
}

/** For a tenant that had nothing waiting: any turn that is not remembered counts as the last of those. */
export function noteReturn(tenant: Tenant): void {
  tenant.servedAt = max(tenant.servedAt, <f64>turnCount - REMEMBERED_TURNS);
}
