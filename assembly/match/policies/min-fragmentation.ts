// The worker, and the device, where a task adds least to what future tasks will be unable to use.

import { Allocation } from "../../ledger/allocation";
import { Devices } from "../../ledger/devices";
import { Worker } from "../../ledger/worker";
import { setPolicyBytesPerWorker, workers } from "../../ledger/workers";
import { TaskShape } from "../../model/task-shape";
import { updateScales } from "../index/upkeep";
import { policy, Scorer } from "../policy";
import { archiveLearning } from "./min-fragmentation/archive";
import { drawWorker } from "./min-fragmentation/draw";
import { forecast, makeForecast, startForecast } from "./min-fragmentation/forecast";
import { chooseFocus, fade, focusResource, history, noteTask, startHistory } from "./min-fragmentation/history";
import { offerWorkers } from "./min-fragmentation/prefilter";
import { bestDevices, makeScorer, POINTS_PER_STEP, WorkerFigures, ZERO } from "./min-fragmentation/score";
import { forgetRequests, makeRoomForSketch, removeSketch } from "./min-fragmentation/sketch";

/** The forecast is made anew after this many tasks, or after more in a large pool, since it touches every worker. */
const REFRESH_TASKS = 128;
/** The history reaches back about this many refreshes. */
const MEMORY = 64.0;

/** Whether the workers' figures and sketches are of an earlier forecast. */
let isOutdated = false;

/** The whole score is the task score, so a new forecast gives the index nothing to do. */
function baseScore(worker: Worker): i64 {
  drawWorker(worker);
  return 0;
}

/** The index has just caught up, so any change to a worker from here on will be reported through `baseScore`. */
function upToDateScorer(shape: TaskShape): Scorer {
  if (isOutdated) {
    forgetRequests();
    for (let i = 0; i < workers.length; i++) drawWorker(workers.at(i));
    isOutdated = false;
  }
  return makeScorer(shape);
}

function chooseDevices(worker: Worker, shape: TaskShape, allocation: Allocation): void {
  for (let i = 0; i < allocation.length; i++) {
    const portion = allocation.at(i);
    if (!portion.devices || portion.resource !== focusResource()) continue;
    portion.devices = bestDevices(
      changetype<Devices>(worker.knownSupply(portion.resource).devices),
      shape.demands.at(i),
    );
  }
}

/** A task that no worker could ever hold says nothing of how the pool will fill. */
function isOutlandish(shape: TaskShape): bool {
  for (let i = 0; i < shape.demands.length; i++) {
    const resource = shape.demands.at(i).resource;
    const isTooLarge = <f64>shape.demands.at(i).leastTotal > resource.scaleAmount && resource.infiniteHolders === 0;
    if (isTooLarge || resource.holders.length === 0) return true;
  }
  return false;
}

function learn(shape: TaskShape): void {
  updateScales();
  if (isOutlandish(shape)) return;
  noteTask(shape);
  const seen = <u64>history.tasksSeen;
  const interval = <u64>max(REFRESH_TASKS, 1 << (28 - clz(workers.length | 8)));
  // At first each doubling of the history is worth a new forecast.
  if (seen & (min(interval, (<u64>1) << (63 - clz(seen))) - 1)) return;
  chooseFocus();
  makeForecast();
  isOutdated = true;
  if (seen >= interval) fade(1 - 1 / MEMORY, false);
}

function report(score: i64): f64 {
  const focus = focusResource();
  return focus ? <f64>(score - ZERO) / POINTS_PER_STEP / forecast.stepsPerUnit / <f64>focus.unit : 0;
}

export function useMinFragmentation(): void {
  startHistory();
  startForecast();
  setPolicyBytesPerWorker(offsetof<WorkerFigures>());
  policy.baseScore = baseScore;
  policy.report = report;
  policy.scorerFor = upToDateScorer;
  policy.offerWorkers = offerWorkers;
  policy.makeRoomForWorker = makeRoomForSketch;
  policy.forgetWorker = removeSketch;
  policy.chooseDevices = chooseDevices;
  policy.learn = learn;
  policy.archive = archiveLearning;
}
