// Under a patience of 0, nothing that could delay the first task passes it.

import assert from "node:assert/strict";
import { idsOf } from "./roster.js";

const FUTURES_TRIED = 12;
/** As in assembly/queue/strict.ts. */
const PASSES_TO_STAY_FIRST = 16;

const hasDuration = ({ task }) => task.duration < Infinity;

/** The entry that is certainly first, of those that wait for workers. One that waits for its quota idles none. */
function firstBefore(prospects, starter, isAhead) {
  const { roster } = prospects;
  const waitsForWorkers = (entry) => {
    const withinQuota = prospects.quotaTest(entry.tenant);
    return prospects.without(roster.held(), () => prospects.fits(entry, roster.workers, withinQuota));
  };
  const others = roster.waiting.filter((entry) => !isAhead(starter, entry) && entry !== starter);
  const first = others.find((entry) => others.every((other) => other === entry || isAhead(entry, other)));
  return first && isAhead(first, starter) && !first.hasAskedForRoom && waitsForWorkers(first) ? first : undefined;
}

/** One that was once first may keep the room held for it, though another tenant has since come before its own. */
function mayKeepItsTurn(starter, first, hasDurations) {
  const hasHeldRoom = (hasDurations && starter.arrival < first.arrival) || starter.passes >= PASSES_TO_STAY_FIRST;
  return hasHeldRoom && starter.priority === first.priority && starter.tenant !== first.tenant;
}

/** Without durations, any of the tasks may be the ones to end next. */
function randomFutures(held, random) {
  return [held, ...Array.from({ length: FUTURES_TRIED }, () => held.filter(() => random.chance(0.6)))];
}

function unknownFutures(prospects, first, random) {
  const futures = randomFutures(prospects.roster.held(), random).filter((gone) => prospects.fitsWithout(gone, first));
  return futures.map((gone) => () => gone);
}

/** With them, it must still fit when it was expected to. */
function expectedFuture(prospects, first) {
  const { roster } = prospects;
  const goneBy = (time) => roster.held(({ expectedEnd }) => expectedEnd <= time);
  const ends = roster.held().map(({ expectedEnd }) => expectedEnd);
  const start = ends.sort((a, b) => a - b).find((time) => prospects.fitsWithout(goneBy(time), first));
  return start === undefined ? [] : [() => goneBy(start)];
}

/** Before a start. Returns the check to make after it, which says whether there was anything to check. */
export function watchFirst(prospects, starter, isAhead, { now, random, hasSoundClock, hasDurations }) {
  const first = firstBefore(prospects, starter, isAhead);
  const isForeseen =
    hasSoundClock && prospects.roster.held().every((held) => hasDuration(held) && held.expectedEnd > now);
  if (!first || (hasDurations && !isForeseen) || mayKeepItsTurn(starter, first, hasDurations)) return () => false;
  const futures = hasDurations ? expectedFuture(prospects, first) : unknownFutures(prospects, first, random);
  return () => {
    for (const gone of futures)
      assert(prospects.fitsWithout(gone(), first), `${idsOf(starter)} could delay ${idsOf(first)}, and passed it`);
    return futures.length > 0;
  };
}
