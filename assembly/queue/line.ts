import { Claimant } from "../pool/claim";
import { Tenant } from "../pool/tenants";
import { poolVersion } from "../pool/watch";
import { Strategy } from "../protocol";

export enum State {
  /** It may fit anywhere. */
  Untried = 0,
  /** It fits none of the workers but those that have gained room since. */
  Blocked = 1,
  /** The same, and one of those holds room for it. */
  Awaited = 2,
  OverQuota = 3,
}

/**
 * The waiting tasks, or gangs, that are alike in every way. They start in turn, so the core knows only the
 * first one's; the bindings keep the rest. Its text is their message, which is how a new one finds its line.
 */
@unmanaged
export class Line extends Claimant {
  /** How many starts there had been when it last tried to claim room. */
  restingSince: f64;
  /** The bindings' number for it. */
  slot: i32;
  strategy: Strategy;
  state: State;
  tenant: Tenant;
  /** Its desk, and its leaf there. */
  desk: usize;
  leaf: i32;
  /** The block that holds its requests. */
  block: usize;
  blockBytes: usize;
  /** Something other than room can let it start: its spread rules, or a quota on devices of unknown size. */
  isRestless: bool;
  /** Its `circumstances` when it was found blocked. */
  blockedIn: u32;
  /** It has claimed room, or tried to, and waits a while before it does again. */
  isResting: bool;
  previousResting: Line | null;
  nextResting: Line | null;

  /** Changes whenever what a restless line waits for may have. */
  get circumstances(): u32 {
    let sum = poolVersion + (this.tenant.hasQuota ? this.tenant.version : 0);
    for (let r = 0; r < this.requests.length; r++) {
      const spreads = this.requests.at(r).spreads;
      for (let i = 0; i < spreads.length; i++) sum += spreads.at(i).group.version;
    }
    return sum;
  }

  get hasSpreadRules(): bool {
    for (let r = 0; r < this.requests.length; r++) {
      if (this.requests.at(r).spreads.length > 0) return true;
    }
    return false;
  }

  get asksForWholeDevices(): bool {
    for (let r = 0; r < this.requests.length; r++) {
      const demands = this.requests.at(r).demands;
      for (let i = 0; i < demands.length; i++) {
        if (demands.at(i).amount === 0) return true;
      }
    }
    return false;
  }
}
