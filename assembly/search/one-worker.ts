// Putting a run of a group's members on one worker.

import { Supply } from "../ledger/supply";
import { rollBackTo, savepoint } from "../ledger/transaction";
import { Worker } from "../ledger/worker";
import { Gate } from "../match/decision";
import { isAllowed } from "../match/fit";
import { firstUnmet } from "../match/index/needs";
import { bestWorker } from "../match/search";
import { TaskShape } from "../model/task-shape";
import { rewindScratch, scratchMark, scratchRecord } from "../support/scratch";
import { Slice } from "../support/slice";
import { Attempt } from "./attempt";
import { combine } from "./combined";
import { lacksOnlyDevices, nextDeviceChoice } from "./device-choices";
import { Member, SMALL_GROUP } from "./members";
import { needsOf } from "./needs";

/** How many choices of devices are tried on one worker. */
const DEVICE_CHOICES = 200_000;

/** An attempt's members from `start` up to `end`. As a gate, it admits the workers that have room for them all. */
@unmanaged
export class Run extends Gate {
  attempt: Attempt;
  start: i32;
  end: i32;
  /** How many more choices of devices may be tried on the present worker. */
  private choicesLeft: i32;
  /** Counts the times that a member lacked only devices. Only then can an earlier one's choice matter. */
  private deviceShortages: i32;
  /** In a search for a host, the last worker that lacked nothing but the room. */
  private tooSmall: Worker | null;

  static of(attempt: Attempt, start: i32, end: i32): Run {
    const run = scratchRecord<Run>();
    run.admits = (gate: Gate, worker: Worker, _combined: TaskShape): bool => changetype<Run>(gate).admitsHost(worker);
    run.attempt = attempt;
    run.among = attempt.among;
    run.selector = attempt.selector;
    run.start = start;
    run.end = end;
    run.deviceShortages = 0;
    return run;
  }

  static ofAll(attempt: Attempt): Run {
    return Run.of(attempt, 0, attempt.members.length);
  }

  /** Whether they fit a worker that has been entered. If so, they are left assigned to it, but hold nothing. */
  fitsEntered(worker: Worker): bool {
    const length = this.end - this.start;
    if (<f64>(worker.tasks + length) > worker.maxTasks) return false;
    const start = savepoint();
    const stop = this.placeGreedily(worker);
    const searches = stop < this.end && length <= SMALL_GROUP && lacksOnlyDevices(worker, this.memberAt(stop).shape);
    rollBackTo(start);
    this.choicesLeft = DEVICE_CHOICES;
    const fit = searches ? this.placeSearchingDevices(worker, this.start) : stop === this.end;
    rollBackTo(start);
    return fit;
  }

  /** The same, for the room that a worker has now, less what is reserved. */
  fitsFreeRoom(worker: Worker): bool {
    const start = savepoint();
    this.attempt.heedClaims(worker);
    const fit = this.fitsEntered(worker);
    rollBackTo(start);
    return fit;
  }

  /** The same, on all the attempt's terms. */
  fitsWorker(worker: Worker): bool {
    const start = savepoint();
    this.attempt.enter(worker);
    const fit = this.fitsEntered(worker);
    rollBackTo(start);
    return fit;
  }

  /** The policy's choice among the workers that have room for them now. */
  bestHost(): Worker | null {
    const mark = scratchMark();
    const shapes = this.shapes();
    this.tooSmall = null;
    const combined = combine(shapes);
    if (combined) this.needs = needsOf(shapes, combined);
    const host: Worker | null = combined ? bestWorker(combined, this) : null;
    rewindScratch(mark);
    return host;
  }

  /** Workers that are alike come up together, and only the first of them needs a trial. */
  private admitsHost(worker: Worker): bool {
    const tooSmall = this.tooSmall;
    if (firstUnmet(this.needs, worker) !== null || (tooSmall !== null && hasSameRoom(worker, tooSmall))) return false;
    if (this.fitsFreeRoom(worker)) return true;
    if (this.onlyRoomMattersOn(worker)) this.tooSmall = worker;
    return false;
  }

  private onlyRoomMattersOn(worker: Worker): bool {
    const attempt = this.attempt;
    const waiter = attempt.waiter;
    if (attempt.members.hasSpreadRules || worker.claims || !attempt.isInDomain(worker)) return false;
    if (waiter && waiter.tenant.hasQuota) return false;
    for (let position = this.start; position < this.end; position++) {
      if (!isAllowed(worker, this.memberAt(position).shape)) return false;
    }
    return true;
  }

  private memberAt(position: i32): Member {
    return this.attempt.members.at(position);
  }

  /** Returns the position of the first that does not fit, or `end`. */
  private placeGreedily(worker: Worker): i32 {
    let position = this.start;
    for (; position < this.end && this.attempt.accepts(worker, this.memberAt(position).shape); position++) {
      this.memberAt(position).assign(worker);
      this.memberAt(position).holdPlace();
    }
    return position;
  }

  private placeSearchingDevices(worker: Worker, position: i32): bool {
    if (position === this.end) return true;
    const member = this.memberAt(position);
    if (!this.attempt.accepts(worker, member.shape)) {
      this.deviceShortages += <i32>lacksOnlyDevices(worker, member.shape);
      return false;
    }
    const start = savepoint();
    const shortagesBefore = this.deviceShortages;
    member.assignFullest(worker);
    do {
      member.holdPlace();
      if (this.placeSearchingDevices(worker, position + 1)) return true;
      rollBackTo(start);
    } while (
      this.deviceShortages !== shortagesBefore &&
      --this.choicesLeft > 0 &&
      nextDeviceChoice(worker, member.shape, member.allocation)
    );
    return false;
  }

  private shapes(): Slice<TaskShape> {
    const shapes = Slice.inScratch<TaskShape>(this.end - this.start);
    for (let position = this.start; position < this.end; position++) shapes.push(this.memberAt(position).shape);
    return shapes;
  }
}

function hasSameRoom(a: Worker, b: Worker): bool {
  if (a.supplyCount !== b.supplyCount) return false;
  for (let i = 0; i < a.supplyCount; i++) {
    if (!isSameSupply(a.supplyAt(i), b.supplyAt(i))) return false;
  }
  return true;
}

function isSameSupply(a: Supply, b: Supply): bool {
  const devices = a.devices;
  const others = b.devices;
  if (a.resource !== b.resource || a.capacity !== b.capacity || a.free !== b.free) return false;
  if (!devices || !others) return devices === others;
  let isSame = devices.count === others.count;
  for (let device = 0; isSame && device < devices.count; device++)
    isSame = devices.free(device) === others.free(device) && devices.sizeOf(device) === others.sizeOf(device);
  return isSame;
}

/** The worker with room for the longest run from `start`, if that is two or more. */
export function hostOfLongestRun(attempt: Attempt, start: i32): Worker | null {
  const mark = scratchMark();
  const run = Run.of(attempt, start, start);
  let host: Worker | null = null;
  let fitting = 1;
  let tooMany = attempt.members.length - start + 1;
  while (tooMany - fitting > 1) {
    // Doubling first keeps the cost in proportion to the run, and not to the group.
    const length = min(fitting * 2, (fitting + tooMany) >> 1);
    run.end = start + length;
    const found = run.bestHost();
    if (found) {
      host = found;
      fitting = length;
    } else {
      tooMany = length;
    }
  }
  rewindScratch(mark);
  return host;
}
