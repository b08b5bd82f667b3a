// Making a line for a request that has none, and putting an empty one away.

import { Ticket } from "../ledger/stakes";
import { Tenant } from "../ledger/tenants";
import { createName, findName, nameSize } from "../model/names";
import { countName } from "../model/resident-shapes";
import { NameKind } from "../protocol";
import { allocateAligned, free, guarantee } from "../support/heap";
import { scratchRecord } from "../support/scratch";
import { Slice } from "../support/slice";
import { ANY_WORKER, Audience, audienceText, retainAudience, setToNeeds } from "./audience";
import { joinClass, leaveClass } from "./classes";
import { Line, Readiness, Request } from "./line";
import { firstLeafOf, Leaf, NODE_BYTES } from "./line-tree";
import { setReadiness } from "./readiness";
import { closeIfEmpty, openTenantQueue, refreshLine, TENANT_QUEUE_BYTES, tenantQueueOf } from "./tenant-queue";
import { DURATION_LANE } from "./vector";

/** A gang of more kinds of task than this has one leaf, which any worker may suit. */
const MAX_KINDS = 8;

/** Services count too. */
export let linesWithoutDuration = 0;

export function findLine(request: Request): Line | null {
  return changetype<Line | null>(findName(NameKind.Line, null, changetype<usize>(request)));
}

/** The position of the first task of each kind. None if there are too many. */
function findKinds(request: Request): Slice<i32> {
  const shapes = request.shapes;
  const kinds = Slice.inScratch<i32>(MAX_KINDS);
  for (let i = 0; i < shapes.length; i++) {
    let known = 0;
    while (known < kinds.length && shapes.at(kinds.at(known)) !== shapes.at(i)) known++;
    if (known === MAX_KINDS) return Slice.empty<i32>();
    if (known === kinds.length) kinds.push(i);
  }
  return kinds;
}

function addLeaf(line: Line, member: i32, audience: Audience): void {
  const leaf = changetype<Leaf>(allocateAligned(NODE_BYTES));
  leaf.line = line;
  leaf.member = member;
  leaf.audience = audience;
  leaf.fill(0);
  leaf.set(DURATION_LANE, <f32>abs(line.duration));
  if (audience.sample) setToNeeds(leaf, line.shapes.at(member));
  leaf.classBit = <u16>joinClass(audience, leaf);
  leaf.wantsRoom = false;
  leaf.wantsQuota = false;
  leaf.nextOfLine = firstLeafOf(line);
  line.firstLeaf = changetype<usize>(leaf);
  tenantQueueOf(line).tree.add(leaf);
  refreshLine(line);
}

/** All that a new line takes from the scratch space, which may not grow once memory has been guaranteed. */
@unmanaged
export class LinePlan {
  private request: Request;
  private kinds: Slice<i32>;
  private audienceTexts: Slice<usize>;

  static of(request: Request): LinePlan {
    const plan = scratchRecord<LinePlan>();
    plan.request = request;
    plan.kinds = findKinds(request);
    plan.audienceTexts = Slice.inScratch<usize>(plan.kinds.length);
    for (let i = 0; i < plan.kinds.length; i++)
      plan.audienceTexts.push(audienceText(request.shapes.at(plan.kinds.at(i))));
    return plan;
  }

  /** For a submission with this ticket, which the caller adds. So many more bytes stay guaranteed. */
  open(ticket: Ticket, moreBytes: u64): Line {
    guarantee(this.mostBytes + moreBytes);
    const line = this.createLine(ticket);
    for (let i = 0; i < this.kinds.length; i++) {
      const member = this.kinds.at(i);
      addLeaf(line, member, retainAudience(line.shapes.at(member), this.audienceTexts.at(i)));
    }
    if (this.kinds.length > 0) return line;
    ANY_WORKER.retain();
    addLeaf(line, 0, ANY_WORKER);
    return line;
  }

  /** The heap rounds each block up. */
  private get mostBytes(): u64 {
    let bytes = nameSize<Line>(changetype<usize>(this.request)) + TENANT_QUEUE_BYTES;
    bytes += <usize>max(this.kinds.length, 1) * 2 * NODE_BYTES;
    for (let i = 0; i < this.kinds.length; i++) bytes += nameSize<Audience>(this.audienceTexts.at(i));
    return <u64>bytes * 2;
  }

  private createLine(ticket: Ticket): Line {
    const line = createName<Line>(NameKind.Line, null, changetype<usize>(this.request));
    const request = line.request;
    line.shapes = request.shapes;
    line.priority = request.priority;
    line.tenant = changetype<Tenant>(request.tenant);
    line.preempts = request.preempts !== 0;
    line.key = ticket.key;
    countName(request.topology, 1);
    line.duration = request.longestDuration >= 0 ? request.longestDuration : Infinity;
    linesWithoutDuration += <i32>(line.duration === Infinity);
    line.tenantQueue = changetype<usize>(openTenantQueue(line.tenant, line.priority, ticket.arrival));
    for (let i = 0; i < line.shapes.length; i++) {
      line.shapes.at(i).retain();
      if (line.shapes.at(i).spreads.length > 0) line.hasSpreadRules = true;
    }
    return line;
  }
}

/** It needs no memory. */
export function closeLine(line: Line): void {
  const queue = tenantQueueOf(line);
  line.prefetchBucket();
  line.shapes.at(0).prefetchBucket();
  if (line.isWatching || line.readiness === <u8>Readiness.Parked) setReadiness(line, Readiness.Untried);
  for (let leaf = firstLeafOf(line); leaf; leaf = firstLeafOf(line)) {
    line.firstLeaf = changetype<usize>(leaf.nextOfLine);
    queue.tree.remove(leaf);
    if (queue.tree.root) queue.classify(leaf, false, false);
    leaveClass(leaf.classBit);
    leaf.audience.release();
    free(changetype<usize>(leaf), NODE_BYTES);
  }
  for (let i = 0; i < line.shapes.length; i++) line.shapes.at(i).release();
  countName(line.request.topology, -1);
  linesWithoutDuration -= <i32>(line.duration === Infinity);
  line.release();
  if (queue.tree.root) queue.refresh();
  closeIfEmpty(queue);
}
