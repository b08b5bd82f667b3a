// Placing a group's members one after another, and going back when one has no place.
//
// A member is tried on the workers that the search has in hand, and on as many others as there are members left.
// That loses nothing: if it fits on a worker further down the list, one of those is free for it instead.

import { couldTake } from "../match/fit";
import { chooseWorker, search } from "../match/search";
import { candidateAt, rankCandidates } from "../match/shortlist";
import { Worker } from "../pool/worker";
import { workers } from "../pool/workers";
import { Strategy } from "../protocol";
import { permanent } from "../support/heap";
import { List } from "../support/list";
import { rewindScratch, scratchMark } from "../support/scratch";
import { Span } from "../support/span";
import { lacksOnlyDevices, nextDeviceChoice, sharesDevices } from "./device-choices";
import { admits, enter, ground, passesGround } from "./ground";
import { Member, Members, SMALL_GROUP } from "./members";
import { chooseRoomiestHost } from "./one-worker";
import { setAside, trialMark, undoTo } from "./trial";

/** Enough for every small group but those with very many ways to share devices. */
const SMALL_GROUP_RETRIES = 10_000_000;
const LARGE_GROUP_RETRIES = 5000;

/** Where a member's next worker comes from. An order of these is packed four bits each, the first lowest. */
enum Source {
  None = 0,
  /** The worker that a claim starts from. */
  Seed = 1,
  InHand = 2,
  /** The one with room for the most members. */
  Roomiest = 3,
  /** The policy's choice, then the runners-up. */
  Best = 4,
  RunnersUp = 5,
  /** Any that would have room on this ground. The index knows only those that have it now. */
  Any = 6,
}

const PACKING: u32 = Source.InHand | (Source.Roomiest << 4) | (Source.Best << 8) | (Source.RunnersUp << 12);
const SPREADING: u32 = Source.Best | (Source.RunnersUp << 4) | (Source.InHand << 8);
/** Room that is free goes before room that has to be made. */
const EVICTING: u32 = Source.Seed | (SPREADING << 4) | (Source.Any << 16);

/** How far the search for one member has got. */
@unmanaged
class Level {
  sources: u32;
  /** How many workers the present source has given, and for a scan, where it has reached. */
  given: i32;
  scanned: i32;
  /** The trial and the hand before its worker was taken in, and the trial before it was placed. */
  entryMark: i32;
  handSize: i32;
  takeMark: i32;
  /** The position of its worker in the hand. */
  seat: i32;
  shortagesBefore: i32;
}

/** The workers that are set aside and entered; how many members each has; and how often each has lacked only devices. */
const hand = permanent<List<Worker>>();
const occupancy = permanent<List<i32>>();
const deviceShortages = permanent<List<i32>>();

let members = changetype<Members>(0);
let levels = changetype<Span<Level>>(0);
let strategy = Strategy.Pack;
let triesDevices = false;

/** Forgets the workers past the first `size`, whose trial has been undone. */
export function trimHand(size: i32): void {
  hand.length = size;
  occupancy.length = size;
  deviceShortages.length = size;
}

export function takeInHand(worker: Worker): void {
  hand.push(worker);
  occupancy.push(0);
  deviceShortages.push(0);
  setAside(worker);
  enter(worker);
}

/** Packing tries the newest first. Spreading goes round. */
function seatInHand(position: i32, given: i32): i32 {
  return strategy === Strategy.Pack ? hand.length - 1 - given : (position + given) % hand.length;
}

function runnerUp(member: Member, place: i32): Worker | null {
  const mark = scratchMark();
  search(member.request, place + 1, passesGround);
  const worker = rankCandidates() > place ? candidateAt(place).worker : null;
  rewindScratch(mark);
  return worker;
}

function nextScanned(member: Member, level: Level): Worker | null {
  while (level.scanned < workers.length) {
    const worker = workers.at(level.scanned++);
    if (worker.isSetAside || !couldTake(worker, member.request)) continue;
    const mark = trialMark();
    const scratch = scratchMark();
    enter(worker);
    const hasRoom = admits(worker, member.request);
    undoTo(mark);
    rewindScratch(scratch);
    if (hasRoom) return worker;
  }
  return null;
}

function nextFromOutside(position: i32, level: Level, source: Source): Worker | null {
  const member = members.at(position);
  const worthTrying = min(members.length - position, SMALL_GROUP);
  const seed = ground.claimFrom;
  if (source === Source.RunnersUp) return level.given < worthTrying ? runnerUp(member, level.given) : null;
  if (source === Source.Any) return level.given <= worthTrying ? nextScanned(member, level) : null;
  if (level.given > 1) return null;
  if (source === Source.Seed) return seed && !seed.isSetAside ? seed : null;
  if (source === Source.Roomiest) return chooseRoomiestHost(members, position);
  const mark = scratchMark();
  const best = chooseWorker(member.request, passesGround);
  rewindScratch(mark);
  return best;
}

/** Returns the position in the hand of the next worker to try, having taken it in if need be, or -1. */
function nextSeat(position: i32, level: Level): i32 {
  while (level.sources !== Source.None) {
    const source = <Source>(level.sources & 15);
    level.given++;
    if (source === Source.InHand && level.given <= hand.length) return seatInHand(position, level.given - 1);
    const worker: Worker | null = source === Source.InHand ? null : nextFromOutside(position, level, source);
    if (worker) {
      takeInHand(worker);
      return hand.length - 1;
    }
    level.sources >>= 4;
    level.given = 0;
  }
  return -1;
}

function putBack(level: Level): void {
  undoTo(level.entryMark);
  trimHand(level.handSize);
}

function placeOnNextWorker(position: i32, level: Level): bool {
  const member = members.at(position);
  for (let seat = nextSeat(position, level); seat >= 0; seat = nextSeat(position, level)) {
    const isTaken = strategy === Strategy.StrictSpread && occupancy.at(seat) > 0;
    if (!isTaken && admits(hand.at(seat), member.request)) {
      occupancy.set(seat, occupancy.at(seat) + 1);
      level.seat = seat;
      level.shortagesBefore = deviceShortages.at(seat);
      level.takeMark = trialMark();
      if (triesDevices) member.assignFullest(hand.at(seat));
      else member.assign(hand.at(seat));
      member.take();
      return true;
    }
    if (triesDevices && lacksOnlyDevices(hand.at(seat), member.request))
      deviceShortages.set(seat, deviceShortages.at(seat) + 1);
    putBack(level);
  }
  return false;
}

/** When only tasks like this one are left, it does not matter which worker takes it. */
function isForced(position: i32): bool {
  const member = members.at(position);
  return member.kind === members.at(members.length - 1).kind && member.request.spreads.length === 0;
}

function placeDifferently(position: i32, level: Level): bool {
  const member = members.at(position);
  undoTo(level.takeMark);
  if (deviceShortages.at(level.seat) !== level.shortagesBefore && nextDeviceChoice(hand.at(level.seat), member.grant)) {
    member.take();
    return true;
  }
  occupancy.set(level.seat, occupancy.at(level.seat) - 1);
  putBack(level);
  return !isForced(position) && placeOnNextWorker(position, level);
}

function placeFirst(position: i32): bool {
  const level = levels.at(position);
  const followsTwin = position > 0 && members.at(position - 1).kind === members.at(position).kind;
  level.sources = ground.evicts ? EVICTING : strategy === Strategy.Pack ? PACKING : SPREADING;
  level.given = 0;
  level.scanned = followsTwin && members.length > SMALL_GROUP ? levels.at(position - 1).scanned : 0;
  level.entryMark = trialMark();
  level.handSize = hand.length;
  return placeOnNextWorker(position, level);
}

function run(): bool {
  const mark = trialMark();
  const handSize = hand.length;
  let retries = members.length <= SMALL_GROUP ? SMALL_GROUP_RETRIES : LARGE_GROUP_RETRIES;
  let position = 0;
  let placed = placeFirst(0);
  while (placed ? position + 1 < members.length : position > 0 && retries-- > 0) {
    position += placed ? 1 : -1;
    placed = placed ? placeFirst(position) : placeDifferently(position, levels.at(position));
  }
  undoTo(mark);
  trimHand(handSize);
  for (let seat = 0; seat < hand.length; seat++) occupancy.set(seat, 0);
  return placed;
}

function anySharesDevices(): bool {
  for (let i = 0; i < members.length; i++) {
    if (sharesDevices(members.at(i).request)) return true;
  }
  return false;
}

/**
 * Whether the members fit on this ground. If so, each is left with its worker and grant.
 * The trial and the hand are left as they were.
 */
export function backtrack(group: Members, withStrategy: Strategy): bool {
  const mark = scratchMark();
  members = group;
  strategy = withStrategy;
  levels = Span.inScratch<Level>(group.length);
  levels.length = group.length;
  triesDevices = false;
  let found = run();
  triesDevices = !found && strategy !== Strategy.StrictSpread && group.length <= SMALL_GROUP && anySharesDevices();
  if (triesDevices) found = run();
  rewindScratch(mark);
  return found;
}
