// What the index keeps of one worker: its code in each column, and its base score.

import { Worker } from "../../ledger/worker";
import { pointsFree, roomLeft } from "../points";
import { findBaseScore, policy } from "../policy";
import { COLUMNS_PER_GROUP, levelOf, NO_CODES, placeOf } from "./codes";
import { Column, columnAt, columnCount, groupCount, otherColumnCount, READINGS_BYTES, Readings } from "./columns";
import { CLOSED, Node } from "./node";

const record = memory.data(sizeof<i64>() + READINGS_BYTES, 8);

/** Its codes follow the record. */
@unmanaged
export class Measurement {
  baseScore: i64;

  /** It lasts until the next worker is measured. @inline */
  static of(worker: Worker): Measurement {
    const measurement = changetype<Measurement>(record);
    measurement.take(worker);
    return measurement;
  }

  /** What a leaf has of one of its workers. It lasts as long. @inline */
  static inLane(leaf: Node, lane: i32): Measurement {
    const measurement = changetype<Measurement>(record);
    measurement.baseScore = leaf.baseScore(lane);
    for (let group = 0; group < groupCount; group++) measurement.readings.setGroup(group, leaf.codesOf(group, lane));
    return measurement;
  }

  get readings(): Readings {
    return changetype<Readings>(changetype<usize>(this) + offsetof<Measurement>());
  }

  /** A worker that no search may find has nothing. @inline */
  private take(worker: Worker): void {
    if (worker.isSearchable) {
      this.takeFirstGroup(worker);
      if (policy.baseScore !== roomLeft) this.baseScore = findBaseScore(worker);
    } else {
      this.baseScore = CLOSED;
      this.readings.setGroup(0, NO_CODES);
    }
    if (otherColumnCount + groupCount > 1) this.takeOthers(worker);
  }

  /** The commonest base score is summed in the same pass. @inline */
  private takeFirstGroup(worker: Worker): void {
    let codes = NO_CODES;
    let room: i64 = 0;
    for (let supply = worker.firstSupply, end = worker.suppliesEnd; supply !== end; supply = supply.next) {
      const resource = supply.resource;
      codes ^= levelOf(supply.reach) * resource.reachPlace;
      room += pointsFree(supply, resource);
    }
    this.baseScore = room;
    this.readings.setGroup(0, codes);
  }

  private takeOthers(worker: Worker): void {
    for (let group = 1; group < groupCount; group++) this.readings.setGroup(group, NO_CODES);
    if (!worker.isSearchable) return;
    for (let index = 0; index < columnCount; index++) {
      if (!columnAt(index).isFirstGroupReach) this.takeColumn(worker, columnAt(index));
    }
  }

  /** @inline */
  private takeColumn(worker: Worker, column: Column): void {
    const group = column.index / COLUMNS_PER_GROUP;
    this.readings.setGroup(group, this.readings.group(group) ^ (levelOf(column.read(worker)) * placeOf(column.index)));
  }
}
