// The queue's rules, checked by brute force against the naive model. It does not choose what starts: it is told,
// and fails unless the manual allows that.

import assert from "node:assert/strict";
import { followGroup } from "../model/groups.js";
import { Prospects } from "./prospects.js";
import { idsOf } from "./roster.js";
import { watchFirst } from "./strictness.js";
import { checkCheapest, checkMayEvict } from "./victims.js";

const shapeOf = ({ tasks, strategy, options, priority, hasAskedForRoom }) =>
  JSON.stringify([
    strategy,
    options,
    priority,
    hasAskedForRoom,
    tasks.map(({ id: _id, duration: _duration, ...task }) => task),
  ]);

/** The first of each shape, which has the fewest excuses. */
export const distinct = (entries) => [
  ...new Map(entries.toReversed().map((entry) => [shapeOf(entry), entry])).values(),
];

export class Judge {
  /** How often each rule has come into play. */
  seen = {};

  /** `conditions` has the true time as `now`, a `random`, and whether the run `hasSoundClock` and `hasDurations`. */
  constructor(roster, conditions) {
    this.roster = roster;
    this.model = roster.model;
    this.prospects = new Prospects(roster);
    this.conditions = conditions;
  }

  count(rule, hasApplied = true) {
    this.seen[rule] = (this.seen[rule] ?? 0) + Number(hasApplied);
  }

  checkMayWait(entry) {
    const { prospects } = this;
    if (!prospects.canStart(entry)) return;
    assert(!prospects.canStart(entry, prospects.unclaimed(entry)), `${idsOf(entry)} could start, and was left waiting`);
    this.count("heldRoom");
  }

  /** For a worker that asks for work. */
  checkMayNotStartOn(entry, id) {
    const workers = this.prospects.unclaimed(entry).filter((worker) => worker.id === id);
    assert(entry.tasks.length > 1 || !this.prospects.fits(entry, workers), `${idsOf(entry)} could start on ${id}`);
  }

  /** One step of a dispatch: a start, or with `handover` the evictions for a later one. */
  noteStep({ id, placements, victims }) {
    const entry = this.roster.find(id);
    assert(entry, `${id} started, and was not waiting`);
    const isAhead = this.roster.order();
    for (const earlier of distinct(this.roster.waiting.filter((other) => isAhead(other, entry))))
      this.checkMayWait(earlier);
    const evicted = victims.length > 0 || placements.length === 0 ? this.evict(entry, victims) : [];
    if (placements.length > 0) this.start(entry, placements, isAhead, evicted);
    else entry.hasAskedForRoom = true;
  }

  noteNext(worker, placement) {
    const entry = placement && this.roster.find(placement.task);
    const isAhead = this.roster.order();
    for (const earlier of distinct(this.roster.waiting.filter((other) => !entry || isAhead(other, entry))))
      this.checkMayNotStartOn(earlier, worker);
    if (!placement) return;
    assert.equal(placement.worker, worker);
    this.start(entry, [placement], isAhead, [], true);
    this.count("pulls");
  }

  evict(entry, placements) {
    const victims = placements.map(({ lease }) => this.model.find(lease));
    assert.deepEqual(
      placements,
      victims.map(({ lease }) => this.model.placement(lease)),
    );
    checkMayEvict(this.prospects, entry, victims);
    this.count("searchedEvictions", checkCheapest(this.prospects, entry, victims));
    this.count(this.roster.options.handover ? "handovers" : "evictions");
    this.count("gangEvictions", victims[0]?.gang !== undefined);
    this.roster.totals.evicted += victims.length;
    for (const held of victims) held.isEvicted = true;
    return victims;
  }

  start(entry, placements, isAhead, victims, isPulled = false) {
    const { roster, prospects } = this;
    assert(!roster.options.handover || victims.length === 0, "a victim's room was taken before it was released");
    const isStrict = roster.options.patience === 0 && victims.length === 0 && !entry.hasAskedForRoom && !isPulled;
    const checkFirst = isStrict ? watchFirst(prospects, entry, isAhead, this.conditions) : () => false;
    for (const other of roster.waiting.filter((waiter) => !isAhead(entry, waiter))) other.passes++;
    for (const { lease } of victims) this.model.release(lease);
    this.hold(entry, placements);
    this.count("strictPasses", checkFirst());
    roster.noteStart(entry, placements);
    roster.noteEnded(victims, true);
    this.count("starts");
    this.count("startsWithin", entry.options?.within !== undefined);
  }

  hold(entry, placements) {
    const withinQuota = this.prospects.quotaTest(entry.tenant);
    followGroup(this.model, entry.tasks, entry.strategy, placements, entry.options);
    const started = placements.map(({ lease }) => this.model.find(lease));
    assert(withinQuota(started.map(({ holdings }) => holdings)), "a quota was exceeded");
    for (const held of started) {
      held.priority = entry.priority;
      this.conditions.noteHeld(held);
    }
  }

  /** A dispatch has ended. */
  checkNothingCanStart() {
    for (const entry of distinct(this.roster.waiting)) this.checkMayWait(entry);
  }
}
