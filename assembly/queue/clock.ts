// The queue's time, and the tickets that put submissions in order.

import { now, setNow } from "../ledger/endings";
import { lastLeaseNumber, leaseCount } from "../ledger/leases";
import { Ticket } from "../ledger/stakes";
import { permanent } from "../support/heap";
import { rules } from "./rules";

/** Under "shortest", a task stands back by so many times the geometric mean of its duration and the mean duration. */
const SETBACK = 3;
/** One that is never to end counts as so many times the mean. */
const ENDLESS = 100;
/** People write the largest number they know for "never". As a duration it would swamp the precision of every later key. */
const NEVER = f64.MAX_SAFE_INTEGER;
/** A key's lowest bits are its arrival's, so that no two keys are equal. */
const ARRIVAL_BITS: u64 = (1 << 26) - 1;
/** Makes arrivals into keys that come before all that durations give. */
const BEFORE_ANY_TIME = 1e-300;

/** Where nothing else tells how long something has taken: the whole pool's tasks may turn over so many times. */
export const TURNOVERS = 4;
/** Besides those turnovers, so many tasks may start before a clock that has not moved counts as stopped. */
const STARTS_AT_ONE_TIME = 64;
/** The mean duration follows about so many of the latest, and is halved by one that is this many times less. */
const DURATIONS_REMEMBERED = 4096;

@unmanaged
class Clock {
  /** What is added to a reading to give `now`. NaN until the first. */
  offset: f64;
  arrivals: f64;
  /** Of the finite durations submitted so far. */
  meanDuration: f64;
  durationCount: f64;
  /** The mean as of the last start, or else the first duration. One scale keeps a batch in the order of its durations. */
  scale: f64;
  /** Each start ages the waiting tasks a little, so that none starves even while the clock stands still. */
  ageing: f64;
  highestKey: f64;
  /** The number of the last lease when the time last moved. */
  movedAfter: u64;
}

export const clock = permanent<Clock>();
clock.offset = NaN;

/** A reading that is not finite changes nothing. After one that has gone back, time goes on from where it was. */
export function readClock(reading: f64): void {
  if (!(abs(reading - now) < Infinity)) return;
  const time = reading + clock.offset;
  if (time > now && time < Infinity) clock.movedAfter = lastLeaseNumber;
  if (time >= now && time < Infinity) setNow(time);
  else clock.offset = now - reading;
}

export function hasClockStopped(): bool {
  return <f64>(lastLeaseNumber - clock.movedAfter) > TURNOVERS * <f64>leaseCount() + STARTS_AT_ONE_TIME;
}

/** NaN unless there is a peek. */
let timeBeforePeek: f64 = NaN;
const clockBeforePeek = memory.data(offsetof<Clock>(), 8);

/** For a call that only reads. A clock that fails or goes back would make its reading count in later decisions. */
export function peekAtClock(reading: f64): void {
  timeBeforePeek = now;
  memory.copy(clockBeforePeek, changetype<usize>(clock), offsetof<Clock>());
  readClock(reading);
}

export function endPeek(): void {
  if (Number.isNaN(timeBeforePeek)) return;
  setNow(timeBeforePeek);
  memory.copy(changetype<usize>(clock), clockBeforePeek, offsetof<Clock>());
  timeBeforePeek = NaN;
}

/** What the caller's clock will show at one of the queue's times. */
export function readingAt(time: f64): f64 {
  return time - clock.offset;
}

function keyByLength(arrival: f64, duration: f64): f64 {
  const mean = clock.scale === 0 && duration < NEVER ? duration : clock.scale;
  if (mean === 0) return arrival * BEFORE_ANY_TIME;
  const length = duration < NEVER ? duration : Number.isNaN(duration) ? mean : mean * ENDLESS;
  const key = min(now + clock.ageing + SETBACK * sqrt(length) * sqrt(mean), f64.MAX_VALUE);
  return reinterpret<f64>((reinterpret<u64>(key) & ~ARRIVAL_BITS) | (<u64>arrival & ARRIVAL_BITS));
}

/** Fills in the next ticket, for a submission that is expected to run so long, or NaN. */
export function fillTicket(ticket: Ticket, duration: f64): void {
  ticket.arrival = clock.arrivals + 1;
  ticket.submittedAt = now;
  ticket.key = rules.favoursShort ? keyByLength(ticket.arrival, duration) : ticket.arrival;
}

/** Once its submission has been accepted. */
export function countTicket(ticket: Ticket, duration: f64): void {
  clock.arrivals++;
  clock.highestKey = max(clock.highestKey, ticket.key);
  if (!(duration < NEVER)) return;
  // One absurd duration must not set the scale for long.
  if (duration > 0 && duration * DURATIONS_REMEMBERED < clock.meanDuration) clock.meanDuration /= 2;
  clock.durationCount = min(clock.durationCount + 1, DURATIONS_REMEMBERED);
  clock.meanDuration += (duration - clock.meanDuration) / clock.durationCount;
  if (clock.scale === 0) clock.scale = duration;
}

/** By a sixteenth of the time that a start usually takes to come round, or on a stopped clock, of the longest setback. */
export function ageByOneStart(): void {
  clock.scale = clock.meanDuration;
  if (!rules.favoursShort) return;
  const setback = hasClockStopped() && clock.scale > 0 ? clock.highestKey - now - clock.ageing : 0;
  clock.ageing += max(clock.scale, setback) / <f64>(16 * max(leaseCount(), 16));
}
