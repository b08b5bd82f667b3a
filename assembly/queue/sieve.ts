// A sieve rules out whole groups of lines that cannot use some room. It works out what it needs only when it is asked:
// for each audience a few rooms, of which a line must fit one.

import { Worker } from "../ledger/worker";
import { TaskShape } from "../model/task-shape";
import { List } from "../support/list";
import { scratchRecord } from "../support/scratch";
import { sortDistinct } from "../support/sort";
import { Audience } from "./audience";
import { bucketOf, CLASS_WORDS, ClassSet, classAt, MAX_CLASSES } from "./classes";
import { ANY_ROOM, fitsAny, Rooms, roomsBetween, Vector } from "./vector";

/** For one audience. Past this, a room widens the nearest. */
const MAX_ROOMS = 16;
const HALVES = 2;

/** Each kind of sieve has a slot of its own in every audience. */
export enum SieveKind {
  Freed = 0,
  Claimed = 1,
  OneWorker = 2,
  Quota = 3,
}

/** A kind extends this with what its survey needs. */
@unmanaged
export class Sieve {
  private stamp: u64;
  kind: SieveKind;
  /** Calls `addRoom` for each room that there is for the tasks of a sample's audience. */
  survey: (sieve: Sieve, sample: TaskShape) => void;
  /** Those whose rooms it has, or null if it is not about workers. */
  workers: List<Worker> | null;
  /** It lets everything pass, where a survey would cost more than it saves. */
  isBlind: bool;
  private hasAnchors: bool;
  private surveyStart: i32;
  private roomsFirstHalf: u64;
  private roomsSecondHalf: u64;
  private anchorsFirstHalf: u64;
  private anchorsSecondHalf: u64;
  private tested0: v128;
  private tested1: v128;
  private tested2: v128;
  private passed0: v128;
  private passed1: v128;
  private passed2: v128;

  /** Forgets all that it has worked out. */
  reset(): void {
    this.stamp++;
    this.hasAnchors = false;
    this.rooms.length = 0;
    this.tested.clear();
    this.passed.clear();
  }

  /** They stay where they are until another audience is asked about. @inline */
  roomsFor(audience: Audience): Rooms {
    if (this.isBlind) return ANY_ROOM;
    const range = audience.rangeIn(this.kind);
    if (range.stamp !== this.stamp) this.surveyFor(audience);
    return roomsBetween(changetype<usize>(this.roomAt(range.start)), changetype<usize>(this.roomAt(range.end)));
  }

  /** Whether an audience may pass if its anchor starts with so many of this one's bits. */
  passesAnchors(anchor: usize, bits: i32): bool {
    const rest = <usize>(<u64>u32.MAX_VALUE >> bits);
    const lowest = anchor & ~rest;
    if (this.isBlind || !this.workers || lowest === 0) return true;
    const anchors = this.findAnchors();
    let start = 0;
    let end = anchors.length;
    while (start < end) {
      const middle = (start + end) >> 1;
      if (anchors.at(middle) < lowest) start = middle + 1;
      else end = middle;
    }
    return start < anchors.length && anchors.at(start) <= (anchor | rest);
  }

  passesAnyOf(classes: ClassSet): bool {
    if (this.isBlind || classes.meets(this.passed)) return true;
    for (let word = 0; word < CLASS_WORDS; word++) {
      const untested = classes.word(word) & ~this.tested.word(word);
      if (untested && this.testClasses(word, untested)) return true;
    }
    return false;
  }

  /** A room in the scratch space that limits nothing yet. */
  newRoom(): Vector {
    const room = scratchRecord<Vector>();
    room.fill(Infinity);
    return room;
  }

  addRoom(room: Vector): void {
    const count = this.rooms.length / HALVES;
    let nearest = this.surveyStart;
    for (let i = this.surveyStart; i < count; i++) {
      const other = this.roomAt(i);
      if (room.isWithin(other) || other.isWithin(room)) {
        other.raiseTo(room);
        return;
      }
      const isFull = count - this.surveyStart === MAX_ROOMS;
      if (isFull && other.distanceTo(room) < this.roomAt(nearest).distanceTo(room)) nearest = i;
    }
    if (count - this.surveyStart === MAX_ROOMS) this.roomAt(nearest).raiseTo(room);
    else this.appendRoom(room);
  }

  private appendRoom(room: Vector): void {
    const rooms = this.rooms;
    if (rooms.length + HALVES > rooms.capacity) rooms.makeRoom(HALVES);
    const added = this.roomAt(rooms.length / HALVES);
    added.low = room.low;
    added.high = room.high;
    rooms.length += HALVES;
  }

  private get rooms(): List<v128> {
    return changetype<List<v128>>(changetype<usize>(this) + offsetof<Sieve>("roomsFirstHalf"));
  }

  private get tested(): ClassSet {
    return changetype<ClassSet>(changetype<usize>(this) + offsetof<Sieve>("tested0"));
  }

  private get passed(): ClassSet {
    return changetype<ClassSet>(changetype<usize>(this) + offsetof<Sieve>("passed0"));
  }

  private roomAt(index: i32): Vector {
    return changetype<Vector>(this.rooms.data + <usize>index * offsetof<Vector>());
  }

  private surveyFor(audience: Audience): void {
    const range = audience.rangeIn(this.kind);
    const sample = audience.sample;
    this.surveyStart = this.rooms.length / HALVES;
    if (sample) this.survey(this, sample);
    else this.addRoom(this.newRoom());
    range.start = this.surveyStart;
    range.end = this.rooms.length / HALVES;
    range.stamp = this.stamp;
  }

  /** Tests some of one word's classes until one passes, and returns whether one did. */
  private testClasses(word: i32, untested: u64): bool {
    let rest = untested;
    while (rest && !this.passesClass(word * 64 + <i32>ctz(rest))) rest &= rest - 1;
    const passing = rest & -rest;
    this.tested.addAll(word, (untested & ~rest) | passing);
    this.passed.addAll(word, passing);
    return passing !== 0;
  }

  /** A tenant queue that ran short of memory still lists classes that have gone. @inline */
  private passesClass(bit: i32): bool {
    if (bit >= MAX_CLASSES) return this.hasAnchorIn(bit);
    return classAt(bit).leafCount > 0 && fitsAny(classAt(bit), this.roomsFor(classAt(bit).audience));
  }

  private hasAnchorIn(bucket: i32): bool {
    if (bucket === bucketOf(0) || !this.workers) return true;
    const anchors = this.findAnchors();
    for (let i = 0; i < anchors.length; i++) {
      if (bucketOf(anchors.at(i)) === bucket) return true;
    }
    return false;
  }

  /** The ids, labels and resources of its workers, sorted. */
  private findAnchors(): List<usize> {
    const anchors = changetype<List<usize>>(changetype<usize>(this) + offsetof<Sieve>("anchorsFirstHalf"));
    if (this.hasAnchors) return anchors;
    const workers = changetype<List<Worker>>(this.workers);
    anchors.length = 0;
    for (let i = 0; i < workers.length; i++) listNames(workers.at(i), anchors);
    anchors.length = sortDistinct(anchors.data, anchors.length);
    this.hasAnchors = true;
    return anchors;
  }
}

function listNames(worker: Worker, names: List<usize>): void {
  if (worker.idName) names.push(worker.idName);
  for (let i = 0; i < <i32>worker.labelCount; i++) names.push(changetype<usize>(worker.labelAt(i).label));
  for (let i = 0; i < worker.supplyCount; i++) names.push(changetype<usize>(worker.supplyAt(i).resource));
}
