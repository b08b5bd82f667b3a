// The best that any worker under each lane of a node can be, where that depends on the task.

import { Preference } from "../model/task-shape";
import { Slice } from "../support/slice";
import { Span } from "../support/span";
import { amountsFrom, codesOfFloats } from "./index/codes";
import { afterFirstEight, firstLane, firstOfEight, LANES, LaneSet, laneBit, Node } from "./index/node";
import { lanesSelected } from "./index/prefilter";
import { POINTS } from "./points";
import { Bounds } from "./policy";

/** Deeper than a tree of the most workers can be. */
const MAX_HEIGHT = 16;
/** Takes an f32 estimate safely below the exact value. */
const ESTIMATE_TO_POINTS = POINTS * 0.9999;
/** Covers the rounding of a score to points, which counts where the estimate is tiny. */
const SLACK_POINTS: i64 = 1 << 25;
/** Covers the rounding of a few f32 operations. */
const ROUNDED_DOWN: f32 = 0.99999;

const CODES: usize = 16;
const ESTIMATES: usize = CODES + LANES * sizeof<i16>();
const WEIGHTS: usize = ESTIMATES + LANES * sizeof<f32>();
const RECORD_BYTES: usize = WEIGHTS + LANES * sizeof<f64>();

/** For the node being walked at each height. */
const records = memory.data(MAX_HEIGHT * <i32>RECORD_BYTES, 16);

/** A walk that has no bounds counts on every estimate being 0. This is for when a policy's bounds are set aside. */
export function clearEstimates(): void {
  memory.fill(records, 0, <usize>MAX_HEIGHT * RECORD_BYTES);
}

@unmanaged
export class LaneBounds {
  /** No task score under the node is lower. */
  private leastTaskScore: i64;

  /** For some of a node's lanes. It lasts until the next node of that height. @inline */
  static of(node: Node, lanes: LaneSet, bounds: Bounds | null): LaneBounds {
    const known = changetype<LaneBounds>(records + <usize>node.height * RECORD_BYTES);
    if (bounds) bounds.estimateLanes(bounds, node, lanes, known.item<f32>(ESTIMATES, 0));
    known.leastTaskScore = bounds && node.hasCeilings ? bounds.atLeast(bounds, node) : 0;
    for (let rest = lanes; rest; rest = afterFirstEight(rest)) {
      const lane = firstOfEight(rest);
      const codes = codesOfFloats(known.fourScores(node, lane), known.fourScores(node, lane + 4));
      v128.store(known.item<i16>(CODES, lane), codes);
    }
    return known;
  }

  /** The address of 32 codes, none of them above that of its lane's lowest score. */
  get codes(): usize {
    return this.item<i16>(CODES, 0);
  }

  /** A tighter bound than the code. @inline */
  score(node: Node, lane: i32): i64 {
    const estimate = <i64>(<f64>load<f32>(this.item<f32>(ESTIMATES, lane)) * ESTIMATE_TO_POINTS) - SLACK_POINTS;
    return node.baseScore(lane) + max(estimate, this.leastTaskScore);
  }

  /** The most weight that each lane could earn, from the preferences that are not exhausted. */
  findWeights(node: Node, lanes: LaneSet, preferences: Span<Preference>, exhausted: Slice<bool>): void {
    for (let rest = lanes; rest; rest &= rest - 1) this.setWeight(firstLane(rest), 0);
    for (let i = 0; i < preferences.length; i++) {
      const preference = preferences.at(i);
      const meeting = exhausted.at(i) ? 0 : lanes & lanesSelected(node, preference.selector);
      for (let rest = meeting; rest; rest &= rest - 1) {
        this.setWeight(firstLane(rest), this.weight(firstLane(rest)) + preference.weight);
      }
    }
  }

  weight(lane: i32): f64 {
    return load<f64>(this.item<f64>(WEIGHTS, lane));
  }

  heaviestOf(lanes: LaneSet): LaneSet {
    let heaviest: LaneSet = 0;
    let most: f64 = 0;
    for (let rest = lanes; rest; rest &= rest - 1) {
      const weight = this.weight(firstLane(rest));
      if (weight > most) heaviest = 0;
      if (weight < most) continue;
      most = weight;
      heaviest |= laneBit(firstLane(rest));
    }
    return heaviest;
  }

  private setWeight(lane: i32, weight: f64): void {
    store<f64>(this.item<f64>(WEIGHTS, lane), weight);
  }

  /** At or below 1 + each of four lanes' lowest score. @inline */
  private fourScores(node: Node, lane: i32): v128 {
    const estimates = f32x4.mul(v128.load(this.item<f32>(ESTIMATES, lane)), f32x4.splat(<f32>ESTIMATE_TO_POINTS));
    const taskScores = f32x4.pmax(f32x4.sub(estimates, f32x4.splat(<f32>SLACK_POINTS)), f32x4.splat(0));
    const scores = f32x4.add(amountsFrom(node.rankCodes + <usize>lane * sizeof<i16>()), taskScores);
    return f32x4.mul(scores, f32x4.splat(ROUNDED_DOWN));
  }

  /** @inline */
  private item<T>(part: usize, lane: i32): usize {
    return changetype<usize>(this) + part + <usize>lane * sizeof<T>();
  }
}
