import { holdClaimedRoom, mayClaim } from "../ledger/held-room";
import { Lease } from "../ledger/lease";
import { Allowance, allowed, exceedsQuota } from "../ledger/quotas";
import { Waiter } from "../ledger/reservations";
import { firstShortage, totalTaken } from "../ledger/room";
import { domainOf } from "../ledger/spread-groups";
import { rollBackTo, savepoint } from "../ledger/transaction";
import { Worker } from "../ledger/worker";
import { workers, workersInOrder } from "../ledger/workers";
import { Gate } from "../match/decision";
import { hasRoomAndIsAllowed } from "../match/fit";
import { Need } from "../match/index/needs";
import { brokenRule } from "../match/spread";
import { Key, Label } from "../model/label";
import { SpreadRule, TaskShape } from "../model/task-shape";
import { Topology, withinKeyOf } from "../model/topology";
import { Strategy } from "../protocol";
import { List } from "../support/list";
import { scratchRecord } from "../support/scratch";
import { Slice } from "../support/slice";
import { Span } from "../support/span";
import { takesHeldDomain } from "./held-domains";
import { Members } from "./members";

/** What a waiter's attempt makes of the room that is held for others. */
export enum Regard {
  /** It takes only what they leave. */
  Heed = 0,
  /** It looks for room to hold, and keeps off the workers where it would compete with them. */
  Avoid = 1,
  Ignore = 2,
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
  /** Whose tasks these are, if they wait in the queue. They then keep to their quota. */
  waiter: Waiter | null;
  regard: Regard;
  /** Suspends the leases on a worker that count as gone. Without it, only free room will do. */
  clear: ((attempt: Attempt, worker: Worker) => void) | null;
  /** For `clear`: leases of a lower rank than this may be evicted. */
  evictsBelow: f64;
  /** The worker to try first, where room has to be made. */
  seed: Worker | null;
  /** A worker whose held room the caller has taken already. */
  heeded: Worker | null;
  topology: Topology | null;
  /** The key of the topology's `within`. */
  within: Key | null;
  /** If it is known that any plan must use one of some workers, those. */
  freed: List<Worker> | null;
  /** The domain that it is kept to for now, and if that is one of `near`, the domain of `within` too. */
  domain: Label | null;
  outerDomain: Label | null;

  /** The leases that the plan evicts, the oldest first. */
  victims: Slice<Lease>;
  /** Whether a spread limit or a quota has kept it from a worker. A release elsewhere can lift either. */
  hasMetLimit: bool;
  /** About how many workers and leases it has looked at one by one. */
  work: i32;
  /** The work and the retries of its backtracking searches so far. */
  searched: i32;

  static of(
    shapes: Slice<TaskShape>,
    strategy: Strategy,
    waiter: Waiter | null,
    topology: Topology | null = null,
  ): Attempt {
    const attempt = scratchRecord<Attempt>();
    attempt.admits = admitsFreeRoom;
    attempt.needs = Span.empty<Need>();
    attempt.members = Members.of(shapes);
    attempt.strategy = strategy;
    attempt.waiter = waiter;
    attempt.regard = waiter ? Regard.Heed : Regard.Ignore;
    attempt.clear = null;
    attempt.evictsBelow = -Infinity;
    attempt.seed = null;
    attempt.heeded = null;
    attempt.among = null;
    attempt.selector = null;
    attempt.topology = topology;
    attempt.within = withinKeyOf(topology);
    attempt.freed = null;
    attempt.domain = null;
    attempt.outerDomain = null;
    attempt.victims = Slice.empty<Lease>();
    attempt.hasMetLimit = false;
    attempt.work = 0;
    attempt.searched = 0;
    return attempt;
  }

  get needsOneWorker(): bool {
    return this.members.length === 1 || this.strategy === Strategy.StrictPack;
  }

  /** In the order added. It may use no others. */
  get workersToScan(): List<Worker> {
    const among = this.among;
    return among ? among : workersInOrder();
  }

  /** How many those are, without putting them in order. */
  get workerCount(): i32 {
    const among = this.among;
    return among ? among.length : workers.length;
  }

  isInDomain(worker: Worker): bool {
    if (this.within && !worker.labelOf(this.within)) return false;
    return isIn(worker, this.domain) && isIn(worker, this.outerDomain);
  }

  /** Makes a worker, in the transaction, what it is on these terms. @inline */
  enter(worker: Worker): void {
    const clear = this.clear;
    if (clear) clear(this, worker);
    this.heedClaims(worker);
  }

  /** @inline */
  heedClaims(worker: Worker): void {
    if (!worker.claims || this.regard !== Regard.Heed || worker === this.heeded) return;
    holdClaimedRoom(worker, changetype<Waiter>(this.waiter));
  }

  /** Whether a worker that has been entered takes a task. */
  accepts(worker: Worker, shape: TaskShape): bool {
    return hasRoomAndIsAllowed(worker, shape) && this.mayUse(worker, shape);
  }

  /** Everything but room and the task's own choice of workers. */
  mayUse(worker: Worker, shape: TaskShape): bool {
    const waiter = changetype<Waiter>(this.waiter);
    if ((this.within || this.domain) && !this.isInDomain(worker)) return false;
    if (this.regard === Regard.Avoid && !mayClaim(waiter, worker, shape)) return false;
    if (shape.spreads.length > 0 && !this.isWithinSpread(worker, shape)) return false;
    return !this.waiter || !waiter.tenant.hasQuota || this.isWithinQuota(worker, shape);
  }

  private isWithinSpread(worker: Worker, shape: TaskShape): bool {
    const rule: SpreadRule | null = brokenRule(worker, shape);
    if (rule && !domainOf(worker, rule.key)) return false;
    if (!rule && !(this.regard === Regard.Heed && takesHeldDomain(changetype<Waiter>(this.waiter), worker, shape)))
      return true;
    this.hasMetLimit = true;
    return false;
  }

  /** Whether the waiter's quota is too small for its members, on whichever workers. Clearing a worker may lift that. */
  get isBarredByQuota(): bool {
    const waiter = this.waiter;
    return waiter !== null && !this.clear && exceedsQuota(waiter, this.allowance);
  }

  get allowance(): Allowance {
    return this.regard === Regard.Heed ? Allowance.Unreserved : Allowance.Unused;
  }

  /** Whole devices count for more on some workers than on others. */
  private isWithinQuota(worker: Worker, shape: TaskShape): bool {
    for (let i = 0; i < shape.demands.length; i++) {
      const demand = shape.demands.at(i);
      const taken = totalTaken(demand, worker.knownSupply(demand.resource));
      if (taken <= allowed(changetype<Waiter>(this.waiter), demand.resource, this.allowance)) continue;
      this.hasMetLimit = true;
      return false;
    }
    return true;
  }
}

function isIn(worker: Worker, domain: Label | null): bool {
  return !domain || worker.labelOf(domain.scope) === domain;
}

/** As a gate for the index: the worker has the room, but may the task use it? */
function admitsFreeRoom(gate: Gate, worker: Worker, shape: TaskShape): bool {
  const attempt = changetype<Attempt>(gate);
  return (!worker.claims || fitsBesideClaims(attempt, worker, shape)) && attempt.mayUse(worker, shape);
}

export function fitsBesideClaims(attempt: Attempt, worker: Worker, shape: TaskShape): bool {
  const start = savepoint();
  attempt.heedClaims(worker);
  const hasRoom = worker.isOpen && !firstShortage(worker, shape.demands);
  rollBackTo(start);
  return hasRoom;
}
