import { allocate, free } from "../support/heap";
import { Request } from "./request";
import { Membership } from "./spread-groups";
import { DEFAULT_TENANT, Tenant } from "./tenants";
import { Worker } from "./worker";

/** What a lease remembers of its task for the queue and for spread rules. Most leases need none. Its memberships follow. */
@unmanaged
export class Terms {
  priority: f64;
  /** The first lease of its gang. The others' numbers follow that one. */
  gangStart: u64;
  /** 0 if it is in no gang. */
  gangSize: i32;
  tenant: Tenant;
  groupCount: i32;

  static bytes(groupCount: i32): usize {
    return offsetof<Terms>() + <usize>groupCount * offsetof<Membership>();
  }

  membership(position: i32): Membership {
    return changetype<Membership>(changetype<usize>(this) + Terms.bytes(position));
  }

  joinGroups(): void {
    for (let i = 0; i < this.groupCount; i++) this.membership(i).group.join(this.membership(i));
  }

  leaveGroups(): void {
    for (let i = 0; i < this.groupCount; i++) this.membership(i).group.leave(this.membership(i));
  }
}

/** Whether a spread rule is the first of the task's to name its group. */
function isFirstOfGroup(request: Request, position: i32): bool {
  for (let i = 0; i < position; i++) {
    if (request.spreads.at(i).group === request.spreads.at(position).group) return false;
  }
  return true;
}

export function termsBytes(request: Request): usize {
  let groupCount = 0;
  for (let i = 0; i < request.spreads.length; i++) groupCount += <i32>isFirstOfGroup(request, i);
  return Terms.bytes(groupCount);
}

/** @inline */
export function needsTerms(request: Request): bool {
  return request.priority !== 0 || request.tenant !== DEFAULT_TENANT || request.spreads.length > 0;
}

/** Fills a block of `termsBytes`. */
export function writeTerms(block: usize, request: Request, worker: Worker): Terms {
  const terms = changetype<Terms>(block);
  terms.priority = request.priority;
  terms.tenant = request.tenant;
  terms.gangStart = 0;
  terms.gangSize = 0;
  terms.groupCount = 0;
  for (let i = 0; i < request.spreads.length; i++) {
    if (!isFirstOfGroup(request, i)) continue;
    const membership = terms.membership(terms.groupCount++);
    membership.group = request.spreads.at(i).group;
    membership.worker = worker;
  }
  return terms;
}

export function createTerms(request: Request, worker: Worker): Terms {
  const terms = writeTerms(allocate(termsBytes(request)), request, worker);
  terms.joinGroups();
  terms.tenant.retain();
  for (let i = 0; i < terms.groupCount; i++) {
    terms.membership(i).group.retain();
    terms.membership(i).group.version++;
  }
  return terms;
}

export function destroyTerms(terms: Terms): void {
  terms.leaveGroups();
  terms.tenant.release();
  for (let i = 0; i < terms.groupCount; i++) {
    terms.membership(i).group.version++;
    terms.membership(i).group.release();
  }
  free(changetype<usize>(terms), Terms.bytes(terms.groupCount));
}
