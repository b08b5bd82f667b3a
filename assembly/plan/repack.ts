// Finds places on a set of workers for tasks that have none. They are put where they overflow least, and tasks are then
// moved and swapped until nothing overflows. An overflow that no move eases weighs more from then on, which is what
// gets the search out of a dead end.

import { List } from "../support/list";
import { rewindScratch, scratchMark, scratchRecord, zeroedRecord } from "../support/scratch";
import { Bin, NOBODY } from "./bin";
import { Problem, TaskClass } from "./problem";
import { ZERO_VECTOR } from "./vectors";

/** How many of an overfull worker's tasks one step tries to move. */
const MOVERS = 4;
/** How many moves of one task may be put to the exact test. */
const EXACT_MOVES = 24;
const WEIGHT_GAIN: f32 = 3;
/** A move that gains less than this gains only rounding. */
const LEAST_GAIN: f32 = 1e-6;

/** The best move so far out of one bin: the task at `position` goes to `target`, and any at `swapped` comes back. */
@unmanaged
class Move {
  change: f32;
  position: i32;
  target: Bin;
  swapped: i32;
}

/** The weight of the tasks that the exact test would refuse after an exchange. */
function refusedAfter(bin: Bin, leaving: i32, entering: TaskClass | null): f32 {
  return <f32>bin.refusals(leaving, entering) * bin.refusalWeight;
}

@unmanaged
class Repacking {
  problem: Problem;
  bins: List<Bin>;
  /** Once the vectors say that all fits, each move must be put to the exact test. */
  isExact: bool;

  insert(taskClass: TaskClass): bool {
    const bins = this.bins;
    let best: Bin | null = null;
    let least: f32 = Infinity;
    this.problem.spend(bins.length);
    for (let i = 0; i < bins.length; i++) {
      const bin = bins.at(i);
      const change = this.problem.space.overflowAfter(bin.room, bin.weights, ZERO_VECTOR, taskClass.need) - bin.trouble;
      if (change >= least || !taskClass.fits(bin.type)) continue;
      least = change;
      best = bin;
    }
    if (best) this.exchange(best, NOBODY, taskClass);
    return best !== null;
  }

  /** Any one that overflows. */
  troubledBin(): Bin | null {
    const bins = this.bins;
    const first = this.problem.random.below(bins.length);
    this.problem.spend(20 + bins.length);
    for (let i = 0; i < bins.length; i++) {
      const bin = bins.at((first + i) % bins.length);
      if (bin.trouble > 0) return bin;
    }
    return null;
  }

  becomeExact(): void {
    this.isExact = true;
    for (let i = 0; i < this.bins.length; i++) this.weigh(this.bins.at(i));
  }

  /** Makes the best move out of an overfull bin, or if none helps, makes its overflow weigh more. */
  ease(source: Bin, best: Move): void {
    const first = this.problem.random.below(source.length);
    best.change = -LEAST_GAIN;
    best.position = NOBODY;
    for (let i = 0; i < min(source.length, MOVERS); i++) this.findMove(source, (first + i) % source.length, best);
    if (best.position === NOBODY) {
      source.addWeight(WEIGHT_GAIN, 0);
      this.weigh(source);
      return;
    }
    const mover = source.at(best.position);
    this.exchange(source, best.position, best.swapped === NOBODY ? null : best.target.at(best.swapped));
    this.exchange(best.target, best.swapped, mover);
  }

  private weigh(bin: Bin): void {
    bin.trouble = this.problem.space.overflowAfter(bin.room, bin.weights, ZERO_VECTOR, ZERO_VECTOR);
    if (this.isExact) bin.trouble += refusedAfter(bin, NOBODY, null);
  }

  private exchange(bin: Bin, leaving: i32, entering: TaskClass | null): void {
    bin.exchange(leaving, entering);
    this.weigh(bin);
  }

  /** Looks for a better move than `best` for the task at a position of `source`. */
  private findMove(source: Bin, position: i32, best: Move): void {
    const bins = this.bins;
    const space = this.problem.space;
    const mover = source.at(position);
    let exactMovesLeft = EXACT_MOVES;
    let index = this.problem.random.below(bins.length);
    for (let i = 0; i < bins.length; i++) {
      if (++index === bins.length) index = 0;
      const bin = bins.at(index);
      if (bin === source || !mover.fits(bin.type)) continue;
      const count = bin.length;
      const trouble = source.trouble + bin.trouble;
      this.problem.spend(2 + count);
      for (let other = NOBODY; other < count; other++) {
        const back: TaskClass | null = other === NOBODY ? null : bin.at(other);
        const need = back ? back.need : ZERO_VECTOR;
        let change = space.overflowAfter(bin.room, bin.weights, need, mover.need) - trouble;
        if (change >= best.change) continue;
        change += space.overflowAfter(source.room, source.weights, mover.need, need);
        if (change >= best.change || back === mover || (back && !back.fits(source.type))) continue;
        if (this.isExact) {
          if (exactMovesLeft-- <= 0) return;
          change += refusedAfter(bin, other, mover) + refusedAfter(source, position, back);
          if (change >= best.change) continue;
        }
        best.change = change;
        best.position = position;
        best.target = bin;
        best.swapped = other;
      }
    }
  }
}

function run(repacking: Repacking, tasks: List<TaskClass>, steps: f64, workLimit: i64): bool {
  const problem = repacking.problem;
  const move = scratchRecord<Move>();
  for (let i = 0; i < tasks.length; i++) {
    if (problem.work > workLimit || !repacking.insert(tasks.at(i))) return false;
  }
  for (let left = steps + tasks.length; left > 0 && problem.work < workLimit; left--) {
    const bin = repacking.troubledBin();
    if (bin) repacking.ease(bin, move);
    else if (repacking.isExact) return true;
    else repacking.becomeExact();
  }
  return false;
}

/** Returns whether the bins have taken all the tasks, within `steps` and before the work reaches its limit. */
export function repack(problem: Problem, bins: List<Bin>, tasks: List<TaskClass>, steps: f64, workLimit: i64): bool {
  const mark = scratchMark();
  const repacking = zeroedRecord<Repacking>();
  repacking.problem = problem;
  repacking.bins = bins;
  const isPacked = run(repacking, tasks, steps, workLimit);
  rewindScratch(mark);
  return isPacked;
}
