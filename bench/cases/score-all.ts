import { poolSize, type Row, type Setting } from "../case.js";
import { Churn } from "../churn.js";
import { dividedBy, ratioOf } from "../figure.js";
import { quickest, timeInTurns } from "../race.js";
import { repeating } from "../repeating.js";
import { scoreLoops } from "../rivals/score-loop.js";
import { clusterWorkload, distinctWorkload, type Workload } from "../workloads.js";

const TASKS = 1000;
const WORKERS = 10_000;
const TOLERANCE = 1e-7;

function checkSame(expected: Float64Array, actual: Float64Array): void {
  if (actual.length !== expected.length) throw new Error(`there are ${actual.length} scores, not ${expected.length}`);
  const at = expected.findIndex((score, i) => score !== actual[i] && !(Math.abs(score - (actual[i] ?? 0)) < TOLERANCE));
  if (at >= 0) throw new Error(`score ${at} is ${actual[at]}, not ${expected[at]}`);
}

function row(workload: Workload, { hasRivals }: Setting): Row {
  const workers = workload.workers.length;
  const churn = new Churn(workload, "best-fit");
  const tasks = workload.tasks.slice(0, TASKS);
  const scoreWithTaskfit = (): Float64Array => churn.engine.scoreAll(tasks);
  const loops = scoreLoops(churn, TASKS);
  for (const loop of loops) checkSame(loop(), scoreWithTaskfit());
  // Every contender pays for the pages of its result, so that cost is shown too.
  const fillOnly = (): Float64Array => new Float64Array(TASKS * workers).fill(1);
  const rivals = hasRivals ? loops.map(repeating) : [];
  const [taskfit, fill, ...others] = timeInTurns([repeating(scoreWithTaskfit), repeating(fillOnly), ...rivals]);
  const loop = quickest(others);
  return {
    workload: workload.name,
    workers,
    "taskfit ms": dividedBy(taskfit, 1000),
    "JS loop ms": dividedBy(loop, 1000).value,
    "fill only ms": dividedBy(fill, 1000).value,
    "x JS loop": ratioOf(loop, taskfit),
  };
}

/** 1,000 tasks by 10,000 workers, 85% full. */
export function scoreAll(setting: Setting): Row[] {
  const workers = poolSize(setting, WORKERS);
  return [clusterWorkload(workers, setting.trace), distinctWorkload(workers)].map((workload) => row(workload, setting));
}
