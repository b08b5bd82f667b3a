// The index's view of a numeric label that tasks minimize. A ladder is a rising list of the label's values, and a worker
// stands on the highest rung that is not above its own. The lower the rung, the higher its code in the ladder's column, so
// a lane's code bounds the lowest value under it. Any ladder gives true bounds: one that is out of date is only slower.

import { Worker } from "../../ledger/worker";
import { Key } from "../../model/label";
import { Resource } from "../../model/resource";
import { CODES_PER_OCTAVE, NO_CODE } from "./codes";

/** The rungs are spread over this many octaves of codes, which is what the sort key tells apart. */
const OCTAVES = 8;
export const MAX_RUNGS = OCTAVES * CODES_PER_OCTAVE;
/** The codes end below 2 to this power. Each of them is that of some whole number. */
const TOP_OCTAVE = 20;
const TOP_LEVEL = TOP_OCTAVE * CODES_PER_OCTAVE - 1;

/** Stands for the ladders, so that they can have columns. Each column's metric is the address of its ladder. */
export const LADDERS = changetype<Resource>(memory.data(offsetof<Resource>(), 8));
LADDERS.scale = TOP_OCTAVE;

/** A worker that has no number under the key comes after all that have. */
export function numberUnder(worker: Worker, key: Key | null): f64 {
  const label = worker.labelOf(key);
  return label && label.number >= -Infinity ? min(label.number, f64.MAX_VALUE) : Infinity;
}

/** Its rungs follow the record. The first is -Infinity. */
@unmanaged
export class Ladder {
  /** It is only compared, so it need not stay alive. */
  key: Key | null;
  length: i32;

  static bytes(rungs: i32): usize {
    return offsetof<Ladder>() + <usize>rungs * sizeof<f64>();
  }

  rung(position: i32): f64 {
    return load<f64>(changetype<usize>(this) + Ladder.bytes(position));
  }

  push(value: f64): void {
    store<f64>(changetype<usize>(this) + Ladder.bytes(this.length++), value);
  }

  /** An amount that has the code of the worker's rung. */
  read(worker: Worker): i64 {
    const value = numberUnder(worker, this.key);
    let position = 0;
    for (let left = this.length; left > 1; left -= left >> 1) {
      position += select(left >> 1, 0, this.rung(position + (left >> 1)) <= value);
    }
    const level = TOP_LEVEL - position * this.codesPerRung;
    return ((<i64>(CODES_PER_OCTAVE + (level % CODES_PER_OCTAVE))) << (level / CODES_PER_OCTAVE - 10)) - 1;
  }

  /** No worker that has this code, or a lower one, has a lower value. */
  lowestAt(code: i32): f64 {
    return this.rung((TOP_LEVEL + NO_CODE - code) / this.codesPerRung);
  }

  private get codesPerRung(): i32 {
    return MAX_RUNGS / this.length;
  }
}
