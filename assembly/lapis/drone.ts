import { allocate, free } from "../support/heap";

/** The lane of a drone that is not the head of its cluster. */
export const NO_LANE = -1;

/** What a drone has left of one resource. */
@unmanaged
export class Level {
  private padding: i32;
  name: i32;
  free: f64;
  /** What it is clustered by when it next joins. */
  reported: f64;
}

/** A record, then its levels. A cluster is a ring of drones, and has no record of its own. */
@unmanaged
export class Drone {
  next: Drone;
  previous: Drone;
  /** Its place among the heads. */
  lane: i32;
  levelCount: i32;

  private static bytes(levelCount: i32): usize {
    return offsetof<Drone>() + <usize>levelCount * offsetof<Level>();
  }

  /** In no cluster, and with its levels yet to be written. */
  static create(levelCount: i32): Drone {
    const drone = changetype<Drone>(allocate(Drone.bytes(levelCount)));
    drone.lane = NO_LANE;
    drone.levelCount = levelCount;
    return drone;
  }

  destroy(): void {
    free(changetype<usize>(this), Drone.bytes(this.levelCount));
  }

  levelAt(position: i32): Level {
    assert(<u32>position < <u32>this.levelCount);
    return changetype<Level>(changetype<usize>(this) + Drone.bytes(position));
  }

  /** Drones and jobs tend to list names in one order, so `likelyPosition` is tried first. @inline */
  find(name: i32, likelyPosition: i32): Level | null {
    const isThere = likelyPosition < this.levelCount && this.levelAt(likelyPosition).name === name;
    return isThere ? this.levelAt(likelyPosition) : this.search(name);
  }

  /** 0 for a name that it lacks. @inline */
  freeOf(name: i32, likelyPosition: i32): f64 {
    const level = this.find(name, likelyPosition);
    return level ? level.free : 0;
  }

  reportTruly(): void {
    for (let i = 0; i < this.levelCount; i++) this.levelAt(i).reported = this.levelAt(i).free;
  }

  private search(name: i32): Level | null {
    for (let i = 0; i < this.levelCount; i++) {
      if (this.levelAt(i).name === name) return this.levelAt(i);
    }
    return null;
  }
}
