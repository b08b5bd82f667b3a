// The first plan, a worker at a time: take the hardest task left, fill a worker of each type around it, and keep the
// one that gives the most value for money.

import { createTerms } from "../../pool/terms";
import { Worker } from "../../pool/worker";
import { permanent } from "../../support/heap";
import { List } from "../../support/list";
import { sort } from "../../support/sort";
import { benchTakes, clearBench, putOnBench } from "./bench";
import { appendAll, Bin, drawFrom, fixedBins, fleet } from "./bin";
import { spend, work } from "./effort";
import { largestShare } from "./lanes";
import { PENALTY } from "./prices";
import { Shape, shapes, tasks, types, WorkerType } from "./problem";

/** How many shapes compete for a worker's room at a time. */
const WINDOW = 192;
/** Counted against every task, so that of two that are as good for their size, the larger goes first. */
const SMALL_SHARE = 0.02;
/** Every type is tried only while the work stays within these. */
const BASE_WORK = 10_000_000;
const WORK_PER_TASK = 1500;

enum Rank {
  /** Only types that can run out take it. */
  Needy = 0,
  Ordinary = 1,
  /** There is too little for everyone, and it would take the most. */
  PricedOut = 2,
}

const window = permanent<List<Shape>>();

function seat(bin: Bin, shape: Shape): void {
  putOnBench(bin.type.worker, shape.request);
  bin.push(shape);
  bin.count(shape);
  shape.onTrial++;
}

function drawWindow(type: WorkerType): void {
  const waiting = type.shapes;
  while (window.length < WINDOW && waiting.length > 0) {
    const shape = drawFrom(waiting);
    if (shape.left > 0) window.push(shape);
  }
  appendAll(waiting, window);
  spend(window.length * 4);
}

/** The task that would give the most value if the room were filled with its like. Those that no longer fit leave the window. */
function bestInWindow(bin: Bin): Shape | null {
  let best: Shape | null = null;
  let bestScore: f64 = -1;
  spend(window.length);
  for (let i = window.length - 1; i >= 0; i--) {
    const shape = window.at(i);
    const share = largestShare(shape.need, bin.room);
    const score = shape.value / (share + SMALL_SHARE);
    const mayFit = share <= 1 && shape.onTrial < shape.left;
    if (mayFit && score <= bestScore) continue;
    if (mayFit && benchTakes(bin.type.worker, shape.request)) {
      best = shape;
      bestScore = score;
    } else window.swapRemove(i);
  }
  return best;
}

function fillAround(seed: Shape, type: WorkerType): Bin {
  const bin = Bin.open(type);
  let before = 0;
  seat(bin, seed);
  while (bin.length > before) {
    before = bin.length;
    drawWindow(type);
    for (let shape = bestInWindow(bin); shape; shape = bestInWindow(bin)) seat(bin, shape);
  }
  for (let i = 0; i < bin.length; i++) bin.at(i).onTrial = 0;
  clearBench(type.worker);
  return bin;
}

/** In a hurry it tries only the seed's favourite and the type that won last. */
function bestAround(seed: Shape, lastType: WorkerType | null, isHurried: bool): Bin | null {
  const first = changetype<WorkerType>(seed.favourite).worker.slot;
  let best: Bin | null = null;
  for (let i = 0; i < types.length; i++) {
    const type = types.at((first + i) % types.length);
    if (type.spare === 0 || (best && isHurried && type !== lastType)) continue;
    if (!benchTakes(type.worker, seed.request)) continue;
    const bin = fillAround(seed, type);
    if (best && best.worth >= bin.worth) {
      bin.close();
      continue;
    }
    if (best) best.close();
    best = bin;
  }
  return best;
}

/** Fixed tasks join their spread groups for good, on a stand-in that has the type's labels. */
function keep(bin: Bin): void {
  let standIn: Worker | null = null;
  for (let i = 0; i < bin.length; i++) {
    const shape = bin.at(i);
    shape.left--;
    if (!shape.isFixed) continue;
    if (!standIn) standIn = permanent<Worker>();
    memory.copy(changetype<usize>(standIn), changetype<usize>(bin.type.worker), offsetof<Worker>());
    createTerms(shape.request, standIn);
  }
  (standIn ? fixedBins : fleet).push(bin);
}

function rank(shape: Shape): void {
  shape.rank = Rank.Needy;
  for (let i = 0; i < types.length; i++) {
    if (shape.fits(types.at(i)) && types.at(i).max === tasks.length) shape.rank = Rank.Ordinary;
  }
  if (shape.value > PENALTY) {
    shape.rank = Rank.PricedOut;
    // It is worth so little that it gets only the room that the others cannot use, and the smallest goes first.
    shape.value = PENALTY / shape.value;
  }
  shape.left = shape.tasks.length;
}

export function buildFleet(): void {
  let allowance = work + BASE_WORK;
  let lastType: WorkerType | null = null;
  for (let i = 0; i < shapes.length; i++) rank(shapes.at(i));
  sort<Shape>(
    shapes.data,
    shapes.length,
    (a: Shape, b: Shape): bool => (a.rank === b.rank ? a.value > b.value : a.rank < b.rank),
  );
  for (let i = 0; i < shapes.length; i++) {
    const seed = shapes.at(i);
    while (seed.left > 0 && seed.favourite) {
      const bin = bestAround(seed, lastType, work > allowance);
      if (!bin) break;
      keep(bin);
      lastType = bin.type;
      allowance += <i64>bin.length * WORK_PER_TASK;
    }
  }
}
