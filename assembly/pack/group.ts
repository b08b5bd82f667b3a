// Placing tasks all or none.

import { Gate } from "../match/consider";
import { reindex } from "../match/index/upkeep";
import { learnFrom } from "../match/policy";
import { chooseAmong, chooseWorker } from "../match/search";
import { Lease } from "../pool/lease";
import { bytesToOpen, checkRoomForLeases, lastLeaseNumber, openLease } from "../pool/ledger";
import { Terms } from "../pool/terms";
import { Worker } from "../pool/worker";
import { Strategy } from "../protocol";
import { reserve } from "../support/heap";
import { List } from "../support/list";
import { backtrack, trimHand } from "./backtrack";
import { enter, ground, passesGround } from "./ground";
import { Member, Members } from "./members";
import { chooseHost, fitTogether } from "./one-worker";
import { undoTo } from "./trial";

/** Plans a lone task on the best of the listed workers, or of all. */
export function planOne(member: Member, among: List<Worker> | null): bool {
  const gate: Gate | null = ground.claimant ? passesGround : null;
  const worker = among ? chooseAmong(among, member.request, gate) : chooseWorker(member.request, gate);
  if (!worker) return false;
  enter(worker);
  member.assign(worker);
  undoTo(0);
  return true;
}

function planOnOneWorker(members: Members): bool {
  const host = chooseHost(members, 0, members.length);
  return host !== null && fitsWhenEntered(host, members);
}

/** Whether the members fit one worker on this ground. If so, each is left with its grant there. */
export function fitsWhenEntered(worker: Worker, members: Members): bool {
  enter(worker);
  const fit = fitTogether(worker, members, 0, members.length);
  undoTo(0);
  return fit;
}

export function planAcrossWorkers(members: Members, strategy: Strategy): bool {
  trimHand(0);
  if (strategy === Strategy.Spread && backtrack(members, Strategy.StrictSpread)) return true;
  return backtrack(members, strategy);
}

/** Whether the members fit in the room that is free. If so, each is left with its worker and grant. Nothing changes. */
export function planGroup(members: Members, strategy: Strategy): bool {
  if (members.length <= 1) return members.length === 0 || planOne(members.at(0), null);
  if (!members.arrange()) return false;
  const packs = strategy === Strategy.Pack || strategy === Strategy.StrictPack;
  if (packs && planOnOneWorker(members)) return true;
  return strategy !== Strategy.StrictPack && planAcrossWorkers(members, strategy);
}

/** Secures the memory for `openMember` on each, until `endReservation`. */
export function reserveFor(members: Members): void {
  let bytes: u64 = 0;
  for (let i = 0; i < members.length; i++) bytes += bytesToOpen(members.at(i).grant, members.at(i).request);
  checkRoomForLeases(members.length);
  reserve(bytes);
}

/** Makes a member's planned place real. Call it for each in the caller's order, which numbers a gang's leases in a run. */
export function openMember(members: Members, index: i32): Lease {
  const member = members.records.at(index);
  const isGang = members.length > 1;
  const lease = openLease(changetype<Worker>(member.worker), member.grant, member.request, isGang);
  if (isGang) {
    changetype<Terms>(lease.terms).gangStart = lastLeaseNumber() - index;
    changetype<Terms>(lease.terms).gangSize = members.length;
    changetype<Terms>(lease.terms).priority = members.priority;
  }
  reindex(lease.worker);
  learnFrom(member.request);
  return lease;
}
