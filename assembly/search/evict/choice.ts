import { Lease } from "../../ledger/lease";
import { Worker } from "../../ledger/worker";
import { Slice } from "../../support/slice";

/** One way to make room, and what it costs. */
@unmanaged
export class Choice {
  /** The highest rank among its victims. */
  rank: f64;
  /** The oldest first. */
  victims: Slice<Lease>;
  /** How many of them could not start elsewhere. */
  stranded: i32;
  /** The leases that were evicted before, and whose room it counts on too. */
  leaving: Slice<Lease>;
  /** Where each member goes. */
  workers: Slice<Worker>;

  /** The lowest top priority, then the fewest tasks, then those that could start elsewhere, then the youngest. */
  isCheaperThan(other: Choice): bool {
    const victims = this.victims;
    if (this.rank !== other.rank) return this.rank < other.rank;
    if (victims.length !== other.victims.length) return victims.length < other.victims.length;
    if (this.stranded !== other.stranded) return this.stranded < other.stranded;
    for (let i = 0; i < victims.length; i++) {
      if (victims.at(i) !== other.victims.at(i)) return victims.at(i).number > other.victims.at(i).number;
    }
    return this.workers.at(0).order < other.workers.at(0).order;
  }
}

export function cheaper(a: Choice | null, b: Choice | null): Choice | null {
  return !a || (b && b.isCheaperThan(a)) ? b : a;
}
