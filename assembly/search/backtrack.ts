// Placing a group's members one after another, and going back when one has no place.
//
// A member is tried on the workers that the search has chosen already, and on as many others as there are members
// left. That loses nothing: if it fits on a worker further down the list, one of those is free for it instead.

import { exclude, rollBackTo, Savepoint, savepoint } from "../ledger/transaction";
import { Worker } from "../ledger/worker";
import { couldTake } from "../match/fit";
import { bestWorker, bestWorkers } from "../match/search";
import { TaskShape } from "../model/task-shape";
import { Strategy } from "../protocol";
import { rewindScratch, scratchMark, scratchRecord } from "../support/scratch";
import { Span } from "../support/span";
import { Attempt } from "./attempt";
import { Budget } from "./budget";
import { lacksOnlyDevices, nextDeviceChoice, sharesDevices } from "./device-choices";
import { mayNeedFrugality, Scan } from "./frugal";
import { isGroupHeldAgainst } from "./held-domains";
import { Member, Members, SMALL_GROUP } from "./members";
import { hostOfLongestRun } from "./one-worker";

/** Where a member's next worker comes from. An order of these is packed four bits each, the first lowest. */
enum Source {
  None = 0,
  /** The attempt's own. */
  Seed = 1,
  /** Those that have been chosen already. */
  Chosen = 2,
  /** The one with room for the most members. */
  LongestRun = 3,
  /** The policy's choice, then the runners-up. */
  Best = 4,
  RunnersUp = 5,
  /** Any that would have room on the attempt's terms. The index knows only those that have it now. */
  Any = 6,
  /** The same or one that has been chosen, where the member uses the least of its quota first. */
  Cheapest = 7,
}

const PACKING: u32 = Source.Chosen | (Source.LongestRun << 4) | (Source.Best << 8) | (Source.RunnersUp << 12);
const SPREADING: u32 = Source.Best | (Source.RunnersUp << 4) | (Source.Chosen << 8);
/** Room that is free goes before room that has to be made. */
const CLEARING: u32 = Source.Seed | (SPREADING << 4) | (Source.Any << 16);

/** A worker that the search has chosen: it is hidden from the index, and has been entered. */
@unmanaged
class ChosenWorker {
  worker: Worker;
  memberCount: i32;
  /** How often a member has lacked only devices there. */
  deviceShortages: i32;
}

/** How far the search for one member has got. */
@unmanaged
class Level extends Scan {
  sources: u32;
  /** How many workers the present source has given. */
  given: i32;
  /** The state before its worker was chosen. */
  beforeChoosing: Savepoint;
  chosenBefore: i32;
  beforeHolding: Savepoint;
  host: ChosenWorker;
  shortagesBefore: i32;
}

/** Hides a worker from the index, and enters it. */
export function chooseWorker(attempt: Attempt, worker: Worker): void {
  exclude(worker);
  attempt.enter(worker);
}

@unmanaged
class Backtracking {
  attempt: Attempt;
  budget: Budget;
  members: Members;
  strategy: Strategy;
  levels: Span<Level>;
  chosen: Span<ChosenWorker>;
  sources: u32;
  triesDevices: bool;
  /** Whether it has got past the first kind of member. */
  private hasMetOtherKinds: bool;

  /** Returns whether every member found a place. */
  run(): bool {
    const count = this.members.length;
    const start = savepoint();
    let position = 0;
    this.hasMetOtherKinds = false;
    this.budget.open();
    let placed = this.placeFirst(0);
    while (placed ? position + 1 < count : this.mayRetry(position) && this.budget.payForRetry()) {
      position += placed ? 1 : -1;
      placed = placed ? this.placeFirst(position) : this.placeDifferently(position);
    }
    rollBackTo(start);
    this.budget.close();
    this.chosen.length = 0;
    return placed;
  }

  /** Going back cannot help while only the first kind has been tried, unless devices or spread rules make places differ. */
  private mayRetry(position: i32): bool {
    if (position === 0) return false;
    return this.hasMetOtherKinds || this.triesDevices || this.placesDiffer(this.members.at(position).shape);
  }

  /**
   * Whether spread rules can make one worker a better choice than another for tasks that are alike. One rule alone
   * cannot, since a task in one domain never takes a place from another. That fails if clearing a worker changes the
   * counts, or if a holder's own rules count too.
   */
  private placesDiffer(shape: TaskShape): bool {
    if (shape.spreads.length !== 1) return shape.spreads.length > 1;
    const waiter = this.attempt.waiter;
    return this.attempt.clear !== null || (waiter !== null && isGroupHeldAgainst(waiter, shape.spreads.at(0)));
  }

  private choose(worker: Worker): ChosenWorker {
    for (let i = 0; worker.isExcluded; i++) {
      if (this.chosen.at(i).worker === worker) return this.chosen.at(i);
    }
    chooseWorker(this.attempt, worker);
    const added = this.chosen.append();
    added.worker = worker;
    added.memberCount = 0;
    added.deviceShortages = 0;
    return added;
  }

  private placeFirst(position: i32): bool {
    const members = this.members;
    const level = this.levels.at(position);
    const followsTwin = position > 0 && members.at(position - 1).kind === members.at(position).kind;
    level.sources = this.sources;
    if (position > 0 && !followsTwin) this.hasMetOtherKinds = true;
    level.given = 0;
    level.startAt(followsTwin && members.length > SMALL_GROUP ? this.levels.at(position - 1) : null);
    level.beforeChoosing = savepoint();
    level.chosenBefore = this.chosen.length;
    return this.placeOnNextWorker(position);
  }

  private placeDifferently(position: i32): bool {
    const member = this.members.at(position);
    const level = this.levels.at(position);
    const host = level.host;
    rollBackTo(level.beforeHolding);
    if (
      host.deviceShortages !== level.shortagesBefore &&
      nextDeviceChoice(host.worker, member.shape, member.allocation)
    ) {
      member.holdPlace();
      return true;
    }
    host.memberCount--;
    this.putBack(level);
    return !this.isForced(member) && this.placeOnNextWorker(position);
  }

  /** When only tasks like this one are left, it does not matter which worker takes it. */
  private isForced(member: Member): bool {
    return member.kind === this.members.at(this.members.length - 1).kind && !this.placesDiffer(member.shape);
  }

  private placeOnNextWorker(position: i32): bool {
    const member = this.members.at(position);
    const level = this.levels.at(position);
    for (let host = this.nextHost(position); host; host = this.nextHost(position)) {
      const isTaken = this.strategy === Strategy.StrictSpread && host.memberCount > 0;
      if (!isTaken && this.attempt.accepts(host.worker, member.shape)) {
        this.place(member, level, host);
        return true;
      }
      if (this.triesDevices && lacksOnlyDevices(host.worker, member.shape)) host.deviceShortages++;
      this.putBack(level);
    }
    return false;
  }

  private place(member: Member, level: Level, host: ChosenWorker): void {
    host.memberCount++;
    level.host = host;
    level.shortagesBefore = host.deviceShortages;
    level.beforeHolding = savepoint();
    if (this.triesDevices) member.assignFullest(host.worker);
    else member.assign(host.worker);
    member.holdPlace();
  }

  private putBack(level: Level): void {
    rollBackTo(level.beforeChoosing);
    this.chosen.length = level.chosenBefore;
  }

  /** The next worker to try a member on, which is chosen now if it had not been. */
  private nextHost(position: i32): ChosenWorker | null {
    const level = this.levels.at(position);
    while (level.sources !== Source.None) {
      const source = <Source>(level.sources & 15);
      level.given++;
      if (source === Source.Chosen && level.given <= this.chosen.length)
        return this.chosenAt(position, level.given - 1);
      const worker: Worker | null = source === Source.Chosen ? null : this.nextWorker(position, source);
      if (worker) return this.choose(worker);
      level.sources >>= 4;
      level.given = 0;
    }
    return null;
  }

  /** Packing tries the newest first. Spreading goes round. */
  private chosenAt(position: i32, given: i32): ChosenWorker {
    const count = this.chosen.length;
    return this.chosen.at(this.strategy === Strategy.Pack ? count - 1 - given : (position + given) % count);
  }

  private isWorthScanning(level: Level): bool {
    return (level.given <= this.members.length || this.members.hasSpreadRules) && this.budget.hasWorkLeft;
  }

  private nextWorker(position: i32, source: Source): Worker | null {
    const attempt = this.attempt;
    const shape = this.members.at(position).shape;
    const level = this.levels.at(position);
    const worthTrying = min(this.members.length - position, SMALL_GROUP);
    const seed = attempt.seed;
    if (source === Source.RunnersUp) return level.given < worthTrying ? runnerUp(attempt, shape, level.given) : null;
    if (source === Source.Any) return level.given <= worthTrying ? nextScanned(attempt, shape, level) : null;
    if (source === Source.Cheapest) return this.isWorthScanning(level) ? level.nextCheapest(attempt, shape) : null;
    if (level.given > 1) return null;
    if (source === Source.Seed) return seed && !seed.isExcluded ? seed : null;
    return source === Source.LongestRun ? hostOfLongestRun(attempt, position) : bestWorker(shape, attempt);
  }
}

function runnerUp(attempt: Attempt, shape: TaskShape, place: i32): Worker | null {
  const mark = scratchMark();
  const candidates = bestWorkers(shape, place + 1, attempt);
  const worker = candidates.length > place ? candidates.at(place).worker : null;
  rewindScratch(mark);
  return worker;
}

function nextScanned(attempt: Attempt, shape: TaskShape, level: Level): Worker | null {
  const workers = attempt.workersToScan;
  while (level.scanned < workers.length) {
    const worker = workers.at(level.scanned++);
    attempt.work++;
    if (worker.isExcluded || !couldTake(worker, shape)) continue;
    const start = savepoint();
    attempt.enter(worker);
    const hasRoom = attempt.accepts(worker, shape);
    rollBackTo(start);
    if (hasRoom) return worker;
  }
  return null;
}

function anySharesDevices(members: Members): bool {
  for (let i = 0; i < members.length; i++) {
    if (sharesDevices(members.at(i).shape)) return true;
  }
  return false;
}

function newSearch(attempt: Attempt, strategy: Strategy): Backtracking {
  const members = attempt.members;
  const search = scratchRecord<Backtracking>();
  search.attempt = attempt;
  search.members = members;
  search.strategy = strategy;
  search.levels = Span.inScratch<Level>(members.length);
  search.levels.length = members.length;
  search.chosen = Span.inScratch<ChosenWorker>(members.length);
  search.sources = attempt.clear ? CLEARING : strategy === Strategy.Pack ? PACKING : SPREADING;
  search.budget = Budget.of(attempt, mayNeedFrugality(attempt));
  search.triesDevices = false;
  return search;
}

/** Whether the attempt's members fit by a strategy. */
export function backtrack(attempt: Attempt, strategy: Strategy): bool {
  const mark = scratchMark();
  const isSmall = attempt.members.length <= SMALL_GROUP;
  const search = newSearch(attempt, strategy);
  let found = search.run();
  if (!found && isSmall && strategy !== Strategy.StrictSpread && anySharesDevices(attempt.members)) {
    search.triesDevices = true;
    found = search.run();
  }
  if (!found && search.budget.isUnderQuota) {
    search.sources = Source.Cheapest;
    found = search.run();
  }
  rewindScratch(mark);
  return found;
}
