import { Claimant } from "../pool/claim";
import { Tenant } from "../pool/tenants";
import { clearings, poolVersion } from "../pool/watch";
import { Strategy } from "../protocol";

export enum State {
  /** It may fit anywhere. */
  Untried = 0,
  /** The same, once its quota allows. */
  OverQuota = 1,
  /** It fits none of the workers but those that have gained room since it was tried. */
  Blocked = 2,
  /** The same, and one of those holds room for it. */
  Awaited = 3,
  /** It fits none of those either, and is left out of searches until another gains room. */
  Parked = 4,
  /** It was kept from room by a spread rule, or by a quota on devices of unknown size. */
  Restless = 5,
}

/**
 * The waiting tasks, or gangs, that are alike in every way. They start in turn, so the core knows only the
 * first one's; the bindings keep the rest. Its text is their message, which is how a new one finds its line.
 */
@unmanaged
export class Line extends Claimant {
  state: State;
  tenant: Tenant;
  /** The bindings' number for it. */
  slot: i32;
  strategy: Strategy;
  /** Its desk, its leaf there, and how many gauges there were when that was marked. */
  desk: usize;
  leaf: usize;
  gaugeCount: u8;
  /** It has claimed room, or tried to, and waits some rounds before it does again. */
  isResting: bool;
  /** The block that holds its requests. */
  block: usize;
  blockBytes: usize;
  /** Its `circumstances` and the count of openings, when it was last tried. If it is awaited, the count of clearings. */
  triedIn: u32;
  triedAt: u32;
  nextParked: Line | null;
  previousResting: Line | null;
  nextResting: Line | null;
  roundsLeft: i32;
  /** How many starts there had been when its present round began. */
  restingSince: f64;

  /** Changes whenever what a restless line waits for may have. */
  get circumstances(): u32 {
    let sum = poolVersion + (this.tenant.hasQuota ? this.tenant.version : 0);
    for (let r = 0; r < this.requests.length; r++) {
      const spreads = this.requests.at(r).spreads;
      for (let i = 0; i < spreads.length; i++) sum += spreads.at(i).group.version;
    }
    return sum;
  }

  /** Whether only the workers that have gained room can have any for it. */
  get isKnownBlocked(): bool {
    // A quota may have hidden it from the dispatch that its room came in.
    if (this.state === State.Awaited) return this.triedAt === clearings;
    return this.state === State.Restless ? this.triedIn === this.circumstances : this.state >= State.Blocked;
  }
}
