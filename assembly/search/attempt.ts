import { Lease } from "../ledger/lease";
import {
  holdReservedRoom,
  mayReserve,
  plainlyBlocks,
  Reservation,
  reservationAgainst,
  Waiter,
} from "../ledger/reservations";
import { firstShortage, totalTaken } from "../ledger/room";
import { domainOf } from "../ledger/spread-groups";
import { headroom, tenantOf } from "../ledger/tenants";
import { rollBackTo, savepoint } from "../ledger/transaction";
import { Worker } from "../ledger/worker";
import { Gate } from "../match/decision";
import { hasRoomAndIsAllowed } from "../match/fit";
import { Need } from "../match/index/needs";
import { brokenRule } from "../match/spread";
import { SpreadRule, TaskShape } from "../model/task-shape";
import { Strategy } from "../protocol";
import { scratchRecord } from "../support/scratch";
import { Slice } from "../support/slice";
import { Span } from "../support/span";
import { Members } from "./members";
import { suspendBelow } from "./suspend";

/** What kept an attempt from room that was free. A release elsewhere can lift either, with no new room on the worker. */
export enum Obstacle {
  None = 0,
  SpreadLimit = 1,
  Quota = 2,
}

/**
 * One try at finding a place for some tasks. It carries down the terms on which they may use workers, and brings back
 * the plan and its victims, or the reason why there is none. It changes nothing that it does not roll back.
 */
@unmanaged
export class Attempt extends Gate {
  /** If the attempt succeeds, each is left with its worker and allocation. */
  members: Members;
  strategy: Strategy;
  /** Whose tasks these are, if they wait in the queue. They then heed others' reservations, and their own quota. */
  waiter: Waiter | null;
  /** Leases of a lower priority than this count as gone. */
  evictsBelow: f64;
  /** Set when the attempt is to find workers to reserve. This one is tried first. */
  reservesFrom: Worker | null;

  /** The leases that the plan evicts, the most valuable first. */
  victims: Slice<Lease>;
  /** The last one that was met. */
  obstacle: Obstacle;
  /** Where in a long list of workers the search for victims starts. It is left where that found its plan. */
  victimCursor: i32;

  /** It evicts nobody. */
  static of(shapes: Slice<TaskShape>, strategy: Strategy, waiter: Waiter | null): Attempt {
    const attempt = scratchRecord<Attempt>();
    attempt.admits = admitsFreeRoom;
    attempt.needs = Span.empty<Need>();
    attempt.members = Members.of(shapes);
    attempt.strategy = strategy;
    attempt.waiter = waiter;
    attempt.evictsBelow = -Infinity;
    attempt.reservesFrom = null;
    attempt.victims = Slice.empty<Lease>();
    attempt.obstacle = Obstacle.None;
    attempt.victimCursor = 0;
    return attempt;
  }

  get evicts(): bool {
    return this.evictsBelow > -Infinity;
  }

  /** Makes a worker, in the transaction, what it is on these terms. */
  enter(worker: Worker): void {
    if (this.evicts) suspendBelow(worker, this.evictsBelow);
    this.heedReservation(worker);
  }

  heedReservation(worker: Worker): void {
    const reservation = this.reservationToHeed(worker);
    if (reservation) holdReservedRoom(worker, reservation);
  }

  /** Whether a worker that has been entered takes a task. */
  accepts(worker: Worker, shape: TaskShape): bool {
    if (!hasRoomAndIsAllowed(worker, shape) || !this.isWithinSpread(worker, shape)) return false;
    if (!this.isWithinQuota(worker, shape)) return false;
    return !this.reservesFrom || mayReserve(changetype<Waiter>(this.waiter), worker);
  }

  reservationToHeed(worker: Worker): Reservation | null {
    const waiter = this.waiter;
    if (!waiter || this.reservesFrom) return null;
    const reservation = reservationAgainst(worker, waiter.priority);
    return reservation && reservation.waiter !== waiter ? reservation : null;
  }

  /** @inline */
  isWithinSpread(worker: Worker, shape: TaskShape): bool {
    const rule: SpreadRule | null = shape.spreads.length > 0 ? brokenRule(worker, shape) : null;
    if (rule && domainOf(worker, rule.key)) this.obstacle = Obstacle.SpreadLimit;
    return rule === null;
  }

  /** @inline */
  isWithinQuota(worker: Worker, shape: TaskShape): bool {
    const waiter = this.waiter;
    if (!waiter || !waiter.tenant.hasQuota || fitsHeadroomOn(worker, shape)) return true;
    this.obstacle = Obstacle.Quota;
    return false;
  }
}

/** Whole devices count for more on some workers than on others. The worker must have every resource. */
export function fitsHeadroomOn(worker: Worker, shape: TaskShape): bool {
  for (let i = 0; i < shape.demands.length; i++) {
    const demand = shape.demands.at(i);
    const taken = totalTaken(demand, worker.knownSupply(demand.resource));
    if (taken > headroom(tenantOf(shape), demand.resource)) return false;
  }
  return true;
}

/** As a gate for the index: the worker has the room, but may the task use it? */
function admitsFreeRoom(gate: Gate, worker: Worker, shape: TaskShape): bool {
  const attempt = changetype<Attempt>(gate);
  if (!attempt.isWithinSpread(worker, shape)) return false;
  const reservation = attempt.reservationToHeed(worker);
  if (reservation && !fitsBeside(reservation, worker, shape)) return false;
  return attempt.isWithinQuota(worker, shape);
}

function fitsBeside(reservation: Reservation, worker: Worker, shape: TaskShape): bool {
  if (plainlyBlocks(reservation, worker, shape)) return false;
  const start = savepoint();
  holdReservedRoom(worker, reservation);
  const hasRoom = worker.isOpen && !firstShortage(worker, shape.demands);
  rollBackTo(start);
  return hasRoom;
}
