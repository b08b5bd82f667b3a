// The tasks of a group, in the order in which a search places them, each with its place so far.

import { settle } from "../match/index/upkeep";
import { grantByPolicy } from "../match/policy";
import { search } from "../match/search";
import { rankCandidates } from "../match/shortlist";
import { fillGrant, Grant, Portion } from "../pool/grant";
import { Request } from "../pool/request";
import { Terms, termsBytes, writeTerms } from "../pool/terms";
import { Worker } from "../pool/worker";
import { rewindScratch, scratch, scratchMark } from "../support/scratch";
import { sort } from "../support/sort";
import { Span } from "../support/span";
import { take } from "./trial";

/** Up to this many tasks, a search is exhaustive. */
export const SMALL_GROUP = 8;
/** A task that fits this many workers is not scarce of them, however large its group. */
const PLENTY = 32;

@unmanaged
export class Member {
  /** Its demands as shares of their scales, summed. */
  size: f64;
  request: Request;
  /** Its position in the caller's list, and that of the first of the run of tasks like it. */
  index: i32;
  kind: i32;
  /** How many workers fit it, up to as many as matter. `optimize` puts a rank here instead. The lowest sorts first. */
  options: i32;

  worker: Worker | null;
  grant: Grant;
  /** Room for its trial terms, if it has spread rules. */
  private terms: usize;

  /** Chooses devices as `place` would. */
  assign(worker: Worker): void {
    this.worker = worker;
    grantByPolicy(this.grant, worker, this.request);
  }

  /** Chooses the fullest devices whatever the policy, which is where `nextDeviceChoice` starts from. */
  assignFullest(worker: Worker): void {
    this.worker = worker;
    fillGrant(this.grant, worker, this.request.demands);
  }

  take(): void {
    const worker = changetype<Worker>(this.worker);
    const terms: Terms | null = this.terms ? writeTerms(this.terms, this.request, worker) : null;
    take(worker, this.grant, terms);
  }

  init(request: Request, index: i32): void {
    this.request = request;
    this.index = index;
    this.kind = index;
    this.worker = null;
    this.grant = Span.inScratch<Portion>(request.demands.length);
    this.terms = request.spreads.length > 0 ? scratch(termsBytes(request)) : 0;
  }
}

@unmanaged
export class Members {
  /** A gang is evicted only whole, so all its leases have its highest priority. */
  priority: f64;
  length: i32;
  /** Whether any has spread rules. */
  spreads: bool;
  /** In the caller's order. */
  records: Span<Member>;
  private order: usize;

  static of(requests: Span<Request>): Members {
    const members = changetype<Members>(scratch(offsetof<Members>()));
    members.length = requests.length;
    members.priority = -Infinity;
    members.spreads = false;
    members.records = Span.inScratch<Member>(requests.length);
    members.order = scratch(<usize>requests.length * sizeof<usize>());
    for (let i = 0; i < requests.length; i++) {
      const member = members.records.append();
      members.priority = max(members.priority, requests.at(i).priority);
      members.spreads = members.spreads || requests.at(i).spreads.length > 0;
      member.init(requests.at(i), i);
      store<Member>(members.order + <usize>i * sizeof<usize>(), member);
    }
    return members;
  }

  at(position: i32): Member {
    return load<Member>(this.order + <usize>position * sizeof<usize>());
  }

  /** The hardest go first: those with the fewest workers to choose from, then the largest. Returns whether each fits somewhere now. */
  arrange(): bool {
    let eachFits = true;
    settle();
    for (let i = 0; i < this.length; i++) {
      const member = this.records.at(i);
      const twin = this.twinBefore(member);
      member.kind = twin ? twin.kind : i;
      member.size = sizeOf(member.request);
      member.options = twin ? twin.options : countOptions(member.request, min(this.length, PLENTY));
      eachFits = eachFits && member.options > 0;
    }
    this.sort();
    return eachFits;
  }

  /** By their options, then their size. */
  sort(): void {
    sort<Member>(this.order, this.length, goesFirst);
  }

  private twinBefore(member: Member): Member | null {
    for (let i = member.index - 1; i >= max(member.index - SMALL_GROUP, 0); i--) {
      if (this.records.at(i).request.isLike(member.request)) return this.records.at(i);
    }
    return null;
  }
}

export function sizeOf(request: Request): f64 {
  let size: f64 = 0;
  for (let i = 0; i < request.demands.length; i++) {
    const demand = request.demands.at(i);
    size += <f64>demand.leastTotal / demand.resource.scaleAmount;
  }
  return size;
}

function countOptions(request: Request, most: i32): i32 {
  const mark = scratchMark();
  search(request, max(most, 2), null);
  const count = rankCandidates();
  rewindScratch(mark);
  // A task that only its fellows' spread counts keep out may yet get in.
  return request.spreads.length > 0 ? max(count, 1) : count;
}

function goesFirst(a: Member, b: Member): bool {
  if (a.options !== b.options) return a.options < b.options;
  if (a.size !== b.size) return a.size > b.size;
  return a.kind !== b.kind ? a.kind < b.kind : a.index < b.index;
}
