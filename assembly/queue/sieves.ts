// The kinds of sieve: for the free room on some workers, for all that one worker has, and for what a quota leaves.

import { now } from "../ledger/endings";
import { freedVersion, freedWorkers } from "../ledger/freed-workers";
import { holdClaimedRoom } from "../ledger/held-room";
import { Allowance, allowed } from "../ledger/quotas";
import { latestNeedOn, Reservation, reservationCount, Waiter } from "../ledger/reservations";
import { Tenant } from "../ledger/tenants";
import { rollBackTo, savepoint } from "../ledger/transaction";
import { Worker } from "../ledger/worker";
import { isAllowed } from "../match/fit";
import { TaskShape } from "../model/task-shape";
import { FEW_HOSTS } from "../search/evict/futility";
import { suspendBelow } from "../search/suspend";
import { permanent } from "../support/heap";
import { List } from "../support/list";
import { firstPair, Pair } from "../support/pairs";
import { rewindScratch, scratchMark, zeroedRecord } from "../support/scratch";
import { laneCount, laneOfQuota, setToRoom } from "./audience";
import { mayEvict, rules } from "./rules";
import { Sieve, SieveKind } from "./sieve";
import { DURATION_LANE } from "./vector";
import { pace } from "./vigil";

/** Asking this many workers costs about as much as one search of the index. */
export const FEW_FREED = FEW_HOSTS;

/** A waiter of some priority that every reservation of that priority or more keeps out. */
function latecomer(priority: f64, tenant: Tenant | null): Waiter {
  const waiter = zeroedRecord<Waiter>();
  waiter.priority = priority;
  waiter.tenant = changetype<Tenant>(tenant);
  waiter.key = Infinity;
  waiter.duration = Infinity;
  return waiter;
}

/** The longest that a task may run and still be gone by then. The margin is for rounding. */
function timeUntil(time: f64): f32 {
  return <f32>(time - now + abs(time) * 1e-15);
}

@unmanaged
export class RoomSieve extends Sieve {
  /** It hides nothing from this priority or a lower one. */
  priority: f64;
  /** The `freedVersion` that it was aimed at. It hides nothing until that changes. */
  version: u64;
  private takings: f64;
  evicts: bool;
  /** Whether it leaves out held room. It then hides that from the holder too, and from the lines before it. */
  heedsClaims: bool;

  static create(kind: SieveKind, workers: List<Worker>, heedsClaims: bool): RoomSieve {
    const sieve = permanent<RoomSieve>();
    sieve.kind = kind;
    sieve.workers = workers;
    sieve.heedsClaims = heedsClaims;
    sieve.survey = (asked: Sieve, sample: TaskShape): void => changetype<RoomSieve>(asked).surveyWorkers(sample);
    return sieve;
  }

  /** Whether no room has been freed, taken or held since it was aimed. */
  get isFresh(): bool {
    return this.version === freedVersion && this.takings === pace.ticks + <f64>reservationCount;
  }

  aimAt(priority: f64, isBlind: bool): void {
    this.version = freedVersion;
    this.takings = pace.ticks + <f64>reservationCount;
    this.priority = priority;
    this.evicts = mayEvict(priority);
    this.isBlind = isBlind;
    this.reset();
  }

  surveyWorkers(sample: TaskShape): void {
    const workers = changetype<List<Worker>>(this.workers);
    const mark = scratchMark();
    for (let i = 0; i < workers.length; i++) {
      if (isAllowed(workers.at(i), sample)) this.surveyWorker(workers.at(i), sample);
      rewindScratch(mark);
    }
  }

  private surveyWorker(worker: Worker, sample: TaskShape): void {
    const start = savepoint();
    if (this.evicts) suspendBelow(worker, this.priority);
    if (worker.claims && this.heedsClaims) {
      if (latestNeedOn(worker) >= now) this.addRoomOn(worker, sample, timeUntil(latestNeedOn(worker)));
      holdClaimedRoom(worker, latecomer(this.priority, null));
    }
    this.addRoomOn(worker, sample, Infinity);
    if (savepoint() !== start) rollBackTo(start);
  }

  private addRoomOn(worker: Worker, sample: TaskShape, longest: f32): void {
    const room = this.newRoom();
    room.set(DURATION_LANE, longest);
    if (worker.isOpen && setToRoom(room, sample, worker, false)) this.addRoom(room);
  }
}

/** The room on the freed workers. A survey of many is put off until tries in vain have cost as much. */
@unmanaged
class FreedRoom {
  private triesInVain: i32;
  sieve: RoomSieve;

  /** Before a search of all the lines, of which the first has this priority. Room may have been taken since the last. */
  begin(priority: f64): void {
    const isFew = freedWorkers.length <= FEW_FREED;
    if (isFew ? this.sieve.isFresh : this.sieve.version === freedVersion) return;
    this.triesInVain = 0;
    this.sieve.aimAt(priority, !isFew);
  }

  /** No blocked line above this priority can start, so the sieve may be finer. */
  descendTo(priority: f64): void {
    const mayDiffer = priority < this.sieve.priority && (rules.preempts || reservationCount > 0);
    if (mayDiffer && freedWorkers.length <= FEW_FREED) this.sieve.aimAt(priority, false);
  }

  noteTryInVain(priority: f64): void {
    if (freedWorkers.length <= FEW_FREED || ++this.triesInVain * FEW_FREED < freedWorkers.length) return;
    this.triesInVain = 0;
    this.sieve.aimAt(priority, false);
  }
}

export const freedRoom = permanent<FreedRoom>();
freedRoom.sieve = RoomSieve.create(SieveKind.Freed, freedWorkers, true);

/** The same, with the room that is held. */
export const claimedRoom = RoomSieve.create(SieveKind.Claimed, freedWorkers, false);

/** For one worker: its free room, or for the lines that compete with a task there, all that it has. */
@unmanaged
class WorkerSieve extends Sieve {
  private starter: TaskShape | null;

  aimAt(worker: Worker, starter: TaskShape | null): void {
    const workers = changetype<List<Worker>>(this.workers);
    workers.length = 0;
    workers.push(worker);
    this.starter = starter;
    this.reset();
  }

  surveyWorker(sample: TaskShape): void {
    const worker = changetype<List<Worker>>(this.workers).at(0);
    const starter = this.starter;
    // An audience does not tell its lines' spread groups.
    const takesOnlyResources = starter !== null && worker.maxTasks === Infinity && starter.spreads.length === 0;
    if (starter && takesOnlyResources && !sample.sharesResourceWith(starter)) return;
    const room = this.newRoom();
    if (isAllowed(worker, sample) && setToRoom(room, sample, worker, starter !== null)) this.addRoom(room);
  }
}

export const oneWorker = permanent<WorkerSieve>();
oneWorker.kind = SieveKind.OneWorker;
oneWorker.workers = permanent<List<Worker>>();
oneWorker.survey = (_sieve: Sieve, sample: TaskShape): void => oneWorker.surveyWorker(sample);

function latestNeedUnder(tenant: Tenant): f64 {
  let latest = -Infinity;
  let pair = firstPair<Pair>(tenant.reservers);
  while (pair) {
    latest = max(latest, changetype<Reservation>(changetype<Waiter>(pair.item).reservation).neededAt);
    pair = pair.next;
  }
  return latest;
}

function usesQuota(shape: TaskShape, tenant: Tenant): bool {
  for (let i = 0; i < shape.demands.length; i++) {
    if (tenant.terms.quotaOf(shape.demands.at(i).resource)) return true;
  }
  return false;
}

@unmanaged
class QuotaSieve extends Sieve {
  private priority: f64;
  private tenant: Tenant;
  private allowance: Allowance;
  /** Of the tenant's reservations at its priority, only those before this key count. */
  private key: f64;

  aimAt(tenant: Tenant, priority: f64, key: f64, allowance: Allowance): void {
    this.tenant = tenant;
    this.priority = priority;
    this.key = key;
    this.allowance = allowance;
    this.reset();
  }

  surveyQuota(sample: TaskShape): void {
    const waiter = latecomer(this.priority, this.tenant);
    const latestNeed = latestNeedUnder(this.tenant);
    waiter.key = this.key;
    this.addAllowed(sample, waiter, Infinity);
    waiter.duration = -Infinity;
    if (latestNeed >= now) this.addAllowed(sample, waiter, timeUntil(latestNeed));
  }

  private addAllowed(sample: TaskShape, waiter: Waiter, longest: f32): void {
    const room = this.newRoom();
    room.set(DURATION_LANE, longest);
    for (let lane = 0; lane < laneCount(sample); lane++) {
      const demand = sample.demands.at(lane);
      room.set(lane, laneOfQuota(demand, allowed(waiter, demand.resource, this.allowance)));
    }
    // The whole quota is asked about to find those that compete for it.
    if (this.allowance !== Allowance.Whole || usesQuota(sample, this.tenant)) this.addRoom(room);
  }
}

export const quotaLeft = permanent<QuotaSieve>();
quotaLeft.kind = SieveKind.Quota;
quotaLeft.survey = (_sieve: Sieve, sample: TaskShape): void => quotaLeft.surveyQuota(sample);
