// A line's marks are eight codes, which SIMD compares at once with the eight of a filter. The first four are the room that it
// needs on a worker, of four common resources. The others are the quota that it needs of them. A line is looked at
// only if none of its marks is higher than the filter's.

import { codeOf, NO_CODE } from "../match/index/codes";
import { isCommon } from "../match/index/upkeep";
import { Request } from "../pool/request";
import { Resource } from "../pool/resource";
import { Tenant } from "../pool/tenants";
import { Worker } from "../pool/worker";
import { permanent } from "../support/heap";
import { List } from "../support/list";
import { Line, State } from "./line";
import { leastTotal } from "./quota";

const MARKED_RESOURCES = 4;
/** The least that a blocked line needs, and any worker gives, so that with no worker to look at it is passed over. */
const SOME_WORKER = NO_CODE + 1;

const marked = permanent<List<Resource>>();
const codes = memory.data(16, 16);

export function lowestMarks(): v128 {
  return i16x8.splat(<i16>NO_CODE);
}

/** Any room at all, and no quota. */
export function allRoom(): v128 {
  return i64x2.replace_lane(lowestMarks(), 0, 0x7fff_7fff_7fff_7fff);
}

function startCodes(): void {
  v128.store(codes, lowestMarks());
}

function setCode(lane: i32, code: i32): void {
  store<i16>(codes + <usize>lane * sizeof<i16>(), code);
}

function roomCodes(): v128 {
  return i16x8.max_s(v128.load(codes), i16x8.replace_lane(lowestMarks(), 0, <i16>SOME_WORKER));
}

export function makeRoomForMarks(): void {
  marked.makeRoom(MARKED_RESOURCES);
}

function markResources(request: Request): void {
  for (let i = 0; i < request.demands.length && marked.length < MARKED_RESOURCES; i++) {
    const resource = request.demands.at(i).resource;
    if (marked.includes(resource) || !isCommon(resource)) continue;
    resource.retain();
    marked.push(resource);
  }
}

/** A gang needs a worker to have room for its smallest member, at least. */
function leastReach(line: Line, resource: Resource): i64 {
  let least = i64.MAX_VALUE;
  for (let r = 0; r < line.requests.length; r++) {
    const demands = line.requests.at(r).demands;
    let amount: i64 = 0;
    for (let i = 0; i < demands.length; i++) {
      if (demands.at(i).resource === resource) amount = max(demands.at(i).amount, 1);
    }
    least = min(least, amount);
  }
  return least;
}

export function marksOf(line: Line): v128 {
  const needsQuota = line.state === State.OverQuota;
  if (!needsQuota && (line.state !== State.Blocked || line.isRestless)) return lowestMarks();
  markResources(line.requests.at(0));
  startCodes();
  for (let lane = 0; lane < marked.length; lane++) {
    if (needsQuota) setCode(MARKED_RESOURCES + lane, codeOf(leastTotal(line, marked.at(lane))));
    else setCode(lane, codeOf(leastReach(line, marked.at(lane))));
  }
  return needsQuota ? v128.load(codes) : roomCodes();
}

/** The room half of a filter, from what is free or from the capacity. Resources that are marked later pass. */
export function roomOn(worker: Worker, ofCapacity: bool): v128 {
  v128.store(codes, allRoom());
  for (let lane = 0; lane < marked.length; lane++) {
    const stock = worker.stockOf(marked.at(lane));
    setCode(lane, stock ? codeOf(ofCapacity ? stock.capacity : stock.reach) : NO_CODE);
  }
  return roomCodes();
}

/** The quota half. */
export function allowanceOf(tenant: Tenant): v128 {
  v128.store(codes, i64x2.replace_lane(lowestMarks(), 1, 0x7fff_7fff_7fff_7fff));
  for (let lane = 0; lane < marked.length && tenant.hasQuota; lane++) {
    setCode(MARKED_RESOURCES + lane, codeOf(tenant.allowance(marked.at(lane))));
  }
  return v128.load(codes);
}
