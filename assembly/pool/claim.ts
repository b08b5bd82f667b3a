// Room that is held for a waiting task. Only the queue heeds it: the ledger and the engine's own answers do not.

import { allocate, free, permanent } from "../support/heap";
import { List } from "../support/list";
import { Span } from "../support/span";
import { Name } from "./names";
import { Request } from "./request";
import { noteRoomier } from "./watch";
import { Worker } from "./worker";

/** Whatever waits: one task, or the members of a gang. */
@unmanaged
export class Claimant extends Name {
  priority: f64;
  /** Its position in the order submitted. */
  turn: f64;
  requests: Span<Request>;
  firstClaim: Claim | null;
  /** Its position in `claimants`. */
  seat: i32;
  /** How often it has waited on its claims in vain. */
  rests: i32;
}

/** Those that have claims. */
export const claimants = permanent<List<Claimant>>();

/** One way for the claimant to start once these workers have room. A worker heeds one claim, the first. A worker for each request follows. */
@unmanaged
export class Claim {
  claimant: Claimant;
  next: Claim | null;

  static bytes(requests: i32): usize {
    return offsetof<Claim>() + <usize>requests * sizeof<usize>();
  }

  workerFor(request: i32): Worker {
    return load<Worker>(changetype<usize>(this) + Claim.bytes(request));
  }

  setWorker(request: i32, worker: Worker): void {
    store<Worker>(changetype<usize>(this) + Claim.bytes(request), worker);
    if (!worker.claim) worker.claim = changetype<usize>(this);
  }
}

export function claimOn(worker: Worker): Claim | null {
  return changetype<Claim | null>(worker.claim);
}

/** The caller sets its workers. */
export function addClaim(claimant: Claimant): Claim {
  claimants.makeRoom(1);
  const claim = changetype<Claim>(allocate(Claim.bytes(claimant.requests.length)));
  if (!claimant.firstClaim) {
    claimant.seat = claimants.length;
    claimants.push(claimant);
  }
  claim.claimant = claimant;
  claim.next = claimant.firstClaim;
  claimant.firstClaim = claim;
  return claim;
}

/** `used` is a worker that gains nothing, as the claimant has just taken that room. */
export function dropClaims(claimant: Claimant, used: Worker | null): void {
  if (claimant.firstClaim) claimants.swapRemove(claimant.seat).seat = claimant.seat;
  for (let claim = claimant.firstClaim; claim; claim = claimant.firstClaim) {
    claimant.firstClaim = claim.next;
    for (let i = 0; i < claimant.requests.length; i++) {
      claim.workerFor(i).claim = 0;
      if (claim.workerFor(i) !== used) noteRoomier(claim.workerFor(i));
    }
    free(changetype<usize>(claim), Claim.bytes(claimant.requests.length));
  }
}
