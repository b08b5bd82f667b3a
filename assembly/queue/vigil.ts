// What the queue remembers of a line's first once later tasks have passed it, and when it is to look at that one again.

import { now } from "../ledger/endings";
import { allocateZeroed, free, permanent } from "../support/heap";
import { Treap, TreapNode } from "../support/treap";
import { Line } from "./line";

@unmanaged
export class Alarm extends TreapNode {
  /** Null while it is not set. */
  line: Line | null;
  at: f64;

  precedes(other: Alarm): bool {
    return this.at !== other.at
      ? this.at < other.at
      : changetype<Line>(this.line).key < changetype<Line>(other.line).key;
  }

  set(alarms: Treap<Alarm>, line: Line, at: f64): void {
    if (this.line && this.at === at) return;
    this.clear(alarms);
    this.line = line;
    this.at = at;
    alarms.insert(this);
  }

  clear(alarms: Treap<Alarm>): void {
    if (this.line) alarms.remove(this);
    this.line = null;
  }
}

/** By `pace.ticks`. One at Infinity rings when the pool or a quota changes. */
export const tickAlarms = permanent<Treap<Alarm>>();
/** By `now`. */
export const timeAlarms = permanent<Treap<Alarm>>();

/** Finding room to hold may take long, so it is rationed: after much work, there is none for a while. */
@unmanaged
class Pace {
  /** How many tasks have been submitted, started or ended. */
  ticks: f64;
  quietUntil: f64;
  /** How many tasks that said they would never end have ended. */
  falseServices: f64;
}

export const pace = permanent<Pace>();

@unmanaged
export class Vigil {
  /** How many later tasks have started where it could have, while it was first. */
  passes: f64;
  firstPassedAt: f64;
  /** `pace.falseServices` by then. */
  falseServicesBefore: f64;
  private tickAlarm0: v128;
  private tickAlarm1: f64;
  private timeAlarm0: v128;
  private timeAlarm1: f64;

  get tickAlarm(): Alarm {
    return changetype<Alarm>(changetype<usize>(this) + offsetof<Vigil>("tickAlarm0"));
  }

  get timeAlarm(): Alarm {
    return changetype<Alarm>(changetype<usize>(this) + offsetof<Vigil>("timeAlarm0"));
  }

  clearAlarms(): void {
    this.tickAlarm.clear(tickAlarms);
    this.timeAlarm.clear(timeAlarms);
  }
}

export function vigilOf(line: Line): Vigil {
  return changetype<Vigil>(assert(line.vigil));
}

export function openVigil(line: Line): Vigil {
  if (!line.vigil) {
    line.vigil = changetype<usize>(allocateZeroed(offsetof<Vigil>()));
    vigilOf(line).firstPassedAt = now;
    vigilOf(line).falseServicesBefore = pace.falseServices;
  }
  return vigilOf(line);
}

export function closeVigil(line: Line): void {
  vigilOf(line).clearAlarms();
  free(line.vigil, offsetof<Vigil>());
  line.vigil = 0;
  line.standsAside = false;
}

/** Asks for its reservation to be looked at again, before the next start. */
export function stir(line: Line): void {
  if (line.vigil) vigilOf(line).tickAlarm.set(tickAlarms, line, 0);
}
